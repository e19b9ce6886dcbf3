"""Prints the definition of a function."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from curvesmith.backends.flow import Line, as_branches, lines_of, lists_of
from curvesmith.backends.rust.borrows import Conflicts, is_inlined, unwound, uses_of
from curvesmith.backends.rust.declarations import Declarations, lends_to_result
from curvesmith.backends.rust.expressions import LENT_SCRATCH, OWN_SHARE, Expressions, returns_its_result
from curvesmith.backends.rust.text import WIDTH, indented, listed
from curvesmith.language import tree
from curvesmith.language.places import is_writable
from curvesmith.language.stack import keeps_frame
from curvesmith.language.tree import Call, Expression, Function, Literal, Operation, Statement, Variable, View
from curvesmith.language.types import SCRATCH, SIZE, WORD, Array, Integer, Record, Slice

_COMPOUND = ("+", "-", "*", "&", "|", "^", "<<", ">>")


def definition(
    declarations: Declarations, function: Function, raw: Collection[str], depths: Mapping[Function, int]
) -> list[str]:
    """`depths` has the stack that each function may take."""
    return _FunctionPrinter(declarations, function, raw, depths).lines()


def wrapper(declarations: Declarations, export: Function, depth: int) -> list[str]:
    """What an application calls."""
    parameters = dict(declarations.parameters(export))
    heading = listed(
        f"pub fn {export.name}(", [f"{x}: {y}" for x, y in parameters.items()], f"){declarations.returned(export)} {{"
    )
    call = f"procedures::{declarations.name_of(export)}({', '.join(parameters)})"
    body = [*_length_checks(declarations, export), _wiped(depth, call) if export.is_wiped else call]
    return [*declarations.doc(export), *heading, *indented(body), "}"]


def _length_checks(declarations: Declarations, export: Function) -> Iterator[str]:
    names = {declarations.variable_name(each.name): each.is_optional for each in lists_of(export)}
    for name, is_optional in [*names.items()][1:]:
        yield f"assert!({f'{name}.is_empty() || ' * is_optional}{name}.len() == {next(iter(names))}.len());"


def _wiped(depth: int, call: str) -> str:
    return f"wiped::<{{ depth({depth}) }}, _>(|| {call})"


class _FunctionPrinter:
    def __init__(
        self, declarations: Declarations, function: Function, raw: Collection[str], depths: Mapping[Function, int]
    ) -> None:
        self._declarations, self._function, self._raw, self._depths = declarations, function, raw, depths
        self._expressions, self._uses = Expressions(declarations, function, raw), uses_of(function)
        self._value, self._depth = self._expressions.value, 0

    def lines(self) -> list[str]:
        function, declarations = self._function, self._declarations
        name, returned = declarations.name_of(function), declarations.returned(function)
        start = f"pub(crate) fn {name}" + "<'a>" * lends_to_result(function)
        heading = listed(f"{start}(", [*self._parameters()], f"){returned} {{")
        lent = [x for x in function.parameters if x.type is SCRATCH and function.declaration.export]
        body = [f"let mut {LENT_SCRATCH} = Arena::new({each.name});" for each in lent]
        doc = [] if function.declaration.export else declarations.doc(function)
        body = [*indented(body), *self._block(function.body or [], True)]
        # Where rustfmt would break such lines is too hard to foresee.
        is_wide = any(len(each) > WIDTH or (each.endswith("(") and "unsafe {" in each) for each in body)
        return [*doc, *self._attributes(), *["#[rustfmt::skip]"] * is_wide, *heading, *body, "}"]

    def _attributes(self) -> list[str]:
        function, placement = self._function, self._declarations.placement
        if function.is_wiped or function in placement.tasks or keeps_frame(function, placement.module.sizes):
            return ["#[inline(never)]"]
        return [] if function.unit else ["#[inline]"]

    def _parameters(self) -> Iterator[str]:
        function = self._function
        variables = (*function.results, *function.parameters)
        for each, (name, kind) in zip(variables, self._declarations.parameters(function), strict=True):
            if function in self._declarations.placement.tasks and each is variables[0]:
                assert isinstance(each.type, Record) and isinstance(each.type.members[0].type, Array)
                yield f"{name}: {kind.replace('mut ', '')}"
                yield f"{OWN_SHARE}: &mut {self._declarations.type_name(each.type.members[0].type.element)}"
            else:
                is_changed = isinstance(each.type, Integer) and self._uses.writes[each] > 0
                yield f"{'mut ' * is_changed}{'_' * (each not in self._uses.mentioned)}{name}: {kind}"

    def _block(self, block: Sequence[Statement], is_last: bool = False) -> list[str]:
        """The last block of a function ends in its value."""
        self._depth += 1
        lines, own = list[str](), [*lines_of(block)]
        for line in own:
            printed = self._line(line, is_last and line is own[-1])
            lines += [""] * (line.starts_paragraph and bool(lines and printed))
            lines += [*self._declarations.comment(line.remark), *printed]
        self._depth -= 1
        return indented(lines)

    def _line(self, line: Line, is_last: bool) -> list[str]:
        first = self._whole_target(line.statement)
        is_new = first in line.declared
        zeroed = [
            f"let mut {self._expressions.name(x)}: {self._declarations.type_name(x.type)} = 0;"
            if isinstance(x.type, Integer)
            else f"let mut {self._expressions.name(x)} = {self._declarations.zero(x.type)};"
            for x in line.declared
            if x is not first
        ]
        if first and is_new:
            lines = self._initialised(first, line.statement)
        else:
            lines = self._statement(line.statement, is_last)
        return [*zeroed, *self._expressions.finish_statement(), *lines]

    def _is_value(self, call: Call) -> bool:
        return returns_its_result(call.function) and self._declarations.name_of(call.function) not in self._raw

    def _whole_target(self, statement: Statement) -> Variable | None:
        """The variable that it gives a value, all at once."""
        match statement:
            case tree.Assign(Variable() as own, value) if own.type == value.type or isinstance(own.type, Integer):
                return own
            case tree.Lend(Variable() as own) | tree.Fill(Variable() as own, Literal(0)):
                return own
            case tree.Evaluate(Call(results=(Variable() as own,)) as call) if self._is_value(call):
                return own
        return None

    def _initialised(self, variable: Variable, statement: Statement) -> list[str]:
        expressions = self._expressions
        if isinstance(statement, tree.Lend):
            return [self._local_slice(variable, statement.value)]
        name = f"{'mut ' * (self._uses.writes[variable] > 1)}{expressions.name(variable)}"
        if isinstance(statement, tree.Evaluate):
            return self._call(f"let {name} = ", statement.call)
        if not isinstance(statement, tree.Assign):
            if isinstance(variable.type, Array) and variable.type.element == WORD:  # A method needs the type known.
                name += f": {self._declarations.type_name(variable.type)}"
            return [f"let {name} = {self._declarations.zero(variable.type)};"]
        if variable not in self._uses.read and self._uses.writes[variable] == 1:
            return self._call("", statement.value) if isinstance(statement.value, Call) else []
        if isinstance(statement.value, Call):
            return self._call(f"let {name} = ", statement.value)
        text = self._value(statement.value)
        return [f"let {name}{f': {self._declarations.type_name(variable.type)}' * (not text.is_typed)} = {text.code};"]

    def _local_slice(self, variable: Variable, value: Expression) -> str:
        expressions = self._expressions
        if is_inlined(self._function, variable):
            starts = unwound(self._function, value)[1]
            terms = [
                expressions.start_name(x) if is_inlined(self._function, x) else self._value(x).code for x in starts
            ]
            return f"let {expressions.start_name(variable)} = {' + '.join(terms)};"
        kind, is_mutable = variable.type, isinstance(value, tree.Take)
        reference = f"&{'mut ' * is_mutable}{self._declarations.type_name(kind)}"
        return f"let {expressions.name(variable)}: {reference} = {expressions.reference(value, kind, is_mutable)};"

    def _call(self, start: str, call: Call, end: str = ";") -> list[str]:
        before, arguments, after = self._expressions.call(call)
        return listed(start + before, arguments, after + end, self._depth)

    def _statement(self, statement: Statement, is_last: bool) -> list[str]:
        expressions = self._expressions
        match statement:
            case tree.Note():
                return self._declarations.comment(statement.text)
            case tree.If():
                return self._if(statement, is_last)
            case tree.While(Literal()):
                return ["loop {", *self._block(statement.body), "}"]
            case tree.While():
                heading = f"while {expressions.condition(statement.condition).code} {{"
                assert not expressions.before
                return [heading, *self._block(statement.body), "}"]
            case tree.For():
                return [f"for {self._range(statement)} {{", *self._block(statement.body), "}"]
            case tree.Evaluate(call):
                return self._call(f"{self._value(call.results[0]).code} = " if self._is_value(call) else "", call)
            case tree.Assign():
                return self._assignment(statement.place, statement.value)
            case tree.Lend(place, value):
                assert isinstance(place.type, Slice)
                lent = expressions.reference(value, place.type, place.type.is_writable and is_writable(value))
                return [f"{self._value(place).code} = {lent};"]
            case tree.Fill(place, Literal(0)) if not isinstance(place.type, Slice):
                return [f"{self._value(place).code} = {self._declarations.zero(place.type)};"]
            case tree.Fill(place, value):
                expressions.hold_integers(Conflicts(self._function, [place]), [place, value])
                return [f"{expressions.items(place).code.removeprefix('*')}.fill({self._value(value).code});"]
            case tree.Return(None):
                return [] if is_last else ["return;"]
            case tree.Return(value) if value:
                if is_last and (branches := as_branches(statement)):
                    return self._if(branches, is_last)
                return [self._value(value).code if is_last else f"return {self._value(value).code};"]
            case tree.Require():
                return [f"require!({expressions.condition(statement.condition).code});"]
            case tree.RunTasks():
                return self._tasks(statement)
        assert isinstance(statement, tree.Jump)
        return [f"{statement.keyword};"]

    def _if(self, statement: tree.If, is_last: bool) -> list[str]:
        is_last = is_last and bool(statement.otherwise or not self._function.returned)
        heading = f"if {self._expressions.condition(statement.condition).code} {{"
        lines = [*self._expressions.finish_statement(), heading, *self._block(statement.then, is_last)]
        if not statement.otherwise:
            return [*lines, "}"]
        if len(statement.otherwise) == 1 and isinstance(only := statement.otherwise[0], tree.If):
            first, *rest = self._if(only, is_last)
            return (
                [*lines, f"}} else {first}", *rest]
                if first.startswith("if ")
                else [*lines, "} else {", *indented([first, *rest]), "}"]
            )
        return [*lines, "} else {", *self._block(statement.otherwise, is_last), "}"]

    def _range(self, loop: tree.For) -> str:
        start, stop = self._value(loop.start), self._value(loop.stop)
        is_used = any(loop.counter in each.parts for each in tree.statements_in(loop.body))
        if not (start.is_typed or stop.is_typed) and is_used:
            stop = self._expressions.typed(loop.stop)
        text, step = f"{start.within('||')}..{stop.within('||')}", self._value(loop.step)
        if loop.is_reversed:
            text = f"({text}).rev()"
        elif step.code != "1":
            text = f"({text}).step_by({step.code if loop.step.type == SIZE else f'{step.within(str())} as usize'})"
        return f"{self._expressions.name(loop.counter) if is_used else '_'} in {text}"

    def _assignment(self, place: Expression, value: Expression) -> list[str]:
        expressions = self._expressions
        if isinstance(place.type, Array | Slice) and (isinstance(place.type, Slice) or place.type != value.type):
            return [self._copy(place, value)]
        target = self._value(place).code
        if isinstance(value, Call):
            return self._call(f"{target} = ", value)
        if isinstance(value, Operation) and value.operator in _COMPOUND and value.operands[0] == place:
            wraps = value.type == WORD and value.operator in "+-*"
            if not wraps:
                return [f"{target} {value.operator}= {self._value(value.operands[1]).code};"]
        if isinstance(value, Operation) and not isinstance(value.type, Integer):
            return [f"{target} = *{expressions.reference(value, value.type, is_mutable=False)};"]
        return [f"{target} = {self._value(value).code};"]

    def _copy(self, place: Expression, value: Expression) -> str:
        expressions, conflicts = self._expressions, Conflicts(self._function, [place])
        expressions.hold_integers(conflicts, [place, value])
        assert isinstance(place.type, Array | Slice)
        kind = Slice(place.type.element)
        if not conflicts.meets(value):
            return f"copy({expressions.reference(place, kind, True)}, {expressions.reference(value, kind, False)});"
        assert isinstance(place, View) and isinstance(value, View) and place.base == value.base
        start, whole = self._value(value.start), expressions.items(place.base).code.removeprefix("*")
        end = f"{start.within('+')} + {expressions.length(place).within('+', is_right=True)}"
        return f"{whole}.copy_within({start.within('||')}..{end}, {self._value(place.start).code});"

    def _tasks(self, run: tree.RunTasks) -> list[str]:
        """Each task may write only to its own share. So those are lent apart from the job."""
        job, task = self._value(run.job).code, run.task
        assert isinstance(run.job.type, Record)
        shares, call = f"{job}.{run.job.type.members[0].name}", f"{self._declarations.name_of(task)}(&{job}, own, i)"
        closure = f"&|own, i| {_wiped(self._depths[task], call) if task.takes_secrets else call}"
        pool = self._value(run.pool).code.removeprefix("*")
        return [
            f"let mut shares = {shares};",
            f"{pool}.run(&mut shares[..{self._value(run.count).code}], {closure});",
            f"{shares} = shares;",
        ]
