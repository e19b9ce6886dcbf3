"""What each function must do, from the resolved spec alone. These statements are trusted."""

from curvesmith_verify.linked.functions.theorems import (
    batches,
    chains,
    eddsa,
    encodings,
    field,
    group,
    halving,
    hashing,
    ratios,
    ristretto,
    roots,
    scalars,
    signatures,
    verifying,
    xdh,
)
from curvesmith_verify.linked.functions.theorems.theorem import EXPORTS, PROCEDURES

__all__ = [
    "EXPORTS",
    "PROCEDURES",
    "batches",
    "chains",
    "eddsa",
    "encodings",
    "field",
    "group",
    "halving",
    "hashing",
    "ratios",
    "ristretto",
    "roots",
    "scalars",
    "signatures",
    "verifying",
    "xdh",
]
