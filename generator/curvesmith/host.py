"""What this system has: the compilers and emulators for each target, and its processor."""

import os
import platform
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from curvesmith.errors import InputError
from curvesmith.targets.portable import PORTABLE64
from curvesmith.targets.registry import is_emulated, lacks_only_vectors, makes_elf, why_not_runnable
from curvesmith.targets.target import Target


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
