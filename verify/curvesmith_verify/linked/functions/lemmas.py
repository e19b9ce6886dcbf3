"""What the `law` claims leave open of the point formulas: the identity, exact tests, and frames.

Jacobian points that are used as if their Z were smaller by a factor, the frame, lie on an isomorphic curve.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, wraps
from itertools import permutations, product
from typing import TypeVar

from curvesmith_verify.algebra import weights
from curvesmith_verify.algebra.evaluation import Evaluator
from curvesmith_verify.algebra.group import Group, GroupFacts, Members, require_point
from curvesmith_verify.algebra.ring import Function
from curvesmith_verify.reference import field as reference
from curvesmith_verify.reference.curves import Affine
from curvesmith_verify.smt.verdict import require

WITH_EXCEPTIONS = ("jacobian", "lambda")
COORDINATES = (*WITH_EXCEPTIONS, "projective", "extended")
"""Those that the lemmas are for."""

_UNITS = ("z1", "z2", "f", "g")
_MOST_TESTS = 4
F = TypeVar("F", bound=Callable[..., object])


def once(lemma: F) -> F:
    return wraps(lemma)(cache(lemma))  # type: ignore[return-value]


class Lemmas:
    """Each method raises unless its lemma holds, or says what it has found."""

    def __init__(self, facts: GroupFacts) -> None:
        self._facts, self._group = facts, Group(facts, is_generic=False)
        self._chart, self._variable = self._group.chart, self._group.ring.variable
        self._zero, self._one = map(self._group.ring.integer, (0, 1))
        self._p, self._q = ((self._variable(f"s{i}"), self._variable(f"t{i}")) for i in (1, 2))

    def _point(self, at: tuple[Function, Function], scale: str = "z1", layout: str = "point") -> dict[str, Function]:
        return self._chart.members(self._facts.layouts[layout], at, self._variable(scale))

    def _identity(self, scale: str = "z1", layout: str = "point") -> dict[str, Function]:
        """In every form that it may have."""
        z = self._variable(scale)
        if self._facts.coordinates == "extended":
            return self._point((self._zero, self._one), scale, layout)
        if self._facts.coordinates == "lambda":
            s, t = (self._variable(name + {"z1": "2", "z2": "3"}[scale]) for name in "st")
            return dict(zip(self._facts.layouts[layout], (s, t, self._zero), strict=True))
        forms = (z * z, z * z * z) if self._facts.coordinates == "jacobian" else (self._zero, z)
        return dict(zip(self._facts.layouts[layout], (*forms, self._zero), strict=True))

    def _is_unit(self, value: Function, *others: Function) -> bool:
        return any(
            value.scale_degrees(each, _UNITS) is not None for each in (self._one, *others, *(x * x for x in others))
        )

    def require_identity(self, name: str, members: Members) -> None:
        if self._facts.coordinates == "extended":
            require_point(self._chart, members, (self._zero, self._one))
            require(self._is_unit(self._chart.scale_of(members)), f"{name} does not give the identity")
            return
        x, y, z = members.values()
        if self._facts.coordinates == "lambda":
            require(z.is_zero(), f"{name} does not give the identity")
            return
        has_form = (x * x * x).equals(y * y) if self._facts.coordinates == "jacobian" else x.is_zero()
        require(has_form and z.is_zero() and self._is_unit(y), f"{name} does not give the identity")

    def affine_members(self, layout: Sequence[str], point: Affine) -> tuple[reference.Element, ...]:
        """As a fixed table has them."""
        x, y = point
        meanings = {"x": x, "y": y} | ({"l": x + y / x} if self._facts.coordinates == "lambda" else {})
        if self._facts.coordinates == "extended":
            scaled = x * y * x.field(*self._facts.inner.coefficients["d"])
            meanings |= {"T": x * y, "Td": scaled, "T2d": scaled + scaled, "sum": y + x, "difference": y - x}
        return tuple(meanings[name.lower() if name in "XY" else name] for name in layout)

    @once
    def selects(self) -> None:
        """Whatever the members are."""
        names, layout = iter(("s1", "t1", "z1", "f", "s2", "t2", "z2", "g")), self._facts.layouts["point"]
        p, q = ({each: self._variable(next(names)) for each in layout} for _ in "pq")
        for flag, chosen in ((True, p), (False, q)):
            found = self._group.members("point_select", flag, p, q)
            require(all(found[each].equals(chosen[each]) for each in layout), "point_select changes its operand")

    @once
    def keeps_identity(self, name: str) -> None:
        inputs = [each.type for each in self._facts.formulas[name].parameters if not each.is_output]
        for flag in (False, True)[: 1 + ("flag" in inputs)]:
            arguments = (flag if each == "flag" else self._identity(layout=each) for each in inputs)
            self.require_identity(name, self._group.members(name, *arguments))

    @once
    def takes_jacobian_identity(self) -> None:
        z = self._variable("z1")
        identity = {"X": z * z, "Y": z * z * z, "Z": self._zero}
        self.require_identity("point_from_jacobian", self._group.members("point_from_jacobian", identity))

    def _answers(self, name: str, arguments: Sequence[Members | Function], *nonzero: Function) -> set[bool]:
        """A test of what is not known to be 0, or not to be, goes both ways."""

        def run(guesses: Iterator[bool]) -> bool:
            def decide(value: Function) -> bool:
                return value.is_zero() or (not self._is_unit(value, *nonzero) and next(guesses))

            group = self._group
            return Evaluator(group.formulas, group.constants, group.integer, decide).flag(name, *arguments)

        return {run(iter(each)) for each in product((False, True), repeat=_MOST_TESTS)}

    def require_answer(
        self, name: str, answer: bool, arguments: Sequence[Members | Function], *nonzero: Function
    ) -> None:
        require(self._answers(name, arguments, *nonzero) == {answer}, f"{name} can give the wrong answer")

    @once
    def tells_identity(self) -> None:
        """On an Edwards curve, only the identity has y = 1."""
        gaps = [self._p[1] - self._one] * (self._facts.coordinates == "extended")
        self.require_answer("point_is_identity", True, [self._identity()])
        self.require_answer("point_is_identity", False, [self._point(self._p)], *gaps)

    @once
    def tells_equal(self, name: str) -> None:
        """Of finite points."""
        p, q, first = self._p, self._q, self._point(self._p)
        self.require_answer(name, True, [first, self._point(p, "z2")])
        self.require_answer(name, False, [first, self._point(q, "z2")], p[0] - q[0])
        self.require_answer(name, False, [first, self._point((p[0], q[1]), "z2")], p[1] - q[1])

    @once
    def compares_identity(self) -> None:
        if self._facts.coordinates != "extended":
            identity, other = self._identity(), self._point(self._p, "z2")
            self.require_answer("point_equal", True, [identity, self._identity("z2")])
            self.require_answer("point_equal", False, [identity, other])
            self.require_answer("point_equal", False, [other, identity])

    @once
    def cancels_opposites(self) -> None:
        """A point of odd order has y other than 0."""
        p = self._p[0], self._variable("f")
        total = self._group.members("point_add_distinct", self._point(p), self._point(self._chart.negative(p), "z2"))
        self.require_identity("point_add_distinct", total)

    @once
    def tests_equation(self) -> None:
        """point_from_xy refuses what is not on the curve. Of what is, it refuses at most where its scale is 0."""
        equation = self._group.chart_of(self._facts.outer).equation(*self._p)
        self.require_answer("point_from_xy", False, self._p, equation)
        require(self.accepts(has_scale=True), "point_from_xy can refuse a point of the curve")

    @once
    def accepts(self, has_scale: bool) -> bool:
        """What point_from_xy says of a point of the curve. Its `law` claim shows that the subgroup has a scale."""
        group = Group(self._facts, is_generic=False)
        on_curve, _ = group.unknown_point(1, group.chart_of(self._facts.outer))
        scale = group.chart.scale_of(group.members("point_from_xy", *on_curve))

        def decide(value: Function) -> bool:
            is_known = value.is_zero() or any(value.scale_degrees(x, ()) is not None for x in (scale, group.chart.one))
            is_known = is_known or all(_divides_power(x, y) for x, y in permutations((value, scale)))
            require(is_known, "point_from_xy has a test that may go either way")
            return value.is_zero() or (not has_scale and bool(value.names - {"i", "w"}))

        return Evaluator(group.formulas, group.constants, group.integer, decide).flag("point_from_xy", *on_curve)

    @once
    def accepts_identity(self) -> bool:
        """Of an Edwards curve, where it has coordinates."""
        if is_accepted := self._group.flag("point_from_xy", self._zero, self._one):
            self.require_identity("point_from_xy", self._group.members("point_from_xy", self._zero, self._one))
        return is_accepted

    def _on_any_members(self, name: str, **given: Function) -> Iterator[dict[str, Function | bool]]:
        """Its outputs for each value of its flags. The first operand has the members that are given."""
        inputs = [each for each in self._facts.formulas[name].parameters if not each.is_output]
        for flags in map(iter, product((False, True), repeat=sum(each.type == "flag" for each in inputs))):
            free = map(self._variable, ("s1", "t1", "z1", "s2", "t2", "z2", "s3", "t3", "z3"))
            arguments: list[Members | Function | bool] = [
                next(flags)
                if x.type == "flag"
                else {y: next(free) for y in x.members} | (given if x is inputs[0] else {})
                if x.members
                else next(free)
                for x in inputs
            ]
            yield self._group.run(name, *arguments)

    def _has_z(self, name: str, z: Function, **given: Function) -> bool:
        found = (each["r.Z"] for each in self._on_any_members(name, **given))
        return all(isinstance(each, Function) and each.equals(z) for each in found)

    @once
    def keeps_zero_z(self, name: str) -> None:
        require(self._has_z(name, self._zero, Z=self._zero), f"{name} does not give Z = 0 from the identity")

    @once
    def has_z_of_one(self, name: str) -> bool:
        return self._has_z(name, self._one)

    @once
    def tests_only_z(self) -> None:
        for z in (self._zero, self._variable("z1")):
            members = dict(zip(self._facts.layouts["point"], (*self._p, z), strict=True))
            self.require_answer("point_is_identity", z is self._zero, [members])

    @once
    def doubles_z_by_y(self, name: str) -> bool:
        x, y, z = map(self._variable, ("s1", "t1", "z1"))
        return self._group.members(name, {"X": x, "Y": y, "Z": z})["Z"].equals((y + y) * z)

    @once
    def ignores_z(self, name: str) -> None:
        """Z enters no output, but that a point's Z is a multiple of it."""
        (x, y), z, outputs = self._p, self._variable("z1"), []
        second = dict(zip("xy", self._q, strict=True)) if name == "point_add_co_z" else self._variable("f")
        for each in (z, self._one):
            outputs.append(
                [x for y in self._group.each_output(name, {"X": x, "Y": y, "Z": each}, second) for x in y.items()]
            )
        pairs = zip(*outputs, strict=True)
        require(all(a.equals(b * z if member == "Z" else b) for (member, a), (_, b) in pairs), f"{name} depends on Z")

    @once
    def frame_conjugations(self, name: str) -> int | None:
        return weights.frame_conjugations(self._facts, name)


def _divides_power(a: Function, b: Function) -> bool:
    """Of polynomials. Then b is 0 wherever a is."""
    rest = a.top
    while not (common := rest.gcd(b.top)).is_constant():
        rest /= common
    return not Function(a.ring, rest, a.ring.unit).names - {"i", "w"}
