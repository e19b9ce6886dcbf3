"""Runs the harness of a generated folder, in whichever language that is."""

from pathlib import Path

from curvesmith import host, modelling, pipeline, toolchain
from curvesmith.native_toolchain import native_workshop
from curvesmith.plan.request import Source
from curvesmith.targets.registry import lacks_only_vectors


def run_harness(folder: Path) -> toolchain.HarnessRun:
    manifest, files = pipeline.read_library(folder)
    target = pipeline.library_target(manifest, files)
    if manifest.language is not Source.C:
        with native_workshop(manifest.language, manifest.prefix, files, target) as native:
            native.require_runnable()
            return native.run_harness()
    host.require_tools(target, may_model=True)
    if lacks_only_vectors(target):
        files = modelling.modelled(pipeline.plan_library(folder), files)
    with toolchain.workshop(files, target) as workshop:
        workshop.make("programs")
        return workshop.run_harness()
