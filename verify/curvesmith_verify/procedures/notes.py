"""What is said of a procedure, so that it can be proved."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from curvesmith_verify.procedures.memory import Memory, Place, seen
from curvesmith_verify.procedures.session import Claims
from curvesmith_verify.procedures.syntax import Function, Tree
from curvesmith_verify.procedures.terms import Term

if TYPE_CHECKING:
    from curvesmith_verify.procedures.theory import Theory

RESULT = "returned"


class State:
    """The variables at one time, as attributes. One that is left out is None."""

    def __init__(self, variables: Mapping[str, Place | Term | None], memory: Memory) -> None:
        self.variables, self.snapshot = dict(variables), memory.snapshot()

    def __getattr__(self, name: str) -> Any:
        found = self.variables[name]
        vars(self)[name] = value = seen(found, self.snapshot) if isinstance(found, Place) else found
        return value

    def in_lane(self, lane: Term) -> "State":
        return State(self.variables, replace(self.snapshot, lane=lane))


Invariant = Callable[[State, State, State | None], Claims]


class Notes:
    """A subclass is for the procedures of these names. It may have these methods:

    - `loop_N(now, entry, start)` gives the invariant of loop N. `start` is the state before a pass, if one has just
      been made. The counter is the next value, or in a reversed loop the last one.
    - `measure_N(now)`, of a `while`, falls in each pass and is not negative before it.
    - `before_NAME(now)` and `after_NAME(now, before)` are run around each call of that function.
    """

    names: ClassVar[tuple[str, ...]] = ()
    known: ClassVar[dict[str, type["Notes"]]] = {}

    def __init_subclass__(cls) -> None:
        Notes.known |= dict.fromkeys(vars(cls).get("names", ()), cls)

    def __init__(self, t: "Theory", function: Function) -> None:
        self.t, self.session, self.function = t, t.session, function

    def invariant(self, loop: Tree) -> Invariant | None:
        return getattr(self, f"loop_{loop[1]}", None)

    def begin(self, now: State) -> None:
        """A hint, before the body."""

    def finish(self, now: State, old: State) -> None:
        """A hint, after it."""


class Contract(Notes):
    """The procedure is proved apart, and its callers use just this."""

    fixed: ClassVar[
        tuple[str, ...]
    ] = ()  # parameters, or members such as b.shape.width, for each of whose values it is proved
    tried: ClassVar[str] = ""  # a parameter whose every value gets a path of the proof
    is_in_limbs: ClassVar[bool] = False  # whether its body looks into elements
    is_in_bits: ClassVar[bool] = False  # whether its proof takes each word that it is given as a sum of bits
    rows_of_lanes: ClassVar[tuple[str, ...]] = ()  # the parameters whose element i is the result of lane i

    def requires(self, v: State) -> Claims:
        return ()

    def ensures(self, v: State, old: State) -> Claims:
        raise NotImplementedError

    def ensures_in_lane(self, v: State, old: State) -> Claims:
        """A caller has this for each lane, if there are `rows_of_lanes`."""
        return ()

    def supposes(self, v: State) -> Claims:
        """What its proof may take without a caller's. Only a theorem has this."""
        return ()

    def shows(self, v: State, old: State) -> Claims:
        """What its proof ends with. Only a theorem has another."""
        return self.ensures(v, old)

    def used(self, v: State, old: State) -> None:
        """A hint for a caller, after the call."""


class Export(Contract):
    """The statement of a theorem. It `supposes` what the choice of the integers for its points can make true."""

    statement: ClassVar[str]
    shares: ClassVar[tuple[tuple[str, str], ...]] = ()  # a slice, and an output that it may be
    clears: ClassVar[bool] = False  # its scratch memory
    exports: ClassVar[dict[str, type["Export"]]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Export.exports |= dict.fromkeys(vars(cls).get("names", ()), cls)

    def also(self, run: Callable[[str, Term], Term], v: State, old: State) -> Claims:
        """What it ensures of the results of other functions."""
        return ()
