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
    "python/tests/test_bindings.py": "test_bindings.py",
    "python/{}/__init__.py": "wrapper.py",
    "python/{}/_native.pyi": "native.pyi",
}
_RUST = (
    "Cargo.toml",
    "rust/build.rs",
    "rust/layout.c",
    "rust/ffi.rs",
    "rust/lib.rs",
    "rust/memory.rs",
    "rust/tests.rs",
)
_RUST_PEM = ("rust/base64.rs", "rust/pem.rs")


@dataclass(frozen=True)
class _Bindings:
    records: list[ffi.Layout]
    plain_types: list[str]
    listed_records: set[str]  # those that C takes in arrays
    c_functions: list[str]  # without the lengths of arrays, since cffi computes with no macro
    rust_functions: list[str]

    @staticmethod
    def of(program: Program) -> "_Bindings":
        plan, module, header = program.plan, program.library.module, Declarations(program.linking, PUBLIC)
        kinds = [x.type for each in module.exports for x in (*each.results, *each.parameters)]
        listed = [x.element for x in kinds if isinstance(x, Slice) and isinstance(x.element, Record)]
        records = dict.fromkeys(x for x in (*kinds, *listed) if isinstance(x, Record) and x is not SCRATCH)
        in_rust = RustDeclarations(module)
        headings = (re.sub(r"\[.*?\]", "[]", header.heading(each)) for each in module.exports)
        return _Bindings(
            records=[ffi.layout(each, module.sizes) for each in records],
            plain_types=[spelling(each) for each in records if each.name.endswith("keypair")],
            listed_records={each.name for each in listed},
            c_functions=[textwrap.fill(each, 116, subsequent_indent="    ") for each in headings],
            rust_functions=[ffi.wrapper(in_rust, each, plan.prefix) for each in module.exports],
        )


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
    plan, files, own = program.plan, dict[str, str](), (Api.of(program), _Bindings.of(program))
    if Language.PYTHON in languages:
        files[f"python/{plan.prefix}/py.typed"] = ""
        files |= {
            x.format(plan.prefix): render(f"bindings/python/{y}.j2", outline, build, *own) for x, y in _PYTHON.items()
        }
    if Language.RUST in languages:
        paths = (*_RUST, *_RUST_PEM * ("private_key_from_der" in outline.exports))
        files |= {x: render(f"bindings/rust/{x.removeprefix('rust/')}.j2", outline, build, *own) for x in paths}
    return files
