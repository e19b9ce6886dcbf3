"""The two programs in fixtures/peers, which take a peer's name and a curve's.

Each line of their input is a request and its operands, in hexadecimal. The answer is a line, empty for a refusal.

    multiple K, decode BYTES, hash MESSAGE DST, encode MESSAGE DST    the point in each of the peer's forms
    pair A B                                                          e([A]G1, [B]G2)
    sign MATERIAL MESSAGE DST                                         the secret, whose `info` is the message; the key;
                                                                      a basic and an augmented signature; a proof
"""

import os
import subprocess
from functools import cache

from support import ROOT, need_program

SOURCES, BUILD = ROOT / "tests/fixtures/peers", ROOT / "build/peers"


@cache
def program(is_go):
    """Its own package manager downloads the peers."""
    if is_go:
        need_program("go", "golang-go")
        command, kept = ["go", "build", "-buildvcs=false", "-o", BUILD / "gnark"], {"GOCACHE": str(BUILD / "go")}
        subprocess.run(command, cwd=SOURCES / "go", env=os.environ | kept, check=True)
        return BUILD / "gnark"
    need_program("cargo")
    subprocess.run(["cargo", "build", "--quiet", "--target-dir", BUILD], cwd=SOURCES / "rust", check=True)
    return BUILD / "debug/peers"


def ask(peer, curve, request, operands):
    lines = "".join(" ".join([request, *(part.hex() for part in each)]) + "\n" for each in operands)
    output = subprocess.check_output([program(peer == "gnark-crypto"), peer, curve], input=lines, text=True)
    return [[*map(bytes.fromhex, line.split())] for line in output.splitlines()]
