"""Proves the doublings, additions and changes of layout, for all points and scales at once."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product

from curvesmith_verify.algebra import halving, maps, trees
from curvesmith_verify.algebra.charts import Pair
from curvesmith_verify.algebra.group import Group, GroupFacts, Members, require_point
from curvesmith_verify.algebra.outputs import require_no_hidden_case
from curvesmith_verify.algebra.ring import Function
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import NotProvedError, Status, require

_NOT_IDENTITIES = (halving.PREFIX, *maps.DENOMINATORS.values())  # each is proved with what uses it
_FLAGS = (False, True)
_WITH_EXCEPTIONS = ("jacobian", "lambda", "lopez-dahab")  # the others' additions are unified
_SCALES = ("z1", "z2")
_MOST_POWER = 8  # of a factor of a denominator
COMPLETE = ("extended", "projective")
"""The coordinates in which the claims show that `point_add_entry` is right for all points of the subgroup."""


def law_obligations(facts: GroupFacts, names: Iterable[str] = ()) -> Iterator[Obligation]:
    """By default, for all the formulas."""
    for name in names or facts.formulas:
        if name in maps.CONVERSIONS or facts.map_of(name):
            yield Obligation(
                "law", f"{name} is the homomorphism that it should be", partial(maps.prove_map, facts, name)
            )
        elif not name.startswith(_NOT_IDENTITIES):
            yield Obligation("law", f"{name} follows the affine law", partial(prove_law, facts, name))


def prove_law(facts: GroupFacts, name: str) -> None:
    rule: Callable[[], None] | None = getattr(_Laws(facts, name), name.removesuffix("_partial"), None)
    if rule is None:
        raise NotProvedError(Status.UNKNOWN, "there is no rule for this formula")
    require_no_hidden_case(facts.formulas[name])
    rule()


class _Laws:
    """Each public method is the rule for the formula of its name."""

    def __init__(self, facts: GroupFacts, name: str) -> None:
        self._facts, self._name = facts, name
        self._group = Group(facts, is_generic=name != "point_set_generator")
        self._chart = self._group.chart
        if name == "xdh_step":
            self._chart = self._group.chart_of(facts.outer)
        if name.startswith("plain_"):
            self._chart = self._group.chart_of(facts.plain)
            if facts.field.is_binary:
                self._chart = type(self._chart)(facts.plain.model, self._group.chart.coefficients)
        (self._p, self._z1), (self._q, self._z2), (self._s, _) = (
            self._group.unknown_point(i, self._chart) for i in (1, 2, 3)
        )
        self._factor = self._group.ring.variable("f")
        self._inputs = [each.type for each in facts.formulas[name].parameters if not each.is_output]

    def _as(self, layout: str, point: Pair, z: Function | None = None) -> dict[str, Function]:
        return self._chart.members(self._facts.layouts[layout], point, z or self._z2)

    @property
    def _first(self) -> Members:
        return self._as("point", self._p, self._z1)

    def _signed(self, point: Pair, negate: bool) -> Pair:
        return self._chart.negative(point) if negate else point

    def _gives(self, expected: Pair, *arguments: Members | Function | bool) -> Members:
        members = self._group.members(self._name, *arguments)
        require_point(self._chart, members, expected)
        return members

    def _copies(self, expected: Pair, *arguments: Members | Function | bool) -> None:
        """The result has the scale of an operand, or none. With any other factor, it could be all zeros."""
        degrees = self._chart.scale_of(self._gives(expected, *arguments)).scale_degrees(self._chart.one, _SCALES)
        require(degrees is not None and sum(degrees) <= 1, "the result's scale can be 0")

    @staticmethod
    def _has_denominator(z: Function, known: Function, degrees: tuple[int, int]) -> None:
        """With these degrees it is that very polynomial in the members, and so is known at the identity too."""
        require(z.scale_degrees(known, _SCALES) == degrees, "Z can be 0 in a case that is not exceptional")

    def _fails_only_at(self, result: Members, first: Pair, second: Pair, *scales: Function) -> None:
        """Z is 0 exactly if a scale is, or the points have one x; or, in lambda coordinates, if their sum has x = 0."""
        if self._facts.coordinates not in _WITH_EXCEPTIONS:
            has_scale = bool(self._chart.scale_member(self._facts.layouts[self._inputs[1]]))
            degree = 3 if self._facts.coordinates == "inverted" else 2
            self._has_denominator(result["Z"], self._chart.denominator(first, second), (degree, degree * has_scale))
            return
        needed = [each.top for each in (*scales, first[0] - second[0])]
        allowed = [*needed, *([(first[1] - second[1]).top] if self._facts.coordinates == "lambda" else [])]
        rest = result["Z"].top
        require(all((rest % each).is_zero() for each in needed), "an exceptional case does not give Z = 0")
        for factor in allowed:
            while not (common := rest.gcd(factor)).is_constant():
                rest /= common
        require(rest.is_constant(), "Z can be 0 in a case that is not exceptional")

    def point_set_identity(self) -> None:
        identity = self._group.members(self._name)
        require(self._group.flag("point_is_identity", identity), "point_is_identity does not take it for the identity")
        require(
            self._group.flag("point_is_identity", self._group.members("point_double", identity)), "its double is not"
        )

    def point_set_generator(self) -> None:
        self._gives(self._group.multiple(self._facts.inner, self._chart, 1))

    def point_is_identity(self) -> None:
        require(not self._group.flag(self._name, self._first), "it takes every point for the identity")

    def point_equal(self) -> None:
        identity = self._group.members("point_set_identity")
        others = (self._as("point", self._chart.negative(self._p)), self._as("point", self._q), identity)
        require(self._group.flag(self._name, self._first, self._as("point", self._p)), "it tells two scales apart")
        require(not any(self._group.flag(self._name, self._first, each) for each in others), "it confuses two points")

    def point_select(self) -> None:
        for flag in _FLAGS:
            self._copies(self._p if flag else self._q, flag, self._first, self._as("point", self._q))

    def point_negate(self) -> None:
        self._copies(self._chart.negative(self._p), self._as(self._inputs[0], self._p))

    plain_negate = point_negate

    def point_from_jacobian(self) -> None:
        jacobian = self._group.chart_of(self._facts.inner, "jacobian")
        result = self._gives(self._p, jacobian.members("XYZ", self._p, self._z1))
        self._has_denominator(result["Z"], self._chart.one, (3, 0))

    def point_to_jacobian(self) -> None:
        result = self._group.members(self._name, self._first)
        require_point(self._group.chart_of(self._facts.inner, "jacobian"), result, self._p)
        self._has_denominator(result["Z"], self._chart.one, (1, 0))

    def point_double(self) -> None:
        result = self._gives(self._chart.sum(self._p), self._first)
        self._has_denominator(result["Z"], self._chart.doubling_denominator(self._p), (4, 0))

    def point_double_finite(self) -> None:
        result = self._gives(self._chart.sum(self._p), self._first)
        self._has_denominator(result["Z"], self._chart.doubling_denominator(self._p), (6, 0))

    def point_add_distinct(self) -> None:
        result = self._gives(self._chart.sum(self._p, self._q), self._first, self._as("point", self._q))
        self._fails_only_at(result, self._p, self._q, self._z1, self._z2)
        flags = [
            self._group.flag(self._name, self._first, self._as("point", each))
            for each in (self._p, self._chart.negative(self._p), self._q)
        ]
        require(flags == [True, False, False], "it does not tell equal points")

    def point_add_entry(self) -> None:
        for negate in _FLAGS:
            addend = self._signed(self._q, negate)
            result = self._gives(
                self._chart.sum(self._p, addend), self._first, self._as(self._inputs[1], self._q), negate
            )
            self._fails_only_at(result, self._p, addend, self._z1)

    point_add_affine = point_add_entry

    def point_add_ones(self) -> None:
        first = self._as("point", self._p, self._chart.one)
        for negate in _FLAGS:
            addend = self._signed(self._q, negate)
            result = self._gives(self._chart.sum(self._p, addend), first, self._as("entry", self._q), negate)
            self._fails_only_at(result, self._p, addend)

    def point_add_in_frame(self) -> None:
        framed = self._as("point", self._p, self._z1 * self._factor) | {"Z": self._z1}
        for negate in _FLAGS:
            result = self._group.members(self._name, framed, self._as("entry", self._q), negate, self._factor)
            result["Z"] *= self._factor
            require_point(self._chart, result, self._chart.sum(self._p, self._signed(self._q, negate)))
            self._fails_only_at(result, self._p, self._q, self._z1, self._factor)

    def point_from_entry(self) -> None:
        for negate in _FLAGS:
            self._copies(self._signed(self._q, negate), self._as(self._inputs[0], self._q), negate)

    point_from_affine = point_from_entry

    def entry_from_point(self) -> None:
        self._copies(self._p, self._first, *[self._chart.one / self._z1] * (len(self._inputs) - 1))
        if self._facts.coordinates == "jacobian":
            scaled = self._group.members(self._name, self._first, self._factor)
            require_point(self._chart, scaled | {"Z": self._z1 * self._factor}, self._p)

    affine_from_point = entry_from_point

    def point_add_co_z(self) -> None:
        other = self._as("point", self._q, self._z1)
        result, rescaled, ratio = self._group.each_output(self._name, self._first, {"x": other["X"], "y": other["Y"]})
        require_point(self._chart, result, self._chart.sum(self._p, self._q))
        require_point(self._chart, rescaled | {"Z": result["Z"]}, self._q)
        require(result["Z"].equals(ratio[""] * self._z1), "the ratio is wrong")
        self._fails_only_at(result, self._p, self._q, self._z1)

    def point_double_add_entry(self) -> None:
        twice = self._chart.sum(self._p)
        for negate in _FLAGS:
            addend = self._signed(self._q, negate)
            result = self._gives(self._chart.sum(twice, addend), self._first, self._as("entry", self._q), negate)
            self._fails_only_at(result, twice, addend, self._z1)

    def point_double_add_both(self) -> None:
        results = self._group.each_output(self._name, self._first, self._as("entry", self._q))
        for negate, result in zip(_FLAGS, results, strict=True):
            twice, addend = self._chart.sum(self._p), self._signed(self._q, negate)
            require_point(self._chart, result, self._chart.sum(twice, addend))
            self._fails_only_at(result, twice, addend, self._z1)

    def point_double_add_entries(self) -> None:
        """Its members are those of two formulas that have rules of their own."""
        run, q, s = self._group.members, self._as("entry", self._q), self._as("entry", self._s)
        for first, second in product(_FLAGS, repeat=2):
            expected = run("point_add_entry", run("point_double_add_entry", self._first, q, first), s, second)
            found = run(self._name, self._first, q, first, s, second)
            require(all(found[name].equals(value) for name, value in expected.items()), "it is not the two additions")

    def point_window(self) -> None:
        trees.prove_window(self._facts.formulas, self._facts.window)

    def point_window_twin(self) -> None:
        trees.prove_twin(self._facts.formulas["point_window"], self._facts.formulas[self._name])

    def entry_double(self) -> None:
        self._gives(self._chart.sum(self._p), self._as("entry", self._p), self._chart.one / (self._p[1] + self._p[1]))

    def entry_add(self) -> None:
        p, q, inverse = (
            self._as("entry", self._p),
            self._as("entry", self._q),
            self._chart.one / (self._q[0] - self._p[0]),
        )
        for negate in _FLAGS:
            self._gives(self._chart.sum(self._p, self._signed(self._q, negate)), p, q, negate, inverse)

    @property
    def _pair(self) -> Members:
        u, v = self._first, self._as("point", self._q, self._z1)
        return {"UX": u["X"], "UY": u["Y"], "VX": v["X"], "VY": v["Y"], "Z": self._z1}

    def pair_step(self) -> None:
        for small in _FLAGS:
            r = self._group.members("pair_step", self._pair, small) | self._group.members(self._name, self._pair, small)
            require_point(self._chart, {"X": r["UX"], "Y": r["UY"], "Z": r["Z"]}, self._p if small else self._q)
            require_point(self._chart, {"X": r["VX"], "Y": r["VY"], "Z": r["Z"]}, self._chart.sum(self._p, self._q))
            self._fails_only_at(r, self._p, self._q, self._z1)

    pair_step_x = pair_step

    def pair_sum_x(self) -> None:
        (top, bottom), c = (x[""] for x in self._group.each_output(self._name, self._pair)), self._chart.coefficients
        power = self._chart.sum(self._p, self._q)[0] ** (3 if c["a"].is_zero() else 2 if c["b"].is_zero() else 1)
        require(not bottom.is_zero() and top.equals(bottom * power), "it is not that power of x")
        x = self._p[0] if c["b"].is_zero() else self._chart.one  # then only the point of order 2 has x = 0
        known = (x * (self._q[0] - self._p[0]) ** k for k in range(_MOST_POWER))
        require(any(bottom.scale_degrees(each, _SCALES) for each in known), "its denominator can be 0")

    def plain_add(self) -> None:
        p, q = self._as("plain", self._p), self._as("plain", self._q)
        (denominator,) = self._group.members("plain_sum_denominator", p, q, self._factor).values()
        result, rest = self._group.each_output("plain_add", p, q, self._chart.one / denominator, self._factor)
        require_point(self._chart, result, self._chart.sum(self._p, self._q))
        require((rest[""] * self._factor).equals(self._chart.one), "the rest is wrong")
        require(denominator.equals(self._factor * (self._q[0] - self._p[0])), "the denominator has another factor")

    plain_sum_denominator = plain_add

    def xdh_step(self) -> None:
        """The points may lie over any extension, so this covers the twist too."""
        chart, p, q = self._chart, self._p, self._q
        rungs = {"UX": p[0] * self._z1, "UZ": self._z1, "VX": q[0] * self._z2, "VZ": self._z2}
        rungs["x"] = difference = chart.sum(p, chart.negative(q))[0]
        for swap in _FLAGS:
            r = self._group.members(self._name, rungs, swap)
            require(r["x"].equals(difference), "x changes")
            self._has_denominator(r["UZ"], (q if swap else p)[1] ** 2, (0, 4) if swap else (4, 0))
            self._has_denominator(r["VZ"], difference * (p[0] - q[0]) ** 2, (2, 2))
            for name, (x, _) in (("U", chart.sum(q if swap else p)), ("V", chart.sum(p, q))):
                require(not r[f"{name}Z"].is_zero() and r[f"{name}X"].equals(x * r[f"{name}Z"]), f"{name} is wrong")
