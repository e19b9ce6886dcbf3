"""The words of the language. Python never runs a procedure: these exist for the reader, and for mypy."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Self, TypeVar, dataclass_transform, overload

from curvesmith.language import types

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])


class Mark(Enum):
    SECRET = "may be secret"
    PUBLIC = "is public, even in a secret record"
    OUT = "is changed in place"
    ROM = "lies in a table"


Secret = Annotated[T, Mark.SECRET]
Public = Annotated[T, Mark.PUBLIC]
Out = Annotated[T, Mark.OUT]
Rom = Annotated[T, Mark.ROM]

Word = Annotated[int, types.WORD]
Flag = Annotated[int, types.FLAG]
Size = Annotated[int, types.SIZE]
Int = Annotated[int, types.INT]
Byte = Annotated[int, types.BYTE]
Int8 = Annotated[int, types.INT8]
Int16 = Annotated[int, types.INT16]
Int32 = Annotated[int, types.INT32]
Uint16 = Annotated[int, types.UINT16]
Uint32 = Annotated[int, types.UINT32]

WORD_BITS: int = Mark  # type: ignore[assignment]
"""The reader puts the target's in its place."""


@dataclass(frozen=True)
class Sized:
    """Makes a slice an array. The length is found from the procedure's first static parameter, usually `self`."""

    length: Callable[[Any], int]


class Slice(Generic[T]):
    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> T: ...
        @overload
        def __getitem__(self, index: slice) -> Self: ...
        def __getitem__(self, index: int | slice) -> T | Self: ...
        def __setitem__(self, index: int | slice, value: T | Self) -> None: ...
        def __len__(self) -> int: ...
        def __iter__(self) -> Iterator[T]: ...


Bytes = Slice[Byte]


class Value:
    """Names a record that the plan decides, such as a point."""

    @staticmethod
    def record(owner: Any) -> types.Record:
        raise NotImplementedError

    if TYPE_CHECKING:
        # A path of members that is known at planning time, as in p["Z",].
        def __getitem__(self, members: tuple[str, ...]) -> Any: ...
        def __setitem__(self, members: tuple[str, ...], value: Any) -> None: ...


class Scratch(Value):
    """Memory that the caller lends. One that has none only adds up what is taken from it."""

    used: int

    @staticmethod
    def record(owner: Any) -> types.Record:
        return types.SCRATCH


@dataclass_transform(kw_only_default=True)
class Struct:
    """A record whose members are the class's annotations."""

    is_public: ClassVar[bool] = False
    alignment: ClassVar[int] = 0


@dataclass(frozen=True)
class Unit:
    """A source file. A program that links the archive gets only the units that it calls."""

    name: str
    doc: str
    suffix: str = ""  # of its functions' names, where another unit has the same procedures for other types


@dataclass(frozen=True)
class Export:
    header: str = ""  # after the prefix, if it is not the main one
    wipes: bool = False  # although no parameter is secret
    samples: Mapping[str, str] = field(default_factory=dict)  # for the checks: C, or =NAME for what that export gives


@dataclass(frozen=True)
class Declaration:
    name: str = ""  # which may have {expressions}, as docstrings and comments may
    results: tuple[str, ...] = ()
    is_shared: bool = False
    keeps_frame: bool = False  # whether it must not be inlined, so that its variables are gone when it returns
    export: Export | None = None
    runtime_header: str = ""
    declassifies: tuple[str, ...] = ()  # what each of its calls of `declassify` lets be known

    def filled(self, text: Callable[[str], str]) -> "Declaration":
        """With the values of the {expressions} in its header and its samples."""
        export = self.export and replace(self.export, samples={x: text(y) for x, y in self.export.samples.items()})
        return replace(self, runtime_header=text(self.runtime_header), export=export)


def _declaring(declaration: Declaration) -> Callable[[F], F]:
    def declare(function: F) -> F:
        function.__dict__["declaration"] = declaration
        return function

    return declare


def declaration_of(callee: object) -> Declaration | None:
    found = getattr(callee.func if isinstance(callee, partial) else callee, "declaration", None)
    return found if isinstance(found, Declaration) else None


def procedure(
    name: str = "", results: tuple[str, ...] = (), keeps_frame: bool = False, declassifies: tuple[str, ...] = ()
) -> Callable[[F], F]:
    """One that is printed with its callers."""
    return _declaring(Declaration(name, results, keeps_frame=keeps_frame, declassifies=declassifies))


def shared(name: str = "", results: tuple[str, ...] = (), keeps_frame: bool = False) -> Callable[[F], F]:
    """One that is printed once, in `self.unit`."""
    return _declaring(Declaration(name, results, is_shared=True, keeps_frame=keeps_frame))


def export(
    name: str = "", results: tuple[str, ...] = (), header: str = "", wipes: bool = False, **samples: str
) -> Callable[[F], F]:
    """One that applications call. Its docstring goes into the header."""
    return _declaring(Declaration(name, results, is_shared=True, export=Export(header, wipes, samples)))


def external(header: str = "runtime", name: str = "", export: Export | None = None) -> Callable[[F], F]:
    """One that each language's runtime has. Its body is plain Python, which the interpreter runs in its place."""
    return _declaring(Declaration(name, runtime_header=header, export=export))


def blank(kind: type[T]) -> T:
    """A value that is yet to be written."""
    raise NotImplementedError


def zeros(kind: type[T]) -> T:
    raise NotImplementedError


def array(kind: type[T], length: int) -> Slice[T]:
    """A blank one."""
    raise NotImplementedError


def empty(kind: type[T]) -> Slice[T]:
    """A slice of no elements."""
    raise NotImplementedError


def fill(data: Bytes, value: int) -> None:
    raise NotImplementedError


def take(scratch: Scratch, kind: type[T], count: int) -> Slice[T]:
    """The next part of the scratch memory."""
    raise NotImplementedError


def select(flag: int, a: T, b: T) -> T:
    """a if the flag is 1, or b if it is 0. The flag may be secret."""
    raise NotImplementedError


def lookup(table: Slice[T], index: int) -> T:
    """The one way to use a secret as an index. It reads every entry."""
    raise NotImplementedError


def require(condition: object) -> None:
    """A precondition, which the interpreter and the checking build test. It may look at secrets."""
    raise NotImplementedError


def run_tasks(pool: Any, task: Callable[[T, int], None], job: T, count: int) -> None:
    """Calls task(job, i) for each i < count, on whichever cores are free, and waits for them all.

    The job's first member is an array, of which call i may write item i, and nothing else.
    """
    raise NotImplementedError
