"""Runs the cells, here or on a cluster whose workers need not see our files."""

import tempfile
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from curvesmith import pipeline
from curvesmith.emit.build_inputs import read_sources
from curvesmith.emit.manifest import MANIFEST
from curvesmith.errors import InputError
from curvesmith.matrix.cell import Cell, CellResult, Settings, StepResult
from curvesmith.matrix.steps import generate_cell, run_cell
from curvesmith.spec.layers import standalone
from curvesmith.spec.tuning import tuning_beside
from curvesmith.workers.children import Children
from curvesmith.workers.cluster import cluster_workers
from curvesmith.workers.pool import as_they_finish, local_workers

_SPEC_FOLDER, _LIBRARY_FOLDER = "spec", "library"


def run_cells(
    cells: Sequence[Cell], settings: Settings, jobs: int | None, scheduler: str | None
) -> Generator[CellResult, None, None]:
    """Gives each result as it comes. Closing the generator ends the cells that run on this machine."""
    with local_workers(jobs) as here:
        if scheduler is None:
            yield from as_they_finish(here, (partial(run_cell, cell, settings) for cell in cells))
            return
        with cluster_workers(scheduler) as cluster:
            parcels = as_they_finish(here, (partial(_Parcel.of, cell, settings) for cell in cells))
            yield from as_they_finish(cluster, (each.run for each in parcels))


@dataclass(frozen=True)
class _Parcel:
    """A cell with the files that it reads. An output folder is ours to write, so it is generated before it goes."""

    cell: Cell
    settings: Settings
    generated: StepResult | None
    files: dict[str, bytes]

    @staticmethod
    def of(cell: Cell, settings: Settings, children: Children) -> "_Parcel":
        generated = generate_cell(cell, settings, children)
        spec, tuning = standalone(cell.spec)
        files = {f"{_SPEC_FOLDER}/{cell.spec.name}": spec}
        if tuning:
            files[f"{_SPEC_FOLDER}/{tuning_beside(cell.spec).name}"] = tuning.read_bytes()
        if cell.output:
            with suppress(InputError):  # The step that needs a missing file says so.
                library = pipeline.read_library(cell.output)[1] | read_sources(cell.output)
                library[MANIFEST] = (cell.output / MANIFEST).read_bytes()
                files |= {f"{_LIBRARY_FOLDER}/{path}": data for path, data in library.items()}
        return _Parcel(cell, settings, generated, files)

    def run(self, children: Children) -> CellResult:
        with tempfile.TemporaryDirectory(prefix="curvesmith-", ignore_cleanup_errors=True) as scratch:
            for path, data in self.files.items():
                Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, path).write_bytes(data)
            output = Path(scratch, _LIBRARY_FOLDER) if self.cell.output else None
            copy = replace(self.cell, spec=Path(scratch, _SPEC_FOLDER, self.cell.spec.name), output=output)
            return replace(run_cell(copy, self.settings, children, self.generated), cell=self.cell)
