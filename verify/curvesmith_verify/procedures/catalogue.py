"""The theorems, each with its hints."""

from curvesmith_verify.procedures.hints import (
    affine_batches,
    batches,
    buckets,
    digits,
    field,
    ladders_in_lanes,
    multiples,
    multiples_in_lanes,
    pippenger,
    queue_in_lanes,
    schedules,
    tables,
)
from curvesmith_verify.procedures.notes import Export

__all__ = [
    "BY_INVARIANTS",
    "affine_batches",
    "batches",
    "buckets",
    "digits",
    "field",
    "ladders_in_lanes",
    "multiples",
    "multiples_in_lanes",
    "pippenger",
    "queue_in_lanes",
    "schedules",
    "tables",
]

BY_INVARIANTS = Export.exports
