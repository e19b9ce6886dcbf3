"""Formulas as data: straight-line field arithmetic in a small text format.

    layout point: X Y Z

    routine point_negate(out point r, point p) when a = 0
        "r = -p."
        r.Y = -p.Y

A parameter has a layout, or is one `fe` (field element), `base` (prime-field element) or `flag` (0 or 1).
Assigning to `return` makes the routine return a flag. Of several definitions with one name, the first
whose `when` holds is taken. FUNCTIONS lists what a line may call. The line `use NAME` stands for the
lines of an earlier block `fragment NAME`. If names follow both, those of the use replace those of the block.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from curvesmith.ir.expression import Apply, Expression, Integer, Name, names_in, parse

FUNCTIONS = {
    "frob": "the Frobenius map of the prime field",
    "norm": "the product of an element's conjugates",
    "tr": "their sum, in a quartic field",
    "zero": "a flag: whether the element is 0",
    "both": "a flag: whether two flags are set",
    "not": "a flag: whether a flag is clear",
    "select": "select(flag, a, b) is a if the flag is set, else b",
    "from_integers": "the element whose coefficients are these integers below p",
    "to_integers": "an element's coefficients as integers below p",
}
RETURN = "return"

Element = tuple[int, ...]
"""A field element: its coefficients in [0, p), lowest degree first."""


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    is_output: bool
    members: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{'out ' * self.is_output}{self.type} {self.name}"

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(f"{self.name}.{member}" for member in self.members) or (self.name,)


@dataclass(frozen=True)
class Statement:
    target: str
    expression: Expression
    text: str


@dataclass(frozen=True)
class Formula:
    name: str
    summary: str
    parameters: tuple[Parameter, ...]
    statements: tuple[Statement, ...]

    @property
    def heading(self) -> str:
        return f"routine {self.name}({', '.join(map(str, self.parameters))})"

    def reads(self) -> set[str]:
        return {name for each in self.statements for name in names_in(each.expression)}

    def constants_among(self, constants: Mapping[str, Element]) -> dict[str, Element]:
        """Those that it reads. A parameter hides one of its name."""
        read = self.reads() - {each.name for each in self.parameters}
        return {name: value for name, value in constants.items() if name in read}

    def outputs(self) -> set[str]:
        declared = {name for each in self.parameters if each.is_output for name in each.variables}
        return {each.target for each in self.statements} & (declared | {RETURN})

    def without_flag(self) -> "Formula":
        """Without what it returns."""
        if RETURN not in self.outputs():
            return self
        return self.restricted_to(self.outputs() - {RETURN}, self.name, re.sub(r" [^.]*[Rr]eturns.*", "", self.summary))

    def restricted_to(self, wanted: Collection[str], name: str, summary: str) -> "Formula":
        """The same formula without the lines that the `wanted` outputs do not need."""
        needed = set(wanted)
        kept: list[Statement] = []
        for line in reversed(self.statements):
            if line.target in needed:
                needed.update(names_in(line.expression))
                kept.append(line)
        return replace(self, name=name, summary=summary, statements=tuple(reversed(kept)))


def chained(formulas: Sequence[Formula], name: str, summary: str) -> Formula:
    """Each formula's `r` becomes the next one's `p`. The parameters are those of the last."""
    statements: list[Statement] = []
    previous: dict[str, str] = {}
    for stage, formula in enumerate(formulas, 1):
        renamed = {f"p.{target[2:]}": new for target, new in previous.items() if target.startswith("r.")}
        targets = [each.target for each in formula.statements]
        previous = {each: f"{each.replace('r.', 'next_')}{stage}" for each in targets if stage < len(formulas)}
        statements += [substituted(each, renamed | previous) for each in formula.statements]
    return Formula(name, summary, formulas[-1].parameters, tuple(statements))


def twinned(formula: Formula, name: str, summary: str) -> Formula:
    """The formula on two sets of parameters, line by line in turns."""
    own = [each.target for each in formula.statements] + [x for each in formula.parameters for x in each.variables]
    names = {each: twin_name(each) for each in own}
    parameters = [x for each in formula.parameters for x in (each, replace(each, name=twin_name(each.name)))]
    statements = [x for each in formula.statements for x in (each, substituted(each, names))]
    return Formula(name, summary, tuple(parameters), tuple(statements))


def twin_name(variable: str) -> str:
    name, dot, member = variable.partition(".")
    return f"{name}_twin{dot}{member}"


def substituted(line: Statement, names: dict[str, str]) -> Statement:
    """Each name is replaced by another, or by a number. The text, which is only a comment, keeps its spacing."""

    def replaced(tree: Expression) -> Expression:
        if isinstance(tree, Apply):
            return Apply(tree.function, tuple(map(replaced, tree.arguments)))
        if isinstance(tree, Name) and (new := names.get(tree.text)):
            return Integer(int(new)) if new.isdigit() else Name(new)
        return tree

    return Statement(names.get(line.target, line.target), replaced(line.expression), _renamed(line.text, names))


@dataclass(frozen=True)
class Formulary:
    layouts: dict[str, tuple[str, ...]]
    formulas: dict[str, Formula]
    fragments: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Replacements:
    """A user's routines, and the constants that only they read."""

    formulas: Mapping[str, Formula] = field(default_factory=dict)
    constants: Mapping[str, Element] = field(default_factory=dict)


