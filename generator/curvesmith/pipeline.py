"""The stages, strung together: from a spec or a generated folder to a plan and its files."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from curvesmith.budget.planning import fitted_plan
from curvesmith.components.registry import known_words, make_plan, require_known_words
from curvesmith.derive.curve import derive
from curvesmith.derive.hashing.suite import Suite, derive_suite
from curvesmith.derive.pairing.groups import PairingGroups, derive_pairing
from curvesmith.derive.scope import Scope
from curvesmith.emit.build_inputs import is_native_source, read_file
from curvesmith.emit.library import library_files
from curvesmith.emit.manifest import Language, Manifest, find_manifest, require_manifest
from curvesmith.emit.native.library import require_free_names, target_in
from curvesmith.emit.resolved_spec import pairing_lines, plain_description, resolved_field_spec, resolved_spec
from curvesmith.errors import InputError, RefusalError
from curvesmith.facts.group import law_facts
from curvesmith.ir.formula import Replacements
from curvesmith.own_formulas.catalogue import formulas_text
from curvesmith.own_formulas.proving import require_proved
from curvesmith.own_formulas.replacing import coordinates_for, own_routines, source_of
from curvesmith.own_formulas.syntax import Source as FormulaSource
from curvesmith.plan import CurvePlan, Plan, Request
from curvesmith.plan.economy import Economy
from curvesmith.plan.request import Source
from curvesmith.spec.document import Document, load_spec, read_spec
from curvesmith.spec.limits import MAX_FILE_BYTES
from curvesmith.spec.text import decode
from curvesmith.spec.tuning import Choices, TuningFile, read_tuning, tuning_beside
from curvesmith.targets.registry import NATIVE, TARGETS, find_target, scalar_target
from curvesmith.targets.target import Target

NO_TUNING = "none"
NO_BINDINGS = "none"


def plan_spec(
    spec: str | Path,
    target: str = NATIVE,
    tuning: str | Path | None = None,
    settings: Sequence[str] = (),
    language: Source = Source.C,
) -> Plan:
    """`tuning` is a file, or NO_TUNING. By default it is the spec's own, if it has one."""
    find_target(target)
    document = load_spec(spec, settings)
    chosen = tuning or document.tuning
    tuned = None if chosen in (None, NO_TUNING) else _checked_tuning(Path(chosen or ""))
    return plan_document(document, target, tuned, language)


def plan_curve(spec: str | Path, target: str = NATIVE, tuning: str | Path | None = None) -> CurvePlan:
    if not isinstance(plan := plan_spec(spec, target, tuning), CurvePlan):
        raise InputError(f"{spec} has no curve")
    return plan


def plan_document(
    document: Document, target: str, tuning: TuningFile | None = None, language: Source = Source.C
) -> Plan:
    chosen = target_for(document, target, language)
    require_free_names(language, document.prefix, document.spec.module)
    with document.placing_refusals():
        require_known_words(document.spec.preferences)
        curve = derive(document) if document.spec.curve else None
        if tuning and not curve:
            raise InputError(f"{tuning.path} was made for a curve, and this spec has none; pass `--tuning none`")
        numbers = curve.field if curve else Scope(document).field
        scalar = scalar_target(chosen.name, document.spec.field.polynomial is not None)
        suite = derive_suite(document, curve) if curve else None
        groups = derive_pairing(document, curve) if curve else None
        g2_suite = derive_suite(groups.g2_document, groups.g2) if groups else None
        more = [*pairing_lines(groups, g2_suite)] if groups else []
        source = source_of(document) if document.spec.formulas else None
        if source and curve:
            coordinates = coordinates_for(source, document.spec.coordinates, curve)
            document = document.with_keys(coordinates=coordinates, formulas=None)
        request = Request(
            name=document.name,
            prefix=document.prefix,
            description=plain_description(document),
            resolved_spec=(
                resolved_spec(document, curve, suite, more) if curve else resolved_field_spec(document, numbers)
            ),
            numbers=numbers,
            curve=curve,
            suite=suite,
            preferences=document.spec.preferences,
            target=chosen,
            choices=tuning.choices(curve.digest, chosen.name, scalar) if tuning and curve else Choices(),
            economy=Economy.of(document.spec.preferences, chosen),
            language=language,
            pairing=groups,
        )
        request, require_right = _with_own_formulas(document, source, request, more) if source else (request, None)
        # `verify` starts from the resolved spec, which can be longer than the one that it came from.
        if (size := len(request.resolved_spec.encode())) > MAX_FILE_BYTES:
            problem = f"the resolved spec would have {size} bytes, and pass the limit of {MAX_FILE_BYTES // 1024} KiB"
            raise document.error(f"{problem}; shorten the description or the maps")
        plan = fitted_plan(request)
    if groups and isinstance(plan, CurvePlan):
        plan.g2 = _plan_g2(plan, groups, groups.g2_document, g2_suite)
    if require_right and isinstance(plan, CurvePlan):
        require_right(plan)
    return plan


