"""Prints the definition of a function."""

from collections.abc import Mapping, Sequence

from curvesmith.backends.flow import Line, Uses, as_branches, lines_of, lists_of
from curvesmith.backends.go.declarations import Declarations
from curvesmith.backends.go.expressions import LENT_SCRATCH, Expressions, is_realigned
from curvesmith.backends.go.syntax import Node, binary, call, indented, text
from curvesmith.language import tree
from curvesmith.language.tree import Call, Expression, Function, Literal, Operation, Statement, Variable
from curvesmith.language.types import SCRATCH, Array, Integer, Slice

_MOST_VARIABLE_BYTES = 128 << 10  # Go moves a larger one to the heap.
_COMPOUND = ("+", "-", "*", "&", "|", "^", "<<", ">>")


def definition(declarations: Declarations, function: Function, depths: Mapping[Function, int]) -> list[str]:
    """`depths` has the stack to clear after each function."""
    return _FunctionPrinter(declarations, function, depths).lines()


def wrapper(declarations: Declarations, export: Function, depth: int) -> list[str]:
    """What an application calls."""
    own = f"{declarations.name_of(export)}({', '.join(name for name, _ in declarations.parameters(export))})"
    if not export.is_wiped:
        body = ["return " * bool(export.returned) + own]
    else:
        body = [*_wiped("result := " * bool(export.returned) + own, depth), *["return result"] * bool(export.returned)]
    names = {declarations.variable_name(each.name): each.is_optional for each in lists_of(export)}
    for name, is_optional in [*names.items()][:0:-1]:
        differs = f"{f'{name} != nil && ' * is_optional}len({name}) != len({next(iter(names))})"
        body = [f"if {differs} {{", "\tpanic(unequalLists)", "}", *body]
    heading = declarations.heading(export, declarations.wrapper_name(export))
    return [*declarations.comment(export.doc), f"{heading} {{", *indented(body), "}"]


