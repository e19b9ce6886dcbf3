"""What the prover is told of a library's elliptic curve, and the functions on it."""

from collections.abc import Mapping
from dataclasses import dataclass

from curvesmith.ir.field import FieldMeaning
from curvesmith.ir.formula import Element, Formula
from curvesmith_verify.algebra.charts import Chart, Pair
from curvesmith_verify.algebra.evaluation import Evaluator
from curvesmith_verify.algebra.ring import WITH_CONJUGATES, Function, Ring
from curvesmith_verify.reference import binary, field
from curvesmith_verify.reference.curves import Curve
from curvesmith_verify.reference.models import make_group
from curvesmith_verify.smt.verdict import NotProvedError, Status, require

Members = Mapping[str, Function]


@dataclass(frozen=True)
class CurveFacts:
    model: str
    coefficients: dict[str, Element]
    generator: tuple[Element, Element]


@dataclass(frozen=True)
class GroupFacts:
    field: FieldMeaning
    coordinates: str
    formulas: dict[str, Formula]
    outer: CurveFacts  # the spec's curve
    inner: CurveFacts  # the one that the coordinates are on; a witness, which the claims on conversions check
    plain: CurveFacts  # the Weierstrass form; the same
    order: int
    eigenvalues: dict[str, int]
    window: int  # the doublings of point_window

    @property
    def layouts(self) -> dict[str, tuple[str, ...]]:
        return {each.type: each.members for formula in self.formulas.values() for each in formula.parameters}

    def map_of(self, formula: str) -> str:
        """The endomorphism that the formula of this name computes, or nothing."""
        return name if (name := formula.partition("_")[2]) in self.eigenvalues else ""


class Group(Evaluator[Function]):
    """With `is_generic`, a binary curve's a and b are variables, which keeps the polynomials short."""

    def __init__(self, facts: GroupFacts, is_generic: bool) -> None:
        self.facts, self.ring = facts, Ring(facts.field, reduces_early=not is_generic)
        kind = binary.BinaryField if facts.field.is_binary else field.Field
        self._field = kind(facts.field.base_modulus, facts.field.modulus)
        constants = {name: self.ring.element(value) for name, value in facts.field.constants.items()}
        super().__init__(facts.formulas, constants, self.ring.integer)
        self.chart = self.chart_of(facts.inner, facts.coordinates)
        if is_generic and facts.field.is_binary:
            given, a, b = self.chart.coefficients, self.ring.variable("a"), self.ring.variable("b")
            meanings = {
                "a": (given["a"], a),
                "b": (given["b"], b),
                "a2_plus_b": (given["a"] ** 2 + given["b"], a * a + b),
            }
            for name, (value, variable) in meanings.items():
                require(self.constants[name].equals(value), f"the constant {name} has another value")
                self.constants[name] = variable
            self.chart = Chart(facts.inner.model, {"a": a, "b": b}, facts.coordinates)

    def conjugate(self, x: Function) -> Function:
        """Any other unknown would pass for its own conjugate."""
        if len(self.facts.field.modulus) > 2 and not x.names <= WITH_CONJUGATES:
            raise NotProvedError(Status.UNKNOWN, "frob is followed only on the point that a map is applied to")
        return x.conjugate()

    def chart_of(self, curve: CurveFacts, coordinates: str = "") -> Chart:
        values = {name: self._field(*value) for name, value in curve.coefficients.items()}
        values |= {f"1/{name}": self._field(1) / value for name, value in values.items() if value}
        return Chart(
            curve.model, {name: self.ring.element(each.coefficients) for name, each in values.items()}, coordinates
        )

    def unknown_point(self, number: int, chart: Chart) -> tuple[Pair, Function]:
        """Any point of the curve, and any scale for it."""
        s, t, z = (self.ring.variable(f"{name}{number}") for name in "stz")
        self.ring.assume_zero(chart.equation(s, t))
        return (s, t), z

    def reference(self, curve: CurveFacts) -> Curve:
        model = make_group(curve.model, {name: self._field(*value) for name, value in curve.coefficients.items()})
        assert isinstance(model, Curve)
        return model

    def multiple(self, curve: CurveFacts, chart: Chart, k: int) -> Pair:
        """Of the generator, by the reference model."""
        model = self.reference(curve)
        x, y = (self._field(*each) for each in curve.generator)
        point = model.multiply(k, (x, y))
        require(point is not None and model.contains((x, y)), "a generator is not on its curve, or has another order")
        assert point
        s, t = (self.ring.element(each.coefficients) for each in chart.native(*point))
        return s, t


def require_point(chart: Chart, members: Members, expected: Pair) -> None:
    scale = chart.scale_of(members)
    require(len(members) >= 2 and not scale.is_zero(), "the result is no point")
    for name, value in chart.members(list(members), expected, scale).items():
        require(members[name].equals(value), f"{name} is not that of the right point")
