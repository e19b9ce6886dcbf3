"""From a spec's `formulas` to the routines that its plan takes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from curvesmith.derive.curve import Curve
from curvesmith.derive.scope import Scope
from curvesmith.errors import SpecError
from curvesmith.ir.formula import Element, Formula
from curvesmith.own_formulas.catalogue import replaceable
from curvesmith.own_formulas.reading import OwnRoutine, read_routine
from curvesmith.own_formulas.syntax import Line, Source, read_source
from curvesmith.own_formulas.trial import Trial
from curvesmith.plan import CurvePlan
from curvesmith.plan.coordinates import rank_models
from curvesmith.spec.document import Document
from curvesmith.spec.layers import FORMULAS_TEXT


def source_of(document: Document) -> Source:
    return read_source(document.spec.formulas or "", replace(document.places.of(*FORMULAS_TEXT), key=""))


def coordinates_for(source: Source, wanted: str, curve: Curve) -> str:
    """The file's, or else the spec's, or else those that our formulas make the cheapest. A tuning has no say."""
    names = [model.name for model, _ in rank_models(curve, wanted, None)]
    if source.coordinates and source.coordinates.name not in names:
        raise source.coordinates.error(f"this spec can have the coordinates {', '.join(names)}")
    return source.coordinates.name if source.coordinates else names[0]


def own_routines(
    source: Source, document: Document, plan: CurvePlan
) -> tuple[dict[str, OwnRoutine], dict[str, Element]]:
    """Those that differ from the plan's and pass their trial, with the file's constants that they read."""
    for line in source.layouts:
        if tuple(line.rest.split()) != (members := plan.layouts.get(line.name, ())):
            fact = f"is {' '.join(members)}" if members else "does not exist"
            raise line.error(f"in {plan.model.name} coordinates on this curve, the layout `{line.name}` {fact}")
    known, found, constants = replaceable(plan), dict[str, OwnRoutine](), _constants(source.constants, document, plan)
    for heading, body in source.routines:
        if heading.name in found:
            raise heading.error(f"it first stands on line {found[heading.name].heading.line}")
        if not (ours := known.get(heading.name)):
            raise heading.error(f"in {plan.model.name} coordinates, this library's routines are {', '.join(known)}")
        visible = [*plan.model.constants(), *ours.constants_among(plan.constants), *constants]
        found[heading.name] = read_routine(heading, body, ours, visible, plan.curve.field.prime)
    changed = {name: found[name] for name in known if name in found and _differs(found[name].formula, known[name])}
    for name, each in changed.items():
        Trial(plan, known[name], constants).require_passes(each)
    read = {name for each in changed.values() for name in each.formula.reads()}
    return changed, {name: value for name, value in constants.items() if name in read}


def _differs(a: Formula, b: Formula) -> bool:
    return [(x.target, x.expression) for x in a.statements] != [(x.target, x.expression) for x in b.statements]


def _constants(lines: Iterable[Line], document: Document, plan: CurvePlan) -> dict[str, Element]:
    """Each may use the spec's, and the coefficients of the curve that the formulas are on."""
    scope, field, found = Scope(document), plan.curve.field, dict[str, Element]()
    _declare(scope, plan.model.constants())
    parameters = {each.name for formula in plan.formulas.values() for each in formula.parameters}
    for line in lines:
        if line.name in (*plan.constants, *found, *parameters, "a24") or re.fullmatch(r"k\d+", line.name):
            raise line.error(f"the name `{line.name}` already has a meaning; choose another")
        try:
            found[line.name] = field.coefficients(scope.element(line.rest))
        except SpecError as error:
            raise line.error(error.problem) from None
        _declare(scope, {line.name: found[line.name]})
    return found


def _declare(scope: Scope, constants: Mapping[str, Element]) -> None:
    """The field's variable keeps its meaning, since values are written in it."""
    scope.elements |= {x: scope.field(*y) for x, y in constants.items() if x != scope.field.variable}