def stack_parts(size: int) -> tuple[int, int]:
    """How many variables cover that much of the stack, and the size of each."""
    count = -(-size // _MOST_VARIABLE_BYTES)
    return count, size if count == 1 else -(-size // (8 * count)) * 8


def _wiped(statement: str, depth: int) -> list[str]:
    count, size = stack_parts(depth)
    step = f"onStack{f'In{count}Parts' * (count > 1)}[[{size}]byte]"
    return [f"{step}(reserve)", statement, f"{step}(wipe)"]


class _FunctionPrinter:
    def __init__(self, declarations: Declarations, function: Function, depths: Mapping[Function, int]) -> None:
        self._declarations, self._function, self._depths = declarations, function, depths
        self._expressions, self._uses = Expressions(declarations, function), Uses(function)
        self._value = self._expressions.value

    def lines(self) -> list[str]:
        function, declarations = self._function, self._declarations
        lent = [x for x in function.parameters if x.type is SCRATCH and function.declaration.export]
        start = [f"{LENT_SCRATCH} := arenaAt({declarations.variable_name(each.name)})" for each in lent]
        doc = [] if function.declaration.export else declarations.comment(function.doc)
        is_apart = function.is_wiped or function in declarations.placement.tasks
        directives = [*["//"] * bool(doc), "//go:noinline"] * is_apart
        body = [*indented(start), *self._block(function.body or [])]
        return [*doc, *directives, f"{declarations.heading(function)} {{", *body, "}"]

    def _block(self, block: Sequence[Statement]) -> list[str]:
        lines: list[str] = []
        for line in lines_of(block):
            printed = self._line(line)
            lines += [""] * (line.starts_paragraph and bool(lines and printed))
            lines += [*self._declarations.comment(line.remark), *printed]
        return indented(lines)

    def _line(self, line: Line) -> list[str]:
        statement, declared = line.statement, [*line.declared]
        match statement:
            case tree.Assign(Variable() as own, value) if self._is_unread(own):
                declared = [each for each in declared if each is not own]
                lines = [text(self._value(value))] * isinstance(value, Call)
            case tree.Fill(Variable() as own, Literal(0)) if own in declared:
                lines = []
            case tree.Assign(Variable() as own, value) | tree.Lend(Variable() as own, value) if (
                own in declared and self._is_plain(own, statement)
            ):
                declared.remove(own)
                given = self._expressions.typed(value) if isinstance(own.type, Integer) else self._lent(own, value)
                lines = [f"{self._expressions.name(own)} := {text(given)}"]
            case _:
                lines = self._statement(statement)
        return [*(self._declaration(each) for each in declared if not self._is_unread(each)), *lines]

    def _is_unread(self, variable: Variable) -> bool:
        """Go refuses such a one."""
        return isinstance(variable.type, Integer) and variable not in self._uses.read

    def _is_plain(self, variable: Variable, statement: tree.Assign | tree.Lend) -> bool:
        """Whether the statement can declare it too."""
        if isinstance(statement, tree.Lend):
            return not _is_lazy(statement.value)
        has_type = isinstance(variable.type, Integer) or variable.type == statement.value.type
        return has_type and not is_realigned(variable) and not _is_lazy(statement.value)

    def _declaration(self, variable: Variable) -> str:
        name, kind = self._expressions.name(variable), self._declarations.type_name(variable.type)
        return f"{name} := aligned(&room[{kind}]{{}})" if is_realigned(variable) else f"var {name} {kind}"

    def _lent(self, place: Expression, value: Expression) -> Node:
        return self._expressions.pointer(value, place.type) if isinstance(place.type, Slice) else self._value(value)

    def _statement(self, statement: Statement) -> list[str]:
        expressions = self._expressions
        match statement:
            case tree.Note():
                return self._declarations.comment(statement.text)
            case tree.If():
                return self._if(statement)
            case tree.While(condition):
                heading = "" if isinstance(condition, Literal) else f"{text(expressions.condition(condition))} "
                return [f"for {heading}{{", *self._block(statement.body), "}"]
            case tree.For():
                return [f"for {self._range(statement)} {{", *self._block(statement.body), "}"]
            case tree.Evaluate():
                return [text(self._value(statement.call))]
            case tree.Assign() | tree.Lend() | tree.Return() if _is_lazy(statement.value) and (
                own := as_branches(statement)
            ):
                return self._if(own)
            case tree.Assign():
                return [self._assignment(statement.place, statement.value)]
            case tree.Lend(place, value):
                return [f"{text(self._value(place))} = {text(self._lent(place, value))}"]
            case tree.Fill(place, Literal(0)) if not isinstance(place.type, Slice):
                return [f"{text(self._value(place))} = {self._declarations.type_name(place.type)}{{}}"]
            case tree.Fill(place, value):
                return [text(call("fill", expressions.items(place), self._value(value)))]
            case tree.Return(value):
                return [f"return {text(self._value(value))}" if value else "return"]
            case tree.Require():
                fails = binary("isChecking", "&&", expressions.condition(statement.condition, holds=False))
                return [f"if {text(fails)} {{", '\tpanic("a precondition fails")', "}"]
            case tree.RunTasks():
                return self._tasks(statement)
        assert isinstance(statement, tree.Jump)
        return [statement.keyword]

    def _if(self, statement: tree.If) -> list[str]:
        lines = [f"if {text(self._expressions.condition(statement.condition))} {{", *self._block(statement.then)]
        match statement.otherwise:
            case [tree.If() as only]:
                first, *rest = self._if(only)
                return [*lines, f"}} else {first}", *rest]
            case [_, *_]:
                lines += ["} else {", *self._block(statement.otherwise)]
        return [*lines, "}"]

    def _range(self, loop: tree.For) -> str:
        name, kind = self._expressions.name(loop.counter), self._declarations.type_name(loop.counter.type)
        first = self._value if kind == "int" else self._expressions.typed
        if loop.is_reversed and kind.startswith("int"):
            last = text(binary(first(loop.stop), "-", "1"))
            return f"{name} := {last}; {text(binary(name, '>=', self._value(loop.start)))}; {name}--"
        if loop.is_reversed:  # It cannot pass below 0.
            test = binary(binary(name, "+", "1"), ">", self._value(loop.start))
            return f"{name} := {text(binary(call('opaque', first(loop.stop)), '-', '1'))}; {text(test)}; {name}--"
        step = text(self._value(loop.step))
        advance = name + ("++" if step == "1" else f" += {step}")
        return f"{name} := {text(first(loop.start))}; {text(binary(name, '<', self._value(loop.stop)))}; {advance}"

    def _assignment(self, place: Expression, value: Expression) -> str:
        expressions = self._expressions
        if isinstance(place.type, Array | Slice) and (isinstance(place.type, Slice) or place.type != value.type):
            return text(call("copy", expressions.items(place), expressions.items(value, is_cut=False)))
        target = text(self._value(place))
        if isinstance(value, Operation) and value.operator in _COMPOUND and value.operands[0] == place:
            operand = text(self._value(value.operands[1]))
            is_step = operand == "1" and value.operator in "+-"
            return target + value.operator * 2 if is_step else f"{target} {value.operator}= {operand}"
        return f"{target} = {text(self._value(value))}"

    def _tasks(self, run: tree.RunTasks) -> list[str]:
        """The job is shared with other goroutines, and so lies on the heap, which no wipe of the stack reaches."""
        job, task, is_secret = text(self._value(run.job)), run.task, run.task.takes_secrets
        own = f"{self._declarations.name_of(task)}(&{job}, i)"
        pool = text(self._expressions.pointer(run.pool, run.pool.type))
        body = indented(_wiped(own, self._depths[task]) if is_secret else [own])
        return [
            *[f"defer erase(&{job})"] * is_secret,
            f"{pool}.run({text(self._value(run.count))}, func(i int) {{",
            *body,
            "})",
        ]


def _is_lazy(value: Expression | None) -> bool:
    """Whether it is a choice between more than constants and variables."""
    arms = value.operands[1:] if isinstance(value, Operation) and value.operator == "choose" else ()
    return any(isinstance(x, tree.Index | tree.View | Call) for each in arms for x in tree.parts(each))
