"""A module: the functions that a library exports, and all that they reach."""

import ast
import inspect
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, get_args, get_origin

from curvesmith.language import annotations
from curvesmith.language.annotations import Meaning, Records
from curvesmith.language.constants import Constant
from curvesmith.language.expressions import ExpressionReader, is_dynamic
from curvesmith.language.secrecy import check_secrecy
from curvesmith.language.source import definition_of
from curvesmith.language.statements import StatementReader
from curvesmith.language.storage import place_variables
from curvesmith.language.tree import Function, LanguageError, Role, Table, Variable
from curvesmith.language.types import BYTE, Integer, Record, Sizes, Slice, Type, is_bytes
from curvesmith.language.vocabulary import Mark, Unit, declaration_of

Item = Function | Table | Constant | Record


@dataclass
class Module:
    sizes: Sizes
    keeps_tables_apart: bool = False  # whether a table lies in an address space of its own
    only_unit: Unit | None = None  # that takes every function, instead of its owner's
    only: Collection[str] | None = None  # the exports that are wanted, if it will not be printed
    prefix: str = ""  # of the names that applications see
    outer: "Module | None" = None  # in the same library, whose exports it may call
    lifted: set[object] = field(default_factory=set)  # the keys of those of its items that have the outer prefix
    public: list[Item] = field(default_factory=list)  # what the headers declare, in their order
    kept: list[Item] = field(default_factory=list)  # what the runtime or the harness uses
    timed_lengths: dict[Function, Sequence[int]] = field(default_factory=dict)  # where the usual ones will not do

    def __post_init__(self) -> None:
        self.records = Records()
        self.word_bits = Constant("WORD_BITS", self.sizes.word_bits)
        self._instances: dict[object, Function | None] = {}
        self._held: list[object] = []  # what the keys name by identity

    def publish(self, *items: Any) -> None:
        self.public += map(self._item, filter(self._may_be_wanted, items))

    def keep(self, *items: Any) -> None:
        self.kept += map(self._item, items if self.only is None else ())

    def _may_be_wanted(self, item: Any) -> bool:
        if self.only is None or not (declaration := declaration_of(item)):
            return True
        return "{" in declaration.name or (declaration.name or getattr(item, "func", item).__name__) in self.only

    def prefix_of(self, item: Item) -> str:
        is_outer = key_of(item) in self.lifted or (isinstance(item, Function | Record) and item.outer)
        return self.outer.prefix if self.outer and is_outer else self.prefix

    def symbol(self, item: Item) -> str:
        """The name that an application in C knows it by."""
        name = (item.outer or item).name if isinstance(item, Function | Record) else item.name
        return f"{self.prefix_of(item).upper() if isinstance(item, Constant) else self.prefix_of(item)}_{name}"

    def label(self, item: Item) -> str:
        """That name, without the library's prefix."""
        return self.symbol(item)[len((self.outer or self).prefix) + 1 :]

    @property
    def exports(self) -> list[Function]:
        return [each for each in self.public if isinstance(each, Function)]

    def functions(self) -> list[Function]:
        return reached_from(each for each in (*self.public, *self.kept) if isinstance(each, Function))

    def function(self, callee: Any) -> Function:
        """Of a procedure that has no static parameter but `self`, and no type variable."""
        return self.instance(callee, ())[0]

    def instance(self, callee: Any, arguments: Sequence[object]) -> tuple[Function, list[object]]:
        """The function for these static arguments and types, and the other arguments."""
        if isinstance(callee, Function):
            return callee, _counted(callee, [*arguments])
        if isinstance(callee, partial):
            return self.instance(callee.func, [*callee.args, *arguments])
        plain = getattr(callee, "__func__", callee)
        given = [callee.__self__, *arguments] if plain is not callee else [*arguments]
        statics, passed, bound = dict[str, object](), list[object](), dict[TypeVar, Type]()
        for name, value in zip(plain.__code__.co_varnames[: plain.__code__.co_argcount], given, strict=False):
            if annotations.is_dynamic(annotation := plain.__annotations__.get(name)):
                passed.append(value)
                if is_dynamic(value):
                    annotations.bind_variables(annotation, value.type, bound)  # type: ignore[attr-defined]
            else:
                statics[name] = value
        key = plain, *map(self._identity, statics.values()), *bound.values()
        if key not in self._instances:
            self._instances[key] = None
            self._instances[key] = self._specialise(plain, statics, bound)
        if (function := self._instances[key]) is None:
            raise LanguageError(f"{plain.__name__} calls itself, so its stack would have no bound")
        return function, _counted(function, passed) if arguments else []

    def _item(self, item: Any) -> Item:
        return item if isinstance(item, Item) else self.function(item)

    def _identity(self, value: object) -> object:
        self._held.append(value)
        if inspect.ismethod(value):
            return value.__func__, id(value.__self__)
        return (value, getattr(value, "name", "")) if isinstance(value, int | str) else id(value)

    def _specialise(self, plain: Any, statics: dict[str, object], bound: dict[TypeVar, Type]) -> Function:
        declaration, owner = declaration_of(plain), next(iter(statics.values()), None)
        assert declaration
        resolve = partial(self.records.resolve, owner=owner, bound=bound)
        source, node = definition_of(plain)
        names = (each.arg for each in node.args.args if each.arg not in statics)
        parameters = {name: _variable(name, resolve(plain.__annotations__[name])) for name in names}
        reader = ExpressionReader(self, ChainMap({**statics, **parameters}, plain.__globals__), owner, bound)
        meanings = [resolve(each) for each in _returned(plain.__annotations__["return"])]
        returned = _variable("", meanings.pop()) if meanings and isinstance(meanings[-1].type, Integer) else None
        result_names = declaration.results or ("out" if meanings and is_bytes(meanings[0].type) else "r",)
        if len(meanings) > len(result_names):
            raise LanguageError(f"{source.path}:{node.lineno}: name the results, and put an integer last")
        results = [_variable(name, each, Role.RESULT) for name, each in zip(result_names, meanings, strict=False)]
        name, doc = reader.text(declaration.name or plain.__name__), reader.text(ast.get_docstring(node) or "")
        declaration = declaration.filled(reader.text)
        function = Function(name, doc, results, [*parameters.values()], returned, declaration, path=source.path)
        if declaration.runtime_header:
            function.model = partial(plain, *statics.values())
            for each in function.parameters:
                each.has_length = each.type == Slice(BYTE)
            return function
        function.unit = self.only_unit or owner.unit if declaration.is_shared else None  # type: ignore[attr-defined]
        function.name += function.unit.suffix if function.unit else ""
        function.body = StatementReader(function, source, reader).read_body(node.body)
        check_secrecy(function)
        place_variables(function)
        return function


def key_of(item: Item) -> object:
    return (item.name, int(item)) if isinstance(item, Constant) else item


def reached_from(roots: Iterable[Function]) -> list[Function]:
    """Each after those that it calls."""
    found: dict[Function, None] = {}

    def visit(function: Function) -> None:
        if function not in found:
            for each in function.callees:
                visit(each)
            found[function] = None

    for root in roots:
        visit(root)
    return [*found]


def _counted(function: Function, arguments: list[object]) -> list[object]:
    if arguments and len(arguments) != len(function.parameters):
        raise LanguageError(f"{function.name} takes {len(function.parameters)} arguments, not {len(arguments)}")
    return arguments


def _returned(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) is tuple:
        yield from get_args(annotation)
    elif annotation is not None:
        yield annotation


def _variable(name: str, meaning: Meaning, role: Role = Role.INPUT) -> Variable:
    role = Role.OUT if Mark.OUT in meaning.marks else role
    return Variable(name.rstrip("_"), meaning.type, role, Mark.SECRET in meaning.marks, meaning.is_optional)
