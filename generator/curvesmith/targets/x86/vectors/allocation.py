"""Gives the values registers, and prints the instructions. The value that is needed last is spilled."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
from typing import Generic, TypeVar

from curvesmith.ir.lanes import FRAME, Kernel
from curvesmith.targets.x86.vectors.selection import Instruction, Mask, Operand, Pooled, Stored, is_zero

_VECTORS, _MASKS = range(32), range(1, 7)
_SCRATCH_MASK = "k7"
_NEVER = 1 << 30
_SOON = 40  # instructions. What is read again within these is worth a register.
_MEMORY_LAST = ("vpermilpd", "vpermq", "vpsllq", "vpsrlq", "vmovdqa64", "vpblendmq")
"""Under a mask, or with one source, these get a register. So which words are read never depends on a flag."""

V = TypeVar("V")


def line(mnemonic: str, *operands: str) -> str:
    return f"    {mnemonic:<11} {', '.join(operands)}".rstrip()


def low_half(register: str) -> str:
    return f"{register}d" if register[1].isdigit() else f"e{register[1:]}"


class _Registers(Generic[V]):
    def __init__(self, numbers: Sequence[int], uses: Sequence[Collection[V]], evict: Callable[[V, int], None]) -> None:
        self.held: dict[V, int] = {}
        self._numbers, self._evict = numbers, evict
        self._uses: dict[V, deque[int]] = defaultdict(deque)
        for position, values in enumerate(uses):
            for value in values:
                self._uses[value].append(position)

    def next_use(self, value: V) -> int:
        return self._uses[value][0] if self._uses[value] else _NEVER

    def advance(self, values: Collection[V]) -> None:
        for each in values:
            self._uses[each].popleft()

    def release(self, values: Collection[V]) -> None:
        for each in values:
            if not self._uses[each]:
                self.held.pop(each, None)

    @property
    def has_room(self) -> bool:
        return len(self.held) < len(self._numbers)

    def vacant(self, pinned: Collection[V]) -> int:
        if not self.has_room:
            self.clear(max((each for each in self.held if each not in pinned), key=self.next_use))
        taken = set(self.held.values())
        return next(each for each in self._numbers if each not in taken)

    def clear(self, value: V) -> None:
        self._evict(value, self.held.pop(value))


class Allocation:
    """`bases` has the register of each parameter, and of the frame. Spills go there from `first_slot` on."""

    def __init__(
        self, lanes: int, bases: Mapping[str, str], first_slot: int, label: Callable[[Pooled | Kernel], str]
    ) -> None:
        self.lines: list[str] = []
        self.slots = self._first_slot = first_slot
        self._lanes, self._bases, self._label = lanes, bases, label
        self._spilled: dict[Operand, int] = {}

    def run(self, code: Sequence[Instruction], order: Sequence[int]) -> "Allocation":
        uses = [[*dict.fromkeys(code[x].operands)] for x in order]
        masks = [[mask] if (mask := code[x].mask) is not None else [] for x in order]
        self._widths: dict[Operand, int] = {}  # the most lanes that are written or read of each value
        for number, each in enumerate(code):
            self._widths |= {x: max(self._widths.get(x, 0), each.lanes) for x in (number, *each.operands)}
        self._vectors = vectors = _Registers[Operand](_VECTORS, uses, self._spill)
        self._masks = _Registers[Mask](_MASKS, masks, lambda _, __: None)
        notes = set[str]()
        for self._position, number in enumerate(order):
            if (note := code[number].note) and note not in notes:
                notes.add(note)
                self.lines += ["", f"    /* {note} */"]
            vectors.advance(uses[self._position])
            self._masks.advance(masks[self._position])
            self._print(number, code[number])
            vectors.release(uses[self._position])
            self._spilled = {x: slot for x, slot in self._spilled.items() if vectors.next_use(x) < _NEVER}
        return self

    def _print(self, number: int, each: Instruction) -> None:
        self._width = each.lanes
        if each.kernel:
            self._call(each.kernel, each.sources)
        elif each.mnemonic == "result":
            assert each.immediate is not None
            self._vectors.held[number] = register = self._vectors.vacant(())
            self._emit("vmovdqa64", self._name(register), self._slot(each.immediate))
        elif each.target:
            source = self._register(each.sources[0], ())
            self._emit(each.mnemonic, self._memory(each.target) + self._masking(each.mask, False), source)
        else:
            self._compute(number, each)

    def _compute(self, number: int, each: Instruction) -> None:
        vectors, sources, pinned = self._vectors, [*each.sources], each.operands
        if each.commutes and self._stays_in_memory(sources[0]) and not self._stays_in_memory(sources[1]):
            sources.reverse()
        may_read = each.mnemonic not in _MEMORY_LAST and sources[-1:] != [each.merged] and sources[:1] != sources[1:]
        is_load = each.mnemonic == "vmovdqu64"
        in_memory = bool(sources) and (is_load or (may_read and self._stays_in_memory(sources[-1])))
        texts = [self._register(x, pinned) for x in sources[: len(sources) - in_memory]]
        texts += [self._memory(x, broadcasts=each.mnemonic != "vpclmulqdq") for x in sources[-1:] if in_memory]
        texts += [self._bases[each.parameter]] if each.parameter else []
        texts += [] if each.immediate is None else [str(each.immediate) if each.immediate < 64 else hex(each.immediate)]
        masking = self._masking(each.mask, each.merged is None and each.mnemonic != "vpblendmq")
        if each.merged is None:
            vectors.release(pinned)
            register = vectors.vacant(pinned)
        elif each.merged in vectors.held and vectors.next_use(each.merged) == _NEVER:
            register = vectors.held.pop(each.merged)
        else:
            self._fetch(register := vectors.vacant(pinned), each.merged)
        vectors.held[number] = register
        if each.mnemonic == "vpcmpeqq":
            self._emit(each.mnemonic, _SCRATCH_MASK, *texts)
            self._emit("vpmovm2q", self._name(register), _SCRATCH_MASK)
        else:
            self._emit(each.mnemonic, self._name(register) + masking, *texts)

    def _call(self, kernel: Kernel, operands: Sequence[Operand]) -> None:
        """A kernel may change every register."""
        # Those in registers go first, since one that is needed no more would not be spilled.
        for slot, operand in sorted(enumerate(operands), key=lambda each: each[1] not in self._vectors.held):
            self._emit("vmovdqa64", self._slot(slot), self._register(operand, ()))
        self._vectors.release(operands)
        for value in [*self._vectors.held]:
            self._vectors.clear(value)
        self._masks.held.clear()
        self._emit("call", self._label(kernel))

    def _stays_in_memory(self, operand: Operand) -> bool:
        if isinstance(operand, Stored) and operand.lanes < self._width:
            return False
        is_soon = self._vectors.next_use(operand) - self._position < _SOON
        return operand not in self._vectors.held and not is_zero(operand) and not (is_soon and self._vectors.has_room)

    def _register(self, operand: Operand, pinned: Collection[Operand]) -> str:
        if operand not in self._vectors.held:
            self._fetch(register := self._vectors.vacant(pinned), operand)
            self._vectors.held[operand] = register
        return self._name(self._vectors.held[operand])

    def _fetch(self, register: int, operand: Operand) -> None:
        width = operand.lanes if isinstance(operand, Stored) else self._widths[operand]
        name = self._name(register, width)
        if is_zero(operand):
            self._emit("vpxor" if register < 16 else "vpxord", *[f"xmm{register}"] * 3)
        elif operand in self._vectors.held:
            self._emit("vmovdqa64", name, self._name(self._vectors.held[operand], width))
        elif isinstance(operand, Pooled) and len(set(operand.words)) == 1:
            self._emit("vpbroadcastq", name, f"qword ptr [rip + {self._label(Pooled(operand.words[:1]))}]")
        else:
            self._emit("vmovdqu64", name, self._memory(operand))

    def _spill(self, value: Operand, register: int) -> None:
        if isinstance(value, int) and value not in self._spilled and self._vectors.next_use(value) < _NEVER:
            taken = set(self._spilled.values())
            self._spilled[value] = slot = next(each for each in count(self._first_slot) if each not in taken)
            self.slots = max(self.slots, slot + 1)
            self._emit("vmovdqa64", self._slot(slot), self._name(register, self._widths[value]))

    def _masking(self, mask: Mask | None, zeroes: bool) -> str:
        if mask is None:
            return ""
        if mask not in self._masks.held:
            self._masks.held[mask] = register = self._masks.vacant(())
            is_constant = isinstance(mask, int)
            source = f"byte ptr [rip + {self._label(Pooled((mask,)))}]" if isinstance(mask, int) else self._bases[mask]
            self._emit("kmovb", f"k{register}", source if is_constant else low_half(source))
        return f"{{k{self._masks.held[mask]}}}{'{z}' * zeroes}"

    def _memory(self, operand: Operand, broadcasts: bool = False) -> str:
        if isinstance(operand, Stored):
            return f"[{self._bases[operand.parameter]}{f' + {8 * operand.offset}' * bool(operand.offset)}]"
        if not isinstance(operand, Pooled):
            return self._slot(self._spilled[operand])
        if broadcasts and len(set(operand.words)) == 1:
            return f"qword ptr [rip + {self._label(Pooled(operand.words[:1]))}]{{1to{self._width}}}"
        return f"[rip + {self._label(operand)}]"

    def _slot(self, slot: int) -> str:
        return self._memory(Stored(FRAME, slot * self._lanes, self._lanes))

    def _name(self, register: int, width: int = 0) -> str:
        return f"{'z' if (width or self._width) == 8 else 'y'}mm{register}"

    def _emit(self, mnemonic: str, *operands: str) -> None:
        self.lines.append(line(mnemonic, *operands))
