"""A small library that is compiled once, and linked again with edits to its C."""

import re
import shutil
import signal
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from curvesmith.claims.build import generated_files
from curvesmith.claims.functions import function_claims
from curvesmith.claims.timing import timing_claim
from curvesmith.emit.program import Program
from curvesmith.targets.registry import is_emulated, makes_elf
from curvesmith.toolchain import Workshop
from curvesmith_verify.smt.runner import SECONDS_PER_CLAIM
from support import need_program, need_tools_for, newlib_headers, plan_of

X86 = "x86_64-adx"
VECTOR_TARGETS = AVX512, DISPATCH = "x86_64-avx512", "x86_64-dispatch"
FIELD = "prefix: small\nfield: {prime: 2^127 - 1}\n"
# Its order is prime and large enough for the theorems on points, and its tables are built in a frame.
PRIME_ORDER = "field: {prime: 2^80 - 8409}\ncurve: {model: weierstrass, a: 0, b: 13}\n"
_SMALL = "prefix: small\ninsecure: true\nbase_table: 512\nwide_table: 1 KB\n"
CURVE, _SIGNING_CURVE = (f"{_SMALL}{PRIME_ORDER}features: [{each}]\n" for each in ("", "ecdsa"))

in_one_process = pytest.mark.xdist_group("linked")


def first_failure(verdicts):
    failure = next((each for each in verdicts if not each.passes), None)
    assert failure, "it is proved"
    assert "the prover failed" not in failure.detail, failure
    return failure


def at_start(function, code):
    """The pattern and replacement of an edit that puts code at the start of a function's body."""
    return rf"(?m)^\w[^;\n]*\b{function}\([^;{{]*\)\n\{{\n", f"@{code}\n"


def attempt(claim):
    def stop(*_):
        pytest.fail(f"no answer in {SECONDS_PER_CLAIM} s: {claim.claim}")

    handler = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, SECONDS_PER_CLAIM)
    try:
        return claim.attempt()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)


def need_linker_for(target):
    need_tools_for(DISPATCH if target == AVX512 else target)  # Nothing is run.
    if not makes_elf():
        pytest.skip("needs a system that links ELF")


@cache
def _generated(target, spec):
    # So small a field would stay scalar, unless a tuning said otherwise.
    choices = {"packed": {"lanes": 8}} if target in VECTOR_TARGETS else {}
    spec = spec or (CURVE if target == "avr" else _SIGNING_CURVE)
    plan = plan_of(spec if spec.startswith("prefix:") else _SMALL + spec, target, **choices)
    return plan, Program.of(plan).library.module, generated_files(plan, {})


class Library:
    def __init__(self, target, compiler, level, spec):
        self.plan, self.module, files = _generated(target, spec)
        self._settings = {"CC": compiler, "CFLAGS": level, "CPPFLAGS": "", "LDFLAGS": ""}
        # With one stamp for all edits, make compiles only what an edit changes.
        overrides = "override STAMP := fixed\n"
        if compiler == "gcc" and is_emulated(self.plan.target):
            self._settings["CC"] = self.plan.target.platform.compiler
        elif target == "cortex-m4":
            self._settings["CPPFLAGS"] = f"-isystem {newlib_headers()}"
            self._settings["CFLAGS"] += " -fshort-enums"
            # Clang finds neither newlib nor GCC's runtime.
            overrides += "override LINK := arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -Wl,-z,noexecstack\n"
        need_program(self._settings["CC"])
        self._scratch = tempfile.TemporaryDirectory(prefix="curvesmith-")
        shop = Workshop(Path(self._scratch.name, "original"), self.plan.target)
        shop.add({**files, "Makefile": overrides.encode() + files["Makefile"]})
        with self._environment():
            shop.make("libsmall.a")
        self._folder = shop.folder

    @contextmanager
    def _environment(self):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in self._settings.items():
                patch.setenv(name, value)
            yield

    def link(self, export, *edits):
        """An edit is a file, a pattern, and what replaces its first match, in which @ stands for the match."""
        with tempfile.TemporaryDirectory(dir=self._scratch.name) as folder, self._environment():
            shutil.copytree(self._folder, folder, dirs_exist_ok=True)
            for file, pattern, new in edits:
                path = Path(folder, "src", f"small_{file}")
                match = re.search(pattern, text := path.read_text())
                assert match, f"{file} has no {pattern}"
                path.write_text(text[: match.start()] + new.replace("@", match[0]) + text[match.end() :])
            return Workshop(Path(folder), self.plan.target).link("small", [f"small_{export}"])

    def timing(self, export, binary):
        [function] = (each for each in self.module.exports if each.name == export)
        return attempt(timing_claim(self.plan, self.module, function, binary))

    def claims(self, exports, binary):
        """Those of the procedures come first."""
        return [*function_claims(self.plan, self.module, exports, binary)]

    def theorem(self, export, subject, *edits):
        """The verdict on the one claim about the subject, which is the export or a procedure that it calls."""
        claims = self.claims([export], self.link(export, *edits))
        [claim] = (each for each in claims if each.claim.startswith(f"{subject} "))
        return attempt(claim)


_compiled = cache(Library)


def library(target=X86, compiler="gcc", level="-O2", spec=""):
    """By default of CURVE. Another spec is given the prefix and small tables, unless it starts with the prefix."""
    need_linker_for(target)
    return _compiled(target, compiler, level, spec)
