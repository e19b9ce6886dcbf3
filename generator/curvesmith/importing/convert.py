"""From a file to the text of a spec that `derive` has accepted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from curvesmith import notation
from curvesmith.derive.curve import Curve, derive
from curvesmith.derive.subgroup import large_prime_factor
from curvesmith.errors import InputError, SpecError
from curvesmith.importing import ecgen, openssl, std_curves
from curvesmith.importing.containers import PEM_MARK, Domain, curves_in, pem_blocks
from curvesmith.importing.json_value import read_json
from curvesmith.importing.limits import MAX_FILE_BYTES
from curvesmith.importing.named import Named
from curvesmith.importing.openssl_text import curves_in_text
from curvesmith.importing.parameters import Parameters, within
from curvesmith.importing.writer import legal_name, name_line, spec_text
from curvesmith.spec.document import load_spec, read_spec
from curvesmith.spec.shipped import find_shipped
from curvesmith.spec.text import decode, read_limited
from curvesmith.spec.values import is_object_identifier

_DER_TAGS = (b"\x30", b"\x06")  # a sequence, or the object identifier of a named curve
_SUBJECTS = {"curve": "coefficients", "field.extension": "field", "field.polynomial": "field"}
_DIFFERENT_CURVES = "the file holds different curves; put the block that you want in a file of its own"


@dataclass(frozen=True)
class Imported:
    text: str
    warnings: tuple[str, ...]


def import_curve(path: Path, name: str | None = None) -> Imported:
    data = read_limited(path, MAX_FILE_BYTES)
    text = decode(data).lstrip()
    with within(str(path)):
        if text.startswith(("{", "[")):
            reader = ecgen if ecgen.is_ecgen(root := read_json(text)) else std_curves
            name, entry = reader.choose(root, name)
            name = legal_name(name or path.stem)
            with within(name):
                return _checked(name, reader.read_entry(entry))
        curves = _openssl_curves(data, text)
        # Several may state the curve, as the parameters and the key of `openssl ecparam -genkey` do.
        named = [each for each in curves if isinstance(each, Named)]
        if explicit := [openssl.read_domain(each) for each in curves if not isinstance(each, Named)]:
            if any(each != explicit[0] for each in explicit):
                raise InputError(_DIFFERENT_CURVES)
            return _agreeing_with(named, _checked(legal_name(name or path.stem), explicit[0]))
        return _shipped(name, named)


def _agreeing_with(named: list[Named], imported: Imported) -> Imported:
    """A name can be compared with the parameters only if its curve is shipped."""
    texts = [imported.text, *(decode(path.read_bytes()) for path in {each.shipped for each in named} if path)]
    if named and len({derive(read_spec(each, "the file")).order for each in texts}) > 1:
        raise InputError(_DIFFERENT_CURVES)
    unknown = dict.fromkeys(each.name for each in named if not each.shipped)
    notes = (f"the file also names the curve {each}, which was not compared with its parameters" for each in unknown)
    return Imported(imported.text, (*imported.warnings, *notes))


def _openssl_curves(data: bytes, text: str) -> list[Domain | Named]:
    if PEM_MARK in text:
        return curves_in(pem_blocks(text), is_pem=True)
    if printed := curves_in_text(text):
        return printed
    if data.startswith(_DER_TAGS):
        return curves_in([data], is_pem=False)
    cause = "; the file is empty" if not text else "; JSON must have nothing before its { or [" if "{" in text else ""
    raise InputError(f"expected std-curves JSON, ecgen's JSON, or what OpenSSL writes as PEM, DER or text{cause}")


def _shipped(name: str | None, curves: list[Named]) -> Imported:
    if len({each.shipped or each.name for each in curves}) > 1:
        raise InputError(_DIFFERENT_CURVES)
    if (path := curves[0].shipped) is None:
        raise InputError(curves[0].refusal)
    text = f"{name_line(legal_name(name or path.stem))}\n{decode(path.read_bytes())}"
    return Imported(text, derive(read_spec(text, path.name)).security.warnings)


def _checked(name: str, parameters: Parameters) -> Imported:
    warnings = []
    if parameters.edwards_c:
        warnings.append("this Edwards curve has c != 1; the spec's point (x, y) is the file's (c*x, c*y)")
    if parameters.order and (prime := large_prime_factor(parameters.order)) and prime < parameters.order:
        multiple = notation.integer(parameters.order // prime)
        warning = f"the file's order is {multiple} times a prime; the spec has the subgroup of that prime order"
        warnings.append(warning + f", and {multiple} times the file's generator" * bool(parameters.generator))
        parameters = _prime_subgroup(name, parameters, prime, parameters.order // prime)
    if parameters.oid and not is_object_identifier(parameters.oid):
        warnings.append("the file's `oid` is no object identifier, and is left out")
    # It names a generator too. Those of other models stand for the keys of RFC 8410, which have rules of their own.
    has_keys = parameters.generator and parameters.model.endswith("weierstrass") and not parameters.extension
    if not (has_keys and is_object_identifier(parameters.oid)):
        parameters = replace(parameters, oid="")
    text, curve, is_insecure = _derived(name, parameters)
    warnings += [*curve.security.warnings, *_beside_shipped(name, curve)]
    warnings += ["added `insecure: true`, without which this curve is refused"] * is_insecure
    return Imported(text, tuple(warnings))


def _beside_shipped(name: str, curve: Curve) -> Iterator[str]:
    """A shipped spec may state a suite or encodings that the file knows nothing of."""
    for path in filter(None, (find_shipped(name), find_shipped(f"{name}-G1"))):
        if (document := load_spec(path)).spec.model_fields_set & {"hash_to_curve", "encodings"}:
            shipped = derive(document)
            if (str(shipped.field), str(shipped.shape.stated)) == (str(curve.field), str(curve.shape.stated)):
                yield f"the shipped spec {path.stem} has this curve with its standard hashing and encodings; prefer it"
            else:
                yield f"the shipped spec {path.stem} has another equation, on which the standards' keys lie"


def _prime_subgroup(name: str, whole: Parameters, prime: int, multiple: int) -> Parameters:
    part = replace(whole, order=prime, cofactor=whole.cofactor and whole.cofactor * multiple, generator=None, oid="")
    if whole.generator is None:
        return part
    shape = _derived(name, part)[1].shape
    scale = shape.field(*whole.edwards_c or (1,))
    point = tuple(shape.field(*each) / scale for each in whole.generator)
    if not shape.contains(point):
        raise InputError("generator: this point is not on the curve")
    if shape.is_own_negative(point) or not (image := shape.group.multiply(multiple, shape.point_to_group(point))):
        raise InputError("generator: this point's order is not the file's `order`")
    x, y = (shape.field.coefficients(each * scale) for each in shape.point_from_group(image))
    return replace(part, generator=(x, y))


def _derived(name: str, parameters: Parameters) -> tuple[str, Curve, bool]:
    """Also whether it needs `insecure: true`. Trying both ways leaves the rule for that to `derive` alone."""
    for is_insecure in (False, True):
        text = spec_text(name, parameters, is_insecure)
        try:
            return text, derive(read_spec(text, name)), is_insecure
        except SpecError as error:
            subject = _SUBJECTS.get(error.place.key, error.place.key.partition(".")[2])
            refusal = f"{subject}: {error.problem}" if subject else error.problem
    raise InputError(refusal)
