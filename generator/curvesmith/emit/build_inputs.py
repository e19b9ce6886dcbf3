"""Which of the files in a generated folder can decide what is built from it, whoever put them there."""

import re
from pathlib import Path

from curvesmith.emit.manifest import Language, require_manifest
from curvesmith.emit.single.files import SINGLE_FOLDER, single_paths
from curvesmith.errors import InputError
from curvesmith.plan.request import Source

BUILD_FILES = {
    "Makefile": None,
    "CMakeLists.txt": None,
    "zephyr/module.yml": None,
    "zephyr/CMakeLists.txt": None,
    "library.json": None,
    "pyproject.toml": Language.PYTHON,
    "setup.py": Language.PYTHON,
    "python/build_native.py": Language.PYTHON,
    "Cargo.toml": Language.RUST,
    "rust/build.rs": Language.RUST,
}
"""Those that list the sources or name a file that does, with the bindings that each belongs to."""
_NATIVE_SOURCES = {
    Source.RUST: re.compile(r"Cargo\.toml|build\.rs|examples/proof_entries\.rs|src/(\w+/)*\w+\.(rs|s)"),
    Source.GO: re.compile(
        r"go\.mod|((low|low/entries|g2|g2/low|pairing|bls)/)?[^./_][^/]*((?<!_test)\.go|\.(s|S|sx|c|h|syso))"
    ),
}
OVERRIDING_MAKEFILES = ("GNUmakefile", "makefile")
_PRECOMPILED_SUFFIXES = (".gch", ".pch")
HEADER_SUFFIXES = (".h", *_PRECOMPILED_SUFFIXES)


def read_sources(folder: Path) -> dict[str, bytes]:
    """All that is in the folder now and can decide what a user of the library links."""
    manifest, suffixes = require_manifest(folder), (".c", ".S", *HEADER_SUFFIXES)
    if manifest.language is not Source.C:
        patterns = ("*", "examples/*", "low/**/*", "src/**/*", "g2/**/*", "pairing/*", "bls/*")
        found = (path for each in patterns for path in folder.glob(each))
        names = sorted(path.relative_to(folder).as_posix() for path in found if path.is_file())
        return {name: read_file(folder / name) for name in names if is_native_source(manifest.language, name)}
    is_joined = any((folder / each).exists() for each in single_paths(manifest.prefix))
    folders = ["include", "src", *[SINGLE_FOLDER] * is_joined]
    paths = [path for name in folders for path in (folder / name).rglob("*") if path.suffix in suffixes]
    paths = [path for path in paths if not path.name.startswith("._")]  # macOS's tar leaves these
    paths += [path for path in folder.iterdir() if path.name in (*OVERRIDING_MAKEFILES, *manifest.products)]
    paths += [folder / name for name, language in BUILD_FILES.items() if name in manifest.files or not language]
    # GCC looks for a precompiled header inside a folder of its name too.
    present = (path for path in sorted(paths) if path.is_file() or path.suffix in _PRECOMPILED_SUFFIXES)
    return {path.relative_to(folder).as_posix(): read_file(path) if path.is_file() else b"" for path in present}


def is_native_source(language: Source, path: str) -> bool:
    return bool(_NATIVE_SOURCES[language].fullmatch(path))


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
