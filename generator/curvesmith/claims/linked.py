"""Lists the claims about a library's machine code as it is linked, and links it for that."""

import logging
import os
import platform
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from curvesmith import host, toolchain
from curvesmith.claims import coverage, functions, timing
from curvesmith.claims.groups import of_group
from curvesmith.emit.program import Program
from curvesmith.emit.units import MATRIX_FUNCTIONS, code_files
from curvesmith.errors import CheckError, InputError
from curvesmith.language.module import Module
from curvesmith.plan import Plan
from curvesmith.targets.registry import is_emulated, makes_elf
from curvesmith.targets.target import Target
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.program import NotAProgramError
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import Level

_HOSTS = {"x86_64": "EM_X86_64", "aarch64": "EM_AARCH64"}  # whose shared objects the prover loads
_MACHINES = _HOSTS | {
    "thumbv6m": "EM_ARM",
    "thumbv7em": "EM_ARM",
    "riscv32": "EM_RISCV32",
    "riscv64": "EM_RISCV64",
    "avr": "EM_AVR",
}
_TESTED_COMPILERS = (("GCC", 12), ("Clang", 14), ("Clang", 19))
_TESTED_FOR_AVR = (("GCC", 5),)
_TESTED_FLAGS = re.compile(r"(\s*(-O[23s]|-g\w*|-W[\w=-]+|-pipe)(?!\S))*\s*")
_Groups = Sequence[tuple[Plan, Module]]


@dataclass(frozen=True)
class Linked:
    claims: Sequence[Obligation] = ()
    binary: bytes | None = None  # if claims about functions rest on the routines that are in it
    left_out: dict[str, list[str]] = field(default_factory=dict)  # the exports without a claim, by its kind

    def __or__(self, other: "Linked") -> "Linked":
        left_out = {kind: [x for x in own if x in other.left_out.get(kind, own)] for kind, own in self.left_out.items()}
        return Linked([*self.claims, *other.claims], self.binary or other.binary, left_out)

    def __add__(self, other: "Linked") -> "Linked":
        """With that of another group."""
        left_out = {x: self.left_out.get(x, []) + other.left_out.get(x, []) for x in self.left_out | other.left_out}
        return Linked([*self.claims, *other.claims], self.binary or other.binary, left_out)


def wish_for_linking(option: bool | None) -> bool | None:
    if option is not None or not (setting := os.environ.get("CURVESMITH_LINKED", "")):
        return option
    if setting not in ("0", "1"):
        raise InputError("CURVESMITH_LINKED must be 0 or 1")
    return setting == "1"


def link_library(plan: Plan, shop: toolchain.Workshop, is_wanted: bool | None = None) -> Linked:
    """By default, only if the prover is known to follow what this compiler makes. Then it says why not."""
    if (is_wanted := wish_for_linking(is_wanted)) is False:
        return Linked()
    groups, target, is_forced = _groups_of(plan), plan.target, bool(is_wanted)
    is_followed = not is_emulated(target) or coverage.follows(plan, _machine_of(target) or "")
    ways = [_as_linked] * (_machine_of(target) in (None, *_MACHINES.values())) + [_on_this_cpu] * (not is_followed)
    found = sum((_uncovered(module) for _, module in groups), Linked())
    for way in ways:
        try:
            found |= way(groups, shop, is_forced)
        except (InputError, CheckError, NotAProgramError) as error:
            if is_wanted:
                raise InputError(f"the linked code cannot be proved: {error}") from None
            subject = "The linked code is" if way is _as_linked else "The functions are"
            logging.getLogger("curvesmith").info(f"{subject} not proved: {str(error).splitlines()[0].rstrip(':')}")
    return found


def _groups_of(plan: Plan) -> _Groups:
    return [(each.plan, each.library.module) for each in Program.of(plan).groups]


def _as_linked(groups: _Groups, shop: toolchain.Workshop, is_forced: bool) -> Linked:
    plan, module = groups[0]
    _require_linkable(plan.target, is_forced)
    if plan.target.platform.has_flash:  # A whole library may not fit, so each function is a program of its own.
        return _timed(plan, module, lambda name: shop.link(plan.prefix, [f"{plan.prefix}_{name}"]))
    return _of_binary(groups, shop.link(plan.prefix, [own.symbol(x) for _, own in groups for x in own.exports]))


