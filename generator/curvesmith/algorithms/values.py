"""The names, for annotations, of the types that a plan decides. Each is found from the owner's field or group."""

from typing import TYPE_CHECKING, Annotated, Any, Self

from curvesmith.language import Byte, Sized, Slice, Value
from curvesmith.language.types import Record


def _record(kind: Any) -> Record:
    assert isinstance(kind, Record)
    return kind


class Limbs(Value):
    """A few integers of the same number of words, each with its lowest word first."""

    limbs: Slice[Slice[int]]


class Fe(Limbs):
    """An element of the field."""

    @staticmethod
    def record(owner: Any) -> Record:
        return _record(owner.f.element)

    if TYPE_CHECKING:

        def __add__(self, other: Self) -> Self: ...
        def __sub__(self, other: Self) -> Self: ...
        def __mul__(self, other: Self) -> Self: ...
        def __neg__(self) -> Self: ...
        def __pow__(self, two: int) -> Self: ...


class Base(Fe):
    """An element of the field at the foot of the tower."""

    @staticmethod
    def record(owner: Any) -> Record:
        return _record(owner.f.base)


class Layout(Value):
    """A record of field elements, which a file of formulas lays out under the class's name."""

    @classmethod
    def record(cls, owner: Any) -> Record:
        return _record(owner.g.routines.types[cls.__name__.lower()])

    if TYPE_CHECKING:

        def __init__(self, **members: Fe) -> None: ...
        def __getattr__(self, member: str) -> Fe: ...
        def __setattr__(self, member: str, value: Fe) -> None: ...


class Point(Layout):
    if TYPE_CHECKING:

        def __neg__(self) -> Self: ...


class Entry(Layout):
    """What the model's addition takes, and so what a table holds that is built at run time."""


class Affine(Layout):
    """An entry with Z = 1."""


class Scalar(Limbs):
    @staticmethod
    def record(owner: Any) -> Record:
        return _record(owner.g.routines.types["scalar"])


if TYPE_CHECKING:
    Flags = int
else:

    class Flags(Value):
        """A flag for each of the calls that the group makes at once: usually one, but else a word of them."""

        @staticmethod
        def record(owner: Any) -> Record:
            return owner.g.flag_type


FieldBytes = Annotated[Slice[Byte], Sized(lambda owner: owner.f.bytes)]
ScalarBytes = Annotated[Slice[Byte], Sized(lambda owner: owner.g.scalar_bytes)]
PointBytes = Annotated[Slice[Byte], Sized(lambda owner: owner.g.point_bytes)]
CompressedBytes = Annotated[Slice[Byte], Sized(lambda owner: owner.g.compressed_bytes)]
