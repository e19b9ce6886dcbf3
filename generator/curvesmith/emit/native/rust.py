"""Renders a crate of Rust."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from curvesmith.backends.listing import Listing
from curvesmith.backends.needs import needs_of_type
from curvesmith.backends.placement import TYPES, is_public
from curvesmith.backends.rust import assembly
from curvesmith.backends.rust.declarations import Declarations
from curvesmith.backends.rust.entries import entry
from curvesmith.backends.rust.functions import definition, wrapper
from curvesmith.backends.rust.routines import RoutineFile
from curvesmith.backends.rust.text import KEYWORDS, documentation
from curvesmith.components.hashing import HASHES
from curvesmith.emit.api import Api
from curvesmith.emit.banners import Files
from curvesmith.emit.hashes import hash_view
from curvesmith.emit.native.cases import export_cases, routine_cases
from curvesmith.emit.native.rust_harness import RustCalls
from curvesmith.emit.native.rust_traits import Traits
from curvesmith.emit.native.ways import Way, Ways
from curvesmith.emit.program import Program
from curvesmith.emit.views import Outline
from curvesmith.language.constants import Constant
from curvesmith.language.module import Item
from curvesmith.language.tree import Function, Table, Take
from curvesmith.language.types import Record, Type
from curvesmith.language.vocabulary import Unit
from curvesmith.rendering import render

OLDEST_RUST = "1.63"
_KINDS = (Constant, Record, Table, Function)
_ABIS = {"x86_64": "sysv64", "aarch64": "C"}
_OF_THE_CRATE = {
    "Cargo.toml": "rust/Cargo.toml",
    "build.rs": "rust/build.rs",
    "rustfmt.toml": "rust/rustfmt.toml",
    "examples/proof_entries.rs": "rust/proof_entries.rs",
    "src/memory.rs": "bindings/rust/memory.rs",
}
_OF_EACH_GROUP = (
    "harness/mod.rs",
    "harness/cases.rs",
    "harness/exports.rs",
    "harness/routines.rs",
    "low.rs",
    "routines/mod.rs",
    "traits/mod.rs",
)


@dataclass(frozen=True)
class _Crate:
    oldest_rust: str
    library_hashes: list[str]
    g2_entries: list[str]
    g2_plain_types: list[str]


@dataclass(frozen=True)
class _Group:
    architecture: str  # of its assembly; empty if it has none
    has_fallback: bool
    is_binary: bool
    base_type: str
    units: list[str]
    public_names: list[str]  # of types and constants
    wrappers: list[str]
    entries: list[str]
    plain_types: list[str]  # that scratch memory holds
    ways: list[str]
    portable_names: list[str]  # of the routines that have no other way
    forwarders: list[str]


@dataclass(frozen=True)
class _Assembly:
    way: str
    start: str  # of its symbols
    code: str
    constants: str
    declarations: str


def crate_files(program: Program, with_harness: bool = True) -> Files:
    """G2 is a module, which shares the crate's runtime."""
    root, *others = groups = [RustGroup(each) for each in program.groups]
    hashes = [name for name in HASHES if any(name in each.runtime_headers for each in program.groups)]
    crate = _Crate(
        oldest_rust=OLDEST_RUST,
        library_hashes=hashes,
        g2_entries=[x for each in others for x in each.view.entries],
        g2_plain_types=[x for each in others for x in each.view.plain_types],
    )
    runtime = ["mod", "words", "wipe", "cpu", *["lane"] * root.view.is_binary]
    runtime += ["pool"] * any("pool_start" in each.stacks for each in program.groups)
    templates = _OF_THE_CRATE | {f"src/runtime/{name}.rs": f"rust/runtime/{name}.rs" for name in runtime}
    if "private_key_from_der" in program.stacks:
        templates |= {f"src/{name}.rs": f"bindings/rust/{name}.rs" for name in ("base64", "pem")}
    files = {path: render(f"{template}.j2", *root.views, crate) for path, template in templates.items()}
    for name in hashes:
        template = f"rust/runtime/{'sha2' if HASHES[name].hash.size else 'shake'}.rs.j2"
        files[f"src/runtime/{name}.rs"] = render(template, hash_view(HASHES[name].hash))
    return files | {path: text for each in groups for path, text in each.files(with_harness).items()}


