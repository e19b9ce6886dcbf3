"""What the routines on points do, as their `law` claims and the lemmas say. Each checks its precondition."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from curvesmith.ir.formula import Formula
from curvesmith_verify.algebra import halving
from curvesmith_verify.linked.functions.calls import Call, Rule
from curvesmith_verify.linked.functions.diagrams import FEW, Bit, value_of
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.multiples import ZERO, Multiple, chosen
from curvesmith_verify.linked.functions.path import Path, unknown
from curvesmith_verify.linked.functions.points import GENERATOR, Given, Point, Points
from curvesmith_verify.linked.functions.squares import any_unit, non_square
from curvesmith_verify.linked.functions.whole_curve import VOID, unmarked
from curvesmith_verify.smt.verdict import NotProvedError

_Used = tuple[frozenset[str], frozenset[str]]
"""The variables that a formula reads, and those that it sets."""


def group_rules(points: Points) -> Iterator[tuple[str, Rule]]:
    for name, formula in points.facts.formulas.items():
        if rule := rule_of(points, formula):
            yield name, (len(formula.parameters), rule)
    for layout, counts in points.numbers.library.scans.items():
        yield f"{layout}_lookup", (4, partial(look_up, points, layout, counts))


def rule_of(points: Points, formula: Formula) -> Callable[[Call], None] | None:
    name = formula.name
    kind = (
        "endomorphism" if points.facts.map_of(name) else "halving_residue" if name.startswith(halving.PREFIX) else name
    )
    rule = None if name.startswith("plain_") else getattr(_Application, kind.removesuffix("_partial"), None)
    return rule and partial(_apply, points, formula, _used(formula), rule)


def _apply(points: Points, formula: Formula, used: _Used, rule: Callable[..., None], call: Call) -> None:
    rule(_Application(points, formula, used, call))


def _by_bits(path: Path, bits: Sequence[Bit], option: Callable[[int], Multiple]) -> Multiple:
    """The option for the number that the bits spell."""
    found = [path.bits.variables(each) for each in bits]
    variables = sorted(frozenset().union(*filter(None, found)))
    if None in found or len(variables) > FEW:
        raise unknown("a choice depends on too many bits")
    cases = ({x: case >> i & 1 for i, x in enumerate(variables)} for case in range(1 << len(variables)))
    return chosen(
        variables, [option(sum(path.bits.evaluate(x, case) << i for i, x in enumerate(bits))) for case in cases]
    )


def look_up(points: Points, layout: str, counts: Sequence[int], call: Call) -> None:
    path, (result, table, length, index), size = call.path, call.arguments, points.size(layout)
    if (count := value_of(call.word(length))) is None or count not in counts:
        raise unknown("the scan is not proved for a table of this length")
    parts = call.read(table, count * size)
    entries = [points.read(path, parts[i * size : (i + 1) * size], layout) for i in range(count)]
    if any(points.whole.is_beyond(each.multiple) for each in entries):
        raise unknown("an entry may be outside the subgroup")

    def entry(number: int) -> Multiple:
        if number >= count:
            raise unknown("the index can pass the end of the table")
        return entries[number].multiple

    found = _by_bits(path, call.word(index), entry)
    call.write(result, points.stored(points.at(found, points.frame_of(*entries), layout), layout, is_finite=True))


@cache
def _used(formula: Formula) -> _Used:
    return frozenset(formula.reads()), frozenset(formula.outputs())


class _Application:
    """Each public method is the rule for the routine of its name. A failed addition leaves an unknown result."""

    def __init__(self, points: Points, formula: Formula, used: _Used, call: Call) -> None:
        self._points, self._formula, self._call, self._path = points, formula, call, call.path
        self._reads, self._outputs = used
        self._name, self._lemmas, self._numbers = formula.name, points.lemmas, points.numbers
        self._inputs = [i for i, each in enumerate(formula.parameters) if not each.is_output]
        self._whole, self._operands = points.whole, list[Multiple]()

    def _kind(self, index: int) -> str:
        """Where entries are affine, the two are one type."""
        kind, layouts = self._formula.parameters[index].type, self._points.layouts
        return "affine" if kind == "entry" and layouts["entry"] == layouts["affine"] else kind

    def _point(self, number: int, is_whole: bool = False) -> Point:
        index = self._inputs[number]
        parameter, layout = self._formula.parameters[index], self._kind(index)
        names = [each for each in parameter.members if f"{parameter.name}.{each}" in self._reads]
        names += parameter.members[: None if is_whole else 2]
        parts = self._call.read(self._call.arguments[index], self._points.size(layout), layout)
        point = self._points.read(self._path, parts, layout, names)
        if self._whole.is_beyond(point.multiple):
            self._whole.admit(self._name, number, point.multiple)
        self._operands.append(point.multiple)
        return point

    def _element(self, number: int) -> Element:
        address = self._call.arguments[self._inputs[number]]
        return self._numbers.element(self._path, self._call.read(address, self._numbers.size, "fe"))

    def _member(self, number: int, name: str) -> Element:
        size, address = self._numbers.size, self._call.arguments[self._inputs[number]]
        parts = self._call.read(address, self._points.size("point"), "point")
        return self._numbers.element(self._path, parts[self._points.layouts["point"].index(name) * size :][:size])

    def _flag(self, number: int) -> Bit:
        return self._call.flag(self._call.arguments[self._inputs[number]])

    def _signed(self, number: int, flag: int = 1) -> Point:
        point = self._point(number)
        return replace(point, multiple=_by_bits(self._path, [self._flag(flag)], lambda x: point.multiple * (1 - 2 * x)))

    def _give(self, point: Point, is_finite: bool, index: int = 0) -> None:
        parameter, layout = self._formula.parameters[index], self._kind(index)
        names = [each for each in parameter.members if f"{parameter.name}.{each}" in self._outputs]
        if any(map(self._whole.is_beyond, self._operands)):
            point = replace(point, multiple=self._whole.outcome(self._name, point.multiple, self._operands))
        is_finite = is_finite or self._points.is_surely_finite(self._path, point.multiple)
        self._call.write(self._call.arguments[index], self._points.stored(point, layout, is_finite, names), layout)

    def _give_element(self, index: int, value: Element) -> None:
        self._call.write(self._call.arguments[index], self._numbers.stored(value), "fe")

    def _give_multiple(self, multiple: Multiple, *operands: Point, is_finite: bool = False) -> None:
        self._give(self._points.at(multiple, self._frame(*operands), self._kind(0)), is_finite)

    def _give_unknown(self, why: str) -> None:
        self._path.doubt = self._path.doubt or f"{self._name} {why}"
        size = self._numbers.size
        for parameter, address in zip(self._formula.parameters, self._call.arguments, strict=True):
            if parameter.is_output:
                elements = (self._numbers.field.anything() for _ in parameter.members or "r")
                self._call.write(
                    address, [x for each in elements for x in self._numbers.stored(each, size)], parameter.type
                )

    def _frame(self, *operands: Point) -> Element:
        frame = self._points.frame_of(*operands)
        if frame == self._numbers.field.one:
            return frame
        if (count := self._lemmas.frame_conjugations(self._name)) is None:
            raise unknown("it is not right in a frame")
        return self._numbers.field.conjugates(frame)[count]

    def _is_identity(self, point: Multiple) -> bool:
        return self._points.is_identity(self._path, point)

    def _require_distinct(self, p: Multiple, q: Multiple) -> None:
        if self._points.has_exceptions and any(map(self._is_identity, (p, q, p + q, p - q))):
            raise unknown("it may meet the identity, or equal or opposite points")

    def point_set_identity(self) -> None:
        self._lemmas.keeps_identity(self._name)
        self._give_multiple(ZERO)

    def point_set_generator(self) -> None:
        self._give_multiple(Multiple.of(GENERATOR), is_finite=True)

    def point_is_identity(self) -> None:
        if self._points.is_jacobian and self._member(0, "Z") == self._numbers.field.zero:
            self._lemmas.tests_only_z()
            self._require_elements(0)
            self._call.result = 1
            return
        self._lemmas.tells_identity()
        point = self._point(0).multiple
        has_no_z = self._points.has_no_z(self._path, unmarked(point))
        self._call.result = int(has_no_z and not (VOID in point.bases and self._path.choice("is void")))

    def point_equal(self) -> None:
        self._lemmas.tells_equal(self._name)
        self._lemmas.compares_identity()
        self._frame(p := self._point(0), q := self._point(1))
        if not all(self._points.is_given(self._path, each) for each in filter(self._whole.is_beyond, self._operands)):
            raise unknown("a point may be at infinity")
        self._call.result = int(self._is_identity(p.multiple - q.multiple))

    def point_select(self) -> None:
        """With a known flag, the operands may hold any elements."""
        if (flag := self._flag(0)) in (0, 1):
            for number in (1, 2):
                self._require_elements(number)
            self._lemmas.selects()
            try:
                point = self._point(2 - flag)
            except NotProvedError:
                self._give_unknown("chose what is not a point")
            else:
                self._give(self._points.at(point.multiple, point.frame), False)
        else:
            p, q = self._point(1), self._point(2)
            if any(map(self._whole.is_beyond, self._operands)):
                raise unknown("a point may be outside the subgroup")
            self._lemmas.selects()
            multiple = _by_bits(self._path, [flag], lambda x: (q, p)[x].multiple)
            self._give(self._points.at(multiple, self._points.frame_of(p, q)), False)

    def _require_elements(self, number: int) -> None:
        size = self._numbers.size
        parts = self._call.read(self._call.arguments[self._inputs[number]], self._points.size("point"), "point")
        for start in range(0, len(parts), size):
            self._numbers.element(self._path, parts[start : start + size])

    def point_negate(self) -> None:
        self._lemmas.keeps_identity(self._name)
        self._give_multiple((p := self._point(0)).multiple * -1, p)

    def point_double(self) -> None:
        p, points = self._point(0), self._points
        if points.has_exceptions:
            self._lemmas.keeps_identity(self._name)
        if not points.is_jacobian:
            self._give_multiple(p.multiple * 2)
            return
        result = points.at(p.multiple * 2, self._frame(p))
        if p.y and p.y.is_unit and self._lemmas.doubles_z_by_y(self._name) and result.frame == p.frame:
            result = replace(result, scale=(p.y + p.y) * p.scale)
        self._give(result, False)

    def point_double_finite(self) -> None:
        if self._is_identity((p := self._point(0)).multiple):
            raise unknown("it may meet the identity")
        self._give_multiple(p.multiple * 2, p)

    def point_add_distinct(self) -> None:
        self._lemmas.tells_equal(self._name)
        p, q = self._point(0), self._point(1)
        if self._is_identity(p.multiple) or self._is_identity(q.multiple):
            self._give_unknown("was given the identity")
            self._call.result = self._path.anything(1)
            return
        self._frame(p, q)
        self._call.result = int(self._is_identity(p.multiple - q.multiple))
        if self._call.result:
            self._give_unknown("was given equal points")
        else:
            self._lemmas.cancels_opposites()
            self._give_multiple(p.multiple + q.multiple, p, q)

    def _add_entries(self, doublings: int, lane: int = 0, lanes: int = 1) -> None:
        """In a routine of several lanes, each parameter comes once for each."""
        p, numbers = self._point(lane), range(lanes + lane, len(self._inputs), 2 * lanes)
        total, addends = p.multiple * (1 << doublings), [self._signed(each, each + lanes) for each in numbers]
        for each in addends:
            self._require_distinct(total, each.multiple)
            total += each.multiple
        self._give(self._points.at(total, self._frame(p, *addends)), True, lane)

    def point_add_entry(self) -> None:
        self._add_entries(0)

    point_add_affine = point_add_entry

    def point_double_add_entry(self) -> None:
        self._add_entries(1)

    point_double_add_entries = point_double_add_entry

    def point_window(self) -> None:
        self._add_entries(self._points.facts.window)

    def point_window_twin(self) -> None:
        for lane in (0, 1):
            self._add_entries(self._points.facts.window, lane, lanes=2)

    def point_from_entry(self) -> None:
        if not self._points.has_exceptions and self._kind(1) == "entry":
            self._lemmas.keeps_identity(self._name)
        self._give_multiple((q := self._signed(0)).multiple, q, is_finite=True)

    point_from_affine = point_from_entry

    def entry_from_point(self) -> None:
        p = self._point(0, is_whole=self._points.has_exceptions and not self._points.is_jacobian)
        if not self._points.has_exceptions:
            self._lemmas.keeps_identity(self._name)
            self._give_multiple(p.multiple)
            return
        if not self._points.is_jacobian:
            if p.scale * self._element(1) != self._numbers.field.one or self._is_identity(p.multiple):
                raise unknown("its factor is not the inverse of Z")
            self._give_multiple(p.multiple, is_finite=True)
            return
        self._lemmas.ignores_z(self._name)
        if not (scale := p.scale * self._element(1)).is_unit or self._is_identity(p.multiple):
            raise unknown("its factor may be 0, or its point the identity")
        self._give(Point(p.multiple, scale, scale), True)

    def point_add_co_z(self) -> None:
        self._lemmas.ignores_z(self._name)
        p, q, ratio = self._point(0), self._point(1), self._numbers.field.unit()
        self._require_distinct(p.multiple, q.multiple)
        if p.scale != q.scale:
            raise unknown("its points do not share their Z")
        self._give(Point(p.multiple + q.multiple, p.frame, p.scale * ratio), True)
        self._give(Point(q.multiple, p.scale * ratio, p.scale * ratio), True, 1)
        self._give_element(2, ratio)

    def endomorphism(self) -> None:
        p, facts = self._point(0), self._points.facts
        if self._whole.is_beyond(p.multiple):
            self._give_multiple(self._whole.mapped(p.multiple, facts.map_of(self._name)), p)
        elif self._is_identity(p.multiple):
            self._give_unknown("was given the identity")
        else:
            eigenvalue = facts.eigenvalues[facts.map_of(self._name)]
            self._give_multiple(p.multiple.mapped(eigenvalue, facts.order), p, is_finite=True)

    def _denominator(self, p: Point) -> Element | None:
        """None for the identity. It depends on the very members, of which the second tells."""
        if self._is_identity(p.multiple):
            return None
        if p.frame != self._numbers.field.one:
            raise unknown("its point is in a frame")
        return self._points.denominators.setdefault((p.y, p.scale), self._numbers.field.unit())

    def point_denominator(self) -> None:
        self._give_element(0, self._denominator(self._point(0, True)) or self._numbers.field.anything())

    def point_to_xy(self) -> None:
        p, inverse = self._point(0, True), self._element(1)
        if (denominator := self._denominator(p)) and denominator * inverse == self._numbers.field.one:
            for index, value in enumerate(self._points.coordinates(self._path, p.multiple)):
                self._give_element(index, value)
        else:
            self._give_unknown("was given the identity, or not the inverse of its denominator")

    def point_from_xy(self) -> None:
        self._lemmas.tests_equation()
        given = Given(self._element(0), self._element(1))
        point = self._points.given(self._path, given.x, given.y)
        self._call.result = int(point is not None and not self._refuses(point))
        if point is None or not self._call.result:
            self._path.witnesses["refused", given] = point
            self._give_unknown("was given no point that it takes")
        else:
            self._path.witnesses[Given] = given
            self._give(self._points.decoded(point), False)

    def _refuses(self, point: Multiple) -> bool:
        if self._whole.is_beyond(point):
            may_refuse = self._whole.refuses_small_points() and self._whole.is_small(self._path, *point.bases)
            return may_refuse and self._path.choice("refuses")
        return self._is_identity(point) and not self._lemmas.accepts_identity()

    def halving_residue(self) -> None:
        """Of the point that was read last."""
        self._whole.has_residues()
        path, field, given = self._path, self._numbers.field, self._path.witnesses.get(Given)
        if not isinstance(given, Given) or self._element(0) != (given.x, given.y)[self._points.keeps_y]:
            raise unknown("its operand is not the coordinate of a point")
        point, value = self._points.given(path, given.x, given.y), any_unit(field, 1).power(2)
        if point is None or self._is_identity(point):
            value = field.anything()
        elif self._whole.is_beyond(point):
            names = (each for each in self._points.facts.formulas if each.startswith(halving.PREFIX))
            are_squares = {name: path.bits.named((name, given), 1)[0] for name in names}
            path.assume(path.bits.negation(path.bits.all_of(are_squares.values())))
            if not path.decide(are_squares[self._name]):
                value *= field.zero if path.choice("is 0") else field.constant(non_square(field.numbers, 1))
        self._call.write(self._call.arguments[0], self._numbers.stored(value, self._numbers.coefficient_size))
