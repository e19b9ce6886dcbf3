"""The routines of a library that a spec may replace, and a file of formulas as text."""

from collections.abc import Iterable, Iterator, Mapping

from curvesmith.ir.formula import RETURN, Element, Formula
from curvesmith.models.counts import counts_text, operation_counts
from curvesmith.plan import CurvePlan
from curvesmith_verify.linked.functions.lemmas import COORDINATES

_REPLACEABLE = (
    "point_double",
    "point_add_distinct",
    "point_add_finite",
    "point_add_entry",
    "point_add_generic",
    "point_add_affine",
    "point_add_in_frame",
    "point_add_co_z",
    "point_double_add_entry",
    "point_double_add_entries",
    "point_double_add_both",
    "point_negate",
    "point_equal",
    "point_from_entry",
    "entry_from_point",
    "pair_step",
    "xdh_step",
)


def replaceable(plan: CurvePlan) -> dict[str, Formula]:
    """In genus 2, they have the terms that are 0 on this curve too, since the proofs there are for every curve."""
    formulas = plan.whole_group.formulas | plan.whole_group.general
    # Only the lemmas of whole functions show that a returned flag is right at every point, and not just in general.
    proves_flags = plan.model.name in (*COORDINATES, "mumford")
    return {
        name: formulas[name]
        for name in _REPLACEABLE
        if name in formulas and (proves_flags or RETURN not in formulas[name].outputs())
    }


def formulas_text(
    plan: CurvePlan, formulas: Iterable[Formula], constants: Mapping[str, Element], has_remarks: bool = False
) -> str:
    """The remarks are each routine's layouts, summary and operations."""
    field, listed = plan.curve.field, [*formulas]
    lines = [f"coordinates {plan.model.name}"]
    if has_remarks:
        lines = [f"# On {plan.model.form.shape.equation}. Keep the routines that you change.", *lines]
        layouts = {each.type: each.members for formula in listed for each in formula.parameters if each.members}
        lines += [f"layout {name}: {' '.join(members)}" for name, members in layouts.items()]
    lines += [f"constant {name} = {field.text(field(*value))}" for name, value in constants.items()]
    for formula in listed:
        lines += ["", formula.heading, *(f"    {each}" for each in _body(plan, formula, has_remarks))]
    return "\n".join(lines) + "\n"


def _body(plan: CurvePlan, formula: Formula, has_remarks: bool) -> Iterator[str]:
    if has_remarks:
        yield f'"{formula.summary}"'
        yield from [f"# {counts}"] if (counts := counts_text(operation_counts(formula, plan.constants))) else []
    yield from (each.text for each in formula.statements)
