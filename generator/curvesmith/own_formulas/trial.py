"""Runs a user's routine beside ours, which is proved, to find points on which it fails and the line to blame.

This only words a refusal. A routine that passes has yet to be proved.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from random import Random

from curvesmith.derive.field import Fq
from curvesmith.derive.values import ring_value
from curvesmith.errors import SpecError
from curvesmith.ir.expression import Apply, Expression
from curvesmith.ir.formula import RETURN, Element, Formula, Parameter
from curvesmith.own_formulas.reading import OwnRoutine
from curvesmith.plan import CurvePlan

Values = dict[str, Fq]

_WEIGHTS = {
    "jacobian": dict.fromkeys(("X", "x", "UX", "VX"), 2) | dict.fromkeys(("Y", "y", "UY", "VY"), 3),
    "lopez-dahab": {"Y": 2},
    "mumford": {"U0": 2, "V1": 2, "V0": 3},
}
"""The power of its scale that each member has, if that is not 1."""
_SCALES = ("Z", "z", "Z2", "UZ", "VZ")
_RANDOM_PAIRS = 4


@dataclass(frozen=True)
class _Case:
    multiples: tuple[int, int]  # of the generator
    flags: dict[str, int]
    inputs: Values
    is_special: bool


class Trial:
    def __init__(self, plan: CurvePlan, ours: Formula, constants: Mapping[str, Element]) -> None:
        self._plan, self._ours, self._field, self._rng = plan, ours, plan.curve.field, Random(0)
        self._constants = {name: self._field(*value) for name, value in (plan.constants | dict(constants)).items()}
        self._weights = _WEIGHTS.get(plan.model.name, {}) if ours.name != "xdh_step" else {}
        self._inputs = [each for each in ours.parameters if not each.is_output]
        self._cases = [(case, self._run(ours, case.inputs)) for case in self._all_cases()]

    def require_passes(self, own: OwnRoutine) -> None:
        if not (failure := self._first_failure(own.formula)):
            return
        case, output = failure
        start = f"The routine starts on line {own.heading.line}"
        if case.is_special:
            problem = f"it has an exceptional case that ours has not, and that a method can meet. {start}, and fails"
            raise SpecError(own.places[output], f"{problem} for{self._described(case)}")
        mended = next((x for x, formula in _with_one_sign_changed(own.formula) if not self._first_failure(formula)), "")
        steps = own.formula.restricted_to({output}, "", "").statements
        lines = ", ".join(map(str, sorted({own.places[each.target].line for each in steps})))
        problem = "one sign in this line is wrong" if mended else f"{output}, from the lines {lines}, is wrong"
        raise SpecError(own.places[mended or output], f"{problem}. {start}, and fails for{self._described(case)}")

    def _first_failure(self, formula: Formula) -> tuple[_Case, str] | None:
        found = ((case, self._wrong_output(self._run(formula, case.inputs), right)) for case, right in self._cases)
        return next((each for each in found if each[1]), None)

    def _wrong_output(self, found: Values, right: Values) -> str:
        """A result may have another scale. One without a Z has that of the result before it."""
        scale, is_finite = self._field(1), True
        for names in self._results():
            if z := next((each for each in names if each.partition(".")[2] in _SCALES), ""):
                is_finite = not right[z].is_zero()
                is_void = all(found[x].is_zero() for x in names) and not all(right[x].is_zero() for x in names)
                if found[z].is_zero() == is_finite or is_void:
                    return z
                scale = found[z] / right[z] if is_finite else scale
            if is_finite and (wrong := [x for x in names if found[x] != right[x] * scale ** self._weight(x)]):
                return (
                    z if z and len(wrong) == len(names) - 1 > 1 and self._is_scaled(found, right, wrong) else wrong[0]
                )
        return RETURN if found.get(RETURN) != right.get(RETURN) else ""

    def _is_scaled(self, found: Values, right: Values, names: Sequence[str]) -> bool:
        """Whether these members agree on a scale, so that only Z is at fault."""
        first, second = names[:2]
        i, j = self._weight(first), self._weight(second)
        return found[first] ** j * right[second] ** i == found[second] ** i * right[first] ** j

    def _results(self) -> list[Sequence[str]]:
        if self._ours.name == "xdh_step":
            return [["r.x"], ["r.UX", "r.UZ"], ["r.VX", "r.VZ"]]
        return [each.variables for each in self._ours.parameters if each.is_output]

    def _weight(self, variable: str) -> int:
        return self._weights.get(variable.partition(".")[2], 1)

    def _all_cases(self) -> Iterator[_Case]:
        """Pairs in general position, and then those on which formulas are known to fail."""
        order, rng = self._plan.curve.order, self._rng
        pairs = [(rng.randrange(1, order), rng.randrange(1, order)) for _ in range(_RANDOM_PAIRS)]
        k, images = pairs[0][0], self._plan.curve.splitting.eigenvalues
        special = [(k, sign * k * each % order) for each in (*images, 2) for sign in (1, -1)] + [(0, k), (k, 0), (0, 0)]
        names = [each.name for each in self._inputs if each.type == "flag"]
        for multiples, bits in product([*pairs, *special], product((0, 1), repeat=len(names))):
            flags = dict(zip(names, bits, strict=True))
            if (inputs := self._arguments(*multiples)) is not None:
                given = inputs | {name: self._field(bit) for name, bit in flags.items()}
                yield _Case(multiples, flags, given, multiples not in pairs)

    def _arguments(self, first: int, second: int) -> Values | None:
        """None if a layout cannot hold its point."""
        operands = [each for each in self._inputs if each.members]
        z, factor = self._unit(), self._unit()
        if operands[0].type in ("pair", "rungs"):
            return self._two_in_one(first, second, z, factor) if first and second and first != second else None
        values = {"inverse": 1 / z, "factor": factor, "frame": factor}
        for each, k in zip(operands, (first, second, 3 * second % self._plan.curve.order), strict=False):
            is_affine = each.type == "affine" or (each.type == "entry" and self._plan.group.entries_are_affine)
            if not k and (is_affine or self._ours.name.startswith("entry_") or "co_z" in self._ours.name):
                return None
            members = self._affine(k) if is_affine else self._point(k, z if each is operands[0] else factor)
            if each.type == "entry" and not is_affine:
                members = self._call("entry_from_point", p=members)
            values |= _named(each, members)
        if "co_z" in self._ours.name:
            values |= {"q.x": values["q.x"] * z**2, "q.y": values["q.y"] * z**3}
        if any(each.name == "frame" for each in self._inputs):
            values |= {"p.X": values["p.X"] * factor**2, "p.Y": values["p.Y"] * factor**3}
        return values

    def _two_in_one(self, first: int, second: int, z: Fq, other: Fq) -> Values:
        if self._ours.name == "xdh_step":
            u, v, x = (self._in_spec(each)[0] for each in (first, second, first - second))
            return {"p.UX": u * z, "p.UZ": z, "p.VX": v * other, "p.VZ": other, "p.x": x}
        points = {"U": self._point(first, z), "V": self._point(second, z)}
        return {f"p.{x}{y}": points[x][y] for x in "UV" for y in "XY"} | {"p.Z": z}

    def _unit(self) -> Fq:
        return next(x for x in iter(lambda: self._field.random(self._rng), None) if not x.is_zero())

    def _affine(self, k: int) -> Values:
        model = self._plan.model
        point = model.form.shape.group.multiply(k, model.generator_on_group)
        assert point
        members = (self._field(*each) for each in model.affine_from_group(point))
        return dict(zip(self._plan.layouts["affine"], members, strict=True))

    def _point(self, k: int, z: Fq) -> Values:
        if k:
            members = self._call("point_from_affine", q=self._affine(k), negate={"": self._field(0)})
        else:
            members = self._call("point_set_identity")
        scale = z / members["Z"] if not members["Z"].is_zero() else z
        return {name: value * scale ** self._weights.get(name, 1) for name, value in members.items()}

    def _call(self, name: str, **arguments: Values) -> Values:
        formula = self._plan.formulas[self._plan.aliases.get(name, name)]
        given = {f"{x}.{member}".rstrip("."): value for x, each in arguments.items() for member, value in each.items()}
        known = self._run(formula, given)
        return {each: known[f"r.{each}"] for each in formula.parameters[0].members}

    def _run(self, formula: Formula, inputs: Values) -> Values:
        known = self._constants | inputs
        for line in formula.statements:
            known[line.target] = self._value(line.expression, known)
        return known

    def _value(self, tree: Expression, known: Values) -> Fq:
        """A flag is the element 0 or 1."""
        if not isinstance(tree, Apply) or tree.function not in ("select", "zero", "both", "not"):
            return ring_value(tree, self._field, known, {}, self._field.conjugate)
        first, *others = (self._value(each, known) for each in tree.arguments)
        if tree.function == "select":
            return others[first.is_zero()]
        return first * others[0] if others else self._field(int(first.is_zero()))

    def _in_spec(self, k: int) -> Sequence[Fq]:
        curve = self._plan.curve
        point = curve.shape.group.multiply(k % curve.order, curve.shape.point_to_group(curve.generator))
        assert point
        return curve.shape.point_from_group(point)

    def _described(self, case: _Case) -> str:
        def text(value: Fq | list[Fq]) -> str:
            return f"[{', '.join(map(text, value))}]" if isinstance(value, list) else self._field.text(value)

        def point(k: int) -> str:
            stated = self._plan.curve.shape.stated_point(tuple(self._in_spec(k))) if k else {}
            return f"({', '.join(map(text, stated.values()))})" if k else "the identity"

        operands = [each for each in self._inputs if each.members]
        names = ["U", "V"] if operands[0].type in ("pair", "rungs") else [each.name for each in operands]
        multiples = (*case.multiples, 3 * case.multiples[1] % self._plan.curve.order)
        lines = [f"{name} = {point(k)}" for name, k in zip(names, multiples, strict=False)]
        if self._ours.name == "point_double":
            lines.append(f"whose double is {point(2 * multiples[0] % self._plan.curve.order)}")
        return "".join(f"\n  {each}" for each in (*lines, *(f"{name} = {bit}" for name, bit in case.flags.items())))


def _named(parameter: Parameter, members: Values) -> Values:
    return {f"{parameter.name}.{name}": value for name, value in members.items()}


def _with_one_sign_changed(formula: Formula) -> Iterator[tuple[str, Formula]]:
    """Each with what its changed line sets."""
    lines = formula.statements
    for i, line in enumerate(lines):
        for tree in _sign_changes(line.expression):
            yield (
                line.target,
                replace(formula, statements=(*lines[:i], replace(line, expression=tree), *lines[i + 1 :])),
            )


def _sign_changes(tree: Expression) -> Iterator[Expression]:
    if not isinstance(tree, Apply):
        return
    if tree.function in ("+", "-", "neg"):
        yield tree.arguments[0] if tree.function == "neg" else Apply("-+"[tree.function == "-"], tree.arguments)
    for i, argument in enumerate(tree.arguments):
        for changed in _sign_changes(argument):
            yield Apply(tree.function, (*tree.arguments[:i], changed, *tree.arguments[i + 1 :]))
