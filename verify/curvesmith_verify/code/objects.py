"""Loads an ELF object or shared library, as far as reading straight-line functions needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from itertools import accumulate
from typing import Any

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_RELOC_TYPE_x64

from curvesmith_verify.code.relocations import KINDS, PCREL_LO12_I

_SECTION_SPACING, _GAP = 1 << 20, 16
_RELATIVE = (ENUM_RELOC_TYPE_x64["R_X86_64_PC32"], ENUM_RELOC_TYPE_x64["R_X86_64_PLT32"])
_FOUR_BYTES = (*_RELATIVE, *(ENUM_RELOC_TYPE_x64[f"R_X86_64_{x}"] for x in ("32", "32S", "GOTPCREL", "REX_GOTPCRELX")))
_OLD_VERSION = 0x8000  # in a symbol's version: new programs do not link to it
_MACHINES = {
    "EM_X86_64": ("x86-64", 64),
    "EM_AARCH64": ("AArch64", 64),
    "EM_ARM": ("ARM", 32),
    "EM_AVR": ("AVR", 32),
    "EM_RISCV": ("RISC-V", 32, 64),
}
_WITH_CALLS = ("EM_ARM", "EM_RISCV")  # whose routines call kernels in other sections
_MISSING = 1 << 30  # where an undefined symbol is taken to be, so that any use of it fails


class NotAnObjectError(ValueError):
    pass


@dataclass(frozen=True)
class Image:
    """Only sections that the program cannot write, and of those only the bytes that no linker will change."""

    sections: dict[int, bytes]  # by address
    symbols: dict[str, int]  # of each name that stands for one fixed address
    exported: frozenset[str]
    unresolved: frozenset[int]
    bits: int  # of an address

    def bytes_at(self, address: int, most: int) -> bytes:
        """Fewer than `most` where the section, or what is known of it, ends."""
        for start, data in self.sections.items():
            if start <= address < start + len(data):
                end = min(
                    (each for each in self.unresolved if address <= each < address + most), default=address + most
                )
                return data[address - start : end - start]
        return b""


@lru_cache(maxsize=2)
def load_object(data: bytes, machine: str = "EM_X86_64") -> Image:
    try:
        elf = ELFFile(BytesIO(data))
        if elf["e_machine"] != machine or elf.elfclass not in _MACHINES[machine] or not elf.little_endian:
            raise NotAnObjectError(f"it is for {elf.get_machine_arch()}, not {_MACHINES[machine][0]}")
        return _load(elf)
    except ELFError as error:
        raise NotAnObjectError(f"it is not an ELF object: {error}") from None


def _load(elf: ELFFile) -> Image:
    is_linked, all_sections = elf["e_type"] != "ET_REL", list(elf.iter_sections())
    starts = [each["sh_addr"] if is_linked else i * _SECTION_SPACING for i, each in enumerate(all_sections)]
    if not is_linked and elf["e_machine"] in _WITH_CALLS:  # A call reaches only so far.
        sizes = (bool(x["sh_flags"] & SH_FLAGS.SHF_ALLOC) * (x["sh_size"] | _GAP - 1) + 1 for x in all_sections)
        starts = [*accumulate((-(-each // _GAP) * _GAP for each in sizes), initial=0)]
    if not is_linked and any(
        each["sh_size"] > _SECTION_SPACING for each in all_sections if each["sh_flags"] & SH_FLAGS.SHF_ALLOC
    ):
        raise NotAnObjectError("a section passes the limit of 1 MB")
    contents = {
        i: bytearray(each.data())
        for i, each in enumerate(all_sections)
        if each["sh_flags"] & (SH_FLAGS.SHF_ALLOC | SH_FLAGS.SHF_WRITE) == SH_FLAGS.SHF_ALLOC
    }
    tables = {
        i: list(each.iter_symbols())
        for i, each in enumerate(all_sections)
        if hasattr(each, "iter_symbols") and each["sh_type"] in ("SHT_SYMTAB", "SHT_DYNSYM")
    }

    def address(symbol: Any) -> int:
        index, value = symbol["st_shndx"], symbol["st_value"]
        return int(value + (0 if is_linked else starts[index])) if isinstance(index, int) else _MISSING

    unresolved: set[int] = set()
    kinds, targets = KINDS[elf["e_machine"]] if elf["e_machine"] in _WITH_CALLS else {}, dict[int, int]()
    for section in (
        each
        for each in all_sections
        if hasattr(each, "iter_relocations") and each["sh_type"] in ("SHT_REL", "SHT_RELA")
    ):
        target, is_x86 = section["sh_info"], elf["e_machine"] == "EM_X86_64"
        for each in section.iter_relocations() if is_linked or target in contents else ():
            place, kind = each["r_offset"] + (0 if is_linked else starts[target]), each["r_info_type"]
            symbol = None if is_linked else tables[section["sh_link"]][each["r_info_sym"]]
            if symbol and is_x86 and kind in _RELATIVE and _is_final(symbol):
                distance = address(symbol) + each["r_addend"] - place
                contents[target][each["r_offset"] : each["r_offset"] + 4] = distance.to_bytes(4, "little", signed=True)
            elif symbol and kind in kinds and symbol["st_info"]["bind"] == "STB_LOCAL":
                form, span = kinds[kind], slice(each["r_offset"], each["r_offset"] + kinds[kind].size)
                code = int.from_bytes(contents[target][span], "little")
                targets[place] = to = address(symbol) + (each["r_addend"] if each.is_RELA() else form.addend(code))
                if elf["e_machine"] == "EM_RISCV" and kind == PCREL_LO12_I:
                    to, place = targets.get(to, _MISSING), to
                contents[target][span] = form.patched(code, to, place).to_bytes(form.size, "little")
            else:
                unresolved.update(range(place, place + (8 if is_x86 and kind not in _FOUR_BYTES else 4)))
    defined = [*definitions(all_sections, tables)]
    places: dict[str, set[int]] = {}
    for name, each in defined:
        places.setdefault(name, set()).add(address(each))
    unusable = {name for name, each in defined if len(places[name]) > 1 or is_indirect(each)}
    return Image(
        {starts[i]: bytes(data) for i, data in contents.items()},
        {name: found.pop() for name, found in places.items() if name not in unusable},
        frozenset(name for name, each in defined if each["st_info"]["bind"] != "STB_LOCAL"),
        frozenset(unresolved),
        elf.elfclass,
    )


def definitions(sections: Sequence[Any], tables: dict[int, list[Any]]) -> Iterator[tuple[str, Any]]:
    """Under the names that a program would use. Of a name with versions, it gets the default one."""
    versions = [x["ndx"] for each in sections if each["sh_type"] == "SHT_GNU_versym" for x in each.iter_symbols()]
    dynamic = [each for i, table in tables.items() if sections[i]["sh_type"] == "SHT_DYNSYM" for each in table]
    old = {i for i, version in enumerate(versions) if isinstance(version, int) and version & _OLD_VERSION}
    dynamic_names = {each.name for each in dynamic}
    others = (each for i, table in tables.items() if sections[i]["sh_type"] == "SHT_SYMTAB" for each in table)
    for each in (
        *(each for i, each in enumerate(dynamic) if i not in old),
        *(each for each in others if each["st_info"]["bind"] == "STB_LOCAL" or each.name not in dynamic_names),
    ):
        if each.name and each["st_shndx"] not in ("SHN_UNDEF", "SHN_ABS"):
            yield each.name.partition("@@")[0], each


def _is_final(symbol: Any) -> bool:
    """Another file's definition can replace a weak one."""
    return symbol["st_info"]["bind"] in ("STB_LOCAL", "STB_GLOBAL") and not is_indirect(symbol)


def is_indirect(symbol: Any) -> bool:
    return bool(symbol["st_info"]["type"] == "STT_LOOS")  # which GNU calls STT_GNU_IFUNC
