"""Writes the formulas that follow from rational maps: conversions, endomorphisms and residue tests."""

from collections.abc import Callable, Iterator, Sequence

from curvesmith.derive.endomorphism import Endomorphism
from curvesmith.derive.rational import Rational
from curvesmith.derive.shapes import Elliptic, Morphism, Shape
from curvesmith.derive.values import ring_value
from curvesmith.ir.formula import Element
from curvesmith.models.model import RationalModel
from curvesmith.models.writer import FormulaWriter, Term, least_common_multiple

Pair = tuple[Term, Term]


class MapFormulas:
    def __init__(self, model: RationalModel, constants: dict[str, Element]) -> None:
        self._model = model
        self._constants = constants
        self._outer, self._inner = model.curve.shape, model.form.shape

    def from_xy(self) -> str:
        writer = self._writer()
        point = writer.variable("x"), writer.variable("y")
        u, v = self._outer.swap(point)
        equation = v * v - writer.rational(self._outer.square(Rational.variable(self._outer.field)), u)
        guard = self._model.write_point(writer, *self._inward(point))
        test = f"zero({writer.expression(equation.numerator)})"
        summary = "r = (x, y). Returns 1 if that lies on the curve, else 0."
        if guard.powers:
            summary += " Also returns 0 for those points of order 1, 2 or 4 that the formula does not reach."
            writer.line("is_on_curve", test)
            writer.line(
                "is_special", f"zero({writer.expression(writer.monomial(dict.fromkeys(dict(guard.powers), 1)))})"
            )
            writer.line("is_ordinary", "not(is_special)")
            test = "both(is_on_curve, is_ordinary)"
        writer.line("return", test)
        return writer.text("point_from_xy(out point r, fe x, fe y)", summary)

    def to_xy(self) -> Iterator[str]:
        denominator, quotients = self._dividing(self._outward, "xy")
        summary = "r = the element to invert for the affine coordinates of p."
        yield denominator.text("point_denominator(out fe r, point p)", summary)
        summary = "(x, y) = p, given the inverse of its denominator."
        yield quotients.text("point_to_xy(out fe x, out fe y, point p, fe inverse)", summary)

    def plain_forms(self) -> Iterator[str]:
        """Plain points lie on the short Weierstrass curve, whatever the model."""
        outer, form = self._outer, self._model.form
        assert isinstance(outer, Elliptic)
        plain = outer.weierstrass
        to_plain, from_plain = outer.to_group.after(form.back), form.into.after(outer.from_group)
        denominator, quotients = self._dividing(lambda p: _apply(to_plain, self._inner, plain, p), ("r.x", "r.y"))
        yield denominator.text("point_plain_denominator(out fe r, point p)", "r = the element to invert for plain p.")
        summary = "r = p, given the inverse of its denominator."
        yield quotients.text("plain_from_point(out plain r, point p, fe inverse)", summary)
        writer = self._writer()
        point = writer.variable("q.x"), writer.variable("q.y")
        self._model.write_point(writer, *_apply(from_plain, plain, self._inner, point))
        yield writer.text("point_from_plain(out point r, plain q)", "r = q, for q in the subgroup.")
        for name, each in self._model.curve.splitting.maps.items():
            if each.morphism.even.degree == 1 or not each.written:
                morphism = outer.to_group.after(each.morphism.after(outer.from_group))
                if morphism.even.degree == 1:
                    yield self._scaling(f"plain_{name}(out plain r, plain p)", name, morphism, plain)

    def endomorphisms(self) -> Iterator[str]:
        for name, morphism in self._model.morphisms.items():
            writer = self._writer()
            point, stated = self._model.read_point(writer), self._model.curve.splitting.maps[name]
            if stated.written:
                written = self._outer.sheared(self._outward(point), -1, writer.constant)
                image = self._inward(self._outer.sheared(_as_written(stated, written), 1, writer.constant))
            else:
                image = _apply(morphism, self._inner, self._inner, point)
            self._model.write_point(writer, *image)
            summary = f"r = {name}(p), for p in the subgroup and not the identity."
            yield writer.text(f"point_{name}(out point r, point p)", summary)
            if self._model.maps_entries(morphism):
                yield self._scaling(f"entry_{name}(out entry r, entry p)", name, morphism, self._inner)

    def residue(self, index: int, function: Rational) -> str:
        writer = self._writer()
        value = writer.rational(function, writer.variable("u"))
        writer.line("r", f"norm({writer.expression(value.numerator * value.denominator)})")
        summary = f"r is a nonzero square if the point with {self._outer.even_coordinate} = u is twice another."
        return writer.text(f"halving_residue_{index}(out base r, fe u)", summary)

    def _dividing(self, convert: Callable[[Pair], Pair], targets: Sequence[str]) -> tuple[FormulaWriter, FormulaWriter]:
        """The denominator D of a converted point, and its coordinates given 1 / D.

        D is the product of the denominators' distinct factors, so 1 / f is (D / f) / D.
        """
        writers = self._writer(), self._writer()
        for writer in writers:
            point = convert(self._model.read_point(writer))
            factors = sorted({name for each in point for name, _ in each.denominator.powers})
            product = writer.monomial(dict.fromkeys(factors, 1))
            if writer is writers[0]:
                writer.output("r", product)
                continue
            inverse = writer.variable("inverse") * product
            for target, each in zip(targets, point, strict=True):
                writer.output(target, each * inverse ** max(e for _, e in each.denominator.powers))
        return writers

    def _scaling(self, heading: str, name: str, morphism: Morphism, shape: Shape) -> str:
        writer = self._writer()
        image = _apply(morphism, shape, shape, (writer.variable("p.x"), writer.variable("p.y")))
        for member, term in zip("xy", image, strict=True):
            writer.output(f"r.{member}", term)
        return writer.text(heading, f"r = {name}(p).")

    def _writer(self) -> FormulaWriter:
        return FormulaWriter(self._outer.field, self._constants)

    def _inward(self, point: Pair) -> Pair:
        return _apply(self._model.form.into, self._outer, self._inner, point)

    def _outward(self, point: Pair) -> Pair:
        return _apply(self._model.form.back, self._inner, self._outer, point)


def _apply(morphism: Morphism, source: Shape, target: Shape, point: Pair) -> Pair:
    u, v = source.swap(point)
    if morphism.frobenius:
        u, v = u.frobenius(), v.frobenius()
    return target.swap((u.writer.rational(morphism.even, u), u.writer.rational(morphism.odd, u) * v))


def _as_written(endomorphism: Endomorphism, point: Pair) -> Pair:
    assert endomorphism.written
    writer = point[0].writer
    names = {name: writer.constant(value) for name, value in endomorphism.written.constants.items()}
    for step in endomorphism.written.steps:
        # Each step starts from (X / Z, Y / Z), or its factors would be raised to ever higher powers.
        common = least_common_multiple(each.denominator for each in point)
        names["x"], names["y"] = (writer.named(each * common) / writer.named(common) for each in point)
        x, y = (ring_value(tree, writer.constant, names, {}) for tree in step)
        point = x, y
    return point
