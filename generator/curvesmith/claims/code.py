"""Lists the claims about a library's files as they are now, from the plan that they were generated from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from curvesmith.claims.build import Files, built_libraries, compared_files, generated_files, read_paths, sources_among
from curvesmith.claims.functions import is_read_linked
from curvesmith.claims.groups import of_group
from curvesmith.claims.lanes import lane_claims
from curvesmith.emit.lanes import LaneFile
from curvesmith.emit.program import Program
from curvesmith.emit.units import MATRIX_FUNCTIONS, CodeFile, code_files, table_scans
from curvesmith.facts.premises import premises_of
from curvesmith.ir.gcd_contract import GcdContract
from curvesmith.plan import CurvePlan, Plan
from curvesmith.targets.calls import kernel_routines
from curvesmith.targets.layout import calling_steps
from curvesmith.targets.target import Language
from curvesmith.toolchain import NotCompiledError, Workshop, workshop
from curvesmith_verify.code import arm, avr, c_functions, layouts, riscv, sources, thumb, x86
from curvesmith_verify.code.bodies import Body
from curvesmith_verify.code.c_unit import STUB_HEADERS, stub_macros
from curvesmith_verify.code.call import Call, Reader
from curvesmith_verify.code.divsteps import prove_divstep, prove_packing
from curvesmith_verify.code.expansions import FlaglessTerms, HalvedTerms
from curvesmith_verify.code.frames import require_same_frame
from curvesmith_verify.code.kernel_calls import prove_calls
from curvesmith_verify.code.powers import prove_power
from curvesmith_verify.code.routines import prove_routine, prove_scan
from curvesmith_verify.code.terms import Terms
from curvesmith_verify.code.word_functions import prove_stand_ins
from curvesmith_verify.code.x86_state import WINDOWS
from curvesmith_verify.linked.binary.routines import prove_linked_routine
from curvesmith_verify.linked.functions.kernel_calls import prove_linked_calls
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.smt.obligations import Obligation, refuted
from curvesmith_verify.smt.premises import FieldPremises
from curvesmith_verify.smt.verdict import Level

_FileReader = tuple[str, Callable[[Workshop, str], Iterator[Obligation]]]
LIFTERS: dict[Language, tuple[Callable[[bytes, str | Body, Call], None], str]] = {
    Language.X86_64: (x86.run_function, "EM_X86_64"),
    Language.AARCH64: (arm.Aarch64.run_function, arm.Aarch64.machine),
    **dict.fromkeys((Language.THUMB, Language.THUMB_1), (thumb.Thumb.run_function, thumb.Thumb.machine)),
    Language.RISCV: (riscv.RiscV.run_function, riscv.RiscV.machine),
    Language.AVR: (avr.Avr.run_function, avr.Avr.machine),
}
_TERMS: dict[Language, type[Terms]] = {Language.THUMB_1: HalvedTerms, Language.RISCV: FlaglessTerms}


def code_obligations(
    plan: Plan, files: Files, generated: Files | None = None, binary: bytes | None = None
) -> list[Obligation]:
    """`generated` has the files that the plan gives, if the caller has them already.

    A routine in assembly is read from the linked `binary`, if that has it.
    """
    generated = generated or generated_files(plan, files)
    originals = sources_among(generated)
    stamps, is_older = built_libraries(plan, files, generated)
    listed = [*compared_files(plan, files, generated), *stamps]
    listed += _proved_files(plan, {path: files[path] for path in originals if path in files}, originals, binary)
    if is_older:
        claims = _proved_files(plan, originals, originals)
        edited = [each for each in read_paths(plan) if files.get(each) != originals.get(each)]
        listed += [replace(x, claim=f"as generated, {x.claim}") for x in claims if any(y in x.claim for y in edited)]
    return listed


def _proved_files(plan: Plan, files: Files, originals: Files, binary: bytes | None = None) -> list[Obligation]:
    lanes = [each.lanes for each in Program.of(plan).groups] if plan.target.vectors else [None] * len(plan.groups)
    pairs = zip(plan.groups, lanes, strict=True)
    return [x for each, own in pairs for x in of_group(each, _of_one_group(each, own, files, originals, binary))]


def _of_one_group(
    plan: Plan, lanes: LaneFile | None, files: Files, originals: Files, binary: bytes | None
) -> list[Obligation]:
    prefix, premises = plan.prefix, premises_of(plan)
    readers: list[_FileReader] = [
        *(
            (each.path, partial(_unit_claims, plan, premises, each, originals[each.path], binary))
            for each in code_files(plan)
        ),
        (f"src/{prefix}_internal.h", partial(_header_claims, plan, premises)),
    ]
    if lanes:
        readers.append((lanes.path, partial(lane_claims, plan, premises, lanes, originals[lanes.path], binary)))
    return _read_files(plan, files, [*readers, *_procedure_readers(plan, premises)])


def procedure_claims(plan: Plan, files: Files) -> list[Obligation]:
    """About the procedures that are proved from their C text, and that the theorems take as summaries."""
    return [x for each in plan.groups for x in _read_files(each, files, _procedure_readers(each, premises_of(each)))]


def _procedure_readers(plan: Plan, premises: FieldPremises) -> Iterator[_FileReader]:
    # A field alone has all its procedures in one file.
    powers, divsteps = ("power", "divsteps") if isinstance(plan, CurvePlan) else ("field", "field")
    yield f"src/{plan.prefix}_{powers}.c", partial(_power_claims, plan, premises)
    if any(isinstance(each, GcdContract) for each in plan.contracts):
        yield f"src/{plan.prefix}_{divsteps}.c", partial(_divstep_claims, plan)


def _read_files(plan: Plan, files: Files, readers: Iterable[_FileReader]) -> list[Obligation]:
    listed: list[Obligation] = []
    stubs = {f"stubs/{name}": f"#pragma once\n{text}".encode() for name, text in STUB_HEADERS.items()}
    with workshop({**files, **stubs}, plan.target) as shop:
        for path, read in (each for each in readers if each[0] in files):
            try:
                listed += read(shop, path)
            except NotCompiledError as error:
                listed.append(refuted("code", f"{path} compiles", str(error)))
    return listed


def _unit_claims(
    plan: Plan,
    premises: FieldPremises,
    file: CodeFile,
    original: bytes,
    binary: bytes | None,
    shop: Workshop,
    path: str,
) -> Iterator[Obligation]:
    unit, language = file.unit, file.printer.language
    internal, (lifter, machine) = f"{unit.prefix}_internal_", LIFTERS.get(language, (None, ""))
    compared = [c_functions.CARRYLESS_PRODUCT, *MATRIX_FUNCTIONS] * file.is_binary
    proof = partial(require_same_frame, (shop.folder / path).read_bytes(), original, bool(lifter), compared)
    subject = "directives, conditional code and matrix routines" if compared else "directives and conditional code"
    yield Obligation("source", f"the {subject} of {path} are the generated ones", proof, Level.COMPARED)

    code = shop.assemble(path) if lifter else shop.preprocess(path, stub_macros(reads_flash=False))
    level = Level.OBJECT if lifter else Level.C_TEXT
    readers: dict[str, Callable[[str, Call], None]] = {"": partial(lifter or c_functions.run_function, code)}  # type: ignore[arg-type]
    linked = load_code(binary).program.symbols if binary else {}

    def reader(variant: str, name: str) -> Reader:
        symbol = internal + name
        return (
            partial(lifter, binary, symbol)
            if lifter and binary and symbol in linked and not variant
            else partial(readers[variant], symbol)
        )

    if language is Language.X86_64:
        shop.add({"windows.S": f'#define WINDOWS_ABI\n#include "{path}"\n'.encode()})
        readers[", under the Windows ABI"] = partial(x86.run_function, shop.assemble("windows.S"), abi=WINDOWS)
    kernels = kernel_routines(unit) if language is Language.CALLS else {}
    field_routines = {each.name for each in plan.field_routines}
    for variant in readers:
        for routine in file.routines:
            read = reader(variant, routine.name)
            meaning = premises.meaning if routine.name in field_routines else None
            proof = partial(prove_routine, read, routine, meaning, _TERMS.get(language, Terms))
            if kernels and isinstance(code, str):
                own = {step.kernel: kernels[step.kernel] for step in calling_steps(routine)}
                proof = partial(prove_calls, code, internal, routine, own, unit.word_bits)
            if binary and internal + routine.name in linked and not lifter and is_read_linked(plan, file):
                compiled = (
                    partial(prove_linked_calls, binary, internal, routine, own)
                    if kernels
                    else partial(prove_linked_routine, binary, internal + routine.name, routine)
                )
                claim = f"{routine.name} in {path} computes its proved IR, as it is linked"
                yield Obligation("code", claim, compiled, Level.OBJECT)
            yield Obligation("code", f"{routine.name} in {path} computes its proved IR{variant}", proof, level)
        for scan in file.scans:
            if isinstance(plan, CurvePlan) and (counts := plan.scanned_sizes(scan.type)):
                name, sizes = f"{scan.type}_lookup", " or ".join(map(str, counts))
                proof = partial(prove_scan, reader(variant, name), scan.words, counts, unit.word_bits)
                claim = f"{name} in {path} gives the indexed one of {sizes} entries{variant}"
                yield Obligation("code", claim, proof, level)
    if language is Language.C:
        narrow = {"a double word": (), "a wide multiplier": (f"{plan.root_prefix.upper()}_NARROW_MULTIPLIER",)}
        for lacking, macros in [*narrow.items()][unit.word_bits < 64 :]:
            text = shop.preprocess(path, (*stub_macros(reads_flash=False), *macros), has_int128=False)
            yield Obligation(
                "code", f"what stands in for {lacking} in {path} is right", partial(prove_stand_ins, text), level
            )
    proof = partial(sources.require_exports, code, sorted(internal + each for each in file.functions), machine)
    yield Obligation("code", f"{path} defines nothing else", proof, level)


def _header_claims(plan: Plan, premises: FieldPremises, shop: Workshop, path: str) -> Iterator[Obligation]:
    shop.add({"probe.c": f'#include "{path}"\n{layouts.PROBE}'.encode()})
    text, internal = shop.preprocess("probe.c", stub_macros(reads_flash=True)), f"{plan.prefix}_internal_"
    scans, bits = {each.type: each.words for each in table_scans(plan)}, plan.target.machine.word_bits
    interfaces = [replace(each, lines=()) for each in plan.routines]
    proof = partial(layouts.prove_layouts, text, internal, interfaces, scans, premises.stated, bits)
    yield Obligation("layout", f"each routine has the parameters and the layouts of {path}", proof, Level.C_TEXT)
    names = [*(each.name for each in plan.routines), *(f"{each}_lookup" for each in scans)]
    header = (shop.folder / path).read_text(errors="replace")
    proof = partial(layouts.prove_names, header, internal, names, premises.stated.field.degree)
    yield Obligation("layout", f"each short name in {path} stands for its routine", proof, Level.C_TEXT)


def _procedures_text(plan: Plan, shop: Workshop, path: str) -> str:
    """Without the header of the wipe, which only the exports use. Its macros then read as calls."""
    return shop.preprocess(path, (*stub_macros(reads_flash=True), f"{plan.prefix.upper()}_WIPE_H", "OWN_FRAME="))


def _divstep_claims(plan: Plan, shop: Workshop, path: str) -> Iterator[Obligation]:
    text = _procedures_text(plan, shop, path)
    for name, prove in (("the divstep", prove_divstep), ("the packing of a matrix", prove_packing)):
        yield Obligation(
            "inversion", f"{name} in {path} is right", partial(prove, text, plan.target.machine.word_bits), Level.C_TEXT
        )


def _power_claims(plan: Plan, premises: FieldPremises, shop: Workshop, path: str) -> Iterator[Obligation]:
    text, size = _procedures_text(plan, shop, path), premises.stated.field.base_size
    powers = {} if plan.field.gcd else {"base_invert": ("q - 2, where the base field has q elements", size - 2)}
    odd_part = (size - 1) // ((size - 1) & (1 - size))
    if odd_part > 1 and not premises.stated.is_binary:
        powers["root_power"] = "half the odd part of p - 1", odd_part // 2
    internal, bits = f"{plan.prefix}_internal_", plan.target.machine.word_bits
    for name, (description, exponent) in powers.items():
        proof = partial(prove_power, text, name, exponent, internal, premises.meaning, bits)
        yield Obligation("power", f"{name} in {path} raises to {description}", proof, Level.C_TEXT)
