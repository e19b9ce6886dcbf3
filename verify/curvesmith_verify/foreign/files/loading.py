"""Finds the one function that a name stands for. This file is trusted."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from elftools.common.exceptions import ELFError
from elftools.construct.core import ConstructError

from curvesmith_verify.code.objects import definitions, is_indirect
from curvesmith_verify.foreign.files import archives
from curvesmith_verify.foreign.files.linking import Linker, Unit, may_be_null
from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.cpus.aarch64 import Aarch64
from curvesmith_verify.linked.cpus.cpu import Cpu
from curvesmith_verify.linked.cpus.thumb import Thumb
from curvesmith_verify.linked.cpus.x86 import X86
from curvesmith_verify.linked.program import NotAProgramError, load_program

_CPUS: dict[str, type[Cpu]] = {each.machine: each for each in (X86, Aarch64, Thumb)}
_MOST_MEMBERS = 24  # of an archive that are linked with the routine's own, the nearest first
_MOST_NAMES = 5
_DAMAGE = (ELFError, ConstructError, OverflowError, LookupError, TypeError, AttributeError, ValueError, AssertionError)


class NoSuchRoutineError(ValueError):
    pass


@dataclass(frozen=True)
class Source:
    data: bytes
    symbol: str
    member: str | None = None  # of an archive


@dataclass(frozen=True)
class Routine:
    code: Code
    address: int
    is_exported: bool

    @property
    def processor(self) -> str:
        """The one whose timing is modelled."""
        return "Cortex-M4" if isinstance(self.code.cpu, Thumb) else self.code.cpu.name


@lru_cache(maxsize=2)
def load_routine(source: Source) -> Routine:
    try:
        return _load(source)
    except (NotAProgramError, NoSuchRoutineError):
        raise
    except _DAMAGE as error:
        raise NotAProgramError(f"it is truncated or damaged: {error}") from None


def _load(source: Source) -> Routine:
    if source.data.startswith(archives.MAGIC):
        return _from_archive(source)
    if source.data.startswith(archives.THIN_MAGIC):
        raise NotAProgramError("it is a thin archive, which holds no code: give the object itself")
    if not source.data.startswith(b"\x7fELF"):
        raise NotAProgramError("it is not an ELF object, an archive of such objects or a shared library")
    if source.member:
        raise NotAProgramError("it is not an archive, and so has no members")
    unit = Unit("", source.data)
    cpu = _cpu(unit)
    if any(each.name == "__gnu_lto_slim" for each in unit.symbols):
        raise NotAProgramError("it was compiled with -flto, and holds no machine code yet")
    if unit.elf["e_type"] == "ET_REL":
        return _linked(source.symbol, [(unit, each.name, each) for each in unit.defined], [])
    program = load_program(source.data, may_be_stripped=True)
    kinds = ("SHT_SYMTAB", "SHT_DYNSYM")
    tables = {i: [*each.iter_symbols()] for i, each in enumerate(unit.sections) if each["sh_type"] in kinds}
    relocating = (x for x in unit.sections if x["sh_type"] in ("SHT_REL", "SHT_RELA") and x["sh_link"] in tables)
    for section in relocating:
        for each in section.iter_relocations():
            if may_be_null(tables[section["sh_link"]][each["r_info_sym"]]):
                program.unknown.update(range(place := program.bias + each["r_offset"], place + 8))
    _, symbol = _chosen(source.symbol, [(unit, *each) for each in definitions(unit.sections, tables)])
    return _routine(Code(program, cpu), program.bias + symbol["st_value"], symbol)


def _cpu(unit: Unit) -> Cpu:
    kind = _CPUS.get(unit.machine)
    if not kind or not unit.elf.little_endian or unit.elf.elfclass != kind.pointer_bits:
        order = "" if unit.elf.little_endian else ", big-endian"
        found = f"{unit.elf.get_machine_arch()} ({unit.elf.elfclass} bits{order})"
        raise NotAProgramError(f"it is for {found}, and only x86-64, AArch64 and Cortex-M are read")
    return kind()


def _from_archive(source: Source) -> Routine:
    members = [*archives.members(source.data)]
    if not members:
        raise NotAProgramError("the archive holds no ELF object; was it compiled with -flto?")
    listed = [(name, data) for name, data in members if source.member in (None, name)]
    if not listed:
        raise NoSuchRoutineError(f"it has no member {source.member!r}{_hint(source.member or '', dict(members))}")
    name = source.symbol.encode(errors="replace")
    units = [Unit(*each) for each in listed if name + b"\0" in each[1]]
    defined = [(unit, each.name, each) for unit in units for each in unit.defined]
    if not any(each == source.symbol for _, each, _ in defined):
        # To read every table of a large archive would take seconds.
        tables = (Unit(*each).elf.iter_sections("SHT_STRTAB") for each in listed)
        names = {x for own in tables for each in own for x in each.data().decode(errors="replace").split("\0")}
        raise _missing(source.symbol, names - {source.symbol})
    return _linked(source.symbol, defined, members)


def _linked(name: str, defined: Sequence[tuple[Unit, str, Any]], members: Sequence[tuple[str, bytes]]) -> Routine:
    unit, symbol = _chosen(name, defined)
    cpu, units, wanted = _cpu(unit), [unit], unit.needed
    others = {i: Unit(*each) for i, each in enumerate(members)} if wanted else {}
    for needed in wanted:
        if len(units) <= _MOST_MEMBERS and not any(needed in each.exported for each in units):
            mentioning = (each for i, each in others.items() if needed.encode() + b"\0" in members[i][1])
            if owner := next((x for x in mentioning if x.machine == unit.machine and needed in x.exported), None):
                units.append(owner)
                wanted += [each for each in owner.needed if each not in wanted]
    linker = Linker(units)
    return _routine(Code(linker.program, cpu), linker.address(unit, symbol), symbol)


def _chosen(name: str, defined: Sequence[tuple[Unit, str, Any]]) -> tuple[Unit, Any]:
    found = {(unit, x["st_shndx"], x["st_value"]): (unit, x) for unit, each, x in defined if each == name}
    if not found:
        raise _missing(name, (each for _, each, _ in defined))
    if len(found) > 1:
        owners = sorted({unit.name for unit, _ in found.values()})
        advice = f"choose its member from {', '.join(owners)}" if len(owners) > 1 else "give the object that defines it"
        raise NoSuchRoutineError(f"{len(found)} functions have that name, {name!r}; {advice}")
    [(unit, symbol)] = found.values()
    if is_indirect(symbol):
        raise NoSuchRoutineError(f"{name!r} picks a function when it is loaded; name each of those functions")
    return unit, symbol


def _routine(code: Code, address: int, symbol: Any) -> Routine:
    if isinstance(code.cpu, Thumb):
        if symbol["st_info"]["type"] == "STT_FUNC" and not address & 1:
            raise NotAProgramError(f"{symbol.name!r} is A32 code, and only Cortex-M's Thumb is read")
        address &= -2
    segment = code.program.segment_at(address, 1)
    if not segment or not segment.is_code:
        raise NoSuchRoutineError(f"{symbol.name!r} is not a function")
    return Routine(code, address, symbol["st_info"]["bind"] != "STB_LOCAL")


def _missing(name: str, names: Iterable[str]) -> NoSuchRoutineError:
    hint = _hint(name, (each for each in names if not re.match(r"[$.]|$", each)))
    return NoSuchRoutineError(f"it does not define {name!r}{hint or '; a static function may have been inlined'}")


def _hint(name: str, names: Iterable[str]) -> str:
    """A name that contains it may be the same one, mangled or with a prefix."""
    known = sorted(set(names), key=lambda each: (len(each), each))
    nearest = [*get_close_matches(name, known, 3, 0.75), *(x for x in known if name.lower() in x.lower())]
    nearest = [*dict.fromkeys(nearest or get_close_matches(name, known, 3, 0.5))][:_MOST_NAMES]
    return f"; did you mean {', '.join(nearest)}?" if nearest else ""
