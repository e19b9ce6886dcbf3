"""Lists the claims about a library in Rust or Go."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from curvesmith import pipeline
from curvesmith.claims import functions, timing
from curvesmith.claims.build import Files, generated_files
from curvesmith.claims.code import LIFTERS, procedure_claims
from curvesmith.claims.groups import of_group
from curvesmith.claims.lanes import lane_meanings, lane_statement
from curvesmith.claims.linked import Linked, link_library, wish_for_linking
from curvesmith.claims.plan import plan_obligations
from curvesmith.emit.native.go import GoGroup, module_path
from curvesmith.emit.native.rust import RustGroup
from curvesmith.emit.native.ways import Way, Ways
from curvesmith.emit.program import Program
from curvesmith.errors import InputError
from curvesmith.facts.premises import premises_of
from curvesmith.ir.field import Routine
from curvesmith.ir.lanes import LaneRoutine
from curvesmith.language.tree import Function, Table
from curvesmith.native_toolchain import native_workshop
from curvesmith.plan import CurvePlan, Plan
from curvesmith.plan.request import Source
from curvesmith.targets.registry import makes_elf
from curvesmith.toolchain import workshop
from curvesmith_verify.code import sources
from curvesmith_verify.code.bodies import Body
from curvesmith_verify.code.routines import prove_routine, prove_scan
from curvesmith_verify.linked import go_frames
from curvesmith_verify.linked.functions import dispatch
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.program import NotAProgramError
from curvesmith_verify.linked.timing.proof import Timing
from curvesmith_verify.smt.obligations import Obligation, refuted
from curvesmith_verify.smt.verdict import Level
from curvesmith_verify.vectors.routines import interface_of

_MOST_STEERING_BYTES = 4096
_R = TypeVar("_R", Routine, LaneRoutine)


def native_obligations(
    plan: Plan, files: Files, binary: Path | None = None, is_linked: bool | None = None
) -> tuple[list[Obligation], Linked]:
    """Of the sources in `files`. Without a `binary`, those are linked."""
    program, is_linked = Program.of(plan), True if binary else wish_for_linking(is_linked)
    theorems = _theorems(plan, None if binary else is_linked) if is_linked is not False else Linked()
    try:
        code = _of_binary(program, binary.read_bytes() if binary else _linked(program, files, is_linked), is_linked)
    except NotAProgramError as error:
        raise InputError(f"cannot prove {binary or 'the linked code'}: {error}") from None
    listed = [*code.claims, *theorems.claims, *_compared(plan, files), *plan_obligations(plan)]
    return listed, Linked(left_out=theorems.left_out | code.left_out)


def _compared(plan: Plan, files: Files) -> Iterator[Obligation]:
    generated = pipeline.native_sources(plan, pipeline.render_library(plan))
    for path in sorted({*files, *generated}):
        if path not in generated:
            yield refuted("source", f"{path} is generated", "it is not, and could be built with those that are")
        elif path not in files:
            yield refuted("source", f"{path} is there", "it is missing")
        else:
            proof = partial(sources.require_same_text, path, files[path], generated[path])
            yield Obligation("source", f"{path} is the generated code", proof, Level.COMPARED)


def _theorems(plan: Plan, is_linked: bool | None) -> Linked:
    """They are proved of the same procedures printed as C, since Rust and Go keep no trace of a routine's calls."""
    files = generated_files(plan, {})
    with workshop(files, plan.target) as shop:
        linked = link_library(plan, shop, is_linked)
    of_c_alone = (*(f"{name} {text}" for name, text in dispatch.STATEMENTS.items()), functions.FORWARDING)
    claims = [each for each in linked.claims if each.kind != timing.KIND and not each.claim.endswith(of_c_alone)]
    claims += [replace(x, claim=f"printed as C, {x.claim}") for x in procedure_claims(plan, files)] if claims else []
    of_paths = [each.folder.replace("/", "_") + name for each in plan.groups for name in dispatch.STATEMENTS]
    left_out = linked.left_out.get(functions.KIND, []) + of_paths * bool(claims and plan.target.paths)
    return Linked([replace(each, level=Level.PROCEDURES) for each in claims], None, {functions.KIND: left_out})


def _linked(program: Program, files: Files, is_linked: bool | None) -> bytes | None:
    plan, has_assembly = program.plan, bool(program.plan.target.platform.triple.startswith(("x86_64", "aarch64")))
    if not has_assembly and (is_linked is False or plan.target.platform.triple or not makes_elf()):
        return None
    with native_workshop(plan.request.language, plan.prefix, files, plan.target) as shop:
        return shop.link()


def _of_binary(program: Program, binary: bytes | None, is_linked: bool | None) -> Linked:
    return sum((_of_one_group(each, program, binary, is_linked) for each in program.groups), Linked())


def _of_one_group(program: Program, root: Program, binary: bytes | None, is_linked: bool | None) -> Linked:
    plan, module = program.plan, program.library.module
    secret = timing.timed_exports(module)
    if not binary:
        return Linked(left_out={timing.KIND: [*map(module.label, secret)]})
    names = _InRust(program, binary) if plan.request.language is Source.RUST else _InGo(program, root, binary)
    if names.timing(secret[0]).symbol not in load_code(binary).program.symbols:
        raise NotAProgramError(f"it does not have the functions of this library; build {names.probe}")
    timed = [x for x in secret if not any(map(timing.is_pool, x.parameters))] * (is_linked is not False)
    claims = [timing.timing_claim(plan, module, each, binary, names.timing(each)) for each in timed]
    claims += of_group(plan, [*_scalar_claims(plan, names, binary), *_lane_claims(program, names, binary)])
    return Linked(claims, None, {timing.KIND: [module.label(each) for each in secret if each not in timed]})


