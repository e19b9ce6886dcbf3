"""Renders every file of a library in Rust or Go, and refuses what those languages cannot have."""

import re
from dataclasses import dataclass

from curvesmith.backends.go.syntax import KEYWORDS as GO_KEYWORDS
from curvesmith.emit.banners import Files
from curvesmith.emit.bindings import RUST_RESERVED
from curvesmith.emit.native.go import OLDEST_GO, module_files, module_path
from curvesmith.emit.native.rust import OLDEST_RUST, crate_files
from curvesmith.emit.program import Program
from curvesmith.errors import InputError
from curvesmith.plan.request import Source
from curvesmith.targets.registry import find_target
from curvesmith.targets.target import Target
from curvesmith.targets.x86.unit import X86_64_DISPATCH

# What the go command takes for something else: its own patterns, and the top of the standard library.
_GO_RESERVED = frozenset(
    [
        "all",
        "archive",
        "bufio",
        "builtin",
        "bytes",
        "c",
        "cmd",
        "cmp",
        "compress",
        "container",
        "context",
        "crypto",
        "database",
        "debug",
        "documentation",
        "embed",
        "encoding",
        "errors",
        "expvar",
        "flag",
        "fmt",
        "hash",
        "html",
        "image",
        "index",
        "init",
        "internal",
        "io",
        "iter",
        "log",
        "low",
        "main",
        "maps",
        "math",
        "mime",
        "net",
        "os",
        "path",
        "plugin",
        "reflect",
        "regexp",
        "runtime",
        "slices",
        "sort",
        "std",
        "strconv",
        "strings",
        "structs",
        "sync",
        "syscall",
        "testing",
        "text",
        "time",
        "tool",
        "toolchain",
        "unicode",
        "unique",
        "unsafe",
        "vendor",
        "weak",
        "work",
    ]
)
_OF_WINDOWS = re.compile("con|prn|aux|nul|com[0-9]|lpt[0-9]")
_RUST_DEPENDENCIES = ("ark_ec", "ark_ff", "ff", "group", "rand_core", "serde", "signature", "subtle", "zeroize")


@dataclass(frozen=True)
class NativeReadme:
    language: str
    oldest_release: str
    module: str


def target_in(language: Source, target: Target, is_binary: bool) -> Target:
    """A module of Go always has a portable path too, and so chooses at run time whether to use the vectors."""
    if language is not Source.C and target.is_small:
        advice = "portable32 builds for any 32-bit CPU" if language is Source.RUST else "choose a CPU that Go runs on"
        raise InputError(f"{target.name} is a target for C alone, and not for {language.title()}; {advice}")
    return find_target(X86_64_DISPATCH.name, is_binary) if language is Source.GO and target.vectors else target


def require_free_names(language: Source, prefix: str, module: str | None) -> None:
    name, parts = prefix.lower(), (module or "").lower().split("/")
    is_system = parts[0] in _GO_RESERVED or any(x == "vendor" or _OF_WINDOWS.fullmatch(x.split(".")[0]) for x in parts)
    if language is Source.GO and is_system:
        raise InputError(f"{module!r} cannot be the path of a module: Go reserves a part of it")
    is_taken = {
        Source.RUST: bool(RUST_RESERVED.fullmatch(name)) or name in _RUST_DEPENDENCIES,
        Source.GO: name in GO_KEYWORDS | _GO_RESERVED or bool(_OF_WINDOWS.fullmatch(name)),
    }
    if is_taken.get(language):
        kind = "crate" if language is Source.RUST else "package"
        raise InputError(
            f"the prefix {prefix!r} cannot name a {kind} in {language.title()}: the name is reserved there"
        )


def native_files(program: Program, with_harness: bool = True) -> Files:
    plan = program.plan
    if plan.request.language is Source.GO:
        return module_files(program, with_harness)
    if plan.g2 and plan.prefix.lower() == "pairing":
        raise InputError(f"the prefix {plan.prefix!r} cannot name a crate with a pairing, which depends on that crate")
    return crate_files(program, with_harness)


def native_readme(program: Program) -> NativeReadme:
    language = program.plan.request.language
    return NativeReadme(language, OLDEST_RUST if language is Source.RUST else OLDEST_GO, module_path(program.plan))
