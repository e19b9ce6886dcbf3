"""Lists the claims about a library's machine code as it is linked, and links it for that."""

import logging
import os
import platform
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from curvesmith import toolchain
from curvesmith.claims import coverage, functions, timing
from curvesmith.emit.program import Program
from curvesmith.errors import CheckError, InputError
from curvesmith.language.module import Module
from curvesmith.plan import Plan
from curvesmith.targets.registry import is_emulated, makes_elf
from curvesmith.targets.target import Target
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.program import NotAProgramError
from curvesmith_verify.smt.obligations import Obligation

_MACHINES = {"x86_64": "EM_X86_64", "aarch64": "EM_AARCH64", "thumbv7em": "EM_ARM", "avr": "EM_AVR"}
_TESTED_COMPILERS = (("GCC", 12), ("Clang", 14), ("Clang", 19))
_TESTED_FOR_AVR = (("GCC", 5),)
_TESTED_FLAGS = re.compile(r"(\s*(-O[23s]|-g\w*|-W[\w=-]+|-pipe)(?!\S))*\s*")


@dataclass(frozen=True)
class Linked:
    claims: Sequence[Obligation] = ()
    binary: bytes | None = None  # if claims about functions rest on the routines that are in it
    left_out: dict[str, list[str]] = field(default_factory=dict)  # the exports without a claim, by its kind


def link_library(plan: Plan, shop: toolchain.Workshop, is_wanted: bool | None = None) -> Linked:
    """By default, only if the prover is known to follow what this compiler makes. Then it says why not."""
    if is_wanted is None and (setting := os.environ.get("CURVESMITH_LINKED", "")):
        if setting not in ("0", "1"):
            raise InputError("CURVESMITH_LINKED must be 0 or 1")
        is_wanted = setting == "1"
    if is_wanted is False:
        return Linked()
    module = Program.of(plan).library.module
    try:
        _require_linkable(plan.target, is_forced=bool(is_wanted))
        if plan.target.platform.has_flash:  # A whole library may not fit, so each function is a program of its own.
            return _timed(plan, module, lambda name: shop.link(plan.prefix, [f"{plan.prefix}_{name}"]))
        return _of_binary(plan, module, shop.link(plan.prefix, [f"{plan.prefix}_{x.name}" for x in module.exports]))
    except (InputError, CheckError, NotAProgramError) as error:
        if is_wanted:
            raise InputError(f"the linked code cannot be proved: {error}") from None
        logging.getLogger("curvesmith").info(f"The linked code is not proved: {str(error).splitlines()[0].rstrip(':')}")
        return Linked(left_out=_left_out(module, set()))


def read_binary(plan: Plan, path: Path) -> Linked:
    """A program or shared object that someone has linked the library into."""
    try:
        return _of_binary(plan, Program.of(plan).library.module, path.read_bytes())
    except NotAProgramError as error:
        raise InputError(f"cannot prove {path}: {error}") from None


def _machine_of(target: Target) -> str | None:
    """None for C that suits any."""
    return _MACHINES.get(target.platform.triple.partition("-")[0], target.name) if target.platform.triple else None


def _require_linkable(target: Target, is_forced: bool) -> None:
    own, host = target.platform, _MACHINES.get(platform.machine().lower()) if makes_elf() else None
    if _machine_of(target) not in (None, *_MACHINES.values()):
        raise InputError(f"the prover does not read the code of {target.name}")
    if not is_emulated(target) and (not host or _machine_of(target) not in (None, host)):
        raise InputError(f"this system does not link ELF for {target.name} that the prover reads")
    if is_forced:
        return
    name, version = toolchain.compiler_version(target)
    settings = [x for x in ("CPPFLAGS", "LDFLAGS") if os.environ.get(x, "").strip()]
    flags = f"{os.environ.get('CC', '').strip().partition(' ')[2]} {os.environ.get('CFLAGS', '-O2')}"
    if (name, version) not in (_TESTED_FOR_AVR if own.has_flash else _TESTED_COMPILERS):
        raise InputError(f"the prover is not tested with {name} {version}; --linked tries all the same")
    if settings or "-O" not in flags or not _TESTED_FLAGS.fullmatch(flags):
        raise InputError(f"the prover is not tested with these {(*settings, 'CFLAGS')[0]}; --linked tries all the same")


def _of_binary(plan: Plan, module: Module, binary: bytes) -> Linked:
    program = load_code(binary).program
    if _machine_of(plan.target) not in (None, program.machine):
        raise NotAProgramError(f"it is for {load_code(binary).cpu.name}, and the library is for {plan.target.name}")
    present = [each.name for each in module.exports if f"{plan.prefix}_{each.name}" in program.symbols]
    if not present:
        raise NotAProgramError(
            f"it has no function of this library, whose names start with {plan.prefix}_. If it loads the shared "
            "library, give that. If link-time optimisation has inlined them, keep each with -Wl,-u,NAME"
        )
    proved = coverage.proved_in(plan, module, program)
    timed = _timed(plan, module, lambda name: binary if name in present else None)
    claims = [*functions.function_claims(plan, module, proved, binary), *timed.claims]
    if not claims:
        raise NotAProgramError(f"the prover has no claim about {', '.join(present)}, and it has no other function")
    left_out = timed.left_out | {functions.KIND: [x.name for x in module.exports if x.name not in proved]}
    return Linked(claims, binary if proved else None, left_out)


def _timed(plan: Plan, module: Module, binary_of: Callable[[str], bytes | None]) -> Linked:
    pairs = [(x, binary) for x in timing.timed_exports(module) if (binary := binary_of(x.name))]
    claims = [timing.timing_claim(plan, module, function, binary) for function, binary in pairs]
    return Linked(claims, None, _left_out(module, {function.name for function, _ in pairs}))


def _left_out(module: Module, timed: set[str]) -> dict[str, list[str]]:
    untimed = [each.name for each in module.exports if each.takes_secrets and each.name not in timed]
    return {functions.KIND: [each.name for each in module.exports], timing.KIND: untimed}
