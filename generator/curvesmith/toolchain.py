"""Runs make and the C compiler on a generated library, always in a scratch copy of it."""

import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from curvesmith import processes, wasm_runner
from curvesmith.cores import usable_cores
from curvesmith.errors import CheckError, InputError
from curvesmith.host import compiler, elf_assembler, host_compiler
from curvesmith.targets.portable import PORTABLE64
from curvesmith.targets.registry import is_emulated, makes_elf
from curvesmith.targets.target import Target

TALLY = re.compile(r"(\d+) passed, (\d+) failed")
_MAKE_ERROR = re.compile(r"g?make(\[\d+\])?: \*\*\*")
_LINES_SHOWN = 25


class NotCompiledError(CheckError):
    pass


@dataclass(frozen=True)
class HarnessRun:
    output: str
    succeeded: bool


@dataclass(frozen=True)
class Workshop:
    folder: Path
    target: Target

    def add(self, files: Mapping[str, bytes]) -> None:
        for path, data in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(data)

    def compile(self, output: str, sources: Sequence[str], link_options: Sequence[str]) -> None:
        """With CFLAGS, as a library's Makefile would."""
        try:
            command = [*shlex.split(compiler()), "-std=c11", "-fPIC", *shlex.split(os.environ.get("CFLAGS", "-O2"))]
        except ValueError as error:
            raise InputError(f"CFLAGS is not a list of options: {error}") from None
        self._compile(command, output, sources, link_options)

    def link_for_host(self, sources: Sequence[str]) -> bytes:
        """A shared object of C that was generated for another system. Its tables need no memory of their own."""
        command = [*shlex.split(host_compiler()), "-std=c11", "-fPIC", "-O2", "-D__flash="]
        self._compile(command, output := "host.so", sources, ["-shared"])
        return (self.folder / output).read_bytes()

    def _compile(
        self, command: Sequence[str], output: str, sources: Sequence[str], link_options: Sequence[str]
    ) -> None:
        commands = [[*command, "-iquote", "include", "-iquote", "src", "-c", x, "-o", f"{x}.o"] for x in sources]
        with ThreadPoolExecutor(usable_cores()) as pool:
            results = list(pool.map(self.run, commands))
        results.append(self.run([*command, "-o", output, *(f"{each}.o" for each in sources), *link_options]))
        for status, text in results:
            require_compiled(status, text)

    def make(self, *goals: str) -> str:
        status, output = self._make(*goals)
        require_compiled(status, output)
        return output

    def link(self, name: str, symbols: Sequence[str]) -> bytes:
        """The shared library. On bare metal, a program of these functions and what they need."""
        if self.target.platform.is_hosted:
            self.make(output := f"lib{name}.so")
        else:
            roots, output = ",".join(f"-u,{each}" for each in symbols), "obj/linked.elf"
            recipe = f"$(LINK) -nostartfiles -Wl,--gc-sections,-e,{symbols[0]},{roots} -o {output} $<"
            self.add({"linked.mk": f"include Makefile\nlinked: lib{name}.a\n\t{recipe}\n".encode()})
            self.make("-f", "linked.mk", "linked")
        return (self.folder / output).read_bytes()

    def assemble(self, path: str) -> bytes:
        """For ELF, whatever this system's own format is."""
        command = elf_assembler(self.target)
        if not makes_elf() and not is_emulated(self.target) and path.startswith("src/"):
            logging.getLogger("curvesmith").info(
                f"The proofs read ELF, so assembling {path} for ELF with {Path(command[0]).stem}, not for this system"
            )
        return self._translate([*command, *self.target.platform.flags.split(), "-c"], path)

    def compile_to_assembly(self, path: str) -> bytes:
        return self._translate([*shlex.split(compiler()), "-S", "-O2", "-fPIC"], path)

    def preprocess(self, path: str, macros: Sequence[str], has_int128: bool = True) -> str:
        """With the headers in stubs/ for the system's."""
        options = ["-E", "-std=c11", "-fhosted", "-nostdinc", "-Istubs", "-w", *(f"-D{each}" for each in macros)]
        options.append("-D__SIZEOF_INT128__=16" if has_int128 else "-U__SIZEOF_INT128__")
        return self._translate([*shlex.split(compiler()), *options], path).decode(errors="replace")

    def _translate(self, command: list[str], path: str) -> bytes:
        status, output = self.run([*command, "-iquote", "include", "-iquote", "src", path, "-o", "translated"])
        if status != 0:
            raise NotCompiledError("\n".join(output.splitlines()[:_LINES_SHOWN]))
        return (self.folder / "translated").read_bytes()

    def run_harness(self) -> HarnessRun:
        status, output = self._make("test")
        lines = [line for line in output.splitlines() if not _MAKE_ERROR.match(line)]
        if not lines or not TALLY.fullmatch(lines[-1]):
            raise CheckError(f"the harness stopped early:\n{output}".rstrip())
        tallies = [(int(found[1]), int(found[2])) for found in map(TALLY.fullmatch, lines) if found]  # of each group
        total = "{} passed, {} failed".format(*map(sum, zip(*tallies, strict=True)))
        text = "\n".join([*(each for each in lines if not TALLY.fullmatch(each)), total])
        return HarnessRun(text, status == 0 and all(passed > 0 and failed == 0 for passed, failed in tallies))

    def run_program(self, path: str, *arguments: str) -> str:
        status, output = self.run([str(self.folder / path), *arguments])
        if status != 0:
            raise CheckError(f"the benchmark stopped early, with status {status}:\n{output}".rstrip())
        return output.rstrip()

    def _make(self, *goals: str) -> tuple[int, str]:
        if (program := shutil.which("gmake") or shutil.which("make")) is None:
            raise InputError("make is not installed")
        settings = [f"CC={compiler(self.target)}"]
        if self.target.platform.emulator == "wasmtime" and "RUN" not in os.environ:
            settings.append(f"RUN={shlex.quote(sys.executable)} {shlex.quote(wasm_runner.__file__)}".replace("$", "$$"))
        return self.run([program, "-s", "--no-print-directory", f"-j{usable_cores()}", *settings, *goals])

    def run(self, command: Sequence[str], variables: Mapping[str, str] | None = None) -> tuple[int, str]:
        # A make that called curvesmith must not pass its goals' options and job server on.
        environment = {key: value for key, value in os.environ.items() if key not in ("MAKEFLAGS", "MFLAGS")}
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env=environment | dict(variables or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            process_group=0,
        ) as process:
            try:
                output, _ = process.communicate()
            except BaseException:
                processes.terminate(processes.family_of(process.pid))
                raise
        return process.returncode, output


@contextmanager
def workshop(files: Mapping[str, bytes], target: Target = PORTABLE64) -> Iterator[Workshop]:
    with tempfile.TemporaryDirectory(prefix="curvesmith-", ignore_cleanup_errors=True) as scratch:
        shop = Workshop(Path(scratch), target)
        shop.add(files)
        yield shop


def require_compiled(status: int, output: str) -> None:
    if status != 0:
        raise CheckError("the library does not compile:\n" + "\n".join(output.splitlines()[:_LINES_SHOWN]))
