"""manifest.json: what a library was made from, and which of the files in its folder are curvesmith's."""

import json
from collections.abc import Sequence
from enum import StrEnum
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints, ValidationError

from curvesmith import __version__
from curvesmith.errors import InputError
from curvesmith.plan.request import Source
from curvesmith.spec.text import decode, read_limited
from curvesmith.spec.values import PREFIX_PATTERN

MANIFEST = "manifest.json"
FORMAT = 1

_MAX_BYTES = 1 << 20
# A manifest can cause a file to be removed, so its paths must stay inside the folder: no part starts with a dot.
_InsidePath = Annotated[
    str, StringConstraints(pattern=r"^([a-z][a-z0-9]*/([A-Za-z0-9_]+/){0,3})?[A-Za-z0-9_][A-Za-z0-9_.]*$")
]


class Language(StrEnum):
    """Of bindings."""

    PYTHON = "python"
    RUST = "rust"


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


class Manifest(BaseModel):
    generator: Literal["curvesmith"]
    format: int
    version: str
    name: str
    prefix: Annotated[str, StringConstraints(pattern=f"^{PREFIX_PATTERN}$")]
    target: str
    spec: _InsidePath
    license: str
    language: Source = Source.C
    bindings: tuple[Language, ...] = ()
    single_file: bool = False
    files: dict[_InsidePath, str]  # SHA-256

    @staticmethod
    def describing(
        files: dict[str, str],
        name: str,
        prefix: str,
        target: str,
        spec: str,
        bindings: Sequence[Language] = (),
        language: Source = Source.C,
        single_file: bool = False,
    ) -> "Manifest":
        hashes = {path: digest(text.encode()) for path, text in sorted(files.items())}
        return Manifest(
            generator="curvesmith",
            format=FORMAT,
            version=__version__,
            name=name,
            prefix=prefix,
            target=target,
            spec=spec,
            license="MIT-0",
            language=language,
            bindings=tuple(bindings),
            single_file=single_file,
            files=hashes,
        )

    @property
    def products(self) -> tuple[str, ...]:
        """What the library's Makefile builds beside the sources."""
        return (f"lib{self.prefix}.a", f"lib{self.prefix}.so") * (self.language is Source.C)

    def text(self) -> str:
        return json.dumps(self.model_dump(exclude_defaults=True), indent=2) + "\n"


class _NoManifestError(InputError):
    pass


def find_manifest(folder: Path) -> Manifest | None:
    """None if the folder has no manifest, or one that is not curvesmith's."""
    try:
        return require_manifest(folder)
    except _NoManifestError:
        return None


def require_manifest(folder: Path) -> Manifest:
    path, problem = folder / MANIFEST, f"{folder} is not a generated library: it has no valid {MANIFEST}"
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise _NoManifestError(problem)
    try:
        manifest = Manifest.model_validate_json(decode(read_limited(path, _MAX_BYTES)))
    except ValidationError as error:
        first = error.errors()[0]
        raise _NoManifestError(": ".join([problem, *(str(key)[:80] for key in first["loc"]), first["msg"]])) from None
    if manifest.format > FORMAT:
        raise InputError(f"{path} has format {manifest.format}, which needs a newer curvesmith than {__version__}")
    return manifest
