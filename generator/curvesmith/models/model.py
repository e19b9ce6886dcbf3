"""What a coordinate system gives the planner: formulas, their constants, and when they are safe."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from curvesmith.derive.curve import Curve
from curvesmith.derive.field import Fq
from curvesmith.derive.forms import Form
from curvesmith.derive.group import Affine
from curvesmith.derive.shapes import Morphism, Shape
from curvesmith.ir.formula import Element, Replacements
from curvesmith.models.writer import FormulaWriter, Term


@dataclass(frozen=True)
class Model(ABC):
    curve: Curve
    form: Form
    replacements: Replacements = field(default_factory=Replacements, compare=False)

    name: ClassVar[str]
    requirement: ClassVar[str] = "a field of odd characteristic, and an elliptic curve"
    """What a curve needs in order to have a form for these coordinates."""
    batch_formulas: ClassVar[str] = "weierstrass-batches"
    addition_is_complete: ClassVar[bool]
    """Whether `point_add_entry` is right for all points of the subgroup."""
    has_co_z: ClassVar[bool] = False
    """Whether a step of a Euclidean addition chain has a formula that is cheaper than `point_add`."""

    @staticmethod
    @abstractmethod
    def form_of(source: Shape) -> Form | None: ...

    def affine_members(self, point: Affine) -> tuple[Fq, ...]:
        """The `affine` layout of a point of the form's curve."""
        return point

    @property
    def has_frames(self) -> bool:
        """Whether a table may lie on an isomorphic curve."""
        return False

    @property
    def judges_any_point(self) -> bool:
        """Whether sums and images of points outside the subgroup pass for the identity only if they are it."""
        return True

    def maps_entries(self, morphism: Morphism) -> bool:
        """Whether the map, on the form's curve, just scales the members of an entry."""
        return False

    def table_cost(self, costs: Mapping[str, float]) -> float:
        """The work that all the tables of one multiplication share."""
        return 0

    def table_step_cost(self, costs: Mapping[str, float], is_progression: bool) -> float:
        """The work for one summed entry, given that of each routine."""
        return costs["point_add_entry"] + costs["entry_from_point"]

    def constants(self) -> dict[str, Element]:
        x, y = self._generator
        values = {**self.form.shape.coefficients, "generator_x": x, "generator_y": y}
        return {name: self.curve.field.coefficients(value) for name, value in values.items()}

    @property
    def generator_on_group(self) -> Affine:
        """The generator as a point of `form.shape.group`."""
        return self.form.shape.point_to_group(self._generator)

    def affine_from_group(self, point: Affine) -> tuple[Element, ...]:
        members = self.affine_members(self.form.shape.point_from_group(point))
        return tuple(map(self.curve.field.coefficients, members))

    @property
    def morphisms(self) -> dict[str, Morphism]:
        return {name: self.form.transported(each.morphism) for name, each in self.curve.splitting.maps.items()}

    def holds(self, condition: str) -> bool:
        if condition == "framed":
            return self.has_frames
        if condition.endswith(" is not 0"):
            return not self.holds(condition.replace(" is not ", " = "))
        key, _, value = condition.partition(" = ")
        return self.form.shape.coefficients[key] == self.curve.field(int(value))

    @property
    def _generator(self) -> Affine:
        return self.form.shape.swap(self.form.into.at(self.curve.shape.swap(self.curve.generator)))


class AffineEntries(Model):
    """Coordinates whose tables are made affine, by one inversion for all."""

    addition_is_complete = False

    def table_cost(self, costs: Mapping[str, float]) -> float:
        return costs["fe_invert"]

    def table_step_cost(self, costs: Mapping[str, float], is_progression: bool) -> float:
        return costs["point_add_distinct"] + costs["entry_from_point"] + 3 * costs["fe_mul"]


class RationalModel(Model):
    """Coordinates whose conversions and endomorphisms are written from rational maps."""

    @abstractmethod
    def read_point(self, writer: FormulaWriter) -> tuple[Term, Term]:
        """The x and y of the parameter `p`."""

    @abstractmethod
    def write_point(self, writer: FormulaWriter, x: Term, y: Term) -> Term:
        """Sets the parameter `r`. Returns a product that is not zero wherever that is right."""
