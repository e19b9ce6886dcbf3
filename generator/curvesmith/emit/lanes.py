"""The routines on vectors that a module calls, with their file of assembly and what their header declares."""

from dataclasses import dataclass

from curvesmith.backends.needs import needs_of_signature
from curvesmith.ir.lanes import LaneRoutine
from curvesmith.language.module import Module
from curvesmith.language.types import Record
from curvesmith.plan import Plan
from curvesmith.targets.target import LaneCode


def lanes_path(plan: Plan) -> str:
    return f"src/{plan.prefix}_lanes.S"


@dataclass(frozen=True)
class LaneFile:
    path: str
    lane_routines: list[LaneRoutine]
    lane_records: list[Record]
    code: LaneCode

    @staticmethod
    def of(plan: Plan, module: Module) -> "LaneFile | None":
        called = module.functions()
        routines = [each.lane_routine() for each in called if each.lane_routine]
        if not routines or not plan.target.vectors:
            return None
        needed = (x for each in called for x in needs_of_signature(each) if isinstance(x, Record))
        records = [*dict.fromkeys(each for each in needed if each.runtime_header == "lanes")]
        return LaneFile(lanes_path(plan), routines, records, plan.target.vectors.print(plan.prefix, routines))
