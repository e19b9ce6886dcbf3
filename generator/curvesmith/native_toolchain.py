"""Runs rustc or Go on a library in that language, always in a scratch copy of it. Neither needs the network."""

import os
import re
import shlex
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

from curvesmith import wasm_runner
from curvesmith.errors import CheckError, InputError
from curvesmith.plan.request import Source
from curvesmith.targets.registry import is_emulated, why_not_runnable
from curvesmith.targets.target import Target
from curvesmith.toolchain import TALLY, HarnessRun, Workshop, require_compiled, workshop

_MOST_FAILURES_SHOWN = 25


class NativeWorkshop(ABC):
    program: ClassVar[str]
    installing: ClassVar[str]
    version_option: ClassVar[str]

    def __init__(self, shop: Workshop, prefix: str) -> None:
        self._shop, self._name, self._target = shop, prefix.lower(), shop.target
        self._architecture = shop.target.platform.triple.partition("-")[0] * is_emulated(shop.target)
        if not shutil.which(self.program):
            raise InputError(f"{self.program} is not installed; {self.installing}. `curvesmith generate` needs none")

    @property
    def version(self) -> str:
        return self._compile(self.version_option).strip()

    def require_runnable(self) -> None:
        own = self._target.platform
        if reason := why_not_runnable(self._target):
            raise InputError(f"code for {self._target.name} cannot run here: {reason}")
        if self._architecture == "wasm32" and not find_spec("wasmtime"):
            raise InputError("running wasm32 code needs the Python package wasmtime: pip install 'curvesmith[wasm]'")
        if self._architecture == "aarch64" and not shutil.which(own.emulator):
            raise InputError(f"running aarch64 code needs {own.emulator}; install {own.emulator_package}")

    def run_harness(self) -> HarnessRun:
        runs = [self._execute(*each) for each in self._harnesses()]
        output = "".join(text for _, text in runs)
        if len(tallies := TALLY.findall(output)) < len(self._groups):
            raise CheckError(f"the harness stopped early:\n{output}".rstrip())
        api_runs = [self._execute(*each) for each in self._api_tests()]
        passed, failed = (sum(map(int, each)) for each in zip(*tallies, strict=True))
        failures = re.findall("FAILED: .*", output)[:_MOST_FAILURES_SHOWN]
        for text in (api_failures := [text for status, text in api_runs if status]):
            failures += ["FAILED: the tests of the API", *text.splitlines()[:_MOST_FAILURES_SHOWN]]
        last = f"{passed + (not api_failures)} passed, {failed + bool(api_failures)} failed"
        has_failed = failed or api_failures or any(status for status, _ in runs)
        return HarnessRun("\n".join([*failures, last]), passed > 0 and not has_failed)

    @property
    def _groups(self) -> list[str]:
        """The folder of each, as a path begins with it."""
        return ["", *["g2/"] * any((self._shop.folder / each).is_dir() for each in ("g2/low", "src/g2"))]

    @abstractmethod
    def timings(self) -> str:
        """A line for each function."""

    @abstractmethod
    def link(self) -> bytes:
        """A program or shared object with every function, for the prover."""

    @abstractmethod
    def _harnesses(self) -> list[list[str]]:
        """Compiles them, and returns their commands."""

    @abstractmethod
    def _api_tests(self) -> list[list[str]]:
        """The same, for the tests of what is around `low`. They count as one check."""

    def _variables(self) -> dict[str, str]:
        return {}

    def _compile(self, *arguments: str) -> str:
        status, output = self._shop.run([self.program, *arguments], self._variables())
        require_compiled(status, output)
        return output

    def _execute(self, program: str, *arguments: str) -> tuple[int, str]:
        runners = {"wasm32": [sys.executable, wasm_runner.__file__], "aarch64": [self._target.platform.emulator]}
        return self._shop.run([*runners.get(self._architecture, []), str(self._shop.folder / program), *arguments])

    def _time(self, *command: str) -> str:
        status, output = self._execute(*command)
        if status != 0:
            raise CheckError(f"the benchmark stopped early, with status {status}:\n{output}".rstrip())
        return output.rstrip()


