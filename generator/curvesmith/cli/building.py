"""The steps of `build` up to its proofs. Nothing is written to the library's folder yet."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from curvesmith import host, modelling, pipeline, toolchain
from curvesmith.budget.estimate import all_weights
from curvesmith.claims.folder import all_obligations
from curvesmith.claims.linked import link_library
from curvesmith.claims.native import native_obligations
from curvesmith.cli.output import step
from curvesmith.emit import folder
from curvesmith.emit.facts import Facts
from curvesmith.emit.manifest import MANIFEST, Language, Manifest
from curvesmith.emit.single.files import single_paths
from curvesmith.errors import CheckError
from curvesmith.footprint import size_text, stack_text
from curvesmith.native_toolchain import native_workshop
from curvesmith.plan import Plan
from curvesmith.targets.registry import lacks_only_vectors
from curvesmith.weighing import weigh
from curvesmith_verify.smt.obligations import Obligation


@dataclass(frozen=True)
class Built:
    files: dict[str, bytes]
    facts: Facts
    claims: list[Obligation]


def render(plan: Plan, bindings: Sequence[Language] = (), single_file: bool = False) -> dict[str, bytes]:
    with step(f"Generating {plan.name} for {plan.target.name}"):
        return pipeline.render_library(plan, bindings, single_file)


def build_in_c(
    plan: Plan, bindings: Sequence[Language], destination: Path, is_linked: bool | None, single_file: bool = False
) -> Built:
    host.require_tools(plan.target, may_model=True)
    files = render(plan, bindings, single_file)
    products = Manifest.model_validate_json(files[MANIFEST]).products[: 1 + plan.target.platform.is_hosted]
    folder.plan_changes(destination, files | dict.fromkeys(products, b""))
    with toolchain.workshop(files, plan.target) as workshop:
        with step("Compiling"):
            workshop.make("all", "programs")
        is_modelled = lacks_only_vectors(plan.target)
        with step("Testing"):
            harness = _passed(modelling.run_harness(plan, files) if is_modelled else workshop.run_harness())
        sizes = [("Size", size_text(workshop.folder / "obj/src"))]
        if plan.target.name in all_weights():
            sizes += weigh(plan, workshop)
        elif not is_modelled:
            sizes.append(("Stack", stack_text(workshop.make("usage"))))
        made = (name for name in products if (workshop.folder / name).exists())  # bare metal has no shared library
        built = files | {name: (workshop.folder / name).read_bytes() for name in made}
        linked = link_library(plan, workshop, is_linked)
    if single_file:
        _test_single_file(plan, files)
    return Built(built, [*sizes, harness], all_obligations(plan, built, files, linked))


def _test_single_file(plan: Plan, files: dict[str, bytes]) -> None:
    makefile = f"override SOURCES := {single_paths(plan.prefix)[0]}\n".encode() + files["Makefile"]
    with toolchain.workshop(files | {"Makefile": makefile}, plan.target) as workshop, step("Testing the single file"):
        workshop.make("programs")
        if not lacks_only_vectors(plan.target):
            _passed(workshop.run_harness())


def build_natively(plan: Plan, destination: Path, is_linked: bool | None) -> Built:
    files = render(plan)
    folder.plan_changes(destination, files)
    with native_workshop(plan.request.language, plan.prefix, files, plan.target) as shop, step("Compiling and testing"):
        shop.require_runnable()
        facts = [("Compiler", shop.version), _passed(shop.run_harness())]
    with step("Reading the code"):
        return Built(files, facts, native_obligations(plan, pipeline.native_sources(plan, files), None, is_linked)[0])


def _passed(harness: toolchain.HarnessRun) -> tuple[str, str]:
    if not harness.succeeded:
        raise CheckError(f"the harness failed, and nothing was written:\n{harness.output}")
    return "Harness", harness.output
