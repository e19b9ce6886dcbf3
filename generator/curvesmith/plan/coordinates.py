"""Chooses the coordinates, and prices a field by their formulas."""

from curvesmith.derive.curve import Curve
from curvesmith.errors import RefusalError
from curvesmith.fields.lowering import FieldCode
from curvesmith.ir.integers import routine_cost
from curvesmith.models.binary import Lambda, LopezDahab
from curvesmith.models.counts import weighted_count
from curvesmith.models.edwards import Extended, Inverted
from curvesmith.models.group_code import GroupCode, fixed_formulas, partial_form
from curvesmith.models.jacobian import Jacobian
from curvesmith.models.model import Model
from curvesmith.models.mumford import Mumford
from curvesmith.models.projective import Projective

MODELS: tuple[type[Model], ...] = (Jacobian, Projective, Extended, Inverted, Lambda, LopezDahab, Mumford)
DOUBLINGS_PER_ADDITION = 4.5  # in one dimension, for the usual windows of 4 and 5


def rank_models(curve: Curve, wanted: str, tuned: str | None) -> tuple[tuple[Model, float], ...]:
    """Each with the products for one addition and the doublings that usually go with it. The best is first."""
    kinds = [kind for kind in MODELS if wanted in ("auto", kind.name)]
    models = [kind(curve, form) for kind in kinds if (form := kind.form_of(curve.shape))]
    if not models:
        raise RefusalError(f"{wanted} coordinates need {kinds[0].requirement}", "coordinates")
    return tuple(sorted(((x, _counted_cost(x)) for x in models), key=lambda x: (x[0].name != tuned, x[1])))


def _counted_cost(model: Model) -> float:
    book, constants = fixed_formulas(model), model.constants()
    doubling, addition = (
        weighted_count(formula, constants, model.curve.field.prime)
        for formula in (partial_form(book, "point_double"), book.formulas["point_add_entry"])
    )
    return DOUBLINGS_PER_ADDITION / model.curve.splitting.dimension * doubling + addition


def loop_price(group: GroupCode, dimension: int, field: FieldCode) -> float:
    """The work for one addition and the doublings that usually go with it."""
    shortest = "point_add_generic" if "point_add_generic" in group.formulas else "point_add_entry"
    doubling, addition = (
        routine_cost(field.lower(group.formulas[group.aliases.get(name, name)], group.constants))
        for name in ("point_double_partial", shortest)
    )
    return DOUBLINGS_PER_ADDITION / dimension * doubling + addition
