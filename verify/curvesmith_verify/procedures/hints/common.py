"""What many invariants have."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from curvesmith_verify.procedures.memory import Ref, each, kept
from curvesmith_verify.procedures.notes import Notes
from curvesmith_verify.procedures.session import Claims
from curvesmith_verify.procedures.syntax import Tree, of_kind
from curvesmith_verify.procedures.terms import ZERO, Term
from curvesmith_verify.procedures.theory import Theory


def filled(
    before: Ref, now: Ref, low: Term | int, high: Term | int, claims: Callable[[Term], Claims], period: int = 1
) -> Claims:
    """These elements have been set, and no other."""
    return each(now, low, high, claims, period), kept(before, now, lambda k: (k >= low) & (k < high))


def whole(view: Ref) -> Ref:
    """The array that it is a part of, so that sums over two views can be one."""
    return Ref(replace(view.at, start=ZERO, length=view.at.start + view.at.length), view.memory)


def callees(notes: Notes, tree: Tree) -> list[str]:
    return [notes.t.program.functions[key].name for _, key, *_ in of_kind(tree, "call")]


def spread_over_images(t: Theory, subscalars: Sequence[Term], tag: Term) -> None:
    """Names the products by which a multiple is the sum of those of the images."""
    t.session.mention(
        t.combined(subscalars) * tag, *(x * (tag * y) for x, y in zip(subscalars, t.eigenvalues, strict=True))
    )