class RustGroup:
    """What a crate has for each group, or for a field alone."""

    def __init__(self, program: Program) -> None:
        self._program, self._plan, module = program, program.plan, program.library.module
        self.declarations = Declarations(module)
        self._placement = self.declarations.placement
        self.ways = Ways(program, self._placement.functions)
        self._is_binary = self._plan.field.code.is_binary
        self._raw = {name for name, way in self.ways.best.items() if way is not Way.PORTABLE}

    def symbol_start(self, way: Way) -> str:
        return assembly.symbol_start(self._plan.prefix, self.ways.listings[way])

    @cached_property
    def view(self) -> _Group:
        program, placement = self._program, self._placement
        taken = (x.type for each in placement.functions for x in each.expressions if isinstance(x, Take))
        public_types = (x for x in placement.contents[TYPES] if isinstance(x, Record) and x.is_public)
        kinds: list[Type] = [*taken, *public_types]
        plain = (x for each in kinds for x in needs_of_type(each) if isinstance(x, Record) and not x.outer)
        exports = [each for each in program.library.module.exports if each.body is not None]
        return _Group(
            architecture=self.ways.architecture,
            has_fallback=self.ways.has_fallback,
            is_binary=self._is_binary,
            base_type=placement.name_of(program.library.f.base),
            units=sorted(map(_module_name, placement.contents)),
            public_names=sorted(placement.name_of(each) for each in placement.contents[TYPES] if is_public(each)),
            wrappers=["\n".join(wrapper(self.declarations, x, program.wipes.depths[x].optimised)) for x in exports],
            entries=["\n".join(entry(self.declarations, each)) for each in exports],
            plain_types=sorted({*map(placement.name_of, plain)}),
            ways=sorted({each.value for each in (*self.ways.listings, *self.ways.best.values())} - {"carryless"}),
            portable_names=sorted(self.ways.best.keys() - self._raw),
            forwarders=["\n".join(each.on_references()) for each in self._forwarders()],
        )

    @cached_property
    def _traits(self) -> Traits:
        return Traits.of(self._program, self.declarations)

    @cached_property
    def views(self) -> list[object]:
        calls = RustCalls.of(self.declarations, self.ways, self._raw)
        return [Outline.of(self._program), Api.of(self._program, is_native=True), self.view, calls, self._traits]

    def files(self, with_harness: bool) -> Files:
        folder = self._plan.folder
        start = folder.replace("/", "_")
        programs = {
            f"benches/{start}timing.rs": render("rust/harness/timing.rs.j2", *self.views),
            f"tests/{start}api.rs": render("bindings/rust/tests.rs.j2", *self.views),
        }
        return programs | {f"src/{folder}{path}": text for path, text in self._sources(with_harness).items()}

    def _sources(self, with_harness: bool) -> Files:
        program, ways, views = self._program, self.ways, self.views
        paths = (*_OF_EACH_GROUP, *(f"traits/{name}.rs" for name in self._traits.trait_files))
        files = {path: render(f"rust/{path}.j2", *views) for path in paths}
        files["mod.rs" if self._plan.folder else "lib.rs"] = render("bindings/rust/lib.rs.j2", *views)
        files["procedures/mod.rs"] = render("rust/procedures.rs.j2", *views)
        for unit, items in self._placement.contents.items():
            files[f"procedures/{_module_name(unit)}.rs"] = _text(unit.doc, ["use super::*;"], self._items(items))
        files |= dict(self._routine_files())
        for way, listing in ways.listings.items():
            own = self._assembly(way, listing)
            files[f"routines/{way.value}.s"] = render("rust/routines/assembly.s.j2", *views, own)
            files[f"routines/{way.value}.rs"] = render("rust/routines/assembly.rs.j2", *views, own)
        if with_harness:
            module, prime = program.library.module, self._plan.field.numbers.prime
            files["harness/exports.txt"] = export_cases(program.library)
            files["harness/routines.txt"] = routine_cases(ways.routines, module.sizes, prime)
        return files

    def _items(self, items: Sequence[Item]) -> Iterator[list[str]]:
        declarations = self.declarations
        depths = {function: depth.optimised for function, depth in self._program.wipes.depths.items()}
        for item in sorted(items, key=lambda each: _KINDS.index(type(each))):
            match item:
                case Constant():
                    yield declarations.definition(item)
                case Record():
                    yield declarations.record(item)
                case Table():
                    yield declarations.table(item)
                case Function():
                    yield definition(declarations, item, self._raw, depths)

    def _routine_files(self) -> Iterator[tuple[str, str]]:
        ways, declarations = self.ways, self.declarations
        portable = [x for name, x in ways.routines.items() if ways.has_fallback or ways.best[name] is not Way.ASSEMBLY]
        doc = "The routines in portable Rust. Each follows its formula line by line, with the range of each result."
        yield (
            "routines/portable.rs",
            _text(
                doc,
                ["use super::*;"],
                RoutineFile(declarations, is_generic=bool(ways.architecture)).paragraphs(portable),
            ),
        )
        if callers := ways.taking(Way.CALLS):
            file = RoutineFile(declarations, {kernel: each.name for kernel, each in ways.kernels.items()})
            paragraphs = [*map(assembly.kernel_wrapper, ways.kernels.values()), *file.paragraphs(callers)]
            doc = "The routines that are too long to be assembly, as calls of kernels that are."
            yield "routines/calls.rs", _text(doc, ["use super::*;"], paragraphs)
        if self._raw:
            doc = "The routines on pointers, so that a result may be the same object as an input."
            forwarders = (each.on_pointers(ways.architecture) for each in self._forwarders())
            yield "routines/raw.rs", _text(doc, ["use super::*;"], forwarders)

    def _forwarders(self) -> Iterator[assembly.Forwarder]:
        ways = self.ways
        for name, function in ((x, y) for x, y in (ways.routines | ways.on_vectors).items() if x in self._raw):
            way, is_generic = ways.best[name], bool(function.routine and function.routine.word_bits > 64)
            best = f"portable::{name}::<Vector>" if way is Way.CARRYLESS else f"{way.value}::{name}"
            other = "unreachable!()" if way is Way.LANES else f"portable::{name}{'::<Words>' * is_generic}"
            condition = "HAS_ASSEMBLY" if way is Way.LANES or not self._plan.target.paths else "path() > 0"
            yield assembly.Forwarder(
                self.declarations, function, {best: condition, other: ""} if ways.has_fallback else {best: ""}
            )

    def _assembly(self, way: Way, listing: Listing) -> _Assembly:
        ways, start = self.ways, self.symbol_start(way)
        kernels = [*ways.kernels.values()] * (way is Way.ASSEMBLY)
        block = assembly.external_block(self.declarations, ways.taking(way), kernels, start, _ABIS[ways.architecture])
        return _Assembly(way.value, start, *assembly.assembly_text(listing, start), "\n".join(block))


def _module_name(unit: Unit) -> str:
    return unit.name + "_" * (unit.name in KEYWORDS)


def _text(doc: str, imports: list[str], paragraphs: Iterable[list[str]]) -> str:
    parts = [documentation(doc, "//!"), imports, *paragraphs]
    return "\n\n".join("\n".join(each) for each in parts if each) + "\n"
