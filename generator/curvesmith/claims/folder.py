"""All the claims about a generated library."""

from pathlib import Path

from curvesmith import pipeline
from curvesmith.claims.build import Files, generated_files, sources_among
from curvesmith.claims.code import code_obligations
from curvesmith.claims.linked import Linked, link_library, read_binary
from curvesmith.claims.native import native_obligations
from curvesmith.claims.plan import plan_obligations
from curvesmith.emit.build_inputs import read_sources
from curvesmith.plan import Plan
from curvesmith.plan.request import Source
from curvesmith.toolchain import workshop
from curvesmith_verify.smt.obligations import Obligation


def all_obligations(plan: Plan, files: Files, generated: Files, linked: Linked) -> list[Obligation]:
    return [*linked.claims, *code_obligations(plan, files, generated, linked.binary), *plan_obligations(plan)]


def folder_obligations(
    folder: Path, binary: Path | None = None, is_linked: bool | None = None
) -> tuple[list[Obligation], Linked]:
    """Without a `binary`, the folder's sources are linked by the generated Makefile."""
    plan, files = pipeline.plan_library(folder), read_sources(folder)
    if plan.request.language is not Source.C:
        return native_obligations(plan, files, binary, is_linked)
    generated = generated_files(plan, files)
    if binary:
        linked = read_binary(plan, binary)
    else:
        with workshop(sources_among(files) | {"Makefile": generated["Makefile"]}, plan.target) as shop:
            linked = link_library(plan, shop, is_linked)
    return all_obligations(plan, files, generated, linked), linked
