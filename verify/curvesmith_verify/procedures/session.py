"""The paths of one proof, and what Z3 is told on each.

Z3 gets no quantifier. A fact about all the elements of an array is stated anew for each index that is looked at.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter

from curvesmith_verify.procedures.solving import Solver
from curvesmith_verify.procedures.terms import (
    FALSE,
    TRUE,
    Bounds,
    Fact,
    Node,
    Term,
    all_of,
    atom,
    division_in,
    is_quotient,
    term,
)
from curvesmith_verify.smt.verdict import NotProvedError, Status

_MOST_PATHS = 3000
_MOST_DEPTH = 2  # of indices that are looked at only to state a fact about another


@dataclass(frozen=True, eq=False)
class Each:
    """What holds for each k from `low` up to `high`. It is stated wherever element `start` + k of `array` is used."""

    array: Hashable
    start: Term
    low: Term
    high: Term
    claims: Callable[[Term], "Claims"]
    period: int = 1  # modulo which each value of k is proved apart


@dataclass(frozen=True, eq=False)
class When:
    condition: Fact
    claims: "Claims"


@dataclass(frozen=True, eq=False)
class Equals:
    """Once this is assumed, the value can stand for the atom."""

    atom: Term
    value: Term


Claims = Fact | Equals | Each | When | Iterable["Claims"]


class PathEndsError(Exception):
    pass


@dataclass
class _Array:
    indices: dict[int, tuple[Term, int]] = field(default_factory=dict)  # with their depths
    facts: list[tuple[Each, Fact]] = field(default_factory=list)  # with their conditions


@dataclass
class _Context:
    """What has been told on a path."""

    told: set[int] = field(default_factory=set)
    stated: set[Hashable] = field(default_factory=set)  # of the facts about all elements
    arrays: dict[Hashable, _Array] = field(default_factory=dict)
    known: dict[int, Term] = field(default_factory=dict)
    quotients: dict[tuple[int, int], Term] = field(default_factory=dict)
    names: int = 0
    asides: int = 0

    def copy(self) -> "_Context":
        arrays = {key: _Array(each.indices.copy(), [*each.facts]) for key, each in self.arrays.items()}
        return _Context(
            {*self.told}, {*self.stated}, arrays, {**self.known}, {**self.quotients}, self.names, self.asides + 1
        )


@dataclass
class _Answer:
    value: bool
    has_other: bool  # whether the other way is yet to be taken
    is_fork: bool


class Session:
    """Each path runs from the start. Up to its last fork it repeats an earlier one, which Z3 still has."""

    def __init__(self) -> None:
        self._solver, self._trail = Solver(), list[_Answer]()
        self._shared = 0  # the answers that this path has from the last
        self._start()

    def close(self) -> None:
        """Z3's memory is freed at once. The session is in cycles, and the collector does not see how much they hold."""
        del self._solver

    def _start(self) -> None:
        self._position, self._depth, self._context = 0, 0, _Context()
        self._index: Term | None = None  # for which a fact is being stated
        self._supposed = TRUE
        self.place = ""  # for a message
        self.forks_on_masks = True  # A hint turns this off where there are many.

    def simplest(self, x: Term) -> Term:
        """What an atom is assumed to equal, or itself."""
        return self._context.known.get(x.number, x)

    def explore(self, run: Callable[[], None]) -> None:
        for _ in range(_MOST_PATHS):
            self._start()
            try:
                run()
            except PathEndsError:
                assert self._position >= self._shared
            while self._trail and not self._trail[-1].has_other:
                if self._trail.pop().is_fork:
                    self._solver.pop()
            if not self._trail:
                return
            self._trail[-1], self._shared = _Answer(not self._trail[-1].value, False, True), len(self._trail)
            self._solver.pop()
            self._solver.push()
        raise self.failure("it has too many paths")

    def failure(self, problem: str) -> NotProvedError:
        return NotProvedError(Status.UNKNOWN, f"{self.place}: {problem}")

    def name(self, stem: str) -> str:
        self._context.names += 1
        return f"V{self._context.names}_{stem}"

    def fresh(self, stem: str, bounds: Bounds = (None, None)) -> Term:
        return atom(self.name(stem), bounds=bounds)

    def assume(self, claims: Claims, condition: Fact = TRUE) -> None:
        if isinstance(claims, Fact):
            self._tell(condition.implies(claims))
        elif isinstance(claims, Equals):
            self._context.known |= (
                {claims.atom.number: claims.value} if condition is TRUE and claims.value.op != "ite" else {}
            )
            self.assume(claims.atom == claims.value, condition)
        elif isinstance(claims, When):
            if (inner := condition & claims.condition) is not FALSE:
                self.assume(claims.claims, inner)
        elif isinstance(claims, Each):
            if condition is TRUE:
                self._context.stated.add(self._identity(claims))
            array = self._context.arrays.setdefault(claims.array, _Array())
            array.facts.append((claims, condition))
            for index, depth in [*array.indices.values()]:
                self._state(claims, condition, index, depth)
        else:
            for each in claims:
                self.assume(each, condition)

    def prove(self, claims: Claims, what: str, condition: Fact = TRUE) -> None:
        if isinstance(claims, Fact):
            self._introduce(goal := (self._supposed & condition).implies(claims))
            if goal is not TRUE and self._position >= self._shared:
                if not self._solver.refutes(~goal):
                    raise self.failure(f"{what} is not shown")
                self._solver.add(goal)
        elif isinstance(claims, Equals):
            self.prove(claims.atom == claims.value, what, condition)
        elif isinstance(claims, When):
            if (inner := condition & claims.condition) is not FALSE:
                self.prove(claims.claims, what, inner)
        elif isinstance(claims, Each):
            if self._position < self._shared or self._identity(claims) in self._context.stated:
                return
            whole = atom(f"Index{self._context.asides}") * claims.period
            for k in (whole + each for each in range(claims.period) if (claims.low < claims.high) is not FALSE):
                self.prove_aside(partial(claims.claims, k), what, condition & (k >= claims.low) & (k < claims.high))
        else:
            for each in claims:
                self.prove(each, what, condition)

    def _identity(self, claims: Claims, level: int = 0) -> Hashable:
        """Equal only for claims that are the same."""
        if isinstance(claims, Fact):
            return claims.number
        if isinstance(claims, Equals):
            return (claims.atom == claims.value).number
        if isinstance(claims, When):
            return "when", claims.condition.number, self._identity(claims.claims, level)
        if not isinstance(claims, Each):
            return tuple(self._identity(each, level) for each in claims)
        with self.at_depth():
            return (
                "each",
                claims.low.number,
                claims.high.number,
                self._identity(claims.claims(atom(f"Each{level}")), level + 1),
            )

    def prove_aside(self, claims: Callable[[], Claims], what: str, condition: Fact) -> None:
        """Z3 then forgets all that it was told for this. The claims must not fork."""
        if self._position < self._shared or condition is FALSE:
            return
        before, position = self._context, self._position
        self._context = before.copy()
        self._solver.push()
        self.assume(condition)
        self.prove(claims(), what)
        self._solver.pop()
        assert self._position == position
        self._context = before

    def mention(self, *nodes: Node) -> None:
        """Tells Z3 of these, and so of what is true of them."""
        for each in nodes if self._depth <= _MOST_DEPTH + 1 else ():
            self._introduce(each)

    def look_at(self, key: Hashable, index: Term) -> None:
        if (depth := self._depth - (index is self._index)) > _MOST_DEPTH:
            return
        array = self._context.arrays.setdefault(key, _Array())
        if depth < array.indices.get(index.number, (index, _MOST_DEPTH + 1))[1]:
            array.indices[index.number] = index, depth
            for claims, condition in [*array.facts]:
                self._state(claims, condition, index, depth)

    def _state(self, claims: Each, condition: Fact, index: Term, depth: int) -> None:
        k = index - claims.start
        if (inner := condition & (k >= claims.low) & (k < claims.high)) is not FALSE:
            with self.at_depth(depth + 1, index):
                self.assume(claims.claims(k), inner)

    @contextmanager
    def at_depth(self, depth: int = _MOST_DEPTH + 2, index: Term | None = None) -> Iterator[None]:
        """By default, so deep that no index counts as looked at."""
        before, self._depth, self._index = (self._depth, self._index), depth, index
        try:
            yield
        finally:
            self._depth, self._index = before

    @contextmanager
    def supposing(self, condition: Fact) -> Iterator[None]:
        """Meanwhile, a fact is proved only where this holds."""
        before, self._supposed = self._supposed, self._supposed & condition
        yield
        self._supposed = before

    def decide(self, condition: Fact) -> bool:
        """With a path for each way that Z3 does not rule out."""
        if condition is TRUE or condition is FALSE:
            return condition is TRUE

        def ways() -> tuple[bool, bool]:
            if self._solver.soon_refutes(condition):
                return False, False
            return True, not self._solver.soon_refutes(~condition)

        self._introduce(condition)
        self.assume(condition if (answer := self._answer(ways)) else ~condition)
        return answer

    def holds(self, condition: Fact) -> bool:
        """Whether Z3 soon finds that it must."""
        if condition is TRUE or condition is FALSE:
            return condition is TRUE
        self._introduce(condition)
        return self._answer(lambda: (self._solver.soon_refutes(~condition), False))

    def value_of(self, x: Term, low: int, high: int) -> int:
        """With a path for each."""
        self.prove(x.within(low, high), "the range of a count")
        while low < high:
            low, high = (low, middle) if self.decide(x <= (middle := (low + high) // 2)) else (middle + 1, high)
        return low

    def _answer(self, find: Callable[[], tuple[bool, bool]]) -> bool:
        if self._position == len(self._trail):
            value, has_other = find()
            self._trail.append(_Answer(value, has_other, has_other))
            if has_other:
                self._solver.push()
        self._position += 1
        return self._trail[self._position - 1].value

    def _tell(self, fact: Fact) -> None:
        if fact is not TRUE:
            self._introduce(fact)
            if self._position >= self._shared:
                self._solver.add(fact)

    def _introduce(self, node: Node) -> None:
        if node.number in self._context.told:
            return
        self._context.told.add(node.number)
        for each in node.operands:
            self._introduce(each)
        if node.op[0].isupper() and isinstance(node, Term) and self._position >= self._shared:
            self._solver.add_bounds(node)
        for each in (*node.facts, *self._against_other_quotients(node)):
            self._tell(each)

    def _against_other_quotients(self, node: Node) -> Iterator[Fact]:
        """Of the same integer. Z3 would need cuts to find these."""
        if isinstance(node, Term) and (division := division_in(node)):
            others = [
                (divisor, x) for (whole, divisor), x in self._context.quotients.items() if whole == division[0].number
            ]
            self._context.quotients[division[0].number, division[1]] = node
            for (small, a), (large, b) in (sorted((each, (division[1], node)), key=itemgetter(0)) for each in others):
                yield from is_quotient(b, a, large // small) if large % small == 0 else ()


def when(condition: Fact, claims: Claims) -> When:
    return When(condition, claims)


def each_of(key: Hashable, low: Term | int, high: Term | int, claims: Callable[[Term], Claims]) -> Each:
    return Each(key, term(0), term(low), term(high), claims)


def as_fact(claims: Claims) -> Fact:
    if isinstance(claims, Fact | Equals):
        return claims if isinstance(claims, Fact) else claims.atom == claims.value
    assert not isinstance(claims, Each | When)
    return all_of(map(as_fact, claims))
