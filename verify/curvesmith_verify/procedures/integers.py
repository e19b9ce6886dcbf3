"""The language's operations on integers, which must not overflow unless their type wraps."""

import operator
from itertools import groupby
from math import gcd

from curvesmith_verify.procedures.session import Session
from curvesmith_verify.procedures.syntax import Integer
from curvesmith_verify.procedures.terms import ZERO, Fact, Term, atom, choose, number_of, term

_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_PLAIN = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def is_set(x: Term) -> Fact:
    if x.op == "ite" and [each.value for each in x.operands[1:] if isinstance(each, Term)] == [1, 0]:
        return x.operands[0]  # type: ignore[return-value]
    return x != 0


def fitted(session: Session, x: Term, kind: Integer, is_cut: bool = False) -> Term:
    if kind.wraps or (is_cut and kind.is_cut):
        return x if session.holds(x.within(0, kind.high)) else x % (kind.high + 1)
    session.prove(x.within(kind.low, kind.high), "that an integer fits its type")
    return x


def computed(session: Session, symbol: str, kind: Integer, a: Term, b: Term = ZERO) -> Term:
    if symbol in _COMPARISONS:
        return number_of(getattr(operator, _COMPARISONS[symbol])(a, b))
    if symbol in ("not", "negate", "~", "convert"):
        value = number_of(~is_set(a)) if symbol == "not" else {"negate": -a, "~": -a - 1, "convert": a}[symbol]
        return fitted(session, value, kind, is_cut=symbol in ("~", "convert"))
    if symbol in _PLAIN:
        return fitted(session, _PLAIN[symbol](a, b), kind)
    session.prove((a >= 0) & (b >= 0), f"that the operands of {symbol} are not negative")
    if symbol in ("&", "|", "^"):
        return fitted(session, _bitwise(session, symbol, kind, a, b), kind)
    if symbol in ("<<", ">>"):
        factor = 1 << session.value_of(b, 0, max(kind.high.bit_length(), 16) - 1)
        return fitted(session, a * factor if symbol == "<<" else a // factor, kind)
    if b.value is None and symbol == "//":  # Only its range is kept.
        session.prove(b > 0, "that a divisor is not 0")
        return session.fresh("quotient", (0, kind.high))
    if not b.value:
        raise session.failure("it divides by what is not a positive constant")
    return a // b.value if symbol == "//" else a % b.value


def _masked(x: Term, mask: int) -> Term:
    total, low = ZERO, 0
    for bit, run in groupby(f"{mask:b}"[::-1]):
        width = len([*run])
        total += x // (1 << low) % (1 << width) * (1 << low) if bit == "1" else 0
        low += width
    return total


def _common_bits(a: Term, b: Term) -> Term | None:
    """a & b, if their forms tell."""
    for x, y in ((a, b), (b, a)):
        if y.value is not None:
            return _masked(x, y.value)
    for x, y in ((a, b), (b, a)):
        divisor = gcd(y.constant, *(c for _, c in y.parts))
        if x.is_within(0, (divisor & -divisor) - 1):
            return ZERO
    return next((choose(y == 0, 0, x % 2) for x, y in ((a, b), (b, a)) if y.is_within(0, 1)), None)


def _bitwise(session: Session, symbol: str, kind: Integer, a: Term, b: Term) -> Term:
    if symbol == "^" and b.op == "Xor" and b.operands[0] is a:
        return b.operands[1]  # type: ignore[return-value]
    if a.op == "ite" and b.value is not None and not session.forks_on_masks:
        return choose(a.operands[0], *(_bitwise(session, symbol, kind, x, b) for x in a.operands[1:]))  # type: ignore[arg-type]
    if (common := _common_bits(a, b)) is None:
        for x, y in ((a, b), (b, a)):
            if session.holds((y == 0) | (y == kind.high)) and session.holds(x <= kind.high):
                if not session.forks_on_masks:
                    return choose(y == 0, *(_bitwise(session, symbol, kind, x, term(z)) for z in (0, kind.high)))
                is_full = session.decide(y != 0)
                a, b, common = x, term(kind.high * is_full), x * is_full
                break
        else:
            if session.holds((a <= 1) & (b <= 1)):
                common = choose(b == 0, 0, a)
            elif symbol == "^":
                return atom("Xor", a, b, bounds=(0, kind.high))
            else:
                common = atom("And", a, b)
                session.assume(common.within(0, a) & (common <= b))
    return common if symbol == "&" else a + b - common * (1 if symbol == "|" else 2)
