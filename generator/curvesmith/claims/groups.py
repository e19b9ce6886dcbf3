"""Tells apart the claims about the two groups of a library with a pairing."""

from collections.abc import Iterable
from dataclasses import replace

from curvesmith.plan import Plan
from curvesmith_verify.smt.obligations import Obligation


def of_group(plan: Plan, claims: Iterable[Obligation]) -> list[Obligation]:
    """One about G2 says so, unless it names its file. One of the kind `function` begins with the function's name."""

    def named(each: Obligation) -> Obligation:
        start = "g2_" if each.kind == "function" else "in G2, " * (f"src/{plan.prefix}_" not in each.claim)
        return replace(each, claim=start + each.claim)

    return [*map(named, claims)] if plan.request.g1 else [*claims]
