"""Checks generated libraries against the vectors of NIST, BIP-340, RFC 8032, RFC 9380, Zcash and Ethereum."""

import argparse
import sys
from functools import partial
from pathlib import Path

from conformance.checking import check
from conformance.files import read_vectors
from conformance.library import Library


def main() -> int:
    parser = argparse.ArgumentParser(prog="make conformance", description=__doc__)
    parser.add_argument("vectors", type=Path, help="holds cavp/, bip340.csv, eddsa/, rfc9380/ and pairing/")
    parser.add_argument("names", nargs="*", help="only these curves")
    parser.add_argument("--target", default="native")
    options = parser.parse_intermixed_args()
    if not options.vectors.is_dir():
        parser.error(f"{options.vectors} is not a folder")
    vectors, wanted = read_vectors(options.vectors), {name.lower() for name in options.names}
    if unknown := wanted - {case.build.curve.lower() for _, case in vectors.cases}:
        parser.error(f"no case is for {', '.join(sorted(unknown))}")
    vectors.cases = [(file, case) for file, case in vectors.cases if not wanted or case.build.curve.lower() in wanted]
    return 0 if check(vectors, partial(Library.of, target=options.target)) else 1


sys.exit(main())
