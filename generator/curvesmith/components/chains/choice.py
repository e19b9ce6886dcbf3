"""Decides whether a library has Euclidean addition chains, and of what length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.resources import files

from curvesmith.derive.curve import Curve
from curvesmith.derive.security.finding import REFUSED_BELOW_BITS
from curvesmith.errors import RefusalError
from curvesmith.methods.chains import (
    DOUBLE,
    PAIR,
    Chains,
    chain_contract,
    double_bound,
    longest_chain,
    order_bound,
    pair_bound,
    pair_factor,
)
from curvesmith.models.model import Model
from curvesmith.plan import Choice, CurvePlan, Lowered, Wish
from curvesmith.plan.choice import Contract

_NO_MAP = (
    "chains start from (P, phi(P)), so they need an endomorphism with a quadratic equation, or `chain_start: pair`"
)


@dataclass(frozen=True)
class ChainShape(Choice):
    chains: Chains

    @property
    def contracts(self) -> Sequence[Contract]:
        return [self.chains.contract]


def choose_chains(plan: CurvePlan, wish: Wish) -> ChainShape | None:
    """Without a request, only where the coordinates make a step cheaper than an addition."""
    spec, curve, model = plan.preferences, plan.curve, plan.model
    name = next((name for name, each in curve.splitting.maps.items() if each.rank == 2), "")
    start = name if spec.chain_start in ("auto", "map") else spec.chain_start
    if not wish.unless(not model.has_co_z).is_granted("" if start else _NO_MAP):
        return None
    bounds: dict[str, Callable[[int], int]] = {PAIR: pair_bound, DOUBLE: double_bound}
    bound = bounds.get(start) or partial(order_bound, curve.splitting.maps[start].polynomial)
    longest = longest_chain(bound, curve.order)
    bits = max(1, longest) if spec.chain_bits == "auto" else spec.chain_bits
    if bits == 0:
        raise RefusalError("a chain has at least one step", "chain_bits")
    contract = chain_contract(plan.target.machine, curve.order)
    factor = {PAIR: pair_factor(bits), DOUBLE: 2}.get(start) or curve.splitting.maps[start].eigenvalue
    chains, obstacle = Chains(start, factor, bits, _x_power(model) * (start != DOUBLE), contract), ""
    if bits > longest:
        obstacle = _too_long(curve, bits, longest, bound(bits))
    elif chains.collide and not spec.insecure:
        obstacle = "many chains from (P, 2P) give one point, so they are no keys; add `insecure: true` to count them"
    elif chains.security_bits < REFUSED_BELOW_BITS and not spec.insecure:
        obstacle = (
            f"chains of {bits} steps give about {chains.security_bits} bits of security; "
            "add `insecure: true` to use them anyway"
        )
    if not wish.is_granted(obstacle):
        return None
    return ChainShape(chains, lowered=_co_z_steps(plan, bool(chains.x_power)) if model.has_co_z else None)


def _co_z_steps(plan: CurvePlan, has_x_only: bool) -> Lowered:
    code = plan.read(files(__package__).joinpath("co-z.formulas").read_text(encoding="utf-8"))
    step, summary = code.formulas["pair_step"], "As pair_step, but neither reads nor sets Z."
    x_only = code.formulas["pair_sum_x"], step.restricted_to(step.outputs() - {"r.Z"}, "pair_step_x", summary)
    return plan.lower(code.only(step, *x_only * has_x_only))


def _too_long(curve: Curve, bits: int, longest: int, bound: int) -> str:
    return (
        f"chains of {bits} steps all give different points only in a group of {bound.bit_length()} bits, which needs "
        f"a field of {(bound * curve.cofactor).bit_length()} bits; this curve allows {longest} steps"
    )


def _x_power(model: Model) -> int:
    """Without Z, a pair is known only up to the automorphisms, which multiply x by roots of unity."""
    if not model.has_co_z or model.form.shape != model.curve.shape:
        return 0
    return 3 if model.holds("a = 0") else 2 if model.holds("b = 0") else 1
