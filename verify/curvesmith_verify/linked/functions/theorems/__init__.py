"""What each function must do, from the resolved spec alone. These statements are trusted."""

from curvesmith_verify.linked.functions.theorems import (
    chains,
    field,
    group,
    halving,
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
    "chains",
    "field",
    "group",
    "halving",
    "roots",
    "scalars",
    "signatures",
    "verifying",
    "xdh",
]