_LAYOUT = re.compile(r"layout (\w+): ([\w ]+)")
_ROUTINE = re.compile(r"routine (\w+)\((.*)\)")


def read_formulary(
    text: str, holds: Callable[[str], bool] = lambda _: False, book: Formulary | None = None
) -> Formulary:
    """`holds` decides a `when` condition, such as `a = 0`. The text may add to an earlier `book`."""
    book = book or Formulary({}, {})
    uncommented = re.sub(r"(?m)^\s*#.*$", "", text)
    for block in filter(None, re.split(r"\n(?=\S)", uncommented.strip())):
        heading, *body = [line.strip() for line in block.splitlines() if line.strip()]
        heading, _, condition = heading.partition(" when ")
        if condition and not holds(condition):
            continue
        body = [
            each for line in body for each in (_used(book, *line.split()[1:]) if line.startswith("use ") else [line])
        ]
        if heading.startswith("fragment "):
            _, name, *formal = heading.split()
            book.fragments[name] = [_renamed(x, {y: f"{{{i}}}" for i, y in enumerate(formal)}) for x in body]
        elif layout := _LAYOUT.fullmatch(heading):
            book.layouts.setdefault(layout[1], tuple(layout[2].split()))
        elif routine := _ROUTINE.fullmatch(heading):
            parameters = tuple(_parameter(each, book) for each in routine[2].split(","))
            summary = " ".join(line.strip('"') for line in body if line.startswith('"'))
            statements = tuple(statement(line) for line in body if not line.startswith('"'))
            book.formulas.setdefault(routine[1], Formula(routine[1], summary, parameters, statements))
        else:
            raise ValueError(f"neither a layout nor a routine: {heading}")
    return book


def _used(book: Formulary, fragment: str, *names: str) -> list[str]:
    return [line.format(*names) if names else line for line in book.fragments[fragment]]


def _renamed(text: str, names: Mapping[str, str]) -> str:
    return re.sub(r"[A-Za-z_][\w.]*", lambda word: names.get(word[0], word[0]), text)


def _parameter(text: str, book: Formulary) -> Parameter:
    *direction, type_name, name = text.split()
    members = () if type_name in ("fe", "base", "flag") else book.layouts[type_name]
    return Parameter(name, type_name, direction == ["out"], members)


def statement(line: str) -> Statement:
    target, _, value = line.partition(" = ")
    return Statement(target.strip(), parse(value, FUNCTIONS), line)
