"""Runs libFuzzer, with ASan and UBSan, on generated parsers, and atheris on the spec reader."""

import argparse
import sys
from collections.abc import Iterator

from curvesmith.spec.document import shipped_specs
from fuzzing import parsers, standards
from fuzzing.programs import HERE, survives, write_seeds


def fuzz_specs(seconds: float) -> Iterator[bool]:
    write_seeds("specs", (path.read_bytes() for path in shipped_specs().values()))
    yield survives("specs", [sys.executable, str(HERE / "specs.py")], seconds, 2048)


PARTS = {"parsers": parsers.fuzz, "standards": standards.fuzz, "specs": fuzz_specs}


def main() -> int:
    parser = argparse.ArgumentParser(prog="make fuzz OPTIONS=...", description=__doc__)
    parser.add_argument(
        "--only",
        choices=PARTS,
        help="standards is other libraries' encodings, keys in DER, EdDSA, batches, RFC 9380 and 9496, recovery, "
        "and the keys of a spec for these",
    )
    parser.add_argument("--seconds", type=int, default=600, help="for each of the three")
    options = parser.parse_args()
    results = [each for name, fuzz in PARTS.items() if options.only in (None, name) for each in fuzz(options.seconds)]
    return 0 if all(results) else 1


sys.exit(main())
