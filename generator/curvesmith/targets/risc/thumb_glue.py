"""Calls, frames and loops in Thumb. Addresses of constants count from pc, so the code can lie anywhere."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import ClassVar

from curvesmith.targets.risc.glue import Frame, Glue, Spot
from curvesmith.targets.risc.isa import Register
from curvesmith.targets.risc.kernels import is_instruction
from curvesmith.targets.risc.thumb import Thumb
from curvesmith.targets.risc.thumb1 import Thumb1

_LOW = tuple(f"r{i}" for i in range(8))
_SAVED = (*_LOW[4:], "r8", "r10", "r11")
_POOL_REACH = 200  # lines, which stay within the 1,020 bytes of a load
_SHORT_BRANCH = 120  # lines of two bytes
_PENDING = re.compile(r"ldr \w+, (\d+)f")


def _listed(registers: Iterable[Register]) -> str:
    return f"{{{', '.join(registers)}}}"


def _steps(total: int, most: int) -> list[int]:
    return [min(most, total - start) for start in range(0, total, most)]


class _ThumbGlue(Glue):
    pointers = _LOW[:5]
    table, stream, stream_end, word = "r11", "r8", "r10", "r0"
    all_registers = frozenset(Thumb.registers)
    most_added: ClassVar[int]  # by an immediate, to a register and to sp
    most_stacked: ClassVar[int]
    most_offset: ClassVar[int]  # from sp
    most_before_pool: ClassVar[int]  # instructions that surely stay within the reach of a load

    def __init__(self) -> None:
        super().__init__()
        self._labels, self._literals = count(10, 2), dict[str, str]()

    def point(self, register: Register, spot: Spot) -> list[str]:
        if spot.symbol:
            label = next(self._labels)
            self._literals[str(label + 1)] = f".word {spot.symbol} - ({label}b + 4)"
            return [f"ldr {register}, {label + 1}f", f"{label}:", f"add {register}, pc"]
        if spot.through is not None:
            return [*self._load(register, Spot(spot.through)), *self._add(register, spot.offset)]
        first = min(spot.offset, self.most_offset)
        start = f"add {register}, sp, #{first}" if first else f"mov {register}, sp"
        return [start, *self._add(register, spot.offset - first)]

    def _add(self, register: Register, amount: int) -> list[str]:
        """The short form, which sets the flags, has no wide immediate."""
        steps = _steps(amount, self.most_added)
        return [f"add{'s' * (register in _LOW and each < 256)} {register}, #{each}" for each in steps]

    def _load(self, register: Register, spot: Spot) -> list[str]:
        if spot == Spot(spot.offset) and spot.offset <= self.most_offset:
            return [f"ldr {register}, [sp, #{spot.offset}]"]
        return [*self.point(register, spot), f"ldr {register}, [{register}]"]

    def transfer(self, words: int, spot: Spot, is_store: bool) -> list[str]:
        row = _listed(_LOW[:words])
        if not is_store:
            return self._load("r0", spot) if words == 1 else [*self.point("r0", spot), f"ldm r0, {row}"]
        if words == 1 and spot == Spot(spot.offset) and spot.offset <= self.most_offset:
            return [f"str r0, [sp, #{spot.offset}]"]
        base = "sp" if spot == Spot(0) else "r8"
        pointing = self.point(base, spot) if base != "sp" else []
        return [*pointing, f"str r0, [{base}]" if words == 1 else f"stm {base}, {row}"]

    def copy(self, target: Spot, words: int, source: Spot, used: int) -> list[str]:
        lines = [*self.point("r0", target), *self.point("r1", source)]
        for row in (_listed(_LOW[2 : 2 + each]) for each in _steps(used, 4)):
            lines += [f"ldm r1!, {row}", f"stm r0!, {row}"]
        return lines + ["movs r2, #0"] * (words > used) + ["stm r0!, {r2}"] * (words - used)

    def call(self, name: str) -> list[str]:
        return [f"bl {name}"]

    def _stack(self, mnemonic: str, size: int) -> list[str]:
        return [f"{mnemonic} sp, #{each}" for each in _steps(size, self.most_stacked)]

    def kernel_frame(self, words: int, changed: Collection[Register]) -> Frame:
        saves = "lr" in changed
        entry = ["push {lr}"] * saves + self._stack("sub", 4 * words)
        return Frame(entry, [*self._stack("add", 4 * words), "pop {pc}" if saves else "bx lr"], 4 * (words + saves))

    def _frame(self, words: int, saved: Sequence[Register], arguments: int, extra: int) -> Frame:
        """The arguments lie above the routine's own words. `extra` more are pushed between the two."""
        own = _LOW[: min(4, arguments)]
        below, size = 4 * (words + extra), 4 * (words + extra + len(own) + len(saved) + 1)
        places = [below + 4 * i if i < 4 else size + 4 * (i - 4) for i in range(arguments)]
        entry = [f"push {_listed([*own, *saved, 'lr'])}"]
        return Frame(entry, [f"pop {_listed([*saved, 'pc'])}"], size, places)

    def finished(self, lines: list[str]) -> list[str]:
        """A long routine jumps over a pool now and then: after a call, or anywhere if none comes in time."""
        result, waiting, age, passed = list[str](), list[str](), 0, 0

        def pool() -> list[str]:
            return [".p2align 2", *(line for each in waiting for line in (f"{each}:", self._literals[each]))]

        for line in lines:
            result.append(line)
            waiting += _PENDING.findall(line)
            age, passed = (age + 1, passed + is_instruction(line)) if waiting else (0, 0)
            is_last_chance = is_instruction(line) and passed + 2 * len(waiting) > self.most_before_pool
            if is_last_chance or (age + len(waiting) > _POOL_REACH and line.startswith(("bl ", "stm "))):
                result, waiting = [*result, "b 9f", *pool(), "9:"], []
        return result + (pool() if waiting else [])


