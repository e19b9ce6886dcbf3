"""Lists the claims about a pairing that follow from its plan."""

from collections.abc import Iterator
from functools import partial

from curvesmith.claims.procedures import program_of
from curvesmith.components.component import Library
from curvesmith.components.pairing import Pairing
from curvesmith.facts.pairing import pairing_facts
from curvesmith.facts.premises import premises_of
from curvesmith.plan import Plan
from curvesmith_verify.algebra.outputs import formula_of
from curvesmith_verify.pairing.groups import prove_groups
from curvesmith_verify.pairing.loops import Loops, loop_obligations
from curvesmith_verify.pairing.tower import KIND, has_tower_law, tower_obligations
from curvesmith_verify.smt.obligations import Obligation

_CALLERS = ("pairing_product", "pairing_prepare", "miller_loop", "gt_decode")  # which reach all that is proved


def pairing_obligations(g2: Plan) -> Iterator[Obligation]:
    facts = pairing_facts(g2)
    claim = "the curve is a BN or BLS12 one, F_p^12 is a field, and G2 is the stated subgroup of a sextic twist"
    yield Obligation(KIND, claim, partial(prove_groups, facts))
    formulas = [formula_of(each) for each in g2.field_routines if has_tower_law(each.name)]
    yield from tower_obligations(facts, premises_of(g2).meaning, formulas)

    library = Library.declared(g2, _CALLERS)
    in_lanes = [each.lane_routine() for each in library.module.functions() if each.lane_routine]
    program = program_of(library.module, library.module.exports, ["fe_invert"])
    loops = Loops(facts, program, {each.name: each.formula.name for each in in_lanes if each.formula})
    for tower in library[Pairing].towers[0 if g2.target.paths else -1 :]:
        yield from loop_obligations(loops, int(library[Pairing].most_pairs), tower.suffix)
