"""Which code can run each routine that a module calls: portable code, assembly, or either by the CPU."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from curvesmith.backends.listing import Listing, read_listing
from curvesmith.emit.program import Program
from curvesmith.emit.units import MATRIX_FUNCTIONS, CodeFile, code_files, code_paths
from curvesmith.ir.field import Routine
from curvesmith.ir.word import Kernel
from curvesmith.language.tree import Function
from curvesmith.targets.calls import kernel_routines
from curvesmith.targets.target import Language

_ASSEMBLY = (Language.X86_64, Language.AARCH64)


class Way(Enum):
    """Each but the first names a file."""

    PORTABLE = "portable"
    CARRYLESS = "carryless"  # the portable code of a binary field, on the CPU's own product
    ASSEMBLY = "assembly"
    CALLS = "calls"  # portable code whose kernels are assembly
    LANES = "lanes"


@dataclass(frozen=True)
class Ways:
    """Path 0 is portable. Any other way needs path 1, but for the lanes, which need the last."""

    program: Program
    functions: Sequence[Function]  # of the module, that are reached

    @property
    def architecture(self) -> str:
        """Empty for a portable target."""
        return self.program.plan.target.platform.triple.partition("-")[0].replace("wasm32", "")

    @property
    def has_fallback(self) -> bool:
        """Whether the procedures can do without the target's CPU."""
        target = self.program.plan.target
        return bool(target.paths) or not self.program.lanes

    @cached_property
    def _files(self) -> list[CodeFile]:
        """Those of the best path. A dispatching library's others have the same code, or none but portable."""
        plan = self.program.plan
        best = [*code_paths(plan).values()][-1]
        return best + [each for each in code_files(plan) if each.unit.prefix == plan.prefix and each not in best]

    @cached_property
    def routines(self) -> dict[str, Function]:
        """The routines and scans, by their own names. Those on vectors are not among them."""
        names = {name for each in self._files for name in each.functions} - {*MATRIX_FUNCTIONS}
        named = ((each.routine.name if each.routine else each.name, each) for each in self.functions)
        return {name: each for name, each in named if name in names and each.body is None}

    @cached_property
    def on_vectors(self) -> dict[str, Function]:
        return {each.name: each for each in self.functions if each.lane_routine}

    @cached_property
    def best(self) -> dict[str, Way]:
        def way(file: CodeFile) -> Way:
            if file.printer.language is Language.C:
                return Way.CARRYLESS if file.is_binary and self.architecture else Way.PORTABLE
            return Way.ASSEMBLY if file.printer.language in _ASSEMBLY else Way.CALLS

        found = {name: way(each) for each in self._files for name in each.functions if name in self.routines}
        return found | dict.fromkeys(self.on_vectors, Way.LANES)

    def taking(self, way: Way) -> list[Function]:
        return [each for name, each in (self.routines | self.on_vectors).items() if self.best[name] is way]

    @cached_property
    def kernels(self) -> dict[Kernel, Routine]:
        """In assembly, that the way of calls needs."""
        used = {step.kernel for each in self.taking(Way.CALLS) if each.routine for step in each.routine.steps()}
        listed = (x for each in self._files if each.unit.callers for x in kernel_routines(each.unit).items())
        return {kernel: routine for kernel, routine in listed if kernel in used}

    @cached_property
    def assembly_file(self) -> CodeFile | None:
        return next((each for each in self._files if each.printer.language in _ASSEMBLY), None)

    @cached_property
    def listings(self) -> dict[Way, Listing]:
        wanted = {name for name, way in self.best.items() if way in (Way.ASSEMBLY, Way.LANES)}
        wanted |= {each.name for each in self.kernels.values()}
        file, lanes = self.assembly_file, self.program.lanes
        texts = {Way.ASSEMBLY: file and file.text(self.program.plan.prefix), Way.LANES: lanes and lanes.code.text}
        listings = {way: read_listing(text).of(wanted) for way, text in texts.items() if text}
        return {way: each for way, each in listings.items() if each.functions}
