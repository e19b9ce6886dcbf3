"""Reads a spec's `flash`, `stack` and `exports`, and plans within them or says what would do."""

from dataclasses import replace
from difflib import get_close_matches
from math import inf
from operator import attrgetter

from curvesmith.budget.chip import within_chip
from curvesmith.budget.estimate import all_weights
from curvesmith.budget.search import Needs, Search
from curvesmith.components.component import Library
from curvesmith.components.registry import make_plan
from curvesmith.emit.fit import require_fit
from curvesmith.errors import RefusalError
from curvesmith.plan import Plan, Request
from curvesmith.plan.economy import Economy
from curvesmith.plan.request import Source


def fitted_plan(request: Request) -> Plan:
    spec, target = request.preferences, request.target
    if not (keys := [each for each in ("flash", "stack") if getattr(spec, each) is not None]):
        require_fit(plan := make_plan(request))
        plan = within_chip(plan)
        if spec.exports != "all":
            covered(plan)
        return plan
    if request.pairing:
        raise RefusalError("a budget cannot be planned for a library with a pairing; try `optimize: size`", keys[0])
    if target.name not in all_weights() or request.language is not Source.C:
        problem = f"a budget can be planned only in C, for {', '.join(all_weights())}"
        settings = " ".join(f"--set {each}=none" for each in keys)
        raise RefusalError(f"{problem}. Name one with `--target`, or for {target.name} add `{settings}`", keys[0])
    spec = spec.model_copy(update={"optimize": "speed"})
    fastest = make_plan(replace(request, preferences=spec, economy=Economy.of(spec, target)))
    search = Search(fastest, names := covered(fastest))
    budget = Needs(*(inf if each is None else each for each in (spec.flash, spec.stack)))
    if best := search.best(budget):
        return best
    if search.least(attrgetter("flash"), Needs(inf, inf)) == inf:
        require_fit(fastest)
    problem, key = _refusal(search, budget)
    advice = f". That is for all {len(names)} functions; list those that you call in `exports`"
    raise RefusalError(problem + advice * (spec.exports == "all"), key)


def covered(plan: Plan) -> list[str]:
    """The functions that the budget covers, in the header's order."""
    listed, names = plan.preferences.exports, [each.name for each in Library.declared(plan).module.exports]
    if listed == "all":
        return names
    if not listed:
        raise RefusalError("list at least one function, or write `all`", "exports")
    for index, name in enumerate(listed):
        if name not in names:
            bare = name.removeprefix(f"{plan.prefix}_").removeprefix("P_")
            guesses = get_close_matches(bare, names, 1, 0.8)
            advice = f"did you mean `{guesses[0]}`?" if guesses else "its header lists them, and `features` adds more"
            raise RefusalError(f"this library has no function `{name}`; {advice}", "exports", index)
    return [each for each in names if each in listed]


def _refusal(search: Search, budget: Needs) -> tuple[str, str]:
    """The problem, and its key."""
    if (flash := search.least(attrgetter("flash"), replace(budget, flash=inf))) < inf:
        return f"no plan fits {budget.flash} bytes; the least that would is {flash:.0f}", "flash"
    stack = search.least(attrgetter("stack"), replace(budget, stack=inf))
    if stack < inf:
        return f"no plan fits {budget.stack} bytes; the least that would is {stack:.0f}", "stack"
    flash = search.least(attrgetter("flash"), Needs(inf, inf))
    stack = search.least(attrgetter("stack"), Needs(flash, inf))
    problem = f"no plan fits {budget.flash} bytes; the least that would is {flash:.0f}, with `stack: {stack:.0f}`"
    return problem, "flash"
