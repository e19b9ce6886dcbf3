"""The curves and the seeds of parsers.c."""

from collections.abc import Iterator

from curvesmith.components.ecdh.cases import input_cases
from curvesmith.components.ecdsa import Ecdsa
from curvesmith.plan import CurvePlan
from curvesmith.plan.reference import reference_library
from curvesmith_verify.reference import protocols
from fuzzing.programs import compiled, plan_of, survives, write_seeds

_CURVES = ("secp256k1", "Curve25519", "ted127-glv4", "K-233", "g2-127-glv4")  # one for each kind of decompression


def _seeds(plan: CurvePlan) -> Iterator[bytes]:
    """They start from the harness's own cases."""
    library = reference_library(plan.curve)
    key = library.compress(library.generator)
    schnorr = protocols.schnorr_sign(library, 2, b"", bytes(32))  # for another key
    yield from (b"\0" + case.data for case in input_cases(library))
    yield from (b"\3" + schnorr + key, b"\4" + key[1:])
    if Ecdsa in plan.components:
        ecdsa = protocols.ecdsa_sign(library, 1, b"another digest")
        yield from (b"\1" + protocols.der(ecdsa), b"\1" + ecdsa, b"\2" + ecdsa + key)


def fuzz(seconds: float) -> Iterator[bool]:
    for name in _CURVES:
        write_seeds(name, _seeds(plan := plan_of(name)))
        yield survives(name, compiled(name, plan, "parsers.c"), seconds / len(_CURVES), 256)