class _Rust(NativeWorkshop):
    """As Cargo's release profile would. Cargo itself asks the registry even for the features that are off."""

    program, version_option = "rustc", "--version"
    installing = "install Rust with rustup, or Debian's package rustc"
    _TRIPLES: ClassVar = {"aarch64": "aarch64-unknown-linux-gnu", "wasm32": "wasm32-wasip1"}

    def timings(self) -> str:
        return "\n".join(map(self._time, self._with_crate(self._of_each_group("benches/{}timing.rs"))))

    def link(self) -> bytes:
        (entries,) = self._with_crate(["examples/proof_entries.rs"], "--crate-type=cdylib")
        return (self._shop.folder / entries).read_bytes()

    def _harnesses(self) -> list[list[str]]:
        self._rustc("src/lib.rs", "harness", "--test", *self._for_tests())
        return [["harness", "--nocapture"]]

    def _api_tests(self) -> list[list[str]]:
        unoptimised = [*self._for_tests(), "-Copt-level=0"]  # It is quick to compile, and checks for overflows.
        programs = self._with_crate(self._of_each_group("tests/{}api.rs"), "--test", shared=unoptimised)
        return [[each, "--quiet"] for each in programs]

    def _of_each_group(self, path: str) -> list[str]:
        return [path.format(each.replace("/", "_")) for each in self._groups]

    def _for_tests(self) -> list[str]:
        threads = ['--cfg=feature="std"'] * (self._architecture != "wasm32")
        return [
            '--cfg=feature="alloc"',
            *threads,
            *["-Ctarget-feature=+crt-static"] * (self._architecture == "aarch64"),
        ]

    def _with_crate(self, sources: Sequence[str], *options: str, shared: Sequence[str] = ()) -> list[str]:
        """Returns what each is compiled to."""
        crate, named = f"lib{self._name}.rlib", f"--crate-name={self._name}"
        self._rustc("src/lib.rs", crate, "--crate-type=rlib", named, "--cfg=error_needs_std", *shared)
        outputs, using = [Path(each).stem for each in sources], f"--extern={self._name}={crate}"
        for source, output in zip(sources, outputs, strict=True):
            self._rustc(source, output, "--crate-name=curvesmith_program", using, *options, *shared)
        return outputs

    def _rustc(self, source: str, output: str, *options: str) -> None:
        try:
            flags = shlex.split(os.environ.get("RUSTFLAGS", ""))
        except ValueError as error:
            raise InputError(f"RUSTFLAGS is not a list of options: {error}") from None
        self._compile("--edition=2021", "-Copt-level=3", *self._crossing(), *options, *flags, source, "-o", output)

    def _crossing(self) -> list[str]:
        if not (triple := self._TRIPLES.get(self._architecture)):
            return []
        if not Path(self._compile(f"--target={triple}", "--print=target-libdir").strip()).is_dir():
            raise InputError(f"Rust's standard library for {triple} is not installed; run `rustup target add {triple}`")
        own, has_linker = self._target.platform, self._architecture == "wasm32"
        if not has_linker and not shutil.which(own.compiler):
            raise InputError(f"the linker {own.compiler} is not installed; install {own.compiler_packages}")
        return [f"--target={triple}", *[f"-Clinker={own.compiler}"] * (not has_linker)]


class _Go(NativeWorkshop):
    program, version_option = "go", "version"
    installing = "install Go from go.dev, or Debian's package golang-go"
    _SYSTEMS: ClassVar = {
        "aarch64": {"GOOS": "linux", "GOARCH": "arm64"},
        "wasm32": {"GOOS": "wasip1", "GOARCH": "wasm"},
    }

    def timings(self) -> str:
        options = "-test.run=NONE", "-test.bench=.", "-test.benchtime=50ms"
        output = "\n".join(self._time(program, *options) for program, _ in self._harnesses())
        rows = re.findall(r"(?m)^BenchmarkExports/(\w+)\S*\s+\d+\s+([\d.]+) ns", output)
        return "\n".join(f"{name:<36}{float(time):>10.0f} ns" for name, time in rows)

    def link(self) -> bytes:
        self._compile("build", "-o", "entries", "./low/entries")
        return (self._shop.folder / "entries").read_bytes()

    def _harnesses(self) -> list[list[str]]:
        return [[self._tests_of(f"{each}low"), "-test.run=Harness"] for each in self._groups]

    def _api_tests(self) -> list[list[str]]:
        of_both = (each for each in ("pairing", "bls") if self._groups[1:] and (self._shop.folder / each).is_dir())
        return [[self._tests_of(each), "-test.run=^Test"] for each in (*self._groups, *of_both)]

    def _tests_of(self, package: str) -> str:
        program = f"test_{package.replace('/', '_')}"
        self._compile("test", "-c", "-o", program, f"./{package}")
        return program

    def _variables(self) -> dict[str, str]:
        flags = f"{os.environ.get('GOFLAGS', '')} -trimpath -buildvcs=false"  # Then Go's cache works across folders.
        return {"CGO_ENABLED": "0", "GOWORK": "off", "GOFLAGS": flags} | self._SYSTEMS.get(self._architecture, {})


@contextmanager
def native_workshop(
    language: Source, prefix: str, files: Mapping[str, bytes], target: Target
) -> Iterator[NativeWorkshop]:
    with workshop(files, target) as shop:
        yield (_Rust if language is Source.RUST else _Go)(shop, prefix)
