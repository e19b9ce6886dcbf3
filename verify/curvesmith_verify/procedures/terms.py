"""Integers and facts about them. Equal ones are one object, and what is linear is simplified as it is built."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from math import gcd, prod
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., object])
Bounds = tuple[int | None, int | None]
_numbers = count()
_known: dict[tuple[object, ...], Any] = {}


def _remembered(operation: F) -> F:
    """Each path repeats much of the last."""

    def remembered(self: "Term", other: "Term | int") -> Any:
        key = (operation, self.number, other.number) if type(other) is Term else (operation, self.number, None, other)
        if (found := _known.get(key)) is None:
            found = _known[key] = operation(self, other)
        return found

    return cast(F, remembered)


class Node:
    """`op` is one of SMT-LIB's, or starts with a capital and is then a function of which nothing is known."""

    __slots__ = ("facts", "number", "op", "operands")

    def __init__(self, op: str, operands: Sequence["Node"]) -> None:
        self.op, self.operands, self.number = op, operands, next(_numbers)
        self.facts: list[Fact] = []  # that are true of it, and are told to the solver with it


class Fact(Node):
    __slots__ = ()

    def __bool__(self) -> bool:
        raise TypeError("only the solver can tell whether a fact holds")

    def __invert__(self) -> "Fact":
        if self is TRUE or self is FALSE:
            return FALSE if self is TRUE else TRUE
        return self.operands[0] if self.op == "not" else fact("not", self)  # type: ignore[return-value]

    def __and__(self, other: "Fact") -> "Fact":
        return all_of((self, other))

    def __or__(self, other: "Fact") -> "Fact":
        return any_of((self, other))

    def implies(self, other: "Fact") -> "Fact":
        return ~self | other

    def iff(self, other: "Fact") -> "Fact":
        return self.implies(other) & other.implies(self)


def fact(op: str, *operands: Node) -> Fact:
    if (key := (op, *[each.number for each in operands])) not in _known:
        _known[key] = Fact(op, operands)
    return _known[key]  # type: ignore[no-any-return]


TRUE, FALSE = fact("true"), fact("false")


def truth(value: bool) -> Fact:
    return TRUE if value else FALSE


def all_of(facts: Iterable[Fact]) -> Fact:
    kept = {each.number: each for each in facts if each is not TRUE}
    if FALSE.number in kept or len(kept) < 2:
        return FALSE if FALSE.number in kept else next(iter(kept.values()), TRUE)
    return fact("and", *kept.values())


def any_of(facts: Iterable[Fact]) -> Fact:
    return ~all_of(~each for each in facts)


