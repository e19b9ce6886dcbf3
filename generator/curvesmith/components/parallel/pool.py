"""The caller's pool of threads, as procedures see it."""

from typing import Any

from curvesmith.language import Value
from curvesmith.language.types import SIZE, Member, Record

HEADER = "parallel"
_POOL = Record("pool", (Member("workers", SIZE, is_public=True),), is_public=True, runtime_header=HEADER)


class Pool(Value):
    workers: int

    @staticmethod
    def record(owner: Any) -> Record:
        return _POOL
