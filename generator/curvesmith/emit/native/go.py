"""Renders a module of Go."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from curvesmith.backends.go.assembly import Entry, assembly_text
from curvesmith.backends.go.declarations import Declarations
from curvesmith.backends.go.functions import definition, stack_parts, wrapper
from curvesmith.backends.go.routines import RoutineFile
from curvesmith.backends.go.syntax import indented
from curvesmith.backends.placement import OUTER
from curvesmith.backends.prose import camel_case, capitalised, comment
from curvesmith.components.hashing import HASHES
from curvesmith.emit.api import Api
from curvesmith.emit.banners import Files
from curvesmith.emit.hashes import hash_view
from curvesmith.emit.native.cases import export_cases, is_called_alone, routine_cases, scratch_function
from curvesmith.emit.native.ways import Way, Ways
from curvesmith.emit.program import Program
from curvesmith.emit.views import Outline
from curvesmith.ir.field import Routine
from curvesmith.language.constants import Constant
from curvesmith.language.module import Item
from curvesmith.language.tree import Function, Table
from curvesmith.language.types import SCRATCH, Record, Slice
from curvesmith.plan import Plan
from curvesmith.rendering import render

OLDEST_GO = "1.19"
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
_KINDS = (Constant, Record, Table, Function)
_SUFFIXES = {Way.PORTABLE: "Go", Way.CARRYLESS: "", Way.ASSEMBLY: "Asm", Way.CALLS: "Calls", Way.LANES: ""}
# The files of the API, each with an export that it needs.
_TOPICS = {
    "errors": "fe_mul",
    "field": "fe_mul",
    "scalar": "mul",
    "point": "mul",
    "keys": "mul",
    "ecdsa": "ecdsa_sign",
    "schnorr": "keypair_create",
    "eddsa": "eddsa_sign",
    "xdh": "xdh",
    "hashing": "hash_to_point",
    "ristretto": "ristretto_add",
    "batches": "batch_verify_scratch_bytes",
    "key_files": "private_key_from_der",
    "chains": "eac_mul",
}
# The packages that need both groups, each with an export of G2's module that it needs, and its files.
_LIFTED = {"pairing": ("pairing", "gt", "pairing_test"), "bls_sign": ("bls", "keys", "bls_test")}


@dataclass(frozen=True)
class _Call:
    name: str
    function: str
    arguments: str  # from a list of any
    scratch: str  # the function that tells its scratch memory
    is_wiped: bool


@dataclass(frozen=True)
class _Module:
    oldest_go: str
    module: str  # the path of the group's package
    root_module: str
    package: str
    architecture: str  # as Go names it; empty without assembly
    is_binary: bool
    wiped_parts: list[int]  # the numbers of variables that a function's stack takes, where one will not do
    painted_bytes: int
    painted_parts: int
    base_type: str
    oid: str
    called_exports: list[_Call]
    exported: list[str]
    g2_exported: list[str]
    called_routines: list[tuple[str, str]]


def module_path(plan: Plan) -> str:
    """Of the group's package."""
    root = plan.request.g1 or plan
    return f"{root.preferences.module or root.prefix}/{plan.folder}".removesuffix("/")


def module_files(program: Program, with_harness: bool = True) -> Files:
    root, *_ = groups = [GoGroup(each) for each in program.groups]
    names = ["go.mod", "example_test.go", "low/entries/main.go", *["low/shared.go"] * bool(program.g2)]
    for export, own in _LIFTED.items():
        names += [f"{own[0]}/{each}.go" for each in own if export in program.groups[-1].stacks]
    files = {name: render(f"go/{name}.j2", *root.views) for name in names}
    for each, group in zip(program.groups, groups, strict=True):
        files |= {each.plan.folder + path: text for path, text in group.files(with_harness).items()}
    return files