class Term(Node):
    """A constant plus multiples of atoms. An atom is its own only part."""

    __slots__ = ("constant", "high", "low", "parts")
    constant: int
    parts: Sequence[tuple["Term", int]]
    low: int | None
    high: int | None

    def __hash__(self) -> int:
        return self.number

    @property
    def value(self) -> int | None:
        return None if self.parts else self.constant

    def __index__(self) -> int:
        if self.parts:
            raise TypeError("an integer is not a constant")
        return self.constant

    @_remembered
    def __add__(self, other: "Term | int") -> "Term":
        other = term(other)
        return linear([*self.parts, *other.parts], self.constant + other.constant)

    __radd__ = __add__

    def __neg__(self) -> "Term":
        return self * -1

    @_remembered
    def __sub__(self, other: "Term | int") -> "Term":
        other = term(other)
        return linear([*self.parts, *((x, -c) for x, c in other.parts)], self.constant - other.constant)

    def __rsub__(self, other: int) -> "Term":
        return term(other) - self

    @_remembered
    def __mul__(self, other: "Term | int") -> "Term":
        other = term(other)
        if self.parts and other.parts:
            return _product(self, other)
        factor, rest = (other.constant, self) if self.parts else (self.constant, other)
        return linear([(x, c * factor) for x, c in rest.parts], rest.constant * factor)

    __rmul__ = __mul__

    @_remembered
    def __divmod__(self, divisor: int) -> tuple["Term", "Term"]:
        """Rounds down. The divisor is positive."""
        rest = linear([(x, c % divisor) for x, c in self.parts], self.constant % divisor)
        if not rest.is_within(0, divisor - 1):
            rest = linear([(x, c) for x, c in self.parts if c % divisor], self.constant % divisor)
        whole = self - rest
        quotient = linear([(x, c // divisor) for x, c in whole.parts], whole.constant // divisor)
        low, high = (None if each is None else each // divisor for each in (rest.low, rest.high))
        if low is not None and low == high:
            return quotient + low, rest - low * divisor
        common = gcd(divisor, *(c for _, c in rest.parts))
        inner, by = linear([(x, c // common) for x, c in rest.parts], rest.constant // common), term(divisor // common)
        part = _quotient(inner, int(by)) if inner.parts[0][1] > 0 else -((-inner - 1) // int(by)) - 1
        remainder = rest - part * divisor
        remainder.low, remainder.high = 0, divisor - 1
        return quotient + part, remainder

    def __floordiv__(self, divisor: int) -> "Term":
        return divmod(self, divisor)[0]

    def __mod__(self, divisor: int) -> "Term":
        return divmod(self, divisor)[1]

    def is_within(self, low: int, high: int) -> bool:
        """By its bounds alone."""
        return self.low is not None and self.high is not None and low <= self.low and self.high <= high

    def within(self, low: "Term | int", high: "Term | int") -> Fact:
        return (self >= low) & (self <= high)

    @_remembered
    def __ge__(self, other: "Term | int") -> Fact:
        gap = self - other
        if gap.low is not None and gap.low >= 0:
            return TRUE
        return FALSE if gap.high is not None and gap.high < 0 else fact(">=", gap, ZERO)

    @_remembered
    def __le__(self, other: "Term | int") -> Fact:
        return term(other) >= self

    def __gt__(self, other: "Term | int") -> Fact:
        return ~(self <= other)

    def __lt__(self, other: "Term | int") -> Fact:
        return ~(self >= other)

    @_remembered
    def __eq__(self, other: "Term | int") -> Fact:  # type: ignore[override]
        gap = self - other
        if not gap.parts or gap.constant % gcd(*(c for _, c in gap.parts)):
            return truth(gap is ZERO)
        if (gap.low is not None and gap.low > 0) or (gap.high is not None and gap.high < 0):
            return FALSE
        left = linear([(x, c) for x, c in gap.parts if (c > 0) == (gap.parts[0][1] > 0)], 0)
        return fact("=", left, left - gap) if gap.parts[0][1] > 0 else fact("=", -left, gap - left)

    def __ne__(self, other: "Term | int") -> Fact:  # type: ignore[override]
        return ~(self == other)


def term(value: Term | int) -> Term:
    return value if isinstance(value, Term) else _known[key] if (key := ("+", value)) in _known else linear((), value)


def linear(parts: Iterable[tuple[Term, int]], constant: int) -> Term:
    totals: dict[int, tuple[Term, int]] = {}
    for x, c in parts:
        totals[x.number] = (x, c + totals[x.number][1]) if x.number in totals else (x, c)
    kept = [totals[each] for each in sorted(totals) if totals[each][1]]
    if len(kept) == 1 and kept[0][1] == 1 and not constant:
        return kept[0][0]
    if (key := ("+", constant, *[(x.number, c) for x, c in kept])) not in _known:
        _known[key] = made = Term("+", [x for x, _ in kept])
        made.parts, made.constant, made.low, made.high = kept, constant, constant, constant
        for x, c in kept:
            low, high = (x.low, x.high) if c > 0 else (x.high, x.low)
            made.low = None if low is None or made.low is None else made.low + c * low
            made.high = None if high is None or made.high is None else made.high + c * high
    return _known[key]  # type: ignore[no-any-return]


ZERO = term(0)


def atom(op: str, *operands: Node, bounds: Bounds = (None, None)) -> Term:
    """The bounds must be true of every value of the function."""
    if (key := (op, bounds, *[each.number for each in operands])) not in _known:
        _known[key] = made = Term(op, operands)
        made.parts, made.constant, (made.low, made.high) = [(made, 1)], 0, bounds
    return _known[key]  # type: ignore[no-any-return]


def choose(condition: Fact, a: Term | int, b: Term | int) -> Term:
    a, b = term(a), term(b)
    if condition is TRUE or condition is FALSE or a is b:
        return a if condition is TRUE else b
    low = None if a.low is None or b.low is None else min(a.low, b.low)
    high = None if a.high is None or b.high is None else max(a.high, b.high)
    return atom("ite", condition, a, b, bounds=(low, high))


def number_of(condition: Fact) -> Term:
    return choose(condition, 1, 0)


def chosen(index: Term, options: range, value: Callable[[int], Term | int]) -> Term:
    """An index before or after the options counts as the first or the last."""
    if len(options) == 1:
        return term(value(options[0]))
    lower, upper = options[: len(options) // 2], options[len(options) // 2 :]
    if (is_low := index < upper[0]) is TRUE or is_low is FALSE:
        return chosen(index, lower if is_low is TRUE else upper, value)
    return choose(is_low, chosen(index, lower, value), chosen(index, upper, value))


def element_of(values: Sequence[Term | int], index: Term) -> Term:
    return chosen(index, range(len(values)), values.__getitem__)


def _monomials(x: Term) -> list[tuple[tuple[Term, ...], int]]:
    found: list[tuple[tuple[Term, ...], int]] = [((), x.constant)]
    for part, c in x.parts:
        if part.op == "Times":
            a, b = (_monomials(each) for each in part.operands if isinstance(each, Term))
            found += [((*u, *v), c * s * t) for u, s in a for v, t in b if s and t]
        else:
            found.append(((part,), c))
    return found


def _product(a: Term, b: Term) -> Term:
    """To the solver it is any function that equals its own expansion.

    So it knows that products of equal terms are equal, and that those are which have one expansion. It finds no more,
    and a hint has to name each product that it needs.
    """
    made = atom("Times", a, b)
    if not made.facts:
        ordered = ((sorted(factors, key=hash), c) for factors, c in _monomials(made))
        parts = ((atom(f"Monomial{len(x)}", *x) if len(x) > 1 else prod(x, start=term(1))) * c for x, c in ordered)
        made.facts = [made == sum(parts, ZERO), (a == 0).implies(made == 0), (b == 0).implies(made == 0)]
    return made


def _quotient(x: Term, divisor: int) -> Term:
    """Z3 does far better with its bounds than with its own `div`."""
    if division := division_in(x):
        return _quotient(division[0], divisor * division[1])
    low, high = (None if each is None else each // divisor for each in (x.low, x.high))
    made = atom(f"Over{divisor}", x, bounds=(low, high))
    made.facts = made.facts or is_quotient(made, x, divisor)
    return made


def division_in(x: Node) -> tuple[Term, int] | None:
    """If it is a quotient."""
    return (x.operands[0], int(x.op.removeprefix("Over"))) if x.op.startswith("Over") else None  # type: ignore[return-value]


def is_quotient(x: Term, whole: Term, divisor: int) -> list[Fact]:
    """Unsimplified, since the bounds of a remainder rest on these."""
    facts = [fact(">=", each, ZERO) for each in (whole - x * divisor, x * divisor - whole + (divisor - 1))]
    return facts + [fact("or", *(fact("=", whole, x * 2 + i) for i in (0, 1)))] * (divisor == 2)


def power(exponent: Term | int) -> Term:
    """Of 2. Nothing is known of it for a negative exponent."""
    exponent = term(exponent)
    return (
        term(1 << exponent.constant)
        if exponent.is_within(0, exponent.constant) and not exponent.parts
        else atom("Power", exponent)
    )


def shifted_down(x: Term, count: Term | int) -> Term:
    """floor(x / 2^count), likewise."""
    count = term(count)
    return x // (1 << count.constant) if not count.parts and count.constant >= 0 else atom("Shifted", x, count)


def forget_all() -> None:
    """Numbers order the parts of a term. So a proof starts afresh, and then does not depend on those before it."""
    global _numbers
    _known.clear()
    _known.update({("true",): TRUE, ("false",): FALSE, ("+", 0): ZERO})
    _numbers = count(ZERO.number + 1)
