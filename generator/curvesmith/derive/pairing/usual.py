"""Warns where a spec derives a G2 for a curve that has a standard one. Neither would accept the other's signatures."""

from collections.abc import Iterator

from curvesmith.derive.curve import Curve
from curvesmith.derive.scope import Scope
from curvesmith.spec.document import Document, load_spec, shipped_specs
from curvesmith.spec.schema import PairingSection

_PARTS = {"generator": "generator", "hash_to_curve": "suite for hashing"}


def departures(stated: PairingSection, g1: Curve) -> Iterator[str]:
    for name, path in shipped_specs().items():
        if "\npairing:" in path.read_text(encoding="utf-8") and _has_curve(shipped := load_spec(path), g1):
            usual = shipped.spec.pairing
            assert isinstance(usual, PairingSection)
            if parts := [
                text for key, text in _PARTS.items() if key in usual.model_fields_set - stated.model_fields_set
            ]:
                problem = f"this is the curve of {name}, but G2 gets a derived {' and '.join(parts)}"
                yield f"{problem}, which other libraries do not use; to agree with them, start from `extends: {name}`"


def _has_curve(document: Document, curve: Curve) -> bool:
    scope, section = Scope(document), document.spec.curve
    assert section and section.b
    return scope.field.prime == curve.field.prime and scope.element(section.b) == curve.shape.coefficients["b"]
