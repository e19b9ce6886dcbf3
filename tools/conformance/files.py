"""Which files a folder of vectors holds, and who reads each."""

from dataclasses import dataclass, field
from pathlib import Path

from conformance import bip340, bls, eddsa, ethereum, hashing, nist, zcash
from conformance.cases import Case, Reader

_READERS: dict[str, Reader] = {
    **{f"cavp/{name}": nist.read for name in nist.KINDS},
    "bip340.csv": bip340.read,
    "eddsa/*": eddsa.read,
    "rfc9380/*": hashing.read,
    "pairing/zcash-*": zcash.read,
    "pairing/eip19[67]-*": ethereum.read,
    "pairing/eip2537-*": ethereum.read,
    "pairing/bls-signatures/*": bls.read,
}
MALFORMED = KeyError, ValueError, TypeError, AttributeError, OverflowError


@dataclass
class Vectors:
    cases: list[tuple[str, Case]] = field(default_factory=list)  # each with the name of its file
    faults: list[str] = field(default_factory=list)  # of whole files


def read_vectors(folder: Path) -> Vectors:
    vectors = Vectors()
    for pattern, read in _READERS.items():
        paths = sorted(folder.glob(pattern))
        vectors.faults += [f"{pattern}: no such file"] * (not paths)
        for path in paths:
            try:
                cases = list(read(path))
            except (OSError, *MALFORMED) as error:
                vectors.faults.append(f"{path.name}: cannot be read: {error}")
            else:
                vectors.cases += [(path.name, each) for each in cases]
                vectors.faults += [f"{path.name}: no cases"] * (not cases)
    return vectors