class _InRust:
    probe, assembler = "the crate's example proof_entries", "rustc"

    def __init__(self, program: Program, binary: bytes) -> None:
        self._plan, self._symbols, self._group = program.plan, load_code(binary).program.symbols, RustGroup(program)
        self._module = program.library.module
        self.ways: Ways = self._group.ways

    def routine(self, way: Way, name: str) -> str:
        return self._group.symbol_start(way) + name

    def timing(self, export: Function) -> Timing:
        setting = self._mangled("CHOSEN_PATH")
        values = range(1, 1 + len(self._plan.target.paths)) if setting else (0,)
        return Timing(self._module.symbol(export), (), self._mangled("declassify"), 0, 0, setting, values)

    def _mangled(self, name: str) -> str:
        crate = self._plan.root_prefix.lower()
        pattern = re.compile(rf"_(ZN|R).*{len(crate)}{crate}7runtime.*{len(name)}{name}")
        return next(filter(pattern.match, self._symbols), "")


class _InGo:
    """G2 calls the functions of G1, and takes its path and its `declassify` from there."""

    probe, assembler = "the module's program low/entries", "Go"

    def __init__(self, program: Program, root: Program, binary: bytes) -> None:
        self._plan, self._symbols, self._group = program.plan, load_code(binary).program.symbols, GoGroup(program)
        self._start, self._root_start, self.ways = _start_in_go(program), _start_in_go(root), self._group.ways
        self._routines = {name: entry.name for name, entry, _ in self._group.entries()}
        names = [*_steering(program, self._group), *(() if program is root else _steering(root, GoGroup(root)))]
        self._unchanged = [each for each in (*names, "runtime.writeBarrier") if each in self._symbols]

    def routine(self, _: Way, name: str) -> str:
        return f"{self._start}{self._routines[name]}.abi0"

    def timing(self, export: Function) -> Timing:
        setting = own if (own := f"{self._root_start}chosenPath") in self._symbols else ""
        values = range(len(self._plan.target.paths) or 2) if setting else (0,)
        symbol = self._start + self._group.declarations.wrapper_name(export)
        return Timing(symbol, (), f"{self._root_start}declassify", 0, 0, setting, values, unchanged=self._unchanged)


def _start_in_go(program: Program) -> str:
    return f"{module_path(program.plan)}/low."


def _steering(program: Program, group: GoGroup) -> list[str]:
    """Go has no constant arrays. The tables that steer a loop are small, and any other may as well be unknown."""
    declarations, sizes = group.declarations, program.library.module.sizes
    tables = (x for items in declarations.placement.contents.values() for x in items if isinstance(x, Table))
    small = (declarations.name_of(each) for each in tables if sizes.bytes(each.type) <= _MOST_STEERING_BYTES)
    return [_start_in_go(program) + each for each in (*small, "isChecking")]


def _kept(routines: list[_R], names: _InRust | _InGo, way: Way, binary: bytes) -> list[_R]:
    """The linker drops a routine that only dead code or an assertion calls. If none is left, each claim must fail."""
    symbols = load_code(binary).program.symbols
    return [each for each in routines if names.routine(way, each.name) in symbols] or routines


def _scalar_claims(plan: Plan, names: _InRust | _InGo, binary: bytes) -> Iterator[Obligation]:
    if not (file := names.ways.assembly_file) or Way.ASSEMBLY not in names.ways.listings:
        return
    present = {each.name for each in names.ways.listings[Way.ASSEMBLY].functions}
    lifter, remark = LIFTERS[file.printer.language][0], f"as {names.assembler} assembles it"
    read = partial(go_frames.read_in_go, lifter) if isinstance(names, _InGo) else lifter
    meaning, field_routines = premises_of(plan).meaning, {each.name for each in plan.field_routines}
    for routine in _kept([each for each in file.routines if each.name in present], names, Way.ASSEMBLY, binary):
        reader = partial(read, binary, names.routine(Way.ASSEMBLY, routine.name))
        proof = partial(prove_routine, reader, routine, meaning if routine.name in field_routines else None)
        yield Obligation("code", f"{routine.name} computes its proved IR, {remark}", proof, Level.OBJECT)
    for scan, name in ((each, f"{each.type}_lookup") for each in file.scans):
        if isinstance(plan, CurvePlan) and name in present and (counts := plan.scanned_sizes(scan.type)):
            reader = partial(read, binary, names.routine(Way.ASSEMBLY, name))
            claim = f"{name} gives the indexed one of {' or '.join(map(str, counts))} entries, {remark}"
            yield Obligation(
                "code", claim, partial(prove_scan, reader, scan.words, counts, file.unit.word_bits), Level.OBJECT
            )


def _lane_claims(program: Program, names: _InRust | _InGo, binary: bytes) -> Iterator[Obligation]:
    if not program.lanes:
        return
    routines, premises = [*map(interface_of, program.lanes.lane_routines)], premises_of(program.plan)
    for routine in _kept([each for each in routines if each.name in names.ways.on_vectors], names, Way.LANES, binary):
        (claim, prove), symbol = lane_statement(routine, premises), names.routine(Way.LANES, routine.name)
        proof = (
            partial(_on_body, prove, routine, binary, symbol)
            if isinstance(names, _InGo)
            else partial(prove, binary, symbol)
        )
        yield Obligation("code", f"{routine.name} {claim}, as {names.assembler} assembles it", proof, Level.OBJECT)
    yield from lane_meanings(program.plan, premises, routines, "the lanes")


def _on_body(prove: Callable[[bytes, Body], None], routine: LaneRoutine, binary: bytes, symbol: str) -> None:
    prove(binary, go_frames.body_of(binary, symbol, len(routine.parameters), returns=False))
