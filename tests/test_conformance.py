"""tools/conformance, on files in the standards' formats that are made from known answers and the reference model."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from hashlib import sha1

import pytest

from conformance.bls import DST
from conformance.checking import check
from conformance.files import read_vectors
from curvesmith.plan.reference import reference_library
from curvesmith_verify.reference import encodings, hashing, protocols
from curvesmith_verify.reference.stated import read_stated
from standards_support import SETTINGS, flipped, lean, lean_plan
from support import KNOWN_ANSWERS, ROOT, curve_of, spec_text

CURVE = "secp256k1"
BLS, BN, OUTSIDE = "BLS12-381-G1", "BN254-G1", "g1_not_in_correct_subgroup+g1"
EDDSA = json.loads((ROOT / "tests/fixtures/rfc/8032.json").read_text())["Ed25519"][0]
KNOWN = KNOWN_ANSWERS[CURVE]
OF_G, OF_Q = ({k: product for base, k, product in KNOWN["products"] if base == name} for name in "GQ")
K = next(k for k in reversed(OF_Q) if k in OF_G)


def digits(point):
    return tuple(int(point[key], 16) for key in "xy")


D, (X, Y), (PEER_X, PEER_Y), (Z, _) = int(K, 16), digits(OF_G[K]), digits(KNOWN["points"]["Q"]), digits(OF_Q[K])
KEY_PAIR = {"d": D, "Qx": X, "Qy": Y}
VALID = {"Qx": X, "Qy": Y, "Result": "P (0 )"}
OFF_CURVE = {"Qx": X, "Qy": Y ^ 1, "Result": "F (2 - Point not on curve)"}
TOO_LONG = {"Qx": X + 2**256, "Qy": Y, "Result": "F (1 - Q_x or Q_y out of range)"}
EXCHANGE = {"COUNT": 0, "QCAVSx": PEER_X, "QCAVSy": PEER_Y, "dIUT": D, "QIUTx": X, "QIUTy": Y, "ZIUT": Z}
MODEL = reference_library(curve_of(spec_text(CURVE)))
R_AND_S = protocols.ecdsa_sign(MODEL, D, sha1(b"hi").digest()).hex()
SIGNED = {"Msg": b"hi".hex(), "Qx": X, "Qy": Y, "R": R_AND_S[:64], "S": R_AND_S[64:], "Result": "P (0 )"}
BIP340 = {
    "secret key": f"{D:064x}",
    "public key": f"{X:064x}",
    "aux_rand": "00" * 32,
    "message": "",
    "signature": protocols.bip340_sign(MODEL, D, b"", bytes(32)).hex(),
    "verification result": "TRUE",
}


def model_of(name):
    return reference_library(lean_plan(name, *SETTINGS[name]).curve)


def encoded(name, encoding, k, form=0):
    """Of the kth multiple of the generator, or of a point."""
    model = model_of(name)
    point = model.mul(model.generator, k) if isinstance(k, int) else k
    return encodings.forms_of(encoding, model.curve)[form].encode(model.curve, point)


def precompile(data, expected, name="a case"):
    return [{"Name": name, "Input": data.hex(), "Expected": expected.hex()}]


@cache
def hashing_files():
    model, suite = model_of(BLS), read_stated(lean_plan(BLS, *SETTINGS[BLS]).request.resolved_spec).suite
    files = {}
    for name, count in (("RO", 2), ("NU", 1)):
        elements = hashing.hash_to_field(suite, b"m", b"tag", count)
        point = hashing.map_to_subgroup(model, suite, *elements)
        x, y, *u = (each.encode().hex() for each in (*point, *elements))
        case = {"msg": "m", "P": {"x": x, "y": y}, "u": u}
        files[f"rfc9380/{name}"] = {
            "curve": "BLS12-381 G1",
            "dst": "tag",
            "randomOracle": count == 2,
            "vectors": [case],
        }
    uniform = hashing.expand_message(replace(suite, hash="shake128"), b"m", b"tag", 33)
    case = {"msg": "m", "len_in_bytes": "0x21", "uniform_bytes": uniform.hex()}
    files["rfc9380/expand"] = {"DST": "tag", "hash": "SHAKE128", "k": 128, "tests": [case]}
    mapped = encoded(BLS, "evm", point)
    return files | {"pairing/eip2537-map_fp_to_G1.json": precompile(bytes(16) + elements[0].encode(), mapped)}


def pairing_files():
    """The library's own signatures, which test_interoperation_pairings.py compares with a peer's."""
    library, secret, tag = lean("BLS12-381"), (7).to_bytes(32), (DST, len(DST))
    key, signature = (
        f"0x{each.hex()}"
        for each in (library.output(48, "bls_key", secret), library.output(96, "bls_sign", secret, b"m", 1, *tag))
    )
    signed, signers = {"message": "0x6d", "signature": signature}, {"pubkeys": [key], "messages": ["0x6d"]}
    cases = {
        "sign": ({"privkey": f"0x{secret.hex()}", "message": "0x6d"}, signature),
        "verify": (signed | {"pubkey": key}, True),
        "aggregate": ([signature], signature),
        "aggregate_verify": (signers | {"signature": signature}, True),
        "fast_aggregate_verify": (signed | {"pubkeys": [key]}, True),
        "batch_verify": (signers | {"signatures": [signature]}, True),
        "deserialization_G1": ({"pubkey": key[2:]}, True),
    }
    pair = b"".join(each.encode(each.computed("point_generator"), "evm") for each in (library, library.g2))
    return {
        f"pairing/bls-signatures/{x}.json": {"a case": {"input": y, "output": z}} for x, (y, z) in cases.items()
    } | {
        "pairing/eip2537-pairing_check.json": precompile(pair, bytes(32)),
        "pairing/eip2537-fail-pairing_check.json": precompile(pair[:-1], b"") + precompile(b"", b""),
    }


@cache
def other_files():
    """One case of each kind beyond NIST's and BIP-340's, and three in the file of Zcash."""
    one, two, three = (encoded(BLS, "evm", k) for k in (1, 2, 3))
    outside = encoded(BLS, "evm", model_of(BLS).outside_subgroup()[0]) + one
    return hashing_files() | {
        "eddsa/ed25519.inp": "".join(f"{key}: {value}\n" for key, value in EDDSA.items()).encode(),
        "pairing/zcash-g1_compressed.dat": b"".join(encoded(BLS, "zcash", k) for k in range(3)),
        "pairing/eip196-bn256Add.json": precompile(encoded(BN, "evm", 2), encoded(BN, "evm", 2)),
        "pairing/eip196-bn256ScalarMul.json": precompile(
            encoded(BN, "evm", 1) + (3).to_bytes(32) + b"cut", encoded(BN, "evm", 3)
        ),
        "pairing/eip2537-add_G1.json": precompile(one + two, three) + precompile(outside, b"", OUTSIDE),
        "pairing/eip2537-mul_G1.json": precompile(one + (2).to_bytes(32), two),
        "pairing/eip2537-fail-add_G1.json": precompile(one + two + b"\0", b""),
        "pairing/eip2537-fail-mul_G1.json": precompile(flipped(one, 0) + bytes(32), b""),
        "pairing/eip2537-fail-map_fp_to_G1.json": precompile(b"\1" + bytes(63), b""),
        **pairing_files(),
    }


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def conformance(folder, key_pairs, validations, exchanges, curve=CURVE, signatures=(SIGNED,), bip340=(BIP340,)):
    (folder / "cavp").mkdir()
    (folder / "bip340.csv").write_text("\n".join(map(",".join, [BIP340, *(each.values() for each in bip340)])))
    files = {"KeyPair.rsp": key_pairs, "PKV.rsp": validations, "KAS_ECC_CDH_PrimitiveTest.txt": exchanges}
    for name, cases in (files | {"SigVer.rsp": signatures}).items():
        lines = ["# a = comment", f"[{curve}{',SHA-1' * (cases is signatures)}]", "", "[A method]", f"N = {len(cases)}"]
        for case in cases:
            lines += ["", *(f"{key} = {v if isinstance(v, str) else format(v, '072x')}" for key, v in case.items())]
        (folder / "cavp" / name).write_text("\n".join(lines), newline="\r\n")
    command = [sys.executable, "-m", "conformance", folder, curve, "--target", "portable64"]
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT / "tools")}, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.xdist_group("encodings")
def test_right_answers_pass(tmp_path):
    write_files(tmp_path, other_files())
    result = conformance(tmp_path, [KEY_PAIR], [VALID, OFF_CURVE, TOO_LONG], [EXCHANGE])
    assert (result.returncode, result.stderr) == (0, "")
    counts = (
        "1 of 1 key pairs, 3 of 3 validations, 1 of 1 exchanges, 1 of 1 ECDSA signatures, 1 of 1 BIP-340 signatures"
    )
    assert result.stdout == f"{CURVE}: {counts}\n7 passed, 0 failed\n"


@pytest.mark.slow
@pytest.mark.xdist_group("encodings")
def test_each_wrong_answer_fails(tmp_path):
    write_files(tmp_path, other_files())
    result = conformance(
        tmp_path,
        [KEY_PAIR, KEY_PAIR | {"Qy": Y ^ 1}, {"d": D}],
        [VALID | {"Result": "F"}, OFF_CURVE | {"Result": "P"}, TOO_LONG | {"Result": "P"}, OFF_CURVE | {"Qx": "?"}],
        [EXCHANGE | {"ZIUT": Z ^ 1}, EXCHANGE | {"QIUTx": X ^ 1}],
        signatures=[SIGNED | {"Msg": "00"}, SIGNED | {"Result": "F"}],
        bip340=[BIP340 | {"aux_rand": "01" * 32}, BIP340 | {"verification result": "FALSE"}],
    )
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "1 passed, 12 failed")
    assert result.stderr.startswith(f"KeyPair.rsp:11: {CURVE}: the library's answer differs\n")


def test_missing_files_an_empty_one_and_a_curve_that_cannot_be_built_fail(tmp_path):
    result = conformance(tmp_path, [KEY_PAIR], [TOO_LONG], [EXCHANGE], "X-1", bip340=[])
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "0 passed, 11 failed")
    assert result.stderr.startswith("bip340.csv: no cases\neddsa/*: no such file\n")
    assert "\nX-1: cannot be built" in result.stderr


def passes_other_kinds(folder, changes):
    write_files(folder, other_files() | changes)
    vectors = read_vectors(folder)
    vectors.faults = [each for each in vectors.faults if not each.startswith(("cavp/", "bip340.csv"))]
    return check(vectors, lambda build: lean(build.curve, *build.settings))


@pytest.mark.slow
@pytest.mark.xdist_group("encodings")
def test_right_answers_of_the_other_kinds_pass(tmp_path, capsys):
    assert passes_other_kinds(tmp_path, {})
    *counts, total = capsys.readouterr().out.splitlines()
    assert total == "25 passed, 1 outside the subgroup refused, 0 failed"
    assert "BN254-G1: 1 of 1 EIP-196 additions, 1 of 1 EIP-196 products" in counts


def with_first(**values):
    return lambda cases: [cases[0] | values, *cases[1:]]


def within(key, **values):
    return lambda file: file | {key: with_first(**values)(file[key])}


FAULTS = {
    "another key": ("eddsa/ed25519.inp", lambda text: text.replace(b"PK: d", b"PK: e")),
    "another signature": ("eddsa/ed25519.inp", lambda text: text.replace(b"SIG: 5", b"SIG: 6")),
    "no context": ("eddsa/ed25519.inp", lambda text: text.replace(b"CTX", b"# CTX")),
    "no signature": ("eddsa/ed25519.inp", lambda text: text.replace(b"SIG", b"# SIG")),
    "no case": ("eddsa/ed25519.inp", lambda text: b"# " + text.replace(b"\n", b" ")),
    "another message to hash": ("rfc9380/RO", within("vectors", msg="n")),
    "another message to encode": ("rfc9380/NU", within("vectors", msg="n")),
    "another element": ("rfc9380/NU", within("vectors", u=["01"])),
    "another expansion": ("rfc9380/expand", within("tests", len_in_bytes="0x20")),
    "no JSON": ("rfc9380/expand", lambda file: b"{"),
    "another multiple": ("pairing/zcash-g1_compressed.dat", lambda data: flipped(data, 381)),
    "a part of a point": ("pairing/zcash-g1_compressed.dat", lambda data: data + b"\x80"),
    **{
        f"another result in {name}": (f"pairing/{name}.json", with_first(Expected="00" * size))
        for size, names in ((64, "eip196-bn256Add eip196-bn256ScalarMul"), (128, "eip2537-add_G1 eip2537-mul_G1"))
        for name in names.split()
    },
    "another image": ("pairing/eip2537-map_fp_to_G1.json", with_first(Input="00" * 64)),
    "an exception that is accepted": ("pairing/eip2537-add_G1.json", with_first(Name=OUTSIDE)),
    "a refusal that is no exception": ("pairing/eip2537-add_G1.json", lambda cases: [cases[1] | {"Name": "a case"}]),
    "a valid addition": ("pairing/eip2537-fail-add_G1.json", with_first(Input="00" * 256)),
    "a valid product": ("pairing/eip2537-fail-mul_G1.json", with_first(Input="00" * 160)),
    "a valid map": ("pairing/eip2537-fail-map_fp_to_G1.json", with_first(Input="00" * 64)),
    "another product of pairings": ("pairing/eip2537-pairing_check.json", with_first(Expected="00" * 31 + "01")),
    "a valid pair": ("pairing/eip2537-fail-pairing_check.json", with_first(Input="00" * 384)),
    **{
        f"another answer to {name}": (
            f"pairing/bls-signatures/{name}.json",
            lambda file: {"a case": file["a case"] | {"output": False}},
        )
        for name in ("sign", "verify", "aggregate", "aggregate_verify", "fast_aggregate_verify", "batch_verify")
    },
    "an unknown operation": ("pairing/eip2537-msm_G1.json", lambda nothing: precompile(b"", b"")),
}


@pytest.mark.slow
@pytest.mark.xdist_group("encodings")
@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_of_the_other_kinds_fails(fault, tmp_path, capsys):
    name, plant = FAULTS[fault]
    assert not passes_other_kinds(tmp_path, {name: plant(other_files().get(name))})
    printed = capsys.readouterr()
    assert printed.out.endswith(", 1 failed\n") and printed.err.startswith(name.split("/")[-1])