class GoGroup:
    """The two packages that a module has for each group, or for a field alone: the API, and `low`."""

    def __init__(self, program: Program) -> None:
        self._program, self._plan = program, program.plan
        self.declarations = Declarations(program.library.module)
        self._placement = self.declarations.placement
        self.ways = Ways(program, self._placement.functions)
        self._architecture = ARCHITECTURES.get(self.ways.architecture, "")
        self._depths = {function: _wiped_bytes(depth.optimised) for function, depth in program.wipes.depths.items()}

    @cached_property
    def views(self) -> list[object]:
        return [Outline.of(self._program), Api.of(self._program, is_native=True), self._view()]

    def files(self, with_harness: bool) -> Files:
        program, ways, is_binary = self._program, self.ways, self._plan.field.code.is_binary
        names = ["doc.go", "api_test.go", "low/runtime.go", "low/wipe.go", "low/harness_test.go", *self._of_the_cpu()]
        names += ["low/lane.go"] * is_binary + ["low/pool.go"] * ("pool_start" in program.stacks)
        names += [f"{topic}.go" for topic, export in _TOPICS.items() if export in program.stacks]
        templates = {name: name for name in names} | ({"scalar.go": "shared_scalar.go"} if self._plan.folder else {})
        files = {name: render(f"go/{template}.j2", *self.views) for name, template in templates.items()}
        for name in (each for each in HASHES if each in program.runtime_headers):
            template = f"go/low/{'sha2' if HASHES[name].hash.size else 'shake'}.go.j2"
            files[f"low/{name}.go"] = render(template, hash_view(HASHES[name].hash))
        for unit, items in self._placement.contents.items():
            files[f"low/{unit.name}_procedures.go"] = _text(unit.doc, self._importing(self._items(items)))
        exports = (each for each in program.library.module.exports if each.body is not None)
        wrappers = (wrapper(self.declarations, each, self._depths[each]) for each in exports)
        files["low/exports.go"] = _text("", self._importing(wrappers))
        files |= dict(self._routine_files()) | dict(self._assembly_files())
        if with_harness:
            module, prime = program.library.module, self._plan.field.numbers.prime
            files["low/testdata/exports.txt"] = export_cases(program.library)
            files["low/testdata/routines.txt"] = routine_cases(ways.routines, module.sizes, prime)
        return files

    def _of_the_cpu(self) -> list[str]:
        if self._plan.request.g1:
            return ["low/from_g1.go"]
        names = ["low/cpu_generic.go", *["low/path.go"] * bool(self._plan.target.paths)]
        return names + [f"low/cpu_{self._architecture}.{each}" for each in ("go", "s") if self._architecture]

    def _importing(self, paragraphs: Iterable[list[str]]) -> list[list[str]]:
        """Go refuses an import that a file does not use."""
        own, outer = [*paragraphs], self._plan.request.g1
        if outer and any(re.search(rf"\b{OUTER}\.", line.partition("//")[0]) for each in own for line in each):
            return [[f'import {OUTER} "{module_path(outer)}/low"'], *own]
        return own

    def _view(self) -> _Module:
        plan, name_of = self._plan, self._placement.name_of
        package = plan.folder.removesuffix("/") or plan.prefix.lower()
        parts, part_bytes = stack_parts(6 * max(each.optimised for each in self._program.stacks.values()) + 16384)

        def described(export: Function) -> _Call:
            scratch = capitalised(scratch_function(export)) * any(each.type is SCRATCH for each in export.parameters)
            arguments = ", ".join(f"a[{i}].({x})" for i, (_, x) in enumerate(self.declarations.parameters(export)))
            return _Call(export.name, capitalised(export.name), arguments, scratch or "nil", export.is_wiped)

        return _Module(
            oldest_go=OLDEST_GO,
            module=module_path(plan),
            root_module=module_path(plan.request.g1 or plan),
            package=re.sub("_test$", "test", package),  # Go keeps that ending for tests.
            architecture=self._architecture,
            is_binary=plan.field.code.is_binary,
            wiped_parts=sorted({stack_parts(each)[0] for each in self._depths.values()} - {1}),
            painted_bytes=parts * part_bytes,
            painted_parts=parts,
            base_type=name_of(self._program.library.f.base),
            oid=plan.preferences.oid or "",
            called_exports=[*map(described, filter(is_called_alone, self._placement.module.exports))],
            exported=[capitalised(each.name) for each in self._placement.module.exports],
            g2_exported=[capitalised(x.name) for each in self._program.groups[1:] for x in each.library.module.exports],
            called_routines=[(name, name_of(each)) for name, each in self.ways.routines.items() if each.routine],
        )

    def _items(self, items: Sequence[Item]) -> Iterator[list[str]]:
        declarations = self.declarations
        for item in sorted(items, key=lambda each: _KINDS.index(type(each))):
            match item:
                case Constant():
                    yield declarations.definition(item)
                case Record():
                    yield declarations.record(item)
                case Table():
                    yield declarations.table(item)
                case Function():
                    yield definition(declarations, item, self._depths)

    def _name(self, function: Function, way: Way) -> str:
        """Of its code for this way."""
        best = self.ways.best[function.routine.name if function.routine else function.name]
        return self._placement.name_of(function) + _SUFFIXES[way] * (best in (Way.ASSEMBLY, Way.CALLS))

    def _routine_files(self) -> Iterator[tuple[str, str]]:
        ways, declarations = self.ways, self.declarations
        portable = RoutineFile(declarations, "").paragraphs(
            {x: self._name(x, Way.PORTABLE) for x in ways.routines.values()}
        )
        imports = ['import "math/bits"'] * any(
            "bits." in line for each in portable for line in each if "//" not in line
        )
        doc = "The routines in portable Go. Each follows its formula line by line, with the range of each result."
        yield "low/routines_portable.go", _text(doc, [imports, *portable])
        if callers := ways.taking(Way.CALLS):
            file = RoutineFile(declarations, "Calls", {x: _kernel_name(y) for x, y in ways.kernels.items()})
            doc = "The routines that are too long to be assembly, as calls of kernels that are."
            yield "low/routines_calls.go", _text(doc, file.paragraphs({x: self._name(x, Way.CALLS) for x in callers}))
        if chosen := [self._forwarder(each, way) for way in (Way.ASSEMBLY, Way.CALLS) for each in ways.taking(way)]:
            yield "low/routines.go", _text("Each routine takes its assembly if this build and this CPU can.", chosen)

    def _forwarder(self, function: Function, way: Way) -> list[str]:
        variables, parameters = (*function.results, *function.parameters), [*self.declarations.parameters(function)]
        names = [name for name, _ in parameters]
        pointers = [
            f"&{x}[:count][0]" if isinstance(y.type, Slice) else x for x, y in zip(names, variables, strict=True)
        ]
        best = f"{self._name(function, way)}({', '.join(pointers)})"
        other = f"{self._name(function, Way.PORTABLE)}({', '.join(names)})"
        ending = ["}", f"return {other}"] if function.returned else ["} else {", f"\t{other}", "}"]
        body = ["if hasAssembly() {", f"\t{'return ' * bool(function.returned)}{best}", *ending]
        return [f"{self.declarations.heading(function)} {{", *indented(body), "}"]

    def entries(self) -> Iterator[tuple[str, Entry, str]]:
        """Each function in assembly, with its name in our listing, and its heading."""
        for way in (Way.ASSEMBLY, Way.LANES):
            for function in self.ways.taking(way):
                name, arguments = self._name(function, way), [x for x, _ in self.declarations.parameters(function)]
                heading = self.declarations.heading(function, name).replace(" []", " *")
                own = function.routine.name if function.routine else function.name
                yield own, Entry(name, arguments, bool(function.returned)), heading
        for kernel in self.ways.kernels.values():
            cells = [cell for cell, _ in (*kernel.stores, *kernel.loads)]
            heading = f"func {_kernel_name(kernel)}({', '.join(f'{x.parameter} *[{x.words}]word' for x in cells)})"
            yield kernel.name, Entry(_kernel_name(kernel), [each.parameter for each in cells], False), heading

    def _assembly_files(self) -> Iterator[tuple[str, str]]:
        entries, own = [*self.entries()], self._architecture
        if not entries:
            return
        with_it, without = f"//go:build {own} && gc && !purego\n\n", f"//go:build !{own} || !gc || purego\n\n"
        named = {name: entry for name, entry, _ in entries}
        for way, listing in self.ways.listings.items():
            yield f"low/{way.value}_{own}.s", with_it + assembly_text(listing, named, self.ways.architecture, way.value)
        yield f"low/assembly_{own}.go", with_it + _text("", (["//go:noescape", heading] for *_, heading in entries))
        stubs = ([f"{heading} {{", "\tpanic(noAssembly)", "}"] for *_, heading in entries)
        yield "low/assembly_generic.go", without + _text("In this build nothing calls these.", stubs)


def _kernel_name(kernel: Routine) -> str:
    return camel_case(f"{kernel.name}_asm")


def _wiped_bytes(in_c: int) -> int:
    """Go's frames are larger than C's, since its variables share no room. The harness checks that this is enough."""
    return -(-(3 * in_c + 1024) // 512) * 512


def _text(doc: str, paragraphs: Iterable[list[str]]) -> str:
    parts = [comment(doc), ["package low"], *paragraphs]
    return "\n\n".join("\n".join(each) for each in parts if each) + "\n"
