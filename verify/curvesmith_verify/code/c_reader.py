"""Runs C functions on terms. This file is trusted.

Control flow and indices must be constants, so code that runs to its end here has no branch or address
in its text that depends on data. Only the outermost operation of an expression may change an object, so the
order in which a compiler evaluates operands cannot matter.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pycparser import c_ast

from curvesmith_verify.code.c_memory import Address, Memory, Place, ReadOnly, Record
from curvesmith_verify.code.c_unit import Unit
from curvesmith_verify.code.c_values import (
    BYTE,
    INT,
    SIZE,
    Arithmetic,
    Array,
    Constant,
    Integer,
    Number,
    PointerTo,
    Struct,
    Sum,
    Type,
    common_type,
    is_made_of,
    slots_of,
    wrapped,
)
from curvesmith_verify.code.call import unsupported
from curvesmith_verify.code.terms import Terms
from curvesmith_verify.smt.verdict import NotProvedError, require

_MOST_PASSES = 1 << 16
_LITERAL = re.compile(r"(0[xX][0-9a-fA-F]+|[1-9][0-9]*|0)([uU]?)(ll|LL|)([uU]?)")
_STEPS = ("p++", "p--", "++", "--")
_UNSEQUENCED = "an operand changes an object, so the result can depend on the order of evaluation"


Builtin = Callable[[list[Any]], Any]


class Reader:
    def __init__(self, unit: Unit, terms: Terms, builtins: Mapping[str, Builtin]) -> None:
        self.unit, self.arithmetic = unit, Arithmetic(terms)
        self._builtins = builtins
        self._globals: dict[str, Place] = {}
        self._names: dict[str, Place] = {}
        self._arguments: list[Place] = []
        self._literals: dict[str, Constant] = {}

    def parameter_types(self, name: str) -> list[Type]:
        require(name in self.unit.functions, f"the file does not define {name}")
        return [self._parameter_type(each) for each in self._parameters(self.unit.functions[name].decl)]

    def declared_types(self, name: str) -> list[Type]:
        require(name in self.unit.prototypes, f"the file does not declare {name}")
        return [self._parameter_type(each) for each in self._parameters(self.unit.prototypes[name])]

    def named_type(self, name: str) -> Type:
        return self.unit.named_type(name, self._constant)

    def call(self, name: str, arguments: Sequence[Any]) -> Any:
        if name in self._builtins:
            return self._builtins[name](list(arguments))
        if (function := self.unit.functions.get(name)) is None or function.param_decls:
            raise unsupported(f"it calls {name}, which is not modelled")
        outer, self._names = (self._names, self._arguments), {}
        for parameter, argument in zip(self._parameters(function.decl), arguments, strict=True):
            kind = self._parameter_type(parameter)
            self._names[parameter.name] = place = Place(Memory(slots_of(kind)), 0, kind)
            self._store(place, argument)
        self._arguments = [*self._names.values()]
        result = self._run(function.body)
        self._names, self._arguments = outer
        if isinstance(returned := self.unit.type_of(function.decl.type.type, self._constant), PointerTo):
            raise unsupported("a returned pointer is not modelled")
        return None if returned is None or result is None else self._convert(result[0], returned)

    @staticmethod
    def _parameters(declaration: Any) -> list[Any]:
        listed = declaration.type.args
        return [each for each in listed.params if each.name] if listed else []

    def _parameter_type(self, parameter: Any) -> Type:
        kind = self._type(parameter.type)
        return PointerTo(kind.element) if isinstance(kind, Array) else kind

    def _run(self, node: Any) -> tuple[Any] | None:
        """The returned value, in a tuple, if the statement returns."""
        match node:
            case c_ast.Decl():
                if node.storage:
                    raise unsupported("a static or external variable is not modelled")
                self._declare(node, self._names)
            case c_ast.Compound():
                return self._block(node.block_items or ())
            case c_ast.Return():
                return (node.expr and self._whole(node.expr),)
            case c_ast.For():
                return self._loop(node)
            case c_ast.If():
                chosen = node.iftrue if self._constant(node.cond) else node.iffalse
                return chosen and self._block([chosen])
            case c_ast.EmptyStatement() | c_ast.Pragma():
                pass
            case _:
                self._statement(node)
        return None

    def _statement(self, node: Any) -> None:
        match node:
            case c_ast.ExprList():
                for each in node.exprs:
                    self._statement(each)
            case c_ast.Assignment():
                self._assign(node)
            case c_ast.UnaryOp() if node.op in _STEPS:
                place = self._place(node.expr)
                self._store(place, self._binary(node.op[-1], self._load(place), Constant(1, INT)))
            case _:
                self._whole(node)

    def _assign(self, node: Any) -> None:
        place = self._place(node.lvalue)
        if node.op != "=":
            self._store(place, self._binary(node.op[:-1], self._load(place), self._value(node.rvalue)))
            return
        is_argument = isinstance(node.rvalue, c_ast.ID) and self._place(node.rvalue) in self._arguments
        if isinstance(place.type, PointerTo) and not (
            is_argument and isinstance(self._place(node.rvalue).type, PointerTo)
        ):
            raise unsupported("a pointer is set to an object that may not live as long")
        value = self._whole(node.rvalue)
        if isinstance(node.rvalue, c_ast.FuncCall | c_ast.Cast) and self._place(node.lvalue) != place:
            raise unsupported(_UNSEQUENCED)
        self._store(place, value)

    def _whole(self, node: Any) -> Any:
        """Of an expression that nothing is evaluated beside. Only here can a call change what it is pointed to."""
        match node:
            case c_ast.FuncCall() if isinstance(node.name, c_ast.ID):
                return self.call(node.name.name, [self._value(each) for each in node.args or ()])
            case c_ast.Cast():
                value, kind = self._whole(node.expr), self.unit.type_of(node.to_type, self._constant)
                return kind and self._convert(value, kind)
        return self._value(node)

    def _block(self, items: Sequence[Any]) -> tuple[Any] | None:
        outer, self._names = self._names, dict(self._names)
        result, declared = None, [each.name for each in items if isinstance(each, c_ast.Decl)]
        require(len(declared) == len({*declared}), "a block declares a name twice")
        for item in items:
            try:
                if result := self._run(item):
                    break
            except NotProvedError as failure:
                place = "" if failure.detail.startswith("line ") else f"line {item.coord.line}: "
                raise NotProvedError(failure.status, place + failure.detail) from None
        self._names = outer
        return result

    def _loop(self, node: Any) -> tuple[Any] | None:
        outer, self._names = self._names, dict(self._names)
        for each in node.init.decls if isinstance(node.init, c_ast.DeclList) else filter(None, [node.init]):
            self._run(each)
        for _ in range(_MOST_PASSES):
            result = None
            if (node.cond and not self._constant(node.cond)) or (result := self._run(node.stmt)):
                self._names = outer
                return result
            if node.next:
                self._statement(node.next)
        raise unsupported("a loop does not end")

    def _declare(self, node: Any, names: dict[str, Place]) -> Place:
        kind = self._type(node.type)
        names[node.name] = place = Place(Memory(slots_of(kind)), 0, kind)
        if isinstance(node.init, c_ast.FuncCall) and not isinstance(kind, Array):
            self._store(place, self._whole(node.init))
        elif node.init:
            self._initialise(place, node.init)
        if "const" in node.quals and not isinstance(kind, PointerTo):
            names[node.name] = place = place._replace(memory=ReadOnly(place.memory, "it writes to a constant"))
        return place

    def _initialise(self, place: Place, node: Any, is_last: bool = True) -> None:
        """What a list leaves out is zero. Braces may be left out only around that, and so only at the list's end."""
        parts = self._parts(place)
        if not isinstance(node, c_ast.InitList):
            value = self._value(node) if node else Constant(0, INT)
            if not parts or isinstance(value, Record):
                self._store(place, value)
                return
            if not isinstance(value, Constant) or value.value or not is_last:
                raise unsupported("an initialiser leaves out braces")
        given = node.exprs if isinstance(node, c_ast.InitList) else []
        if len(given) > len(parts):
            raise unsupported("an initialiser leaves out braces")
        for i, part in enumerate(parts):
            self._initialise(part, given[i] if i < len(given) else None, i + 1 >= len(given))

    @staticmethod
    def _parts(place: Place) -> list[Place]:
        kind, parts, index = place.type, [], place.slot
        members = (
            [kind.element] * kind.length
            if isinstance(kind, Array)
            else kind.members.values()
            if isinstance(kind, Struct)
            else ()
        )
        for member in members:
            parts.append(Place(place.memory, index, member))
            index += slots_of(member)
        return parts

    def _place(self, node: Any) -> Place:
        match node:
            case c_ast.ID():
                return self._names.get(node.name) or self._globals.get(node.name) or self._global(node.name)
            case c_ast.ArrayRef():
                index = self._constant(node.subscript)
                is_object = isinstance(node.name, c_ast.ID | c_ast.ArrayRef | c_ast.StructRef)
                if is_object and isinstance((whole := self._place(node.name)).type, Array):
                    require(0 <= index < whole.type.length, "an index lies outside its array")
                    return Place(whole.memory, whole.slot + index * slots_of(whole.type.element), whole.type.element)
                return self._target(self._moved(self._value(node.name), index))
            case c_ast.UnaryOp(op="*"):
                return self._target(self._value(node.expr))
            case c_ast.StructRef():
                whole = self._target(self._value(node.name)) if node.type == "->" else self._place(node.name)
                if isinstance(whole.type, Struct):
                    return self._parts(whole)[list(whole.type.members).index(node.field.name)]
            case c_ast.CompoundLiteral():
                kind = self._type(node.type)
                self._initialise(place := Place(Memory(slots_of(kind)), 0, kind), node.init)
                return place
        raise unsupported("this kind of object is not modelled")

    def _global(self, name: str) -> Place:
        node = self.unit.objects.get(name)
        if node is None or "const" not in node.quals or isinstance(node.type, c_ast.PtrDecl):
            raise unsupported(f"{name} is not a constant of this file")
        local, self._names = self._names, {}
        place = self._declare(node, self._globals)
        self._names = local
        return place

    @staticmethod
    def _target(address: Any) -> Place:
        if not isinstance(address, Address) or address.target is None:
            raise unsupported("this is not a pointer to an object")
        return Place(address.memory, address.slot, address.target)

    def _moved(self, address: Any, count: int) -> Address:
        memory, index, kind = self._target(address)
        return Address(memory, index + count * slots_of(kind), kind)

    def _value(self, node: Any) -> Any:
        match node:
            case c_ast.ID() | c_ast.ArrayRef() | c_ast.StructRef() | c_ast.CompoundLiteral() | c_ast.UnaryOp(op="*"):
                return self._load(self._place(node))
            case c_ast.Constant():
                return node.value if node.type == "string" else self._literal(node.value)
            case c_ast.FuncCall() if isinstance(node.name, c_ast.ID):
                return self.call(node.name.name, [_read_only(self._value(each)) for each in node.args or ()])
            case c_ast.BinaryOp(op="&&" | "||"):
                is_decided = bool(self._constant(node.left)) == (node.op == "||")
                return Constant(int(node.op == "||" if is_decided else bool(self._constant(node.right))), INT)
            case c_ast.BinaryOp():
                return self._binary(node.op, self._value(node.left), self._value(node.right))
            case c_ast.Cast():
                value, kind = self._value(node.expr), self.unit.type_of(node.to_type, self._constant)
                return kind and self._convert(value, kind)
            case c_ast.Assignment():
                raise unsupported(_UNSEQUENCED)
            case c_ast.UnaryOp():
                return self._unary(node)
            case c_ast.TernaryOp():
                chosen, other = (node.iftrue, node.iffalse)[:: 1 if self._constant(node.cond) else -1]
                value = self._value(chosen)
                kind = (self._literal(other.value) if isinstance(other, c_ast.Constant) else self._place(other)).type
                if isinstance(value, Constant | Sum) and isinstance(kind, Integer):
                    return self.arithmetic.convert(value, common_type(value.type, kind))
        raise unsupported(f"this {type(node).__name__} is not modelled")

    def _unary(self, node: Any) -> Any:
        match node.op:
            case "&" if not isinstance((place := self._place(node.expr)).type, PointerTo):
                return Address(*place)
            case step if step in _STEPS:
                raise unsupported(_UNSEQUENCED)
            case "-":
                return self._binary("-", Constant(0, INT), self._value(node.expr))
            case "~":
                return self._binary("^", Constant(-1, INT), self._value(node.expr))
            case "!":
                return Constant(int(not self._constant(node.expr)), INT)
            case "sizeof":
                kind = self._type(node.expr) if isinstance(node.expr, c_ast.Typename) else self._place(node.expr).type
                if is_made_of(kind, self.arithmetic.word_type):
                    return Constant(self.arithmetic.terms.bits // 8 * slots_of(kind), SIZE)
                if is_made_of(kind, BYTE):
                    return Constant(slots_of(kind), SIZE)
        raise unsupported(f"this `{node.op}` is not modelled")

    def _binary(self, symbol: str, a: Any, b: Any) -> Number | Address:
        if isinstance(a, Address) and isinstance(b, Constant) and symbol in ("+", "-"):
            return self._moved(a, b.value if symbol == "+" else -b.value)
        if not isinstance(a, Constant | Sum) or not isinstance(b, Constant | Sum):
            raise unsupported("an address depends on data, or is computed with")
        return self.arithmetic.binary(symbol, a, b)

    def _constant(self, node: Any) -> int:
        if not isinstance(value := self._value(node), Constant):
            raise unsupported("a branch or an index depends on data")
        return value.value

    def _literal(self, text: str) -> Constant:
        if text not in self._literals:
            if not (parts := _LITERAL.fullmatch(text)):
                raise unsupported(f"the literal {text} is not modelled")
            value, is_unsigned = int(parts[1], 0), bool(parts[2] or parts[4])
            signs = [False] if is_unsigned else [True, False] if text[:2].lower() == "0x" else [True]
            kinds = (Integer(bits, sign) for bits in ((64,) if parts[3] else (16, 32, 64)) for sign in signs)
            if not (fitting := [each for each in kinds if wrapped(value, each).value == value]):
                raise unsupported(f"the literal {text} fits no type")
            self._literals[text] = Constant(value, fitting[0])
        return self._literals[text]

    def _type(self, node: Any) -> Type:
        return self.unit.object_type(node, self._constant)

    def _convert(self, value: Any, kind: Type) -> Any:
        if isinstance(kind, Integer) and isinstance(value, Constant | Sum):
            return self.arithmetic.convert(value, kind)
        if isinstance(kind, PointerTo) and isinstance(value, Address):
            if kind.target == value.target or all(
                each is None or is_made_of(each, self.arithmetic.word_type) for each in (kind.target, value.target)
            ):
                return Address(value.memory, value.slot, kind.target)
        elif isinstance(value, Record) and value.type is kind:
            return value
        raise unsupported("this conversion is not modelled")

    @staticmethod
    def _load(place: Place) -> Any:
        memory, index, kind = place
        if isinstance(kind, Array):
            return Address(memory, index, kind.element)
        if isinstance(kind, Struct):
            return Record(tuple(memory.read(index + i) for i in range(slots_of(kind))), kind)
        return memory.read(index)

    def _store(self, place: Place, value: Any) -> None:
        value = self._convert(value, place.type)
        for i, slot in enumerate(value.slots if isinstance(value, Record) else (value,)):
            place.memory.write(place.slot + i, slot)


def _read_only(argument: Any) -> Any:
    if isinstance(argument, Address):
        return argument._replace(memory=ReadOnly(argument.memory, _UNSEQUENCED))
    return argument
