"""Runs make and the C compiler on a generated library, always in a scratch copy of it."""

import logging
import os
import platform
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
from importlib.util import find_spec
from pathlib import Path

from curvesmith import processes, wasm_runner
from curvesmith.cores import usable_cores
from curvesmith.errors import CheckError, InputError
from curvesmith.targets.portable import PORTABLE64
from curvesmith.targets.registry import is_emulated, lacks_only_vectors, makes_elf, why_not_runnable
from curvesmith.targets.target import Target

_TALLY = re.compile(r"(\d+) passed, (\d+) failed")
_MAKE_ERROR = re.compile(r"g?make(\[\d+\])?: \*\*\*")
_LINES_SHOWN = 25


class NotCompiledError(CheckError):
    pass


def compiler(target: Target = PORTABLE64) -> str:
    """CC, else the target's cross compiler, else Clang, else cc."""
    usual = target.platform.compiler if is_emulated(target) else "clang" if shutil.which("clang") else "cc"
    command = os.environ.get("CC", "").strip() or usual
    try:
        program, *options = shlex.split(command)
    except ValueError as error:
        raise InputError(f"CC is not a command: {error}") from None
    if (found := shutil.which(program)) is None:
        packages = target.platform.compiler_packages if is_emulated(target) else "clang or gcc"
        raise InputError(f"the C compiler {program!r} is not installed; install {packages}, or set CC")
    # make runs in another folder, where a relative path would name nothing.
    return shlex.join([Path(found).absolute().as_posix(), *options]) if Path(program).name != program else command


def require_tools(target: Target, may_model: bool = False) -> None:
    """That code for the target can be compiled and run here, if need be with its vector instructions on a model."""
    command, own = shlex.split(compiler(target)), target.platform
    if (reason := why_not_runnable(target)) and not (may_model and lacks_only_vectors(target)):
        raise InputError(f"code for {target.name} cannot run here: {reason}. `curvesmith generate` can still write it")
    if not is_emulated(target):
        return
    triple = [f"--target={own.triple}"] * ("clang" in command[0])
    cross = [*command, *triple, *own.flags.split()]
    if own.libc_flags and not triple and not _finds(cross, "string.h"):
        cross += own.libc_flags.split()
    probes = [(cross, "stdio.h", own.compiler_packages)]
    if own.ram_bytes:
        probes.append((["cc"], "simavr/sim_elf.h", own.emulator_package))
    for start, header, packages in probes:
        if not _finds(start, header):
            raise InputError(f"{start[0]} cannot compile what {target.name} needs; install {packages}")
    if not shutil.which(os.environ.get("AR", own.archiver)):
        raise InputError(f"{own.archiver} is not installed; install {own.compiler_packages}")
    if own.emulator == "wasmtime" and not find_spec("wasmtime"):
        raise InputError(
            f"running {target.name} code needs the Python package wasmtime: pip install 'curvesmith[wasm]'"
        )
    if own.emulator.startswith("qemu") and not shutil.which(own.emulator):
        raise InputError(f"running {target.name} code needs {own.emulator}; install {own.emulator_package}")


def _finds(command: Sequence[str], header: str) -> bool:
    probe = [*command, "-fsyntax-only", "-include", header, "-x", "c", os.devnull]
    return bool(shutil.which(command[0])) and not subprocess.run(probe, capture_output=True, check=False).returncode


def host_compiler() -> str:
    """For code that is not to run on the target, whatever CC is."""
    if not (found := shutil.which("clang") or shutil.which("cc")):
        raise InputError("this system has no C compiler of its own; install clang or gcc")
    return shlex.quote(found)


def compiler_version(program: str) -> tuple[str, int]:
    """GCC or Clang, with its major version, by its own macros."""
    command = [*shlex.split(program), "-dM", "-E", "-x", "c", os.devnull]
    macros = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout
    found = dict(re.findall(r"#define (__clang_major__|__GNUC__) (\d+)", macros))
    return (
        ("Clang", int(found["__clang_major__"]))
        if "__clang_major__" in found
        else ("GCC", int(found.get("__GNUC__", 0)))
    )


def elf_assembler(target: Target) -> list[str]:
    """The target's compiler if that is at hand and makes ELF. Clang can for every target."""
    own = target.platform
    is_native = makes_elf() and platform.machine().lower() in own.architectures
    crosses = is_emulated(target) and not os.environ.get("CC", "").strip() and shutil.which(own.compiler)
    command = shlex.split(compiler(target) if crosses else compiler())
    if not (is_native or crosses) and "clang" not in command[0] and Path(command[0]).name != own.compiler:
        if not shutil.which("clang"):
            packages = own.compiler_packages if is_emulated(target) else ""
            raise InputError(f"the proofs read ELF, and assembling {target.name} for that needs {packages or 'clang'}")
        command = ["clang"]
    return command + [f"--target={own.triple}"] * ("clang" in command[0] and not is_native)


def processor_name() -> str:
    """A virtual machine may hide the product's name, so the family and model follow it."""
    try:
        lines = Path("/proc/cpuinfo").read_text(errors="replace").partition("\n\n")[0].splitlines()
    except OSError:
        lines = []
    facts = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    if not facts.keys() >= {"model name", "cpu family", "model"}:
        return platform.processor() or platform.machine()
    return f"{facts['model name']}, family {facts['cpu family']}, model {facts['model']}"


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
        if not lines or not _TALLY.fullmatch(lines[-1]):
            raise CheckError(f"the harness stopped early:\n{output}".rstrip())
        tallies = [(int(found[1]), int(found[2])) for found in map(_TALLY.fullmatch, lines) if found]  # of each group
        total = "{} passed, {} failed".format(*map(sum, zip(*tallies, strict=True)))
        text = "\n".join([*(each for each in lines if not _TALLY.fullmatch(each)), total])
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
