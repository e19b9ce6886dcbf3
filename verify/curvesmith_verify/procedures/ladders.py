"""The ladder of RFC 7748, as the theorem of `ladder_fraction` states it. A hint may ask for it a step at a time."""

from collections.abc import Sequence

from curvesmith_verify.linked.functions.ladder import RUNGS
from curvesmith_verify.procedures.elements import ONE, zero
from curvesmith_verify.procedures.masks import bit_at
from curvesmith_verify.procedures.memory import Ref, size, values
from curvesmith_verify.procedures.terms import Term, atom, choose, number_of, term
from curvesmith_verify.procedures.theory import Theory, big_endian, whole_of


def ladder(k: Ref, u: Ref) -> tuple[Term, Term]:
    """The fraction that it ends with."""
    operands = [big_endian(each) for each in (k, u)]
    return atom("LadderTop", *operands), atom("LadderBottom", *operands)


def reduced(whole: Term) -> Term:
    """The element of an integer."""
    return atom("Reduced", whole)


def stepped(before: Sequence[Term], swaps: Term, x: Term) -> list[Term]:
    return [atom(f"Step{each}", *before, swaps, x) for each in RUNGS]


def bit_from_top(data: Ref, position: Term) -> Term:
    return bit_at(data[position // 8], 7 - position % 8)


def rungs(clamped: Term, x: Term, position: Term | int) -> list[Term]:
    """Before the step for the bit that lies so far from the top of the scalar's bytes."""
    return [atom(f"Rung{each}", clamped, x, term(position)) for each in RUNGS]


def first_position(t: Theory, data: Ref) -> int:
    """That of the top bit, in just enough bytes for an element."""
    if not 0 <= (spare := 8 * int(size(data)) - t.premises.stated.prime.bit_length()) < 8:
        raise t.session.failure("a ladder's bytes are not as many as an element's")
    return spare


def previous_bit(t: Theory, clamped: Ref, position: Term) -> Term:
    return choose(position > first_position(t, clamped), bit_from_top(clamped, position - 1), 0)


def take_step(t: Theory, clamped: Ref, x: Term, position: Term) -> None:
    """A lemma, which also says where the ladder starts."""
    whole, first = big_endian(clamped), first_position(t, clamped)
    t.session.assume(a == b for a, b in zip(rungs(whole, x, first), (ONE, zero(), x, ONE), strict=True))
    swaps = number_of(bit_from_top(clamped, position) != previous_bit(t, clamped, position))
    pairs = zip(rungs(whole, x, position + 1), stepped(rungs(whole, x, position), swaps, x), strict=True)
    t.session.assume((a == b for a, b in pairs), position.within(first, 8 * size(clamped) - 1))


def lowest_bits(t: Theory, data: Ref) -> list[Term]:
    """As many as the prime has. The lowest byte is first."""
    *others, top = values(data)
    return [*others, top % (256 >> first_position(t, data))]


def clamped_bytes(t: Theory, k: Ref) -> list[Term]:
    found, top_bit = lowest_bits(t, k), 128 >> first_position(t, k)
    found[-1] = found[-1] % top_bit + top_bit
    found[0] -= found[0] % t.premises.stated.cofactor
    return found


def spell_ladder(t: Theory, k: Ref, u: Ref) -> None:
    """A lemma: it ends on its last rungs."""
    last = rungs(whole_of(clamped_bytes(t, k), 8), reduced(whole_of(lowest_bits(t, u), 8)), 8 * size(k))
    t.session.assume(a == b for a, b in zip(ladder(k, u), last[:2], strict=True))