class Thumb2Glue(_ThumbGlue):
    isa = Thumb
    accumulator, pointers_beside = _LOW, ("r8", "r10", "r12")
    scanned_words = 8
    most_added = most_stacked = most_offset = 4092
    most_before_pool = 1020

    def loop(self, source: Register, words: int, body: Sequence[str]) -> tuple[list[str], list[str]]:
        start = [*[f"mov r8, {source}"] * (source != "r8"), f"add r10, r8, #{4 * words}"]
        return start, ["1:", "ldr r0, [r8], #4", *body, "cmp r8, r10", "bne 1b"]

    def scan_pass(self, arguments: Sequence[int], start: int, words: int, stride: int) -> list[str]:
        """The index counts down, and borrows at the wanted entry."""
        result, table, count, index = arguments
        lines = [*self.transfer(words, Spot(start, table), False), *self.point("r8", Spot(start, table))]
        lines += [*self._load("r10", Spot(count)), *self._load("r11", Spot(index))]
        lines += ["1:", "subs r11, #1", "sbc r12, r12, r12", "uadd8 r12, r12, r12"]
        for i in range(0, words, 2):
            lines += [f"ldrd r12, lr, [r8, #{4 * i}]" if i + 1 < words else f"ldr r12, [r8, #{4 * i}]"]
            lines += [f"sel {own}, {found}, {own}" for own, found in zip(_LOW[i:words], ("r12", "lr"), strict=False)]
        lines += [*self._add("r8", stride), "subs r10, #1", "bne 1b"]
        return lines + self.transfer(words, Spot(start, result), True)

    def routine_frame(self, words: int, changed: Collection[Register], arguments: int, calls: bool) -> Frame:
        frame = self._frame(words, [each for each in _SAVED if each in changed], arguments, 0)
        leaving = self._stack("add", 4 * (words + min(4, arguments))) + frame.leaving
        return frame._replace(entry=frame.entry + self._stack("sub", 4 * words), leaving=leaving)

    def size(self, mnemonic: str, operands: Sequence[str]) -> int:
        registers = [each for each in operands if each in (*self.all_registers, "sp", "pc")]
        numbers = [int(each[1:], 0) for each in operands if each[0] == "#"]
        are_low, most = set(registers) <= set(_LOW), max(numbers, default=0)
        match mnemonic, operands:
            case ("bx" | "cmp" | "b" | "bne" | "ands" | "orrs" | "eors" | "bics" | "muls" | "mvns", _) | (
                "add",
                [_, "pc"],
            ):
                is_short = True
            case "mov", _:
                is_short = not numbers
            case "push" | "pop", _:
                is_short = set(registers) <= {*_LOW, "lr", "pc"}
            case "add" | "sub", ["sp", _]:
                is_short = most <= 508
            case "add" | "ldr" | "str", [first, "sp", _]:
                is_short = first in _LOW and most <= 1020
            case "ldr" | "str" | "ldm" | "stm" | "movs", _:
                is_short = are_low and most <= 124
            case "adds" | "subs", _:
                is_short = are_low and most < (256 if len(operands) == 2 else 8)
            case "adcs" | "sbcs", [first, second, _]:
                is_short = are_low and not numbers and first == second
            case _:
                is_short = False
        return 2 if is_short else 4


