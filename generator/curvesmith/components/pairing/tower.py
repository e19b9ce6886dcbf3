"""F_p^12 and the steps of Miller's loop: the types and the routines, in scalar code or across the lanes."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self

from curvesmith.algorithms.lane_routines import LaneRoutines
from curvesmith.algorithms.routines import Routines
from curvesmith.algorithms.values import Layout
from curvesmith.language import Struct
from curvesmith.language.types import Record


class _OfTower(Layout):
    """A layout as the owner's view of the tower keeps it."""

    layout: ClassVar[str]
    is_in_words: ClassVar[bool] = False

    @classmethod
    def record(cls, owner: Any) -> Record:
        return (owner.f if cls.is_in_words else owner.t).routines.types[cls.layout]  # type: ignore[no-any-return]


class Fp12(_OfTower):
    layout = "fp12"

    if TYPE_CHECKING:

        def __mul__(self, other: Self) -> Self: ...
        def __pow__(self, two: int) -> Self: ...


class Xy(_OfTower):
    layout = "xy"


class Multiple(_OfTower):
    layout = "multiple"


class Line(_OfTower):
    layout = "line"


if TYPE_CHECKING:
    ScalarFp12 = Fp12
    ScalarXy = Xy
    ScalarLine = Line
else:

    class ScalarFp12(Fp12):
        is_in_words = True

    class ScalarXy(Xy):
        is_in_words = True

    class ScalarLine(Line):
        is_in_words = True


class Gt(Struct):
    """An element of GT, the group of the pairing's values. It has many forms, so do not compare their bytes."""

    is_public = True
    value: ScalarFp12


class Tower:
    def __init__(self, routines: Routines) -> None:
        self.routines = r = routines
        self.is_packed = isinstance(r, LaneRoutines)
        self.suffix = "_packed" * self.is_packed
        r.types["fp12"].operations |= {"*": r["fp12_mul"], "square": r["fp12_square"], "select": r["fp12_select"]}
        self.one: Callable[[], Fp12] = r["fp12_set_one"]
        self.conjugate: Callable[[Fp12], Fp12] = r["fp12_conjugate"]
        self.frobenius: Callable[[Fp12], Fp12] = r["fp12_frobenius"]
        self.cyclotomic_square: Callable[[Fp12], Fp12] = r["fp12_cyclotomic_square"]
        self.mul_line: Callable[[Fp12, Line], Fp12] = r["fp12_mul_line"]
        self.start: Callable[[Xy, int], Multiple] = r["miller_start"]
        self.double: Callable[[Multiple, Xy], tuple[Multiple, Line]] = r["miller_double"]
        self.add: Callable[[Multiple, Xy, int, Xy], tuple[Multiple, Line]] = r["miller_add"]
        self.map_point: Callable[[Xy], Xy] | None = r.get("miller_frobenius")
        self.line_at: Callable[[Line, Xy], Line] = r["miller_line_at"]
        if isinstance(r, LaneRoutines):
            self.enter: Callable[[ScalarFp12], Fp12] = r.loading("fp12")
            self.leave: Callable[[Fp12], ScalarFp12] = r.storing("fp12")
            self.enter_point: Callable[[ScalarXy], Xy] = r.loading("xy")
            self.enter_line: Callable[[ScalarLine], Line] = r.loading("line")
