"""The Python package and the Rust crate. Each has its root in the library's folder, so that it packs the C too."""

import keyword
import re
import sys
import textwrap
from collections.abc import Collection
from dataclasses import dataclass

from curvesmith.backends.c.declarations import PUBLIC, Declarations
from curvesmith.backends.rust import ffi
from curvesmith.backends.rust.declarations import Declarations as RustDeclarations
from curvesmith.backends.rust.declarations import spelling
from curvesmith.emit.api import Api
from curvesmith.emit.integration import Build
from curvesmith.emit.manifest import Language
from curvesmith.emit.program import Program
from curvesmith.emit.views import Outline
from curvesmith.errors import InputError
from curvesmith.language.types import SCRATCH, Record, Slice
from curvesmith.plan import Plan
from curvesmith.plan.request import Source
from curvesmith.rendering import render

# Keywords, the crates that every program has, our build dependency, and the names of Cargo's own folders.
RUST_RESERVED = re.compile(
    "abstract|as|async|await|become|box|break|const|continue|crate|do|dyn|else|enum|extern|false|final|fn|for|gen|if|"
    "impl|in|let|loop|macro|match|mod|move|mut|override|priv|pub|ref|return|self|static|struct|super|trait|true|try|"
    "type|typeof|unsafe|unsized|use|virtual|where|while|yield|alloc|core|proc_macro|std|test|cc|"
    "build|deps|examples|incremental"
)
_PYTHON = {
    "pyproject.toml": "pyproject.toml",
    "setup.py": "setup.py",
    "MANIFEST.in": "MANIFEST.in",
    "python/build_native.py": "build_native.py",
    "python/{}/_native.pyi": "native.pyi",
}
_RUST = ("Cargo.toml", "rust/build.rs", "rust/layout.c", "rust/memory.rs")
_RUST_PEM = ("rust/base64.rs", "rust/pem.rs")


@dataclass(frozen=True)
class _Group:
    header: str  # that declares all of its functions
    macros: list[str]
    records: list[ffi.Layout]
    plain_types: list[str]
    listed_records: list[str]  # those that C takes in arrays
    c_functions: list[str]  # without the lengths of arrays, since cffi computes with no macro
    rust_functions: list[str]

    @staticmethod
    def of(program: Program, api: Api) -> "_Group":
        plan, module, header = program.plan, program.library.module, Declarations(program.linking, PUBLIC)
        kinds = [x.type for each in module.exports for x in (*each.results, *each.parameters)]
        listed = [x.element for x in kinds if isinstance(x, Slice) and isinstance(x.element, Record)]
        records = dict.fromkeys(x for x in (*kinds, *listed) if isinstance(x, Record) and x is not SCRATCH)
        in_rust, has_pool = RustDeclarations(module), "pool_start" in program.stacks
        headings = (re.sub(r"\[.*?\]", "[]", header.heading(each)) for each in module.exports)
        return _Group(
            header=f"{plan.prefix}_parallel.h" if has_pool else f"{plan.root_prefix}.h",
            macros=[f"{plan.prefix.upper()}_{each}" for each in (*api.sizes, *["POOL_MAX_CORES"] * has_pool)],
            records=[ffi.layout(each, module) for each in records if not each.outer],
            plain_types=[spelling(each) for each in records if each.name.endswith("keypair")],
            listed_records=[*map(module.symbol, listed)],
            c_functions=[textwrap.fill(each, 116, subsequent_indent="    ") for each in headings],
            rust_functions=[ffi.wrapper(in_rust, each) for each in module.exports],
        )


@dataclass(frozen=True)
class _Whole:
    groups: list[_Group]
    g2_plain_types: list[str]


def require_bindable(plan: Plan, languages: Collection[Language]) -> None:
    prefix = plan.prefix
    if languages and plan.request.language is not Source.C:
        raise InputError(f"bindings wrap the library in C, so --language {plan.request.language} cannot have any")
    if languages and not plan.target.platform.is_hosted:
        raise InputError(
            f"{plan.target.name} cannot have bindings for {' or '.join(languages)}: they are built and loaded by an "
            "operating system, which this target lacks. Choose another target, or --bindings none"
        )
    is_taken = {
        Language.PYTHON: keyword.iskeyword(prefix) or prefix in (*sys.stdlib_module_names, "cffi"),
        Language.RUST: bool(RUST_RESERVED.fullmatch(prefix.lower())),
    }
    for language in languages:
        if is_taken[language]:
            raise InputError(f"the prefix {prefix!r} cannot name a {language} package: the name is reserved there")


def binding_files(program: Program, outline: Outline, build: Build, languages: Collection[Language]) -> dict[str, str]:
    if not languages:
        return {}
    outlines, apis = [outline, *map(Outline.of, program.groups[1:])], [*map(Api.of, program.groups)]
    groups, prefix = [*map(_Group.of, program.groups, apis)], program.plan.prefix
    whole = _Whole(groups, [x for each in groups[1:] for x in each.plain_types])
    files = {f"python/{prefix}/py.typed": ""} if Language.PYTHON in languages else {}
    for each, *views in zip(program.groups, outlines, apis, groups, strict=True):
        for language in languages:
            for path, template in (_python_templates if language is Language.PYTHON else _rust_templates)(each).items():
                files[path] = render(f"bindings/{language}/{template}.j2", *views, build, whole)
    return files


def _python_templates(program: Program) -> dict[str, str]:
    """Of one group, by the paths of their files. Those of the root include the package's."""
    package, name = program.plan.root_prefix, program.plan.folder.removesuffix("/")
    return {
        **({} if name else {path.format(package): template for path, template in _PYTHON.items()}),
        f"python/{package}/{name or '__init__'}.py": "wrapper.py",
        f"python/tests/test_{name or 'bindings'}.py": "test_bindings.py",
    }


def _rust_templates(program: Program) -> dict[str, str]:
    folder = program.plan.folder
    of_the_crate = () if folder else (*_RUST, *_RUST_PEM * ("private_key_from_der" in program.stacks))
    return {
        **{path: path.removeprefix("rust/") for path in of_the_crate},
        f"rust/{folder}{'mod' if folder else 'lib'}.rs": "lib.rs",
        f"rust/{folder}ffi.rs": "ffi.rs",
        f"rust/{folder}tests.rs": "tests.rs",
    }
