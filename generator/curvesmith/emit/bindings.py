"""The Python package and the Rust crate. Each has its root in the library's folder, so that it packs the C too."""

import keyword
import re
import sys
import textwrap
from collections.abc import Collection
from dataclasses import dataclass

from curvesmith.backends import rust
from curvesmith.backends.c.declarations import PUBLIC, Declarations
from curvesmith.backends.c.files import public_items
from curvesmith.components.hashing import HASHES
from curvesmith.emit.banners import regenerating_command
from curvesmith.emit.integration import Build
from curvesmith.emit.manifest import Language
from curvesmith.emit.program import Program
from curvesmith.emit.views import Outline
from curvesmith.errors import InputError
from curvesmith.language.constants import Constant
from curvesmith.language.types import SCRATCH, Record, Slice
from curvesmith.plan import CurvePlan, Plan
from curvesmith.rendering import render

# Keywords, the crates that every program has, our build dependency, and the names of Cargo's own folders.
_RUST_RESERVED = re.compile(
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
_RUST = ("Cargo.toml", "rust/build.rs", "rust/layout.c", "rust/ffi.rs", "rust/lib.rs", "rust/tests.rs")
_RUST_PEM = ("rust/base64.rs", "rust/pem.rs")
_SCHEMES = {
    "schnorr": ("SCHNORR_BYTES", "COMPRESSED_BYTES"),
    "bip340": ("64", "32"),
    "eddsa": ("EDDSA_BYTES", "EDDSA_KEY_BYTES"),
    "eddsa_zip215": ("EDDSA_BYTES", "EDDSA_KEY_BYTES"),
}


@dataclass(frozen=True)
class _Bindings:
    command: str
    subject: str
    order: int  # 0 without a group
    sizes: dict[str, int]  # the header's macros that count bytes or bits, without their prefix
    cpu_paths: dict[str, int]
    digest_bytes: dict[str, int]  # of each hash; 0 if its output has any length
    point_writers: list[str]  # what follows `point_encode_`, in the forms of other libraries
    point_readers: list[str]
    batch_schemes: dict[str, tuple[str, str]]  # the sizes of a signature and of a key
    key_size: str  # of the keys in DER, if they are bytes and not points and scalars
    records: list[rust.Layout]
    listed_records: set[str]  # those that C takes in arrays
    c_functions: list[str]  # without the lengths of arrays, since cffi computes with no macro
    rust_functions: list[str]

    @staticmethod
    def of(program: Program) -> "_Bindings":
        plan, module, header = program.plan, program.library.module, Declarations(program.linking, PUBLIC)
        constants = {x.name: int(x) for x in public_items(program.linking) if isinstance(x, Constant)}
        names = [each.name for each in module.exports]
        kinds = [x.type for each in module.exports for x in (*each.results, *each.parameters)]
        listed = [x.element for x in kinds if isinstance(x, Slice) and isinstance(x.element, Record)]
        records = dict.fromkeys(x for x in (*kinds, *listed) if isinstance(x, Record) and x is not SCRATCH)
        headings = (re.sub(r"\[.*?\]", "[]", header.heading(each)) for each in module.exports)
        return _Bindings(
            command=regenerating_command(plan),
            subject=f"the {'elliptic curve' if isinstance(plan, CurvePlan) else 'finite field'} {plan.name}",
            order=plan.curve.order if isinstance(plan, CurvePlan) else 0,
            sizes={name: value for name, value in constants.items() if name.endswith(("_BYTES", "_BITS"))},
            cpu_paths={name: constants[f"PATH_{name}"] for name in _after("PATH_", constants)},
            digest_bytes={name: int(each.hash.size) for name, each in HASHES.items() if name in names},
            point_writers=[each for each in _after("point_encode_", names) if each != "compressed"],
            point_readers=_after("point_decode_", names),
            batch_schemes={name: sizes for name, sizes in _SCHEMES.items() if f"{name}_batch_verify" in names},
            key_size="" if "SEC1_BYTES" in constants else "EDDSA_KEY_BYTES" if "eddsa_key" in names else "FIELD_BYTES",
            records=[rust.layout(each, module.sizes) for each in records],
            listed_records={each.name for each in listed},
            c_functions=[textwrap.fill(each, 116, subsequent_indent="    ") for each in headings],
            rust_functions=[rust.declaration(each, plan.prefix, module.sizes) for each in module.exports],
        )


def _after(start: str, names: Collection[str]) -> list[str]:
    return [each.removeprefix(start) for each in names if each.startswith(start)]


def require_bindable(plan: Plan, languages: Collection[Language]) -> None:
    prefix = plan.prefix
    if languages and not plan.target.platform.is_hosted:
        raise InputError(
            f"{plan.target.name} cannot have bindings for {' or '.join(languages)}: they are built and loaded by an "
            "operating system, which this target lacks. Choose another target, or --bindings none"
        )
    is_taken = {
        Language.PYTHON: keyword.iskeyword(prefix) or prefix in (*sys.stdlib_module_names, "cffi"),
        Language.RUST: bool(_RUST_RESERVED.fullmatch(prefix.lower())),
    }
    for language in languages:
        if is_taken[language]:
            raise InputError(f"the prefix {prefix!r} cannot name a {language} package: the name is reserved there")


def binding_files(program: Program, outline: Outline, build: Build, languages: Collection[Language]) -> dict[str, str]:
    if not languages:
        return {}
    plan, files, own = program.plan, dict[str, str](), _Bindings.of(program)
    if Language.PYTHON in languages:
        files[f"python/{plan.prefix}/py.typed"] = ""
        files |= {
            x.format(plan.prefix): render(f"bindings/python/{y}.j2", outline, build, own) for x, y in _PYTHON.items()
        }
    if Language.RUST in languages:
        paths = (*_RUST, *_RUST_PEM * ("private_key_from_der" in outline.exports))
        files |= {x: render(f"bindings/rust/{x.removeprefix('rust/')}.j2", outline, build, own) for x in paths}
    return files
