"""A plan's module, with the files that its parts go to and the stack that they take."""

from dataclasses import dataclass, replace

from curvesmith.backends.c.functions import Wipes
from curvesmith.backends.c.linking import Linking
from curvesmith.components.component import Library
from curvesmith.emit.lanes import LaneFile
from curvesmith.emit.stack import body_depths, function_stacks, lone_routines
from curvesmith.language.stack import Depth
from curvesmith.plan import Plan


@dataclass(frozen=True)
class Program:
    plan: Plan
    library: Library
    linking: Linking
    wipes: Wipes
    stacks: dict[str, Depth]  # of each export, as an application calls it
    lanes: LaneFile | None
    g2: "Program | None" = None  # of a library with a pairing

    @staticmethod
    def of(plan: Plan) -> "Program":
        """Of a whole library. That of G2 is a part of it."""
        whole = Program._alone(plan, None)
        return replace(whole, g2=Program._alone(plan.g2, whole)) if plan.g2 else whole

    @staticmethod
    def _alone(plan: Plan, g1: "Program | None") -> "Program":
        library = Library.declared(plan, g1=g1.library if g1 else None)
        lanes = LaneFile.of(plan, library.module)
        depths = body_depths(plan, library.module, lanes.code.stack_bytes if lanes else {}, g1.stacks if g1 else {})
        stacks = function_stacks(plan, library.module, depths)
        wipes = Wipes(depths, lone_routines(plan, library.module))
        return Program(plan, library, Linking(library.module), wipes, stacks, lanes)

    @property
    def groups(self) -> list["Program"]:
        return [self, *filter(None, [self.g2])]

    @property
    def runtime_headers(self) -> list[str]:
        """Of the external functions that the library calls."""
        return [*dict.fromkeys(each.declaration.runtime_header for each in self.linking.called)]
