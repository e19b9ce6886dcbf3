"""Elements of a finite field as polynomials in unknowns. With q elements, conjugation and inversion are powers."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import add

from curvesmith_verify.linked.functions.diagrams import Bit, Word, value_of
from curvesmith_verify.linked.functions.path import Path, unknown
from curvesmith_verify.reference import field as reference

_MOST_TERMS = 5000


@dataclass(frozen=True, eq=False)
class Unknown:
    order: int = 0  # a multiple of its order, if it is known not to be 0
    owner: object = None  # the point that it is a member of
    member: str = ""
    bits: Word = ()  # if it is that integer
    square: "Element | None" = None


Monomial = frozenset[tuple[Unknown, int]]
_ONE: Monomial = frozenset()


class Element:
    def __init__(self, field: "Field", terms: dict[Monomial, reference.Element]) -> None:
        self.field, self.terms = field, {x: y for x, y in terms.items() if y}
        if len(terms) > _MOST_TERMS:
            raise unknown("a polynomial grows too long")

    @cached_property
    def _key(self) -> Hashable:
        return frozenset((x, y.coefficients) for x, y in self.terms.items())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Element) and self._key == other._key

    def __add__(self, other: "Element") -> "Element":
        return self.field.total([*self.terms.items(), *other.terms.items()])

    def __neg__(self) -> "Element":
        return Element(self.field, {x: -y for x, y in self.terms.items()})

    def __sub__(self, other: "Element") -> "Element":
        return self + -other

    def __mul__(self, other: "Element") -> "Element":
        if other is self.field.one:
            return self
        pairs = ((x, y) for x in self.terms.items() for y in other.terms.items())
        monomial, one = self.field.monomial, self.field.unity
        return self.field.total(
            (monomial([*x, *y]), a if b is one else b if a is one else a * b) for (x, a), (y, b) in pairs
        )

    def __truediv__(self, other: "Element") -> "Element":
        return self if other is self.field.one else self * other.inverse()

    def without(self, factor: Unknown) -> "Element | None":
        """None unless each term has that factor once."""
        has_it = all((factor, 1) in each for each in self.terms)
        return Element(self.field, {x - {(factor, 1)}: c for x, c in self.terms.items()}) if has_it else None

    def power(self, exponent: int) -> "Element":
        """Of one term, or by a power of the characteristic."""
        one = self.field.unity
        raised = (
            (self.field.monomial((u, e * exponent) for u, e in x), y if y == one else self.field.raised(y, exponent))
            for x, y in self.terms.items()
        )
        return self.field.total(raised)

    def conjugate(self) -> "Element":
        return self.power(self.field.numbers.base_size)

    def lies_in(self, degree: int) -> bool:
        """Whether it is known to be in the subfield."""
        return self.power(self.field.numbers.base_size**degree) == self

    def inverse(self) -> "Element":
        """Or 0, of 0."""
        whole, lead = self, self.field.constant(self.terms.get(_ONE, self.field.unity))
        if len(self.terms) > 1:
            whole = self.field.named(("value", self / lead)) * lead
        return whole.power(self.field.numbers.size - 2)

    def is_zero(self) -> bool:
        """Whatever the unknowns are."""
        return not self.terms

    @property
    def constant(self) -> reference.Element | None:
        return self.terms.get(_ONE, self.field.numbers(0)) if self.terms.keys() <= {_ONE} else None

    @property
    def is_unit(self) -> bool:
        return len(self.terms) == 1 and all(u.order for x in self.terms for u, _ in x)

    @property
    def unknown(self) -> Unknown | None:
        """If it is just that."""
        found = [u for x in self.terms for u, _ in x]
        return found[0] if len(found) == 1 and self.terms == self.field.of(found[0]).terms else None

    def normal(self) -> "Element":
        """Without squares of roots. A sum of integers is spelt out in their bytes."""
        field, is_linear = self.field, all(len(x) < 2 and all(e == 1 for _, e in x) for x in self.terms)
        terms: list[tuple[Monomial, reference.Element]] = []
        for monomial, c in self.terms.items():
            if root := next((u for u, e in monomial if u.square and e == 2), None):
                assert root.square
                terms += (Element(field, {monomial - {(root, 2)}: c}) * root.square).terms.items()
            elif is_linear and (bits := next((u.bits for u, _ in monomial), ())):
                size = field.piece_bits
                terms += (field.byte(bits[i : i + size], c * field.weight(i)) for i in range(0, len(bits), size))
            else:
                terms.append((monomial, c))
        return field.total(terms)


class Field:
    def __init__(self, numbers: reference.Field) -> None:
        self.numbers, self._size = numbers, numbers.size
        self.unity = numbers(1)  # as a coefficient
        self.piece_bits = 8  # in which `normal` spells an integer
        self._named: dict[Hashable, Unknown] = {}
        self.weight = cache(lambda bit: numbers(1 << bit))
        self.raised = cache(reference.Element.__pow__)
        self.zero, self.one = self.integer(0), self.constant(self.unity)

    def constant(self, value: reference.Element) -> Element:
        return Element(self, {_ONE: value})

    def integer(self, value: int) -> Element:
        return self.constant(self.numbers(value))

    def of(self, unknown: Unknown, exponent: int = 1) -> Element:
        return Element(self, {self.monomial([(unknown, exponent)]): self.unity})

    def anything(self) -> Element:
        return self.of(Unknown())

    def unit(self, owner: object = None, member: str = "") -> Element:
        return self.of(Unknown(self._size - 1, owner, member))

    def named(self, name: Hashable, unknown: Unknown | None = None) -> Element:
        return self.of(self._named.setdefault(name, unknown or Unknown()))

    def byte(self, bits: Word, c: reference.Element) -> tuple[Monomial, reference.Element]:
        """c times the integer."""
        if (value := value_of(bits)) is not None:
            return _ONE, c * self.numbers(value)
        return frozenset({(self._named.setdefault(("byte", (bits + (0,) * 7)[:8]), Unknown()), 1)}), c

    def monomial(self, powers: Iterable[tuple[Unknown, int]]) -> Monomial:
        """a^q = a also if a is 0."""
        total: dict[Unknown, int] = {}
        for each, exponent in powers:
            total[each] = total.get(each, 0) + exponent
        reduced = ((u, e % u.order if u.order else e and (e - 1) % (self._size - 1) + 1) for u, e in total.items())
        return frozenset(each for each in reduced if each[1])

    def total(self, terms: Iterable[tuple[Monomial, reference.Element]]) -> Element:
        result: dict[Monomial, reference.Element] = {}
        for monomial, c in terms:
            result[monomial] = result[monomial] + c if monomial in result else c
        return Element(self, result)

    def conjugates(self, a: Element) -> list[Element]:
        found = [a]
        while len(found) < self.numbers.degree:
            found.append(found[-1].conjugate())
        return found

    def trace(self, a: Element) -> Element:
        return reduce(add, self.conjugates(a))

    def norm(self, a: Element) -> Element:
        return reduce(Element.__mul__, self.conjugates(a))

    def zero_test(self, path: Path, a: Element) -> Bit:
        a = a.normal()
        if a.is_zero() or a.is_unit:
            return int(a.is_zero())
        return path.bits.named(("is zero", self, frozenset((a, -a))), 1)[0]