class Thumb1Glue(_ThumbGlue):
    isa = Thumb1
    scanned_words = 4
    most_added, most_stacked, most_offset = 252, 508, 1020
    most_before_pool = 500

    def point(self, register: Register, spot: Spot) -> list[str]:
        own = register if register in _LOW else "r0"
        return super().point(own, spot) + [f"mov {register}, r0"] * (own != register)

    def loop(self, source: Register, words: int, body: Sequence[str]) -> tuple[list[str], list[str]]:
        start = [f"mov r8, {source}", *self._add(source, 4 * words), f"mov r10, {source}"]
        back = ["bne 1b"] if len(body) < _SHORT_BRANCH else ["beq 2f", "bl 1b", "2:"]
        return start, ["1:", "mov r1, r8", "ldm r1!, {r0}", "mov r8, r1", *body, "cmp r8, r10", *back]

    def scan_pass(self, arguments: Sequence[int], start: int, words: int, stride: int) -> list[str]:
        """The count goes down, and equals r12 at the wanted entry."""
        (result, table, count, index), row = arguments, _LOW[4 : 4 + words]
        lines = [*self.point("r0", Spot(start, table)), *self._load("r1", Spot(count)), *self._load("r2", Spot(index))]
        lines += ["subs r2, r1, r2", "mov r12, r2", *(f"movs {each}, #0" for each in row)]
        lines += ["1:", "mov r2, r12", "eors r2, r1", "subs r2, #1", "sbcs r2, r2"]
        lines += [x for i, own in enumerate(row) for x in (f"ldr r3, [r0, #{4 * i}]", "ands r3, r2", f"orrs {own}, r3")]
        lines += [*self._add("r0", stride), "subs r1, #1", "bne 1b"]
        return [*lines, *self.point("r0", Spot(start, result)), f"stm r0!, {_listed(row)}"]

    def kernel_frame(self, words: int, changed: Collection[Register]) -> Frame:
        """A far access pushes a register."""
        frame = super().kernel_frame(words, changed)
        return frame._replace(size=frame.size + 4 * ("r12" in changed))

    def routine_frame(self, words: int, changed: Collection[Register], arguments: int, calls: bool) -> Frame:
        """High registers are saved by way of low ones."""
        high = [each for each in _SAVED if each in changed and each not in _LOW]
        low = _LOW[4 : 4 + len(high)]
        frame = self._frame(words, [each for each in _LOW[4:] if each in (*changed, *low)], arguments, len(high))
        pairs = [*zip(low, high, strict=True)]
        saving = [*(f"mov {x}, {y}" for x, y in pairs), *[f"push {_listed(low)}"] * bool(low)]
        restoring = [*[f"pop {_listed(low)}"] * bool(low), *(f"mov {y}, {x}" for x, y in pairs)]
        leaving = [*self._stack("add", 4 * words), *restoring, *self._stack("add", 4 * min(4, arguments))]
        entry = [*frame.entry, *saving, *self._stack("sub", 4 * words)]
        return frame._replace(entry=entry, leaving=leaving + frame.leaving)

    def size(self, mnemonic: str, operands: Sequence[str]) -> int:
        return 4 if mnemonic == "bl" else 2
