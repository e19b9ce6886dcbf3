"""Turns the lines of a user's routine into a formula such as ours: each name is set once, and powers are squares."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from curvesmith.errors import Place
from curvesmith.ir.expression import Apply, Expression, ExpressionError, Integer, Name, parse
from curvesmith.ir.formula import RETURN, Formula, Parameter, Statement
from curvesmith.models.pruning import statement_of
from curvesmith.own_formulas.syntax import Line
from curvesmith.spec.hints import slip_of
from curvesmith.spec.limits import MAX_FORMULA_EXPONENT, MAX_FURTHER_DEGREE, MAX_ROUTINE_OPERATORS
from curvesmith.spec.numerals import normalise

_FLAG_FUNCTIONS = {"zero": (False,), "both": (True, True), "not": (True,)}
_WHOLE_LINES = _FLAG_FUNCTIONS | {"select": (True, False, False)}
"""The functions that must make up a line, with whether each argument is a flag."""
_FUNCTIONS = (*_WHOLE_LINES, "frob")
_HARMLESS = re.compile(r"([A-Z])\1*[0-9]*(_[0-9]+)?|my_.*")


@dataclass(frozen=True)
class OwnRoutine:
    formula: Formula
    heading: Place
    places: dict[str, Place]  # by what each line sets


def read_routine(
    heading: Line, body: Sequence[Line], ours: Formula, constants: Collection[str], prime: int
) -> OwnRoutine:
    if "".join(f"routine{heading.name}{heading.rest}".split()) != "".join(ours.heading.split()):
        raise heading.error(f"expected `{ours.heading}`")
    reader = _Reader(ours, constants, prime == 2)
    body = _with_numbered_outputs(body, ours)
    last = {line.name: line for line in body}
    for line in body:
        try:
            reader.read(line, is_final=last[line.name] is line)
        except ExpressionError as error:
            raise line.error(str(error)) from None
    if unset := sorted(ours.outputs() - last.keys()):
        raise heading.error(f"it does not set {', '.join(unset)}")
    formula = replace(ours, statements=tuple(reader.statements)).restricted_to(ours.outputs(), ours.name, ours.summary)
    if (degree := _degree(formula)) > (most := _degree(ours) + MAX_FURTHER_DEGREE):
        raise heading.error(
            f"its degree of {degree} passes the limit of {most}, which is {MAX_FURTHER_DEGREE} above ours"
        )
    return OwnRoutine(formula, heading.place, reader.places)


def _numbered(parameter: Parameter, number: int) -> dict[str, str]:
    """Its members by their names in the Explicit-Formulas Database, where (X1, Y1) + (X2, Y2) = (X3, Y3)."""
    return {f"{member.upper()}{number}": f"{parameter.name}.{member}" for member in parameter.members}


def _with_numbered_outputs(body: Sequence[Line], ours: Formula) -> list[Line]:
    """X3 is r.X, unless the routine sets that itself."""
    last = {line.name: line for line in body}
    names = _numbered(ours.parameters[0], 3) if ours.parameters[0].is_output else {}
    return [*body, *(Line(last[x].place, y, x) for x, y in names.items() if x in last and y not in last)]


class _Reader:
    def __init__(self, ours: Formula, constants: Collection[str], is_binary: bool) -> None:
        inputs = [name for each in ours.parameters if not each.is_output for name in each.variables]
        self._outputs, self._is_binary, self._operators = ours.outputs(), is_binary, 0
        self._current = {name: name for name in (*constants, *inputs)}  # the name in the formula, by the user's
        self._taken = {*self._current, *(each.name for each in ours.parameters), *self._outputs}
        points = [each for each in ours.parameters if each.members and not each.is_output]
        for number, point in enumerate(points[:2], 1):
            self._current = _numbered(point, number) | self._current
        self._flags = {each.name for each in ours.parameters if each.type == "flag"}
        self._our_names = {each.target for each in ours.statements} - {RETURN}
        self.statements: list[Statement] = []
        self.places: dict[str, Place] = {}

    def read(self, line: Line, is_final: bool) -> None:
        if "." in line.name and line.name not in self._outputs:
            raise ExpressionError(f"`{line.name}` is no output; those are {', '.join(sorted(self._outputs))}")
        if line.name in _FUNCTIONS or (line.name == RETURN and RETURN not in self._outputs):
            raise ExpressionError(f"`{line.name}` cannot be set here")
        tree = parse(_plain(line.rest), _FUNCTIONS)
        is_flag = isinstance(tree, Apply) and tree.function in _FLAG_FUNCTIONS
        if line.name in self._outputs and is_flag != (line.name == RETURN):
            raise ExpressionError(f"expected {'a field element' if is_flag else 'a call of zero, both or not'}")
        if isinstance(tree, Apply) and (kinds := _WHOLE_LINES.get(tree.function)):
            if len(kinds) != len(tree.arguments):
                raise ExpressionError(f"{tree.function} takes {len(kinds)} argument{'s' * (len(kinds) > 1)}")
            parts = (self._flag(x) if kind else self._element(x) for x, kind in zip(tree.arguments, kinds, strict=True))
            tree = Apply(tree.function, tuple(parts))
        else:
            tree = self._element(tree)
        name = line.name if is_final and line.name in self._outputs else self._fresh(line.name)
        self._current[line.name], self.places[name] = name, line.place
        self._flags.update([name] * is_flag)
        self.statements.append(statement_of(name, tree))

    def _fresh(self, typed: str) -> str:
        """Names become variables in three languages, so one that could be a keyword or a macro there gets a prefix."""
        stem = typed.replace(".", "_").replace("_twin", "twin")
        if re.sub(r"_[0-9]+$", "", stem) not in self._our_names and not _HARMLESS.fullmatch(stem):
            stem = f"my_{stem}"
        name = next(x for x in (f"{stem}_{i}" if i > 1 else stem for i in count(1)) if x not in self._taken)
        self._taken.add(name)
        return name

    def _known(self, name: str) -> str:
        if name not in self._current:
            meant = slip_of(name, self._current)
            hint = f"did you mean `{meant}`?" if meant else f"here there are {', '.join([*self._current][:40])}"
            raise ExpressionError(f"unknown name `{name[:40]}`; {hint}")
        return self._current[name]

    def _flag(self, tree: Expression) -> Name:
        if not isinstance(tree, Name) or self._known(tree.text) not in self._flags:
            raise ExpressionError("expected the name of a flag")
        return Name(self._known(tree.text))

    def _element(self, tree: Expression) -> Expression:
        self._operators += isinstance(tree, Apply)
        if self._operators > MAX_ROUTINE_OPERATORS:
            raise ExpressionError(f"the routine passes the limit of {MAX_ROUTINE_OPERATORS} operators")
        match tree:
            case Integer(value) if value > 1 and self._is_binary:
                raise ExpressionError("in a binary field, a line has no number but 0 and 1; declare a `constant`")
            case Integer():
                return tree
            case Name(name) if self._known(name) in self._flags:
                raise ExpressionError(f"`{name}` is a flag, which only select, both and not can take")
            case Name(name):
                return Name(self._known(name))
            case Apply("^", (base, Integer(power))) if 1 <= power <= MAX_FORMULA_EXPONENT:
                return self._power(base, power)
            case Apply("^"):
                raise ExpressionError(f"an exponent is a number from 1 to {MAX_FORMULA_EXPONENT}")
            case Apply("/"):
                raise ExpressionError("a routine cannot divide; declare a constant, as in `constant half = 1/2`")
            case Apply("frob", arguments) if len(arguments) > 1:
                raise ExpressionError("frob takes 1 argument")
            case Apply(function, arguments) if function not in _WHOLE_LINES:
                return Apply(function, tuple(map(self._element, arguments)))
        raise ExpressionError(f"{tree.function} must make up the whole right side of a line")

    def _power(self, base: Expression, power: int) -> Expression:
        if power == 1:
            return self._element(base)
        if power % 2:
            return Apply("*", (self._power(base, power - 1), self._element(base)))
        return Apply("^", (self._power(base, power // 2), Integer(2)))


def _plain(text: str) -> str:
    """With the signs and superscripts of a paper in ASCII. No name here is ever a hexadecimal number."""
    return normalise(text, _EveryName())


class _EveryName(frozenset[str]):
    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and word[:1].isalpha()


def _degree(formula: Formula) -> int:
    """A bound on that of its lines, as polynomials in the members of its inputs."""
    degrees = {name: 1 for each in formula.parameters if not each.is_output for name in each.variables}
    for line in formula.statements:
        degrees[line.target] = _degree_of(line.expression, degrees)
    return max(degrees.values())


def _degree_of(tree: Expression, degrees: Mapping[str, int]) -> int:
    if not isinstance(tree, Apply):
        return degrees.get(tree.text, 0) if isinstance(tree, Name) else 0
    parts = [_degree_of(each, degrees) for each in tree.arguments]
    return sum(parts) if tree.function == "*" else 2 * parts[0] if tree.function == "^" else max(parts)
