"""Runs a function on symbols, one instruction at a time. This file is trusted.

Both sides of a branch on an operand are run, and merged where they meet. What cannot be followed on such a side
becomes a hazard, which must be proved never to occur. Any other open branch is a choice, and each has its own run.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from curvesmith_verify.foreign.files.linking import IMPORT_BYTES
from curvesmith_verify.foreign.running.graph import Term
from curvesmith_verify.foreign.running.joins import Joins
from curvesmith_verify.foreign.running.memory import Byte, Memory
from curvesmith_verify.foreign.running.pointers import STACK, STACK_MODULUS, PointerGraph
from curvesmith_verify.linked.blocks import DATA, Bits, Exit, joined
from curvesmith_verify.linked.code import END, Code
from curvesmith_verify.linked.cpus.cpu import NotModelledError
from curvesmith_verify.linked.operations import Op, Step
from curvesmith_verify.smt.verdict import NotProvedError, Status

MOST_INSTRUCTIONS = 30_000
MOST_RUNS = 64
_MOST_NESTING = 80  # of branches on operands
_MOST_ROUNDS = 3  # of a loop that an operand ends
_MOST_INDEX_BITS = 8
_RED_ZONES = {"EM_X86_64": 128}  # bytes below the stack pointer that the ABI leaves to a function
_MOST_COPIED = 1 << 16
# With the places of the destination, the source or the byte, and the count among the arguments.
_LIBRARY = {
    r"(__)?mem(cpy|move)(_chk)?|__aeabi_mem(cpy|move)[48]?": (Op.COPY, 1, 2),
    r"(__)?memset(_chk)?": (Op.FILL, 1, 2),
    r"__aeabi_memset[48]?": (Op.FILL, 2, 1),
    r"__aeabi_memclr[48]?|(__)?(explicit_)?bzero(_chk)?": (Op.FILL, None, 1),
}


class TooLargeError(ValueError):
    pass


class StoppedError(NotProvedError):
    def __init__(self, problem: str, instructions: int) -> None:
        super().__init__(Status.UNKNOWN, problem)
        self.instructions = instructions  # that were run before


@dataclass
class Choices:
    """Walks through every combination of the choices that runs ask for."""

    made: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)

    def ask(self, count: int) -> int:
        self.counts.append(count)
        self.made += [0] * (len(self.counts) - len(self.made))
        return self.made[len(self.counts) - 1]

    def each(self) -> Iterator["Choices"]:
        for _ in range(MOST_RUNS):
            yield self
            while self.made and self.made[-1] + 1 == self.counts[len(self.made) - 1]:
                self.made.pop()
            if not self.made:
                return
            self.made[-1] += 1
            self.counts = []
        raise NotProvedError(Status.UNKNOWN, f"it has more than {MOST_RUNS} paths that do not depend on its operands")


class Machine(PointerGraph):
    def __init__(self, code: Code, choices: Choices, unchanged: Sequence[str] = ()) -> None:
        super().__init__(code.cpu.registers, self._residue)
        self.code, self.memory = code, Memory(self, self.regions)
        self.hazards: list[tuple[Bits, str]] = []  # each with the bit that says that it occurs
        self.leaks: list[str] = []
        self.taken: dict[Bits, tuple[int, int]] = {}  # the choice for each condition, and its first branch
        self.data: dict[Term, tuple[str, int]] = {}  # what it read of writable objects, with its first value
        self._choices, self._joins, self._unchanged = choices, Joins(code), unchanged
        self._stack_choice: int | None = None
        self._instructions = 0
        self._forks: list[tuple[object, Bits]] = []  # the open branches, each with the condition of this side

    def call(self, address: int) -> None:
        """The arguments and the return address are in place."""
        if self._run(address, None) != END:
            raise NotProvedError(
                Status.UNKNOWN, f"{self.code.describe(self.address)}: it does not return to its caller"
            )

    def _residue(self, modulus: int) -> int:
        alignment = self.code.cpu.stack_alignment
        if modulus > alignment and self._stack_choice is None:
            self._stack_choice = self._choices.ask(STACK_MODULUS // alignment)
        return (self._stack_choice or 0) * alignment

    def _run(self, address: int | None, join: int | None) -> int | None:
        """Up to the join, or until this function returns. Gives the next address, or None if no path gets there."""
        depth = 0
        while address not in (None, END) and (depth or address != join):
            assert address is not None
            try:
                following, (kind, condition, target) = self._step(address)
                if condition.constant is None and self.is_secret[condition.index]:
                    address, has_returned = self._fork(condition, kind, target, following)
                    kind = Exit.RETURN if has_returned else Exit.JUMP
                elif self._decided(condition):
                    address = self._destination(kind, target)
                else:
                    address, kind = following, Exit.JUMP
            except NotModelledError as error:
                return self._give_up(str(error) or "it is not modelled")
            depth += (kind is Exit.CALL) - (kind is Exit.RETURN)
            if depth < 0:
                return address if join is None else self._give_up("its paths do not meet")
        return address

    def _step(self, address: int) -> tuple[int, tuple[Exit, Bits, Bits]]:
        self._instructions += 1
        if self._instructions > MOST_INSTRUCTIONS:
            raise TooLargeError(f"it passes the limit of {MOST_INSTRUCTIONS} instructions in one run")
        self.exit, never = None, self.constant(0, 1)
        if address in self.code.outside:
            self._call_library(self.code.outside[address])
            return address, self.exit or (Exit.JUMP, never, never)
        self.address = address
        if not (text := self._code_at(address)):
            raise NotModelledError("there is no code there that stays as it is")
        top, self.memory.deepest = self._top(), 0
        size = self.code.cpu.lift(self, text)
        if self.memory.deepest < min(top, self._top()) - _RED_ZONES.get(self.code.cpu.machine, 0):
            raise NotModelledError("it uses memory below the stack pointer, which an interrupt may overwrite")
        return address + size, self.exit or (Exit.JUMP, never, never)

    def _top(self) -> int:
        name, offset = self.target(self[self.code.cpu.stack_pointer]) or ("", 0)
        return offset if name == STACK else 0

    def _code_at(self, address: int) -> bytes:
        """Up to the first byte that a linker may change."""
        program, most = self.code.program, self.code.cpu.LONGEST
        return program.code(address, next((i for i in range(most) if address + i in program.unknown), most))

    def _destination(self, kind: Exit, target: Bits) -> int:
        if kind is Exit.STOP:
            raise NotModelledError("it stops the program")
        if target.constant is None:
            self._leak(target, "a jump")
            raise NotModelledError("the prover cannot tell where it goes")
        # The address of a function in another file has no mark of Thumb, which the lifter has taken away.
        return target.constant ^ (target.constant ^ 1 in self.code.program.imports)

    def _decided(self, condition: Bits) -> int:
        if condition.constant is not None:
            return condition.constant
        for known, flip in ((condition, 0), (~condition, 1)):
            if known in self.taken:
                return self.taken[known][0] ^ flip
        if sum(place == self.address for _, place in self.taken.values()) > _MOST_ROUNDS:
            raise NotModelledError("the count of this loop is not fixed; is an argument missing?")
        self.taken[condition] = self._choices.ask(2), self.address
        return self.taken[condition][0]

    def _fork(self, condition: Bits, kind: Exit, target: Bits, following: int) -> tuple[int | None, bool]:
        """Gives the next address, and whether the function has returned."""
        self._leak(condition, "a branch")
        branch = self.address
        # A loop that also has a counter, or a pointer that moves, is followed further.
        state = branch, {x: y for x, y in self._registers.items() if not self.is_secret[y.index]}
        if len(self._forks) > _MOST_NESTING or sum(each == state for each, _ in self._forks) >= _MOST_ROUNDS:
            raise NotModelledError("the count of this loop depends on an operand")
        join, start = self._joins.after(branch), (self._registers, self.memory.written)
        ends: list[tuple[int, dict[str, Bits], dict[tuple[str, int], Byte]]] = []
        for side in (condition, ~condition):
            self._forks.append((state, side))
            first, hazards = target.constant if side is condition else following, len(self.hazards)
            for guess in (side, self.likely(side)):
                self._registers, self.memory.written, self.address = dict(start[0]), dict(start[1]), branch
                if guess is None:
                    break
                if guess is not side:
                    del self.hazards[hazards:]
                    self._give_up("its operand is no flag", ~guess)
                self._assume(guess)
                is_plain = first is not None and (side is not condition or kind is Exit.JUMP)
                if (end := self._run(first, join) if is_plain else self._give_up("it cannot be followed")) is not None:
                    break
            self._forks.pop()
            ends += [] if end is None else [(end, self._registers, self.memory.written)]
        self.address = branch
        if not ends:
            return None, False
        end, self._registers, self.memory.written = ends[-1]
        if len(ends) == 2:
            other_end, registers, written = ends[0]
            if other_end != end:
                raise NotModelledError("its paths do not meet")
            for name in sorted(registers.keys() | self._registers.keys()):
                self[name] = condition.select(registers.get(name, self.leaf(name, self[name].bits)), self[name])
            self.memory.merge(condition, written)
        return end, join is None

    def _assume(self, condition: Bits) -> None:
        """A compiler reuses a register that a branch has shown to be zero."""
        known = self.implied(condition)
        for name, value in self._registers.items():
            step = self.steps[value.index]
            is_widened = step.op is Op.CONCAT and self.operands(value)[1].constant == 0
            if (number := known.get(self.operands(value)[0] if is_widened else value)) is not None:
                self[name] = number

    def _give_up(self, problem: str, when: Bits | None = None) -> int | None:
        problem = f"{self.code.describe(self.address)}: {problem}"
        if not self._forks:
            raise StoppedError(problem, self._instructions)
        reached = self._guard(when)
        for _, side in self._forks:
            reached &= side
        self.hazards.append((reached, problem))
        return None

    def _leak(self, value: Bits, what: str) -> None:
        if self.is_secret[value.index] and not self.leaks:
            self.leaks.append(f"{self.code.describe(self.address)}: {what} depends on an operand")

    def _call_library(self, name: str) -> None:
        cpu = self.code.cpu
        known = next((each for pattern, each in _LIBRARY.items() if re.fullmatch(pattern, name)), None)
        if not known:
            is_ending = self.code.runtime.endings.fullmatch(name)
            raise NotModelledError(f"it calls {name}, " + ("which ends it" if is_ending else "whose code is not here"))
        (op, source, count), given = known, self.code.arguments(self, [cpu.pointer_bits] * (3 + name.endswith("_chk")))
        if name.endswith("_chk") and given[count + 1].is_below(given[count]).constant != 0:
            raise NotModelledError(f"it calls {name} with a length that may pass the object's size")
        self.effect(op, 0, given[0], self.constant(0, 8) if source is None else given[source], given[count])
        cpu.give_back(self, self._unknown(cpu.pointer_bits) if re.search("aeabi|bzero", name) else given[0])
        for each in cpu.registers.keys() - cpu.kept_registers - {cpu.result_register}:
            self[each] = self._unknown(cpu.registers[each])

    def _unknown(self, bits: int) -> Bits:
        """It may depend on anything, and so on an operand."""
        value = self._added(Step(Op.UNDEFINED, bits, name="a value that the manual or the ABI leaves open"))
        self.is_secret[value.index] = True
        return value

    def load(self, address: Bits, bits: int, when: Bits | None = None, memory: str = DATA) -> Bits:
        when = self._guard(when)
        self._leak(when, "a load")
        if when.constant == 0:
            return self.constant(0, bits)
        return when.select(self._load(address, bits // 8), 0)

    def _load(self, address: Bits, size: int) -> Bits:
        if place := self.target(address):
            return self.memory.load(*place, size)
        program = self.code.program
        if (fixed := address.constant) is not None:
            places = range(fixed, fixed + size)
            if any(program.pointers.get(each, places) != places for each in places):
                raise NotModelledError("it reads a part of an address, which depends on the linker")
            if content := program.constant(fixed, size):
                return self.constant(int.from_bytes(content, "little"), 8 * size)
            return joined(*(self._global_byte(fixed + i) for i in range(size)))
        self._leak(address, "an address")
        return self._look_up(*self._indexed(address), size)

    def _global_byte(self, address: int) -> Bits:
        program = self.code.program
        starts = [(x, name) for name, each in program.symbols.items() for x in each] + [*program.imports.items()]
        start, name = max((each for each in starts if each[0] <= address), default=(0, "memory"))
        segment = program.segment_at(address, 1)
        if not segment and not (start in program.imports and address - start < IMPORT_BYTES):
            raise NotModelledError("it reads outside the file's data")
        content = segment.data[address - segment.start :][:1] if segment and address not in program.unknown else b""
        if content and (name in self._unchanged or program.constant(address, 1)):
            return self.constant(content[0], 8)
        byte = self.leaf(f"byte {address - start} of {name} (at {address:#x})", 8)
        self.data |= {byte.index: (name, content[0])} if content else {}
        return byte

    def _indexed(self, address: Bits) -> tuple[Bits, list[Bits]]:
        """The start of a table, and the small numbers that are added to it."""
        if self.target(address) or address.constant is not None:
            return address, []
        if self.possible[address.index].bit_count() <= _MOST_INDEX_BITS:
            return self.constant(0, address.bits), [address]
        if self.steps[address.index].op is not Op.ADD:
            raise NotModelledError("the prover cannot tell where it reads")
        (a, first), (b, second) = map(self._indexed, self.operands(address))
        return a + b, first + second

    def _look_up(self, start: Bits, indices: Sequence[Bits], size: int) -> Bits:
        is_fixed = self.target(start) or start.constant is not None
        if len(indices) != 1 or not is_fixed:
            raise NotModelledError("the prover cannot tell where it reads")
        possible = self.possible[indices[0].index]

        def entry(offset: int, bit: int) -> Bits:
            if bit == possible.bit_length():
                return self._load(start + offset, size)
            if not possible >> bit & 1:
                return entry(offset, bit + 1)
            return indices[0][bit].select(entry(offset + (1 << bit), bit + 1), entry(offset, bit + 1))

        return entry(0, 0)

    def store(self, address: Bits, value: Bits, when: Bits | None = None) -> None:
        when = self._guard(when)
        self._leak(when, "a store")
        if when.constant == 0:
            return
        if not (place := self.target(address)):
            self._leak(address, "an address")
            raise NotModelledError("it writes to what is neither its result nor its stack")
        kept = value if when.constant else self._load(address, value.bits // 8)
        self.memory.store(*place, when.select(value, kept))

    def effect(self, op: Op, bits: int, *operands: Bits, name: str = "") -> Bits:
        if op is Op.ENVIRONMENT and name:
            return self.leaf(" ".join([name, *(str(each.index) for each in operands)]), bits)
        if op is Op.TIMED:
            for each in operands:
                self._leak(each, "its time")
        elif op is Op.ALIGNED:
            is_aligned = (operands[0] & bits // 8 - 1).constant == 0
            if not is_aligned:
                where = (self.target(operands[0]) or (STACK,))[0]
                raise NotModelledError(f"it needs an address in {where} to be a multiple of {bits // 8}")
        elif op in (Op.COPY, Op.FILL):
            self._copy(op, *operands)
        return self._unknown(bits)

    def _copy(self, op: Op, to: Bits, source: Bits, count: Bits) -> None:
        if count.constant is None or count.constant > _MOST_COPIED:
            raise NotModelledError("the length is not known")
        pieces = [(start, min(8, count.constant - start)) for start in range(0, count.constant, 8)]
        values = [self.load(source + i, 8 * n) if op is Op.COPY else joined(*[source[:8]] * n) for i, n in pieces]
        for (start, _), value in zip(pieces, values, strict=True):
            self.store(to + start, value)
