"""Small libraries of the shipped curves, for the tests against published answers and against peers."""

import ctypes
import ctypes.util
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from conformance.library import Library
from curvesmith import pipeline
from support import HOST, compile_sources, need_program

# Each is shared by the tests that are marked with its curve's group.
SETTINGS = {
    "Ed25519": ("features=[msm, eddsa, ristretto]",),
    "Ed448": ("features=[eddsa, ristretto]",),
    "Curve25519": ("features=[rfc7748]",),
    "Curve448": ("features=[rfc7748]",),
    "P-256": ("features=[ecdsa]", "ecdsa.hash=sha256"),
    "P-384": ("features=[ecdsa]", "ecdsa.hash=sha384"),
    "P-521": ("features=[ecdsa]", "ecdsa.hash=sha512"),
    "K-233": ("features=[ecdsa]", "ecdsa.hash=sha512"),
    "secp256k1": ("features=[ecdsa]", "ecdsa.low_s=true", "encodings=[gnark]"),
    "BLS12-381-G1": ("features=[hash_to_curve]", "encodings=[zcash, evm, gnark]"),
    "BLS12-381-G2": ("features=[hash_to_curve]", "encodings=[zcash, evm, gnark]"),
    "BN254-G1": ("features=[hash_to_curve]",),
    "BLS12-381": ("features=[bls]",),
    "BLS12-377": ("features=[]",),
    "BN254": ("features=[]",),
    "BN254-G2": ("features=[]",),
    "Bandersnatch": ("features=[]", "encodings=[arkworks, gnark]"),
    "Pallas": ("features=[]",),
    "Vesta": ("features=[]",),
}


@cache
def lean_plan(name, *settings):
    return pipeline.plan_spec(name, HOST, pipeline.NO_TUNING, ["base_table=0", "wide_table=2 KB", *settings])


def lean(name, *settings):
    """By default with the curve's SETTINGS."""
    return _compiled(name, *(settings or SETTINGS[name]))


@cache
def _compiled(name, *settings):
    plan = lean_plan(name, *settings)
    with TemporaryDirectory() as scratch:
        compile_sources(plan, folder := Path(scratch))
        return Library(folder / f"lib{plan.prefix}.so", plan.prefix, (folder / f"{plan.prefix}.h").read_text())


def order_of(name):
    return lean_plan(name, *SETTINGS[name]).curve.order


def system_library(name, package):
    if not (file := ctypes.util.find_library(name)):
        pytest.skip(f"needs the package {package}")
    return ctypes.CDLL(file)


def openssl_in(folder):
    """A function that writes the files that it is given, and returns a command's output."""
    need_program("openssl")

    def run(command, **files):
        for name, data in files.items():
            (folder / name).write_bytes(data)
        return subprocess.run(["openssl", *command.split()], cwd=folder, capture_output=True, check=True).stdout

    return run


def flipped(data, bit):
    return (int.from_bytes(data) ^ 1 << bit).to_bytes(len(data))
