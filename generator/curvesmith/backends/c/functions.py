"""Prints the definition of a function."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from curvesmith.backends.c.declarations import Declarations
from curvesmith.backends.c.expressions import LENT_SCRATCH, Expressions
from curvesmith.backends.c.linking import HEADER
from curvesmith.backends.c.text import INDENT, Text, joined, wrapped
from curvesmith.language import tree
from curvesmith.language.places import is_writable, may_overlap, places_written, read_by, roots_of
from curvesmith.language.stack import Depth, keeps_frame
from curvesmith.language.tree import Declare, Expression, Function, Literal, Note, Operation, Role, Statement, Variable
from curvesmith.language.types import SCRATCH, Array, Integer, Record, Slice
from curvesmith.language.writing import lies_in_rom

_COMPOUND = ("+", "-", "*", "&", "|", "^")


@dataclass(frozen=True)
class Wipes:
    """How much stack each wrapper clears."""

    depths: Mapping[Function, Depth]  # of each function's body
    lone_routines: Mapping[Function, int]  # where the body is one call of assembly that uses no vector register


def definition(declarations: Declarations, function: Function, wipes: Wipes) -> list[str]:
    return _FunctionPrinter(declarations, function, wipes).lines()


def _paragraphs(block: Sequence[Statement]) -> Iterator[list[Statement]]:
    paragraph: list[Statement] = []
    for statement in block:
        if isinstance(statement, Note) and not statement.text:
            yield from [paragraph] * bool(paragraph)
            paragraph = []
        else:
            paragraph.append(statement)
    yield from [paragraph] * bool(paragraph)


class _FunctionPrinter:
    def __init__(self, declarations: Declarations, function: Function, wipes: Wipes) -> None:
        self._declarations, self._function, self._wipes = declarations, function, wipes
        self._expressions = Expressions(declarations, function)
        self._value, self._pointer = self._expressions.value, self._expressions.pointer
        self._writes = Counter(
            x for each in function.statements() for x in places_written(each) if isinstance(x, Variable)
        )
        self._read = {x for each in function.statements() for y in read_by(each) for x in roots_of(y)}
        self._undeclared: dict[Variable, None] = {}

    def lines(self) -> list[str]:
        function, declarations = self._function, self._declarations
        if function in self._wipes.lone_routines:
            return self._lone_routine(self._wipes.lone_routines[function])
        is_linked = function in declarations.linking.linked
        doc = [] if is_linked or function.declaration.export else declarations.comment(function.doc)
        heading = wrapped(self._qualifiers(is_linked) + declarations.heading(function))
        body = [*self._prologue(), *self._block(function.body or [], INDENT)]
        tasks = [
            line for each in function.statements() if isinstance(each, tree.RunTasks) for line in self._task(each.task)
        ]
        return [*tasks, *doc, *heading, "{", *body, "}", *(self._wrapper() if function.is_wiped else [])]

    def _qualifiers(self, is_linked: bool) -> str:
        function, linking = self._function, self._declarations.linking
        if function.is_wiped or function in linking.tasks:
            return "static OWN_FRAME "
        if self._declarations.file == HEADER:
            return "static inline "
        is_static = not is_linked and not function.declaration.export
        is_apart = keeps_frame(function, linking.module.sizes)
        is_short = (
            is_static and not is_apart and not any(each.body is None and each.routine for each in function.callees)
        )
        return "static " * is_static + "inline " * is_short + "NEVER_INLINE " * is_apart

    def _prologue(self) -> Iterator[str]:
        mentioned = {each for each in self._function.expressions if isinstance(each, Variable)}
        for each in self._function.parameters:
            name = self._declarations.variable_name(each)
            if each not in mentioned:
                yield f"{INDENT}(void){name};"
            elif each.type is SCRATCH and self._function.declaration.export:
                yield f"{INDENT}arena {LENT_SCRATCH} = arena_at({name});"

    def _wiping(self, function: Function, call: str) -> list[str]:
        depth = f"DEPTH({self._wipes.depths[function].optimised}, {self._wipes.depths[function].unoptimised})"
        if not function.returned:
            return wrapped(f"WIPE_AFTER({depth}, {call});", INDENT)
        return wrapped(f"return ({self._declarations.result_type(function)})WIPED_RESULT({depth}, {call});", INDENT)

    def _lone_routine(self, size: int) -> list[str]:
        (call,) = (each for each in self._function.statements() if isinstance(each, tree.Evaluate))
        heading = self._declarations.heading(self._function, self._declarations.symbol(self._function))
        return [*wrapped(heading), "{", *wrapped(f"WIPE_AFTER_ROUTINE({size}, {self._simple(call)});", INDENT), "}"]

    def _wrapper(self) -> list[str]:
        function, declarations = self._function, self._declarations
        call = f"{declarations.name_of(function)}({', '.join(name for _, name in declarations.parameters(function))})"
        heading = declarations.heading(function, declarations.symbol(function))
        # Unoptimised, a wrapper keeps its arguments in its own frame, which the wipe does not reach.
        kept = [each for each in function.parameters if each.is_secret and isinstance(each.type, Integer)]
        assert not (kept and function.returned), "its arguments could not be cleared after the return"
        clearing = [
            f"{INDENT}*(volatile {declarations.type_name(x.type)} *)&{declarations.variable_name(x)} = 0;" for x in kept
        ]
        return ["", *wrapped(heading), "{", *self._wiping(function, call), *clearing, "}"]

    def _task(self, task: Function) -> list[str]:
        name = self._declarations.name_of(task)
        body = self._wiping(task, f"{name}(job, index)") if task.takes_secrets else [f"{INDENT}{name}(job, index);"]
        doc = ["/* A worker has a stack and registers of its own. */"] * task.takes_secrets
        return [*doc, f"static void run_{name}(void *job, size_t index)", "{", *body, "}", ""]

    def _block(self, block: Sequence[Statement], indent: str) -> list[str]:
        lines: list[str] = []
        for paragraph in _paragraphs(block):
            lines += [""] * bool(lines) + self._objects(paragraph, indent)
            for statement in paragraph:
                if isinstance(statement, Note) and statement.is_trailing:
                    lines[-1:] = [f"{''.join(lines[-1:])} /* {statement.text} */"]
                else:
                    lines += self._statement(statement, indent)
        return lines

    def _objects(self, paragraph: Sequence[Statement], indent: str) -> list[str]:
        """Records and arrays are declared at the start of their paragraph, a line for each type."""
        by_type: dict[str, list[str]] = {}
        for each in (
            x.variable for x in paragraph if isinstance(x, Declare) and isinstance(x.variable.type, Array | Record)
        ):
            declarator = self._declarations.declarator(each.type, self._declarations.variable_name(each))
            by_type.setdefault(self._declarations.type_name(each.type), []).append(declarator)
        return [line for kind, names in by_type.items() for line in wrapped(f"{kind} {', '.join(names)};", indent)]

    def _statement(self, statement: Statement, indent: str) -> list[str]:
        match statement:
            case Note():
                return self._declarations.comment(statement.text, indent)
            case Declare():
                if isinstance(statement.variable.type, Integer | Slice):
                    self._undeclared[statement.variable] = None
                return []
            case tree.Assign(place=Variable() as own) | tree.Lend(place=Variable() as own) if own in self._undeclared:
                del self._undeclared[own]
                return [*self._waiting(indent), *self._initialised(own, statement.value, indent)]
        lines = self._waiting(indent)
        match statement:
            case tree.If():
                return lines + self._if(statement, indent, "if")
            case tree.While():
                heading = (
                    "for (;;)"
                    if isinstance(statement.condition, Literal) and statement.condition.value
                    else f"while ({self._value(statement.condition).code})"
                )
                return [*lines, *self._braced(heading, statement.body, indent), f"{indent}}}"]
            case tree.For():
                return [*lines, *self._braced(self._for(statement), statement.body, indent), f"{indent}}}"]
        return lines + wrapped(f"{self._simple(statement)};", indent)

    def _waiting(self, indent: str) -> list[str]:
        """The integers whose first assignment is within the next statement."""
        waiting, self._undeclared = self._undeclared, {}
        return [f"{indent}{self._declarations.declared(x.type, self._declarations.variable_name(x))};" for x in waiting]

    def _initialised(self, variable: Variable, value: Expression, indent: str) -> list[str]:
        name = self._declarations.variable_name(variable)
        if isinstance(variable.type, Slice):
            declared = self._declarations.declared(variable.type, f"const {name}", not is_writable(value))
            return wrapped(f"{declared} = {self._pointer(value).code};", indent)
        if variable not in self._read and self._writes[variable] == 1:
            is_needed = any(isinstance(each, tree.Call) for each in tree.parts(value))
            return wrapped(f"(void){self._value(value).within('unary')};", indent) * is_needed
        declared = self._declarations.declared(variable.type, name, self._writes[variable] == 1)
        return wrapped(f"{declared} = {self._value(value).code};", indent)

    def _braced(self, heading: str, body: Sequence[Statement], indent: str) -> list[str]:
        lines = wrapped(f"{heading} {{", indent)
        if body and isinstance(first := body[0], Note) and first.is_trailing:
            lines[-1], body = f"{lines[-1]} /* {first.text} */", body[1:]
        return lines + self._block(body, indent + INDENT)

    def _if(self, statement: tree.If, indent: str, keyword: str) -> list[str]:
        lines = self._braced(f"{keyword} ({self._value(statement.condition).code})", statement.then, indent)
        match statement.otherwise:
            case [tree.If() as only]:
                return lines + self._if(only, indent, "} else if")
            case [_, *_]:
                lines += self._braced("} else", statement.otherwise, indent)
        return [*lines, f"{indent}}}"]

    def _for(self, loop: tree.For) -> str:
        name, start, stop = self._value(loop.counter), self._value(loop.start), self._value(loop.stop)
        declared = self._declarations.declared(loop.counter.type, name.code)
        if loop.is_reversed:
            return f"for ({declared} = {stop.code}; {joined(Text(f'{name.code}--'), '>', start).code};)"
        step = self._value(loop.step).code
        advance = name.code + ("++" if step == "1" else f" += {step}")
        return f"for ({declared} = {start.code}; {joined(name, '<', stop).code}; {advance})"

    def _simple(self, statement: Statement) -> str:
        match statement:
            case tree.Evaluate():
                return "(void)" * bool(statement.call.function.returned) + self._value(statement.call).code
            case tree.Assign():
                return self._assignment(statement.place, statement.value)
            case tree.Lend():
                return f"{self._value(statement.place).code} = {self._pointer(statement.value).code}"
            case tree.Fill():
                start, byte = self._pointer(statement.place), self._value(statement.value)
                return f"memset({start.code}, {byte.code}, {self._size(statement.place)})"
            case tree.Return():
                return f"return {self._value(statement.value).code}" if statement.value else "return"
            case tree.Require():
                return f"REQUIRE({self._value(statement.condition).code})"
            case tree.RunTasks():
                pool, job, count = (
                    self._pointer(statement.pool),
                    self._pointer(statement.job),
                    self._value(statement.count),
                )
                return (
                    f"pool_run({pool.code}, run_{self._declarations.name_of(statement.task)}, {job.code}, {count.code})"
                )
        assert isinstance(statement, tree.Jump)
        return statement.keyword

    def _size(self, place: Expression) -> str:
        if isinstance(place.type, Array | Slice):
            return self._expressions.bytes(self._expressions.length(place), place.type.element)
        return f"sizeof {self._value(place).within('unary')}"

    def _assignment(self, place: Expression, value: Expression) -> str:
        if isinstance(place.type, Array | Slice):
            roots = (*roots_of(place), *roots_of(value))
            are_passed = all(isinstance(x, Variable) and x.role not in (Role.LOCAL, Role.TEMPORARY) for x in roots)
            copy = "MOVE" if are_passed or may_overlap(place, value) else "memcpy"
            return f"{copy}({self._pointer(place).code}, {self._pointer(value).code}, {self._size(place)})"
        if (
            isinstance(place.type, Record)
            and self._declarations.linking.module.keeps_tables_apart
            and lies_in_rom(value)
        ):
            return f"rom_read({self._pointer(place).code}, {self._pointer(value).code}, {self._size(place)})"
        target = self._value(place).code
        if isinstance(value, Operation) and value.operator in _COMPOUND and value.operands[0] == place:
            operand = self._value(value.operands[1]).code
            return (
                target + value.operator * 2
                if operand == "1" and value.operator in "+-" and "*" not in target[:1]
                else f"{target} {value.operator}= {operand}"
            )
        return f"{target} = {self._value(value).code}"