def _on_this_cpu(groups: _Groups, shop: toolchain.Workshop, is_forced: bool) -> Linked:
    """The theorems, of the same C as this system compiles it. Each routine is a stub that cannot be followed."""
    if not (machine := _host_machine()):
        raise InputError("this system does not link ELF that the prover reads")
    if not is_forced:
        _require_tested(host.host_compiler(), _TESTED_COMPILERS)
    files = [each for plan, _ in groups for each in code_files(plan)]
    routines = [(x.unit.prefix, name) for x in files for name in x.functions]
    routines = [(x, y) for x, y in routines if y not in MATRIX_FUNCTIONS]
    stubs = (f"int {x}_internal_{y}(void) {{ return without_a_rule({i}); }}\n" for i, (x, y) in enumerate(routines))
    # The theorems follow a binary field's matrix functions, which share a file with its routines.
    renamed = [f"#define {x}_internal_{y} unused_{y}\n" for x, y in routines]
    included = [f'#include "{each.path}"\n' for each in files if each.is_binary]
    shop.add({"routines.c": "".join(["int without_a_rule(int);\n", *stubs]).encode()})
    shop.add({"matrices.c": "".join([*renamed, *included]).encode()})
    others = {each.relative_to(shop.folder).as_posix() for each in shop.folder.glob("src/*.c")}
    binary = shop.link_for_host(
        ["routines.c", *["matrices.c"] * bool(included), *sorted(others - {each.path for each in files})]
    )
    found = sum((_theorems(*each, coverage.proved_exports(*each, machine), binary) for each in groups), Linked())
    return Linked([replace(each, level=Level.PROCEDURES) for each in found.claims], None, found.left_out)


def _theorems(plan: Plan, module: Module, proved: Sequence[str], binary: bytes) -> Linked:
    claims = of_group(plan, functions.function_claims(plan, module, proved, binary))
    left_out = [module.label(each) for each in module.exports if each.name not in proved]
    return Linked(claims, binary if proved else None, {functions.KIND: left_out})


def read_binary(plan: Plan, path: Path) -> Linked:
    """A program or shared object that someone has linked the library into."""
    try:
        return _of_binary(_groups_of(plan), path.read_bytes())
    except NotAProgramError as error:
        raise InputError(f"cannot prove {path}: {error}") from None


def _machine_of(target: Target) -> str | None:
    """None for C that suits any."""
    return _MACHINES.get(target.platform.triple.partition("-")[0], target.name) if target.platform.triple else None


def _host_machine() -> str | None:
    return _HOSTS.get(platform.machine().lower()) if makes_elf() else None


def _require_tested(compiler: str, tested: Sequence[tuple[str, int]]) -> None:
    if (found := host.compiler_version(compiler)) not in tested:
        raise InputError(f"the prover is not tested with {found[0]} {found[1]}; --linked tries all the same")


def _require_linkable(target: Target, is_forced: bool) -> None:
    machine = _host_machine()
    if not is_emulated(target) and (not machine or _machine_of(target) not in (None, machine)):
        raise InputError(f"this system does not link ELF for {target.name} that the prover reads")
    if is_forced:
        return
    _require_tested(host.compiler(target), _TESTED_FOR_AVR if target.platform.has_flash else _TESTED_COMPILERS)
    settings = [x for x in ("CPPFLAGS", "LDFLAGS") if os.environ.get(x, "").strip()]
    flags = f"{os.environ.get('CC', '').strip().partition(' ')[2]} {os.environ.get('CFLAGS', '-O2')}"
    if settings or "-O" not in flags or not _TESTED_FLAGS.fullmatch(flags):
        raise InputError(f"the prover is not tested with these {(*settings, 'CFLAGS')[0]}; --linked tries all the same")


def _of_binary(groups: _Groups, binary: bytes) -> Linked:
    program, plan = load_code(binary).program, groups[0][0]
    if _machine_of(plan.target) not in (None, program.machine):
        raise NotAProgramError(f"it is for {load_code(binary).cpu.name}, and the library is for {plan.target.name}")
    present = [own.label(x) for _, own in groups for x in own.exports if own.symbol(x) in program.symbols]
    if not present:
        raise NotAProgramError(
            f"it has no function of this library, whose names start with {plan.prefix}_. If it loads the shared "
            "library, give that. If link-time optimisation has inlined them, keep each with -Wl,-u,NAME"
        )
    found = Linked()
    for each in groups:
        found += _theorems(*each, coverage.proved_in(*each, program), binary)
        found += _timed(*each, lambda label: binary if label in present else None)
    if not found.claims:
        raise NotAProgramError(f"the prover has no claim about {', '.join(present)}, and it has no other function")
    return found


def _timed(plan: Plan, module: Module, binary_of: Callable[[str], bytes | None]) -> Linked:
    pairs = [(x, binary) for x in timing.timed_exports(module) if (binary := binary_of(module.label(x)))]
    claims = [timing.timing_claim(plan, module, function, binary) for function, binary in pairs]
    untimed = [x for x in timing.timed_exports(module) if x not in dict(pairs)]
    return Linked(claims, None, {timing.KIND: [*map(module.label, untimed)]})


def _uncovered(module: Module) -> Linked:
    exports = {functions.KIND: module.exports, timing.KIND: timing.timed_exports(module)}
    return Linked(left_out={kind: [*map(module.label, own)] for kind, own in exports.items()})
