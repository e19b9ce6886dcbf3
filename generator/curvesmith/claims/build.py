"""Lists the claims that what a folder builds is what was read: the files that are only compared, and the libraries."""

from collections.abc import Iterator, Mapping
from functools import partial

from curvesmith import pipeline
from curvesmith.emit.build_inputs import BUILD_FILES, HEADER_SUFFIXES, OVERRIDING_MAKEFILES
from curvesmith.emit.integration import stamped_paths
from curvesmith.emit.lanes import lanes_path
from curvesmith.emit.library import build_files
from curvesmith.emit.program import Program
from curvesmith.emit.single.files import SINGLE_FOLDER, single_files, single_paths
from curvesmith.emit.sources import source_files
from curvesmith.emit.units import code_files
from curvesmith.errors import InputError
from curvesmith.plan import Plan
from curvesmith_verify.code import sources
from curvesmith_verify.smt.obligations import Obligation, refuted
from curvesmith_verify.smt.verdict import Level, require

Files = Mapping[str, bytes]

_SEARCHED = ("src/", "include/", f"{SINGLE_FOLDER}/")  # for headers


def generated_files(plan: Plan, present: Files) -> Files:
    """The sources and the build files. Only those of bindings need the whole library rendered."""
    if bindings := [language for path, language in BUILD_FILES.items() if language and path in present]:
        return pipeline.render_library(plan, bindings)
    program = Program.of(plan)
    texts = source_files(plan, program)
    return {path: text.encode() for path, text in (texts | build_files(program, texts)).items()}


def sources_among(files: Files) -> dict[str, bytes]:
    return {path: data for path, data in files.items() if path.startswith(("src/", "include/"))}


def read_paths(plan: Plan) -> list[str]:
    """Of the files whose code is proved as it is, and not compared."""
    return [path for each in plan.groups for path in (lanes_path(each), *(x.path for x in code_files(each)))]


def compared_files(plan: Plan, files: Files, generated: Files) -> Iterator[Obligation]:
    units, expected = read_paths(plan), sources_among(generated)
    joined = single_paths(plan.prefix)
    for path in sorted(files.keys() - generated.keys()):
        if path in OVERRIDING_MAKEFILES:
            yield refuted("build", f"{path} is generated", "it is not, and make reads it instead of the Makefile")
        elif path.endswith(HEADER_SUFFIXES) and path.startswith(_SEARCHED) and path not in joined:
            yield refuted("source", f"{path} is generated", "it is not, and could stand in for a header that is")
    for path, data in expected.items():
        if path not in files:
            yield refuted("source", f"{path} is there", "it is missing")
        elif path not in units:
            claim = f"{path} is the generated code, apart from comments and layout"
            yield Obligation("source", claim, partial(sources.require_same_tokens, files[path], data), Level.COMPARED)
    for path in (each for each in BUILD_FILES if each in files and each in generated):
        proof = partial(sources.require_same_text, path, files[path], generated[path])
        yield Obligation("build", f"{path} is the generated one", proof, Level.COMPARED)
    if any(each in files for each in joined):
        yield from _compared_single_files(plan.prefix, files, [path for path in expected if path in files])


def _compared_single_files(prefix: str, files: Files, paths: list[str]) -> Iterator[Obligation]:
    """With the sources as they are now, since it is those that are proved."""
    texts = {path: files[path].decode("utf-8-sig", errors="replace").replace("\r\n", "\n") for path in paths}
    try:
        joined = single_files(prefix, texts)
    except InputError as error:
        yield refuted("source", f"the sources give {SINGLE_FOLDER}/", str(error))
        return
    for path, text in joined.items():
        if path in files:
            claim = f"{path} is what the sources give, apart from comments and layout"
            proof = partial(sources.require_same_tokens, files[path], text.encode())
            yield Obligation("source", claim, proof, Level.COMPARED)
        else:
            yield refuted("source", f"{path} is there", "it is missing")


def built_libraries(plan: Plan, files: Files, generated: Files) -> tuple[list[Obligation], bool]:
    """Also whether one is from before the sources were edited. Then the generated ones must be proved too."""
    paths = stamped_paths(sources_among(generated))
    now, before = ({sources.stamp_of(b"".join(x.get(path, b"") for path in paths))} for x in (files, generated))
    listed, is_older = [], False
    for name in (f"lib{plan.prefix}.{suffix}" for suffix in ("a", "so")):
        if name in files:
            stamps = sources.stamps_in(files[name])
            is_older |= now != before == stamps
            origin = "the sources as they were generated" if now != before == stamps else "these sources"
            proof = partial(require, stamps in (now, before), "it has no stamp of them; run make again, or remove it")
            listed.append(Obligation("build", f"{name} was built from {origin}", proof, Level.COMPARED))
    return listed, is_older
