"""Prints the expressions of one function."""

from collections.abc import Collection
from functools import reduce

from curvesmith.backends.flow import as_size, extreme, in_operands_type, is_test
from curvesmith.backends.rust.borrows import Conflicts, is_inlined, unwound
from curvesmith.backends.rust.declarations import Declarations, integer_name
from curvesmith.backends.rust.text import Text, cast, joined
from curvesmith.language.integers import COMPARISONS, OPPOSITES, SHIFTS, integer_type
from curvesmith.language.tree import (
    Absent,
    Call,
    Expression,
    Function,
    Index,
    Literal,
    MemberOf,
    Operation,
    Property,
    Role,
    Table,
    Take,
    Variable,
    View,
)
from curvesmith.language.types import SCRATCH, SIZE, WORD, Array, Integer, Record, Slice, Type

LENT_SCRATCH, OWN_SHARE = "lent", "own"
_LOGICAL = {"and": "&&", "or": "||"}
_WRAPPING = {"+": "wrapping_add", "-": "wrapping_sub", "*": "wrapping_mul"}


def returns_its_result(function: Function) -> bool:
    """A routine in Rust does, so that the result may replace an input."""
    return function.routine is not None and len(function.results) == 1 and not function.returned


class Expressions:
    """`raw` names the routines that have a form on pointers, which may be given one object twice."""

    def __init__(self, declarations: Declarations, function: Function, raw: Collection[str]) -> None:
        self._declarations, self._function, self._raw = declarations, function, raw
        self._is_task = function in declarations.placement.tasks
        self.before: list[str] = []  # the lines that the current statement needs first
        self._held: dict[Expression, str] = {}  # integers that it has read early
        self._copies: dict[str, str] = {}

    def finish_statement(self) -> list[str]:
        lines, self.before, self._held, self._copies = self.before, [], {}, {}
        return lines

    def name(self, variable: Variable) -> str:
        is_lent = variable.type is SCRATCH and variable.role is Role.OUT and self._function.declaration.export
        return LENT_SCRATCH if is_lent else self._declarations.variable_name(variable.name)

    def value(self, value: Expression) -> Text:
        """Of an integer, or a place that holds anything else."""
        if value in self._held:
            return Text(self._held[value])
        match value:
            case Literal():
                return self._declarations.constant(value.value, value.type)
            case Table():
                return Text(self._declarations.name_of(value))
            case Variable() if self._is_reference(value):
                return Text(f"*{self._referred(value)}", "unary")
            case Variable():
                return Text(self.name(value))
            case Index() if self._is_own_share(value):
                return Text(f"*{OWN_SHARE}", "unary")
            case MemberOf():
                return Text(f"{self._base(value.base)}.{value.name.lower()}")
            case Index():
                base, offsets = self._unwound(value.base)
                return Text(f"{self._base(base)}[{_sum([*offsets, self.value(as_size(value.index))]).code}]")
            case Property(name="length"):
                return self.length(value.base)
            case Call():
                before, arguments, after = self.call(value)
                return Text(before + ", ".join(arguments) + after)
            case Operation(type=Slice() | Record()):
                return Text(f"({self.reference(value, value.type, is_mutable=False)})")
            case Operation() if not is_test(value):
                return self._operation(value)
        return Text(f"Word::from({self.condition(value).code})")

    def typed(self, value: Expression) -> Text:
        """Where nothing else tells the type of a number."""
        if (text := self.value(value)).is_typed:
            return text
        if isinstance(value, Operation):
            return self._operation(value, must_be_typed=True)
        assert isinstance(value, Literal)
        suffix = self._declarations.suffix(value.type)
        return Text(f"{self.value(Literal(int(value.value), value.type)).code}_{suffix}", "unary" * (value.value < 0))

    def condition(self, value: Expression, holds: bool = True) -> Text:
        match value:
            case Literal():
                return Text(str(bool(value.value) == holds).lower())
            case Property(name="absent"):
                assert isinstance(value.base, Variable)
                if isinstance(value.base.type, Slice):
                    return Text(f"{'!' * (not holds)}{self.name(value.base)}.is_empty()", "unary")
                return Text(f"{self.name(value.base)}.is_{'none' if holds else 'some'}()")
            case Operation("not", (inner,)):
                return self.condition(inner, not holds)
            case Operation("and" | "or" as word, operands):
                symbol = _LOGICAL[word if holds else {"and": "or", "or": "and"}[word]]
                return reduce(lambda a, b: joined(a, symbol, b), (self.condition(each, holds) for each in operands))
            case Operation(symbol, (a, b)) if symbol in COMPARISONS:
                return joined(self.value(a), symbol if holds else OPPOSITES[symbol], self.value(b))
        return joined(self.value(in_operands_type(value)), "!=" if holds else "==", Text("0"))

    def length(self, items: Expression) -> Text:
        if isinstance(items.type, Array):
            return self._declarations.constant(items.type.length, SIZE)
        if isinstance(items, View) and items.length:
            return self.value(items.length)
        return Text(f"{self._base(items)}.len()")

    def items(self, place: Expression, is_cut: bool = True) -> Text:
        """A slice or an array, as a place."""
        base, offsets = self._unwound(place)
        start = _sum(offsets)
        cut = place.origin if isinstance(place, Variable) and is_inlined(self._function, place) else place
        length = cut.length if isinstance(cut, View) and (cut is place or isinstance(cut.length, Literal)) else None
        end = self.value(as_size(length)) if length and is_cut else None
        if start.code == "0":
            return Text(f"{self._base(base)}[..{end.code}]") if end else self._whole(base)
        return Text(f"{self._base(base)}[{start.code}..]{f'[..{end.code}]' if end else ''}")

    def _whole(self, items: Expression) -> Text:
        if isinstance(items.type, Slice) and isinstance(items, MemberOf | Index):
            return Text(f"*{self.value(items).code}", "unary")
        return self.value(items)

    def reference(self, place: Expression, kind: Type, is_mutable: bool, is_optional: bool = False) -> str:
        """To `place`, as a `kind`."""
        start, has_option = "&mut " if is_mutable else "&", is_optional and not isinstance(kind, Slice)
        match place:
            case Absent():
                return "None" if has_option else f"{start}[]"
            case Take():
                return f"{self._base(place.scratch)}.take({self.value(as_size(place.count)).code})"
            case Operation("choose", (condition, *arms)):
                a, b = (self.reference(each, kind, is_mutable, is_optional) for each in arms)
                return f"if {self.condition(condition).code} {{ {a} }} else {{ {b} }}"
            case View(Operation() as choice, Literal(0), None):
                return self.reference(choice, kind, is_mutable)
            case Variable(is_optional=True) if is_optional:
                return self.name(place)
        if not isinstance(place.type, Array | Slice):
            text = self.value(place)
        else:
            text = self.items(place, is_cut=isinstance(kind, Slice))
        own = text.code[1:] if text.code.startswith("*") else start + text.code
        if isinstance(kind, Array) and place.type != kind:
            own = f"as_array{'_mut' * is_mutable}({own})"
        return f"Some({own})" if has_option else own

    def call(self, call: Call) -> tuple[str, list[str], str]:
        """What stands before its arguments, those, and what follows."""
        function, name = call.function, self._declarations.name_of(call.function)
        pairs = [*zip((*function.results, *function.parameters), (*call.results, *call.arguments), strict=True)]
        if returns_its_result(function) and name not in self._raw:
            return f"{name}(", [self._argument(function, *each) for each in pairs[1:]], ")"
        conflicts = Conflicts(self._function, [y for x, y in pairs if x.role is not Role.INPUT])
        self.hold_integers(conflicts, [y for _, y in pairs])
        clashing = [(x, y) for x, y in pairs if x.role is Role.INPUT and conflicts.meets(y) and y not in self._held]
        if clashing and name in self._raw and all(x.type == y.type for x, y in pairs):
            return f"unsafe {{ raw::{name}(", [self._pointer(function, x, y, conflicts) for x, y in pairs], ") }"
        apart: dict[Variable, str] = {}
        for parameter, given in clashing:
            if isinstance(given, View) and isinstance(given.length, Literal) and given.length.value == 0:
                apart[parameter] = "&[]"
            elif isinstance(parameter.type, Slice) and isinstance((whole := conflicts.first_met(given)).type, Array):
                apart[parameter] = f"&{self._copied_items(whole, given)}"
            elif isinstance(parameter.type, Slice):
                changed = next(x for x, y in pairs if x.role is not Role.INPUT and y is conflicts.first_met(given))
                self._split(conflicts.first_met(given), given, parameter.type)
                apart |= {changed: "changed", parameter: "kept"}
            else:
                text = self.reference(given, parameter.type, is_mutable=False)
                apart[parameter] = f"&{self._copy_of(text[1:] if text.startswith('&') else f'*{text}')}"
        return f"{name}(", [apart.get(x) or self._argument(function, x, y) for x, y in pairs], ")"

    def hold_integers(self, conflicts: Conflicts, operands: list[Expression]) -> None:
        """Reads those that lie in something which is about to be borrowed."""
        for each in (x for operand in operands for x in conflicts.integers_in(operand)):
            self._held[each] = self._copy_of(self.value(each).code)

    def _copy_of(self, code: str) -> str:
        if code not in self._copies:
            self._copies[code] = name = f"held{len(self._copies) or ''}"
            self.before.append(f"let {name} = {code};")
        return self._copies[code]

    def _copied_items(self, whole: Expression, part: Expression) -> str:
        """A part of an array that is written whole, and so cannot be split from it."""
        own, copy = self.items(part).code.removeprefix("*"), self._copy_of(self.value(whole).code)
        assert own.startswith(self._base(whole))
        return copy + own.removeprefix(self._base(whole))

    def _split(self, changed: Expression, kept: Expression, kind: Slice) -> None:
        (base, own), (other, offsets) = self._unwound(changed), self._unwound(kept)
        assert base == other
        whole = self.reference(base, kind, is_mutable=True)
        self.before.append(f"let (changed, kept) = apart({whole}, {_sum(own).code}, {_sum(offsets).code});")

    def _argument(self, function: Function, parameter: Variable, given: Expression) -> str:
        if isinstance(parameter.type, Integer):
            return self.value(given).code
        if parameter.type is SCRATCH and function.declaration.export:
            return f"{self._base(given)}.rest()"
        return self.reference(given, parameter.type, parameter.role is not Role.INPUT, parameter.is_optional)

    def _pointer(self, function: Function, parameter: Variable, given: Expression, conflicts: Conflicts) -> str:
        if isinstance(given.type, Integer) or not conflicts.meets(given):
            return self._argument(function, parameter, given)
        return f"addr_of{'_mut' * (parameter.role is not Role.INPUT)}!({self.value(given).code})"

    def _is_reference(self, variable: Variable) -> bool:
        is_passed = variable.role not in (Role.LOCAL, Role.TEMPORARY) and self.name(variable) != LENT_SCRATCH
        return isinstance(variable.type, Slice) or (is_passed and not isinstance(variable.type, Integer))

    def _referred(self, variable: Variable) -> str:
        has_option = variable.is_optional and not isinstance(variable.type, Slice)
        return f"given({self.name(variable)})" if has_option else self.name(variable)

    def _is_own_share(self, place: Index) -> bool:
        if not self._is_task or not isinstance(place.base, MemberOf):
            return False
        job = self._function.parameters[0]
        return place.base.base is job and place.base.name == job.type.members[0].name  # type: ignore[union-attr]

    def _base(self, place: Expression) -> str:
        """Of a member, an index or a method, for which Rust follows references itself."""
        return self.value(place).code.removeprefix("*")

    def _unwound(self, items: Expression) -> tuple[Expression, list[Text]]:
        base, steps = unwound(self._function, items)
        return base, [
            Text(self.start_name(x)) if is_inlined(self._function, x) else self.value(as_size(x)) for x in steps
        ]

    def start_name(self, local: Expression) -> str:
        assert isinstance(local, Variable)
        return f"{local.name.lower()}_at"

    def _operation(self, operation: Operation, must_be_typed: bool = False) -> Text:
        symbol, operands, kind = operation.operator, operation.operands, integer_type(operation)
        first = self.typed if must_be_typed else self.value
        if (own := in_operands_type(operation)) is not operation:
            return self._converted(own, kind, must_be_typed)
        if found := extreme(operation):
            name, (receiver, *others) = found
            return Text(f"{self.typed(receiver).within('')}.{name}({''.join(self.value(x).code for x in others)})")
        if symbol == "choose":
            a, b = first(operands[1]), self.value(operands[2])
            if all(isinstance(each, Literal) for each in operands[1:]) or "if" in (a.operator, b.operator):
                code = f"choose({self.condition(operands[0]).code}, {a.code}, {b.code})"
                return Text(code, "", a.is_typed or b.is_typed)
            return Text(f"if {self.condition(operands[0]).code} {{ {a.code} }} else {{ {b.code} }}", "if")
        if symbol == "convert":
            return self._converted(operands[0], kind, must_be_typed)
        if symbol == "negate" and not kind.is_signed:
            return Text(f"{self.typed(operands[0]).within('')}.wrapping_neg()")
        if len(operands) == 1:
            text = first(operands[0])
            return Text(f"{'-' if symbol == 'negate' else '!'}{text.within('unary')}", "unary", text.is_typed)
        if kind == WORD and symbol in _WRAPPING:
            return Text(f"{self.typed(operands[0]).within('')}.{_WRAPPING[symbol]}({self.value(operands[1]).code})")
        left = self.typed(operands[0]) if symbol in SHIFTS else first(operands[0])
        return joined(left, symbol.replace("//", "/"), self.value(operands[1]))

    def _converted(self, value: Expression, kind: Integer, must_be_typed: bool) -> Text:
        if is_test(value):
            return Text(f"{integer_name(kind)}::from({self.condition(value).code})")
        value = in_operands_type(value)
        if integer_name(integer_type(value)) == integer_name(kind):
            return self.typed(value) if must_be_typed else self.value(value)
        return cast(self.typed(value), integer_name(kind))


def _sum(terms: list[Text]) -> Text:
    return reduce(lambda a, b: joined(a, "+", b), [each for each in terms if each.code != "0"] or [Text("0")])
