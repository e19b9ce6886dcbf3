"""The encodings of points that other libraries use."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from random import Random

from curvesmith.algorithms.encodings.points import PointEncoding
from curvesmith.algorithms.values import Point
from curvesmith.components.component import CurveComponent, Library
from curvesmith.components.encodings.codec import FormCodec
from curvesmith.components.encodings.forms import UnfitError, forms_of
from curvesmith.components.harness import Answer
from curvesmith.components.points import Points
from curvesmith.errors import RefusalError
from curvesmith.language import Bytes, Int, Unit, export
from curvesmith.language.module import Module
from curvesmith.plan import Choice, CurvePlan
from curvesmith_verify.reference import encodings as reference
from curvesmith_verify.reference.library import Library as Model


@dataclass(frozen=True)
class Listed(Choice):
    names: list[str]


class Codec:
    def __init__(self, name: str, own: PointEncoding, is_public: bool) -> None:
        self.f, self.g, self.name = own.f, own.g, name
        self.unit = Unit(f"encoding_{name}", f"Points to and from bytes, in the encoding {name}.")
        names = zip((name, f"{name}_uncompressed"), forms_of(name, own.g.curve), strict=False)
        self.forms = [FormCodec(each, form, self.unit, own, is_public) for each, form in names]
        self._writers = " or ".join(f"P_point_encode_{each.name}" for each in self.forms)

    @export(name="point_decode_{self.name}", wipes=True, in_="=point_encode_{self.name}")
    def decode(self, in_: Bytes) -> tuple[Point, Int]:
        """Fails, with r set to the identity, unless the len bytes are exactly what
        {self._writers} writes for some point of the subgroup.
        """
        for form in self.forms:
            if len(in_) == form.size:
                p, is_valid = form.read(in_)
                if is_valid:
                    return p, 0
        return self.g.identity(), -1


class Encodings(CurveComponent):
    topic = Points.topic

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._names, self.codec = self.plan[Encodings].names, cache(self._codec)

    @classmethod
    def choose(cls, plan: CurvePlan) -> Listed:
        for index, name in enumerate(plan.preferences.encodings):
            try:
                forms_of(name, plan.curve)
            except UnfitError as error:
                raise RefusalError(f"`{name}` {error}", "encodings", index) from None
        return Listed(sorted({*plan.preferences.encodings}))

    def _codec(self, name: str) -> Codec:
        own = self.library[Points].encoding
        assert isinstance(own, PointEncoding)
        return Codec(name, own, name in self._names)

    def declare(self, module: Module) -> None:
        for codec in map(self.codec, self._names):
            module.publish(*(each.encode for each in codec.forms), codec.decode)

    def answers(self) -> Iterator[Answer]:
        model = self.reference
        point = model.mul(model.generator, Random(9).randrange(1, model.order))
        for codec in map(self.codec, self._names):
            for own, form in zip(codec.forms, reference.forms_of(codec.name, model.curve), strict=True):
                valid = {each: form.encode(model.curve, each) for each in (None, point, model.curve.negate(point))}
                yield from (Answer(own.encode, (model.encode(x),), (y,), len(y)) for x, y in valid.items())
                for data in dict.fromkeys((*_damaged(model, form, valid[None], valid[point]), *valid.values())):
                    try:
                        yield Answer(codec.decode, (data,), (model.encode(reference.decode(model, codec.name, data)),))
                    except ValueError:
                        yield Answer(codec.decode, (data,), (model.encode(None),), -1)


def _damaged(model: Model, form: reference.Form, identity: bytes, usual: bytes) -> Iterator[bytes]:
    """Wrong lengths, changed flags and spare bits, coordinates past the prime, and points outside the subgroup."""
    field, top = model.curve.field, 8 * form.size
    yield from (b"", usual[:-1], usual + b"\0", *(form.encode(model.curve, each) for each in model.outside_subgroup()))
    for data in (identity, usual):
        whole = int.from_bytes(data, form.byte_order)
        changed = [whole ^ 1 << bit for bit in (0, top - 1, top - 2, top - 3)]
        changed += [
            each for *_, low in form.coordinates for each in (whole + (field.p << low), whole ^ 1 << low + field.bits)
        ]
        yield from (each.to_bytes(form.size, form.byte_order) for each in changed if not each >> top)
