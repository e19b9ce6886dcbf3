"""Points in memory, and whether one is the identity."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from curvesmith_verify.algebra.group import GroupFacts
from curvesmith_verify.linked.functions.diagrams import FEW, Bit, Word
from curvesmith_verify.linked.functions.elements import Element, Unknown
from curvesmith_verify.linked.functions.lemmas import WITH_EXCEPTIONS, Lemmas
from curvesmith_verify.linked.functions.multiples import ZERO, Base, Lattice, Multiple, Polynomial, Signs, chosen
from curvesmith_verify.linked.functions.numbers import Numbers
from curvesmith_verify.linked.functions.path import Byte, Path, UndecidedError, bytes_of, unknown
from curvesmith_verify.linked.functions.whole_curve import Beyond, WholeCurve
from curvesmith_verify.reference.curves import Curve
from curvesmith_verify.reference.models import make_group
from curvesmith_verify.smt.exceptions import Relations
from curvesmith_verify.smt.premises import Premises

GENERATOR = "G"


@dataclass(frozen=True)
class Product:
    """A base point: a residue times an earlier point."""

    factor: Element
    point: frozenset[tuple[Base, Signs, int]]


@dataclass(frozen=True)
class Given:
    """A base point with these coordinates, which are on the curve."""

    x: Element
    y: Element


@dataclass(frozen=True)
class Point:
    """With the scale s, its Jacobian members are x s^2, y s^3 and s / frame. Elsewhere the frame is 1."""

    multiple: Multiple
    frame: Element
    scale: Element
    y: Element | None = None


@dataclass(frozen=True, eq=False)
class _Stored:
    multiple: Multiple
    scale: Element
    gate: Unknown | None  # a factor of Z, which is 0 at the identity and otherwise 1


class Points:
    def __init__(self, numbers: Numbers, facts: GroupFacts, sharing: "Points | None" = None) -> None:
        """`sharing` has the same points in other coordinates."""
        library, premises = numbers.library, numbers.library.premises
        assert isinstance(premises, Premises)
        self.numbers, self.field, self.facts, self.order = numbers, numbers.field, facts, premises.stated.order
        self.lemmas, self.is_jacobian = Lemmas(facts), facts.coordinates == "jacobian"
        self.has_exceptions = facts.coordinates in WITH_EXCEPTIONS  # Then Z is 0 at the identity.
        self.keeps_y = premises.stated.keeps_y
        self.whole = WholeCurve(facts, premises.stated.cofactor, self.lemmas)
        self.layouts = {"affine": facts.layouts["entry"]} | facts.layouts
        # With their bounds, by each bit of their digits.
        self.subscalars: dict[Bit, list[tuple[Polynomial, int]]] = sharing.subscalars if sharing else {}
        self.denominators: dict[tuple[Element | None, Element], Element] = {}
        self._lattice = Lattice(Relations(self.order, premises.image_eigenvalues, library.basis))

    @cached_property
    def has_frames(self) -> bool:
        """Whether a whole addition is right in any frame."""
        names = ("point_double", "point_add_distinct")
        return self.is_jacobian and all(self.lemmas.frame_conjugations(each) == 0 for each in names)

    def size(self, layout: str) -> int:
        return len(self.layouts[layout]) * self.numbers.size

    def at(self, multiple: Multiple, frame: Element | None = None, layout: str = "point") -> Point:
        """With any scale that its layout allows."""
        frame = frame or self.field.one
        return Point(multiple, frame, frame * self.field.unit() if self.has_exceptions and layout == "point" else frame)

    @cached_property
    def decodes_to_z_of_one(self) -> bool:
        return self.is_jacobian and self.lemmas.has_z_of_one("point_from_xy")

    def decoded(self, multiple: Multiple) -> Point:
        """As `point_from_xy` gives it."""
        return Point(multiple, self.field.one, self.field.one) if self.decodes_to_z_of_one else self.at(multiple)

    def stored(self, point: Point, layout: str, is_finite: bool, members: Collection[str] = ()) -> list[Byte | None]:
        """By default, with all its members."""
        gate = None if is_finite or not self.has_exceptions else Unknown()
        owner, parts = _Stored(point.multiple, point.scale, gate), list[Byte | None]()
        for name in self.layouts[layout]:
            # Only a point of order 2 has y = 0.
            is_unit = self.is_jacobian and name in "Yy" and not self.whole.may_be_even(point.multiple)
            value = self.field.unit(owner, name) if is_unit else self.field.of(Unknown(0, owner, name))
            if self.has_exceptions and name == "Z":
                value = point.scale / point.frame * (self.field.of(gate) if gate else self.field.one)
            parts += self.numbers.stored(value) if name in members or not members else [None] * self.numbers.size
        return parts

    def read(self, path: Path, parts: Sequence[Byte], layout: str, names: Collection[str] = ()) -> Point:
        """`names` are the members that matter, if not all do."""
        size, listed = self.numbers.size, self.layouts[layout]
        if layout == "affine" and not self.numbers.is_element(parts[:size]):
            return self._scanned(path, path.word([*parts], 0))
        members = {
            name: self.numbers.element(path, parts[i * size : (i + 1) * size])
            for i, name in enumerate(listed)
            if name in names or not names
        }
        if all(each.constant is not None for each in members.values()):
            return self._constant(members, layout)
        z = members.pop("Z", self.field.one) if self.has_exceptions else self.field.one
        factor = self._unscale(members) if self.is_jacobian else self.field.one
        found = {name: each.unknown or Unknown() for name, each in members.items()}
        owner = next(iter(found.values())).owner
        fold = str.upper if self.is_jacobian else str
        if not isinstance(owner, _Stored) or any(
            (x.owner, fold(x.member)) != (owner, fold(y)) for y, x in found.items()
        ):
            raise unknown("an operand is not known to be a point")
        if owner.gate and "Z" in listed and (not names or "Z" in names):
            if not (ungated := z.without(owner.gate)):
                raise unknown("a point's Z may not be 0 at the identity")
            z = ungated
        elif owner.gate and self.has_no_z(path, owner.multiple):
            raise unknown("the identity is used as a finite point")
        if not z.is_unit:
            raise unknown("a point's Z may be 0")
        if not self.is_jacobian and z != owner.scale:
            raise unknown("a point's Z is not its own")
        scale = owner.scale * factor
        return Point(owner.multiple, scale / z, scale, members[listed[1]] * factor.power(3))

    def _scanned(self, path: Path, word: Word) -> Point:
        """An entry of a fixed table, which code that was followed may have picked by a few bits."""
        found = [path.bits.variables(each) for each in {*word} - {0, 1}]
        variables, bits = sorted(frozenset().union(*filter(None, found))), 8 * self.numbers.size
        if None in found or len(variables) > FEW:
            raise unknown("an operand is not known to be a point")

        def entry(number: int) -> Multiple:
            case = {x: number >> i & 1 for i, x in enumerate(variables)}
            values = {each: path.bits.evaluate(each, case) for each in {*word}}
            parts = [*bytes_of(tuple(map(values.__getitem__, word)), len(word) // 8)]
            members = (self.numbers.element(path, parts[i // 8 : (i + bits) // 8]) for i in range(0, len(word), bits))
            return self._constant(dict(zip(self.layouts["affine"], members, strict=True)), "affine").multiple

        return self.at(chosen(variables, [*map(entry, range(1 << len(variables)))]), layout="affine")

    def _unscale(self, members: dict[str, Element]) -> Element:
        """If a point's X and Y have been multiplied by the square and the cube of a unit, takes that out."""
        (first, x), (second, y) = members.items()
        own = next((u for monomial in x.terms for u, _ in monomial if u.member in ("X", "x")), None)
        other = next((u for monomial in y.terms for u, _ in monomial if own and u.owner is own.owner), None)
        if x.unknown or not own or not other or not (square := x.without(own)) or not square.is_unit:
            return self.field.one
        if not (cube := y.without(other)) or (factor := cube / square) * factor != square:
            return self.field.one
        members |= {first: self.field.of(own), second: self.field.of(other)}
        return factor

    def _constant(self, members: Mapping[str, Element], layout: str) -> Point:
        key = tuple(each.constant for each in members.values())
        if self.layouts[layout] != self.layouts["affine"] or key not in self._fixed:
            raise unknown("a constant is not one of the multiples of the generator that a table should have")
        return self.at(Multiple.of(GENERATOR, self._fixed[key]), layout="affine")

    @cached_property
    def _fixed(self) -> dict[tuple[object, ...], int]:
        """Each comes from the one before by the reference model, through the signed digits of their difference."""
        inner, numbers = self.facts.inner, self.field.numbers
        values = {name: numbers(*value) for name, value in inner.coefficients.items()}
        curve, found = make_group(inner.model, values), dict[tuple[object, ...], int]()
        assert isinstance(curve, Curve)
        doubles, point, last = [tuple(numbers(*each) for each in inner.generator)], None, 0
        for multiple in self.numbers.library.multiples:
            rest, last, column = multiple - last, multiple, 0
            while rest:
                if digit := rest % 2 and 2 - rest % 4:
                    while len(doubles) <= column:
                        doubles.append(curve.add(doubles[-1], doubles[-1]))  # type: ignore[arg-type]
                    point = curve.add(point, doubles[column] if digit > 0 else curve.negate(doubles[column]))
                rest, column = (rest - digit) // 2, column + 1
            if point:
                found[self.lemmas.affine_members(self.layouts["affine"], point)] = multiple
        return found

    def frame_of(self, *points: Point) -> Element:
        """The identity is the same in every frame."""
        frames = {each.frame for each in points if each.multiple.terms}
        if len(frames) > 1:
            raise unknown("two points are in different frames")
        return frames.pop() if frames else self.field.one

    def _is_zero(self, path: Path, base: Base) -> bool:
        """`product` makes none that is. Only on an Edwards curve has the identity coordinates."""
        is_finite = isinstance(base, Product) or (isinstance(base, Given) and not self.keeps_y)
        return not is_finite and base != GENERATOR and path.decide(path.bits.named(base, 1)[0])

    def _simplified(self, path: Path, point: Multiple) -> Multiple:
        zeros = {base for base in point.bases if self._is_zero(path, base)}
        return Multiple({term: c for term, c in point.terms.items() if term[0] not in zeros}) if zeros else point

    def has_no_z(self, path: Path, point: Multiple) -> bool:
        """In lambda coordinates, the point of order 2 has none either."""
        is_doubled = self.facts.coordinates == "lambda" and self.whole.may_be_even(point)
        return self.is_identity(path, point * 2 if is_doubled else point)

    def is_identity(self, path: Path, point: Multiple) -> bool:
        if self.whole.is_beyond(point):
            return self.whole.is_identity(path, point)
        point = self._simplified(path, point)
        bit = next((bit for _, _, signs in point.terms for bit in signs), None)
        if len(point.bases) == 1 and bit and self._lattice.excludes_identity(point, self.subscalars.get(bit, ())):
            return False
        terms = point.modulo(self.order)
        if not terms or (len(terms) == 1 and not next(iter(terms))[1]):
            return not terms
        return path.decide(path.bits.named(frozenset((terms, (point * -1).modulo(self.order))), 1)[0])

    def identity_bit(self, path: Path, point: Multiple) -> Bit:
        """As `is_identity`, but it does not split the path on a point of which nothing is known."""
        base = next(iter(point.bases), None)
        is_unknown = isinstance(base, tuple) and point == Multiple.of(base)
        return path.bits.named(base, 1)[0] if is_unknown else int(self.is_identity(path, point))

    def is_surely_finite(self, path: Path, point: Multiple) -> bool:
        """Without splitting the path. It matters only where Z can be 0."""
        try:
            return self.has_exceptions and not self.has_no_z(path, point)
        except UndecidedError:
            return False

    def product(self, path: Path, factor: Element, point: Multiple) -> Multiple:
        """The order is prime. If the path has recoded the factor, the product is spelt in those digits."""
        spelt, factor = path.witnesses.get(("digits", factor.normal())), factor.normal()
        if (
            isinstance(spelt, Multiple)
            and len(point.bases) == 1
            and point == Multiple.of(base := next(iter(point.bases)))
        ):
            return Multiple({(base, image, signs): c for (_, image, signs), c in spelt.terms.items()})
        if (value := factor.constant) is not None:
            return point * value.coefficients[0]
        if self.is_identity(path, point) or (not factor.is_unit and self.numbers.residues.is_zero(path, factor)):
            return ZERO
        return Multiple.of(Product(factor, self._simplified(path, point).modulo(self.order)))

    def coordinates(self, path: Path, point: Multiple) -> tuple[Element, Element]:
        """In the spec's own model, of a point other than the identity."""
        key = self._simplified(path, point).modulo(self.order)
        return self.field.named(("x", key)), self.field.named(("y", key))

    def given(self, path: Path, x: Element, y: Element) -> Multiple | None:
        """None unless it is on the curve."""
        if not self.numbers.is_zero(path, self._equation(x, y)):
            return None
        return Multiple.of(Given(x, y) if self._is_inside(path, x, y) else Beyond(Given(x, y)))

    def is_given(self, path: Path, point: Multiple) -> bool:
        """Whether it is a point as `given` gives it, and has a Z."""
        bases = (x for x in point.bases if isinstance(x, Given) or (isinstance(x, Beyond) and x == Beyond(x.origin)))
        return point in map(Multiple.of, bases) and not self.has_no_z(path, point)

    def _is_inside(self, path: Path, x: Element, y: Element) -> bool:
        """A binary point is a double if x + a has trace 0. Its halves have s^2 + s = x + a and u^2 = y + s x."""
        numbers, cofactor = self.numbers, self.whole.cofactor
        if not self.facts.field.is_binary or cofactor not in (2, 4):
            return cofactor == 1 or path.decide(path.bits.named(("is inside", x, y), 1)[0])
        shifted = x + self.coefficients["a"]
        return not numbers.trace(path, shifted) and (
            cofactor == 2 or not numbers.trace(path, numbers.solution(shifted) * x + y)
        )

    @cached_property
    def coefficients(self) -> dict[str, Element]:
        """Of the spec's curve."""
        return {x: self.field.constant(self.field.numbers(*y)) for x, y in self.facts.outer.coefficients.items()}

    def shear(self, x: Element) -> Element:
        """By how much the y of a point exceeds that of its encoding."""
        c = self.coefficients
        return (c["a1"] * x + c["a3"]) / self.field.integer(2) if "a1" in c else self.field.zero

    def _equation(self, x: Element, y: Element) -> Element:
        """Zero on the spec's curve."""
        if self.facts.field.is_binary:
            return y * (y + x) + self.other_square(x)[0]
        kept, other = (y, x) if self.keeps_y else (x, y)
        top, bottom = self.other_square(kept)
        return other * other * bottom - top

    def other_square(self, kept: Element) -> tuple[Element, Element]:
        """The spec's equation, solved for the square of the coordinate that negation changes: a fraction."""
        c, one = self.coefficients, self.field.one
        match self.facts.outer.model:
            case "binary-weierstrass":  # This is z^2 + z, for z = y / x.
                return (kept + c["a"]) * kept * kept + c["b"], kept * kept
            case "weierstrass":
                return (kept * kept + c["a"]) * kept + c["b"], one
            case "long-weierstrass":
                return ((kept + c["c2"]) * kept + c["c4"]) * kept + c["c6"], one
            case "edwards":
                return c["c"] * c["c"] - kept * kept, one - c["c"] * c["c"] * c["d"] * kept * kept
            case "montgomery":
                return ((kept + c["a"]) * kept + one) * kept / c["b"], one
        return one - kept * kept, c["a"] - c["d"] * kept * kept
