"""Proves a user's routines when the spec is read, so that `generate` refuses what `verify` would."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from curvesmith.errors import SpecError
from curvesmith.own_formulas.reading import OwnRoutine
from curvesmith_verify.algebra.genus2.divisors import JacobianFacts
from curvesmith_verify.algebra.genus2.laws import jacobian_obligations
from curvesmith_verify.algebra.group import GroupFacts
from curvesmith_verify.algebra.laws import law_obligations
from curvesmith_verify.algebra.weights import homogeneous_degrees
from curvesmith_verify.linked.functions.lemmas import COORDINATES
from curvesmith_verify.procedures.exceptions import LemmasOfExceptions
from curvesmith_verify.smt.verdict import NotProvedError

Facts = GroupFacts | JacobianFacts
_FUSED = "point_double_add_entries"
_PARTS_OF_FUSED = ("point_double_add_entry", "point_add_entry")


def require_proved(routines: Mapping[str, OwnRoutine], facts: Facts, ours: Facts) -> None:
    for name, own in routines.items():
        for subject in (name, *[_FUSED] * (name in _PARTS_OF_FUSED and _FUSED in facts.formulas)):
            listed = law_obligations(facts, [subject]) if isinstance(facts, GroupFacts) else jacobian_obligations(facts)
            for verdict in (x.attempt() for x in listed if x.claim.startswith(f"{subject} ")):
                if not verdict.passes:
                    why = f"{_FUSED} must then be changed alike" if subject != name else verdict.detail
                    raise SpecError(own.heading, f"it is right on the points that were tried, but not proved: {why}")
        if isinstance(facts, GroupFacts) and isinstance(ours, GroupFacts) and facts.coordinates in COORDINATES:
            _require_habits(own, facts, ours)


def _require_habits(own: OwnRoutine, facts: GroupFacts, ours: GroupFacts) -> None:
    """Beyond the law, the methods rely on some habits of our routines."""
    pairs = zip(_habits(facts, own.formula.name), _habits(ours, own.formula.name), strict=True)
    for (need, found), (_, wanted) in pairs:
        if (right := _outcome(wanted)) is not None and _outcome(found) != right:
            raise SpecError(own.heading, f"it follows the group law, but the methods also need {need}")


def _outcome(lemma: Callable[[], object]) -> object:
    """None if it does not hold."""
    try:
        answer = lemma()
    except (NotProvedError, ZeroDivisionError):
        return None
    return None if answer is False else ("holds", answer)


def _habits(facts: GroupFacts, name: str) -> Iterator[tuple[str, Callable[[], object]]]:
    lemmas = LemmasOfExceptions(facts)
    if _takes_one(facts, name):
        yield "the identity to give the identity", partial(lemmas.keeps_identity, name)
    if name in ("point_double", "point_negate", "point_add_distinct", "point_add_entry"):
        yield "it to be homogeneous, as ours is", partial(homogeneous_degrees, facts, name, 0)
    if name.startswith(("point_add", "point_double")) and name not in ("point_add_co_z", "point_double_add_both"):
        yield "Z = 0 to give Z = 0", partial(lemmas.keeps_zero_z, name)
    if name in ("point_equal", "point_add_distinct"):
        yield "it to test as ours does whether the points are equal", partial(lemmas.tells_equal, name)
    if name == "point_equal":
        yield "it to tell the identity from other points", lemmas.compares_identity
    if name == "point_add_distinct":
        yield "opposite points to give the identity", lemmas.cancels_opposites
    if name == "point_from_entry":
        yield "r.Z = 1", partial(lemmas.has_z_of_one, name)
    if name == "point_add_entry" and facts.coordinates in ("jacobian", "lambda"):
        yield "X = 0 for equal points, and not for opposite ones", partial(lemmas.tells_equal_by_x, name)
    if facts.coordinates == "jacobian":
        if name == "point_double":
            yield "r.Z = 2 * p.Y * p.Z, with that very factor", partial(lemmas.doubles_z_by_y, name)
        if name in ("point_add_co_z", "entry_from_point"):
            yield "no output but r.Z to depend on p.Z", partial(lemmas.ignores_z, name)
        if name in ("point_double", "point_negate", "point_add_distinct", "point_add_entry"):
            yield "it to hold on isomorphic curves, and so not to use b", partial(lemmas.frame_conjugations, name)


def _takes_one(facts: GroupFacts, name: str) -> bool:
    """Whether the routine has one operand, which can be the identity."""
    operands = [x.type for x in facts.formulas[name].parameters if not x.is_output and x.type != "flag"]
    return operands == ["point"] or (operands == ["entry"] and facts.coordinates in ("extended", "projective"))