def _plan_g2(g1: CurvePlan, groups: PairingGroups, document: Document, suite: Suite | None) -> CurvePlan:
    """G2 does without a listed feature or encoding that suits only G1."""
    request = replace(
        g1.request,
        name=document.name,
        prefix=document.prefix,
        resolved_spec=resolved_spec(document, groups.g2, suite),
        numbers=groups.g2.field,
        curve=groups.g2,
        suite=suite,
        preferences=document.spec.preferences,
        choices=g1.choices.g2 or Choices(),
        replacements=Replacements(),
        g1=g1,
    )
    try:
        plan = make_plan(request)
    except RefusalError as refusal:
        match refusal.key:
            case ("features" | "encodings" as key, int(index)):
                listed = getattr(document.spec, key)
                if listed[index] != "bls":
                    rest = document.with_keys(**{str(key): [each for each in listed if each != listed[index]]})
                    return _plan_g2(g1, groups, rest, suite)
        raise document.error(f"in G2, {refusal.problem}", *refusal.key) from None
    assert isinstance(plan, CurvePlan)
    return plan


def _with_own_formulas(
    document: Document, source: FormulaSource, request: Request, more: Sequence[str]
) -> tuple[Request, Callable[[CurvePlan], None]]:
    """With what proves them, once they are planned."""
    usual = make_plan(request)
    assert isinstance(usual, CurvePlan)
    routines, constants = own_routines(source, document, usual)
    own = Replacements({name: each.formula for name, each in routines.items()}, constants)
    stated = document.with_keys(formulas=formulas_text(usual, own.formulas.values(), constants) if routines else None)
    request = replace(request, resolved_spec=resolved_spec(stated, usual.curve, request.suite, more), replacements=own)
    return request, lambda plan: require_proved(routines, law_facts(plan), law_facts(usual))


def _checked_tuning(path: Path) -> TuningFile:
    file, methods = read_tuning(path), known_words()["method"][1:]
    for name, choices in file.tuning.targets.items():
        if name not in TARGETS:
            raise InputError(f"{path}: targets.{name[:40]}: no such target; choose from {', '.join(TARGETS)}")
        for key, each in (("", choices), (".packed", choices.packed), (".side_by_side", choices.side_by_side)):
            if each.method not in (None, *methods):
                problem = f"no such method; choose from {', '.join(methods)}"
                raise InputError(f"{path}: targets.{name}{key}.method: {problem}")
    return file


def choose_language(name: str) -> Source:
    if name not in [*Source]:
        raise InputError(f"there is no language {name[:40]!r}; choose from {', '.join(Source)}")
    return Source(name)


def choose_bindings(names: Iterable[str] | None, folder: Path, language: Source = Source.C) -> tuple[Language, ...]:
    """By default, those that the folder has, if it stays a library in C."""
    if names is None:
        manifest = find_manifest(folder) if language is Source.C else None
        names = manifest.bindings if manifest else ()
    chosen = set(names)
    if unknown := sorted(chosen - {*Language, NO_BINDINGS}):
        raise InputError(f"there are no bindings for {unknown[0]!r}; choose from {', '.join([*Language, NO_BINDINGS])}")
    if NO_BINDINGS in chosen and len(chosen) > 1:
        raise InputError(f"--bindings {NO_BINDINGS} cannot be combined with a language")
    return tuple(each for each in Language if each in chosen)


def choose_single_file(is_asked: bool | None, folder: Path, language: Source = Source.C) -> bool:
    """By default, as the folder has it, if it stays a library in C."""
    if is_asked and language is not Source.C:
        raise InputError(f"--single-file joins a library in C, and this one is in {language.title()}")
    if is_asked is None:
        manifest = find_manifest(folder) if language is Source.C else None
        return bool(manifest and manifest.single_file)
    return is_asked


def render_library(plan: Plan, bindings: Sequence[Language] = (), single_file: bool = False) -> dict[str, bytes]:
    return {path: text.encode() for path, text in library_files(plan, bindings, single_file).items()}


def read_library(folder: Path) -> tuple[Manifest, dict[str, bytes]]:
    manifest = require_manifest(folder)
    return manifest, {path: read_file(folder / path) for path in manifest.files}


def library_target(manifest: Manifest, files: Mapping[str, bytes]) -> Target:
    """As the library's field needs it."""
    return target_for(read_spec(decode(files.get(manifest.spec, b"")), manifest.spec), manifest.target)


def target_for(document: Document, name: str, language: Source = Source.C) -> Target:
    is_binary = document.spec.field.polynomial is not None
    return target_in(language, find_target(name, is_binary), is_binary)


def plan_library(folder: Path) -> Plan:
    """The plan that a generated folder came from."""
    manifest = require_manifest(folder)
    read_file(folder / manifest.spec)
    tuning = tuning_beside(folder / manifest.spec)
    chosen = tuning if tuning.name in manifest.files else NO_TUNING
    return plan_spec(folder / manifest.spec, manifest.target, chosen, language=manifest.language)


def native_sources(plan: Plan, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {path: data for path, data in files.items() if is_native_source(plan.request.language, path)}
