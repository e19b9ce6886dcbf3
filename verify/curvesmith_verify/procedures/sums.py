"""Sums over a range, and the few lemmas by which a hint can get past what Z3 is told of them and of products."""

from collections.abc import Callable, Sequence
from functools import partial

from curvesmith_verify.procedures.session import Claims, Session, each_of, when
from curvesmith_verify.procedures.terms import ZERO, Term, all_of, atom, choose, power, shifted_down, term


class Chain:
    """F(k + 1) = value(k) + F(link(k)) for k >= 0, and F(0) = 0. A link outside 0 to k counts as 0.

    Two chains are one function if their values and links are the same terms.
    """

    def __init__(
        self, session: Session, kind: str, value: Callable[[Term], Term], link: Callable[[Term], Term] = lambda k: k
    ) -> None:
        """A chain that another's value depends on must be of another kind."""
        self._session, self.value, self.link, self._kind = session, value, link, kind
        with session.at_depth():
            k = atom(f"Any_{kind}")
            self._name = f"Chain_{kind}_{value(k).number}_{link(k).number}"

    def __call__(self, end: Term | int) -> Term:
        self._session.look_at(self._kind, end := term(end))
        if end is ZERO:
            return ZERO
        found = atom(self._name, end)
        found.facts = [(end == 0).implies(found == 0)]
        return found

    def between(self, low: Term | int, high: Term | int) -> Term:
        return self(high) - self(low)

    def unfold(self, *ends: Term | int) -> None:
        for end in map(term, ends):
            link = self.link(end - 1)
            rest = choose(link.within(0, end - 1), self(link), 0)
            self._session.assume(self(end) == choose(end > 0, self.value(end - 1) + rest, 0))

    def agrees(self, other: "Chain", end: Term) -> None:
        """Up to there, if their values and links do."""
        session = self._session
        pairs = (self.value, other.value), (self.link, other.link)
        session.prove(each_of(None, 0, end, lambda k: [x(k) == y(k) for x, y in pairs]), "that two lists agree")
        session.assume(each_of(self._kind, 0, end + 1, lambda k: self(k) == other(k)))


class Sum(Chain):
    """Of its values below an index."""

    def __init__(self, session: Session, kind: str, value: Callable[[Term], Term]) -> None:
        super().__init__(session, kind, value)

    def relate(
        self,
        low: Term | int,
        count: Term | int,
        parts: Sequence[tuple["Sum", Term | int, Term | int]],
        apart: Sequence[Term] = (),
        hint: Callable[[Term], object] = lambda _: None,
    ) -> None:
        """Shows that its terms from `low` on are a combination of other sums' terms, and so then is their sum.

        A part is a sum, its first index and its factor. At the offsets `apart`, the terms may differ.
        `hint` gets each index that is looked at.
        """
        session, low, count = self._session, term(low), term(count)

        def excess(k: Term) -> Term:
            hint(low + k)
            return self.value(low + k) - sum((x.value(first + k) * factor for x, first, factor in parts), ZERO)

        session.prove([count >= 0, low >= 0, *(term(first) >= 0 for _, first, _ in parts)], "the range of a sum")
        any_k = session.fresh("offset")
        is_usual = any_k.within(0, count - 1) & all_of(any_k != each for each in apart)
        session.prove_aside(lambda: excess(any_k) == 0, "how two sums are related", is_usual)
        total = sum((x.between(first, first + count) * factor for x, first, factor in parts), ZERO)
        for i, k in enumerate(apart):
            total += choose(k.within(0, count - 1) & all_of(k != each for each in apart[:i]), excess(k), 0)
        session.assume(self.between(low, low + count) == total)


def by_cases(session: Session, x: Term, options: range, claims: Callable[[Term], Claims]) -> None:
    """Shows the claims with each option in place of x, where products and powers are worked out."""
    for each in options:
        session.prove_aside(partial(claims, term(each)), "a case of a lemma", x == each)
    session.assume(when(x.within(options[0], options[-1]) & ((x - options[0]) % options.step == 0), claims(x)))


def add_exponents(session: Session, a: Term | int, b: Term | int) -> None:
    a, b = term(a), term(b)
    session.assume(((a >= 0) & (b >= 0)).implies(power(a + b) == power(a) * power(b)))
    session.assume((a == 0).implies(power(a) == 1))


def shift_further(session: Session, x: Term, count: Term, more: Term | int) -> None:
    are_counts = (count >= 0) & (term(more) >= 0)
    session.assume(are_counts.implies(shifted_down(x, count + more) == shifted_down(shifted_down(x, count), more)))
    session.assume((count == 0).implies(shifted_down(x, count) == x))


def shift_out(session: Session, x: Term, count: Term, bits: int) -> None:
    """Only the sign is left of a short integer."""
    is_out = (count >= bits) & x.within(-1 << bits, (1 << bits) - 1)
    session.assume(is_out.implies(shifted_down(x, count) == choose(x < 0, -1, 0)))


def at_exponent(session: Session, exponent: Term, value: int, x: Term) -> None:
    session.assume((exponent == value).implies(power(exponent) * x == power(value) * x))


def trailing_zeros(x: Term) -> Term:
    return atom("TrailingZeros", x)


def lowest_bit(session: Session, x: Term, count: int) -> None:
    """What it means that x has this many trailing zeros."""
    session.assume(((x > 0) & (trailing_zeros(x) == count)).implies(x % (2 << count) == 1 << count))


class Definition:
    """A function whose value Z3 is told only where a hint asks."""

    def __init__(self, session: Session, value: Callable[..., Term]) -> None:
        self._session, self._name, self._value = session, session.name("defined"), value

    def __call__(self, *operands: Term | int) -> Term:
        return atom(self._name, *map(term, operands))

    def revealed(self, *operands: Term | int) -> Term:
        self._session.assume(self(*operands) == (value := self._value(*map(term, operands))))
        return value
