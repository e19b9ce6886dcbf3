"""The bits of a word, such as a mask, which has the flags of the calls that run side by side."""

from collections.abc import Iterator

from curvesmith_verify.procedures.session import Session
from curvesmith_verify.procedures.terms import ZERO, Fact, Term, atom, choose, number_of, term


def bit_at(word: Term, position: Term | int) -> Term:
    """Of a word that is not negative. Z3 is told what the word's form shows, and does not have to divide it."""
    made = atom("BitAt", word, position := term(position), bounds=(0, 1))
    made.facts = made.facts or [*_told(made, word, position)]
    return made


def spell_bit(session: Session, word: Term, position: int) -> None:
    session.assume((word >= 0).implies(bit_at(word, position) == word // (1 << position) % 2))


def _told(bit: Term, word: Term, position: Term) -> Iterator[Fact]:
    yield word.within(0, 1).implies(bit == choose(position == 0, word, 0))
    if word.op in ("ite", "And", "Xor"):
        a, b = (bit_at(each, position) for each in word.operands if isinstance(each, Term))
        if isinstance(condition := word.operands[0], Fact):
            yield bit == choose(condition, a, b)
        else:
            yield bit == number_of(a + b == (2 if word.op == "And" else 1))
    elif (bits := _bits_of(word)) is not None:
        yield bit == sum((choose(position == i, each, 0) for i, each in bits.items()), ZERO)


def _bits_of(word: Term) -> dict[int, Term] | None:
    """By their positions, if it is a sum of flags of which no two meet in one."""
    found: dict[int, Term] = {}
    for flag, factor in (*word.parts, (term(1), word.constant)):
        positions = [i for i in range(factor.bit_length()) if factor >> i & 1]
        if factor < 0 or not flag.is_within(0, 1) or found.keys() & positions:
            return None
        found |= dict.fromkeys(positions, flag)
    return found
