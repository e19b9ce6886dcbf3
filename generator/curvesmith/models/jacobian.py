"""Jacobian coordinates on a short Weierstrass curve."""

from collections.abc import Mapping

from curvesmith.derive.forms import weierstrass_form
from curvesmith.derive.shapes import Morphism
from curvesmith.models.model import RationalModel
from curvesmith.models.writer import FormulaWriter, Term, weighted_denominator


class Jacobian(RationalModel):
    name = "jacobian"
    addition_is_complete = False
    has_co_z = True
    form_of = staticmethod(weierstrass_form)

    @property
    def has_frames(self) -> bool:
        return self.holds("a = 0")

    @property
    def table_z(self) -> str:
        """What Z the entries of a table share: `any`, one in the prime field (`real`), or `one`."""
        if not self.has_frames:
            return "one"
        if not any(each.frobenius and self.maps_entries(each) for each in self.morphisms.values()):
            return "any"
        return "real" if self.curve.field.degree in (2, 4) else "one"  # Only those have a routine for the norm.

    @property
    def judges_any_point(self) -> bool:
        """A map in lowest terms gives Z = 0 only on its kernel. One as the spec wrote it can elsewhere."""
        return not any(each.written for each in self.curve.splitting.maps.values())

    def read_point(self, writer: FormulaWriter) -> tuple[Term, Term]:
        x, y, z = map(writer.variable, ("p.X", "p.Y", "p.Z"))
        return x / z**2, y / z**3

    def write_point(self, writer: FormulaWriter, x: Term, y: Term) -> Term:
        z = weighted_denominator(((x, 2), (y, 3)))
        for target, term in (("r.X", x * z**2), ("r.Y", y * z**3), ("r.Z", z)):
            writer.output(target, term)
        return z

    def maps_entries(self, morphism: Morphism) -> bool:
        return morphism.even.degree == 1

    def table_cost(self, costs: Mapping[str, float]) -> float:
        return 0 if self.table_z != "one" else costs["fe_invert"]

    def table_step_cost(self, costs: Mapping[str, float], is_progression: bool) -> float:
        if is_progression:
            return costs["point_add_co_z"] + costs["entry_from_point"] + costs["fe_mul"]
        return super().table_step_cost(costs, is_progression) + 3 * costs["fe_mul"]
