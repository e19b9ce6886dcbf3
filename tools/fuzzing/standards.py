"""The curves and the seeds of standards.c, and the run of options.py."""

import sys
from collections.abc import Iterator, Sequence

from curvesmith.components.batch_verification import Signed
from curvesmith.components.bip340 import Bip340
from curvesmith.components.component import Library
from curvesmith.components.eddsa import Eddsa
from curvesmith.components.eddsa.cases import disputed_signatures
from curvesmith.components.encodings.forms import forms_of
from curvesmith.components.schnorr import Schnorr
from curvesmith.plan import CurvePlan
from curvesmith.plan.reference import reference_library
from curvesmith_verify.reference import eddsa, protocols
from fuzzing import option_lines
from fuzzing.programs import HERE, compiled, plan_of, survives, write_seeds

# Between them they have each layout of flags, each kind of key file, and each map from the field.
_CURVES = {
    "Ed25519": ("features=[msm, schnorr, eddsa, ristretto, hash_to_curve]", "encodings=[rfc8032, arkworks, gnark]"),
    "Ed448": ("features=[msm, schnorr, eddsa, ristretto]",),
    "Curve25519": ("features=[rfc7748]",),
    "secp256k1": ("features=[msm, ecdsa, schnorr, bip340, hash_to_curve]", "encodings=[arkworks, gnark, evm]"),
    "K-233": ("features=[]",),
    "BLS12-381-G1": ("features=[]", "encodings=[zcash, arkworks, gnark, evm]"),
    "BN254-G2": ("features=[hash_to_curve]",),
    "Pallas": ("features=[]",),
}
_ENCODINGS, _PUBLIC, _PRIVATE, _EDDSA, _SCHNORR, _BIP340, _RISTRETTO, _RECOVERY, _HASHING = map(int.to_bytes, range(9))
# Those that take a function's arguments one after the other, by the start of its name.
_PARSER_OF = {
    "point_decode_": _ENCODINGS,
    "public_key_from_der": _PUBLIC,
    "private_key_from_der": _PRIVATE,
    "ristretto_decode": _RISTRETTO,
    "ristretto_from_uniform": _RISTRETTO,
    "ecdsa_recover": _RECOVERY,
    "map_to_point": _HASHING,
    "hash_to_point": _HASHING,
}


def _known_inputs(plan: CurvePlan) -> Iterator[bytes]:
    """The harness has valid ones, and one that fails each check."""
    library = Library.declared(plan)
    for answer in (each for component in library for each in component.answers()):
        name = library.module.function(answer.export).name
        data = b"".join(each for each in answer.arguments if isinstance(each, bytes))
        yield from (parser + data for start, parser in _PARSER_OF.items() if name.startswith(start))


def _batches(parser: bytes, valid: Sequence[Signed], disputed: Sequence[Signed] = ()) -> Iterator[bytes]:
    for batch in (valid[:1], valid, *([each] for each in disputed), *([valid[0], each] for each in disputed)):
        yield parser + b"".join(sig + key + bytes([len(message)]) + message for sig, key, message in batch)


def _signatures(plan: CurvePlan) -> Iterator[bytes]:
    model = reference_library(plan.curve)
    signers = [(k, model.compress(model.mul(model.generator, k)), b"m" * k) for k in (1, 2, 3)]
    if Schnorr in plan.components:
        yield from _batches(_SCHNORR, [(protocols.schnorr_sign(model, k, m, bytes(32)), x, m) for k, x, m in signers])
    if Bip340 in plan.components:
        yield from _batches(_BIP340, [(protocols.bip340_sign(model, k, m, bytes(32)), x[1:], m) for k, x, m in signers])
    if Eddsa in plan.components:
        scheme = eddsa.Eddsa(model)
        secrets = {k.to_bytes(scheme.size): message for k, _, message in signers}
        valid = [(scheme.sign(secret, m), scheme.expand(secret)[2], m) for secret, m in secrets.items()]
        yield from _batches(_EDDSA, valid, [*disputed_signatures(model, scheme)])


def _encodings_macro(plan: CurvePlan) -> str:
    names = plan.preferences.encodings
    others = (each + "_uncompressed" * (len(forms_of(each, plan.curve)) > 1) for each in names)
    return "-DENCODINGS=" + "".join(f"ENCODING({name}, {other})" for name, other in zip(names, others, strict=True))


def fuzz(seconds: float) -> Iterator[bool]:
    """The options are in Python, and much slower, so they have a quarter of the time."""
    for curve, settings in _CURVES.items():
        name, plan = f"standards-{curve}", plan_of(curve, *settings)
        write_seeds(name, [*_known_inputs(plan), *_signatures(plan)])
        command = compiled(name, plan, "standards.c", [_encodings_macro(plan)])
        yield survives(name, command, 0.75 * seconds / len(_CURVES), 768)
    write_seeds("options", option_lines.seeds())
    yield survives("options", [sys.executable, str(HERE / "options.py")], seconds / 4, 256)
