"""Runs x86-64 machine code on terms. This file is trusted, and is tested against the processor.

A jump is followed only if its condition is a constant, and an address only if it is a constant distance
into an argument, the stack or the object file. So code that runs to its end here is also constant-time.
"""

from collections.abc import Callable, Iterator
from typing import Any

import capstone
from capstone import x86

from curvesmith_verify.code.bodies import Body, start_of
from curvesmith_verify.code.call import Call, Pointer, unsupported
from curvesmith_verify.code.objects import Image, load_object
from curvesmith_verify.code.terms import BITS, Term
from curvesmith_verify.code.x86_state import STACK, SYSTEM_V, Abi, Saved, State
from curvesmith_verify.code.x86_vectors import VECTOR_INSTRUCTIONS, run_vector
from curvesmith_verify.smt.verdict import NotProvedError, require

_MOST_STEPS = 2_000_000
_CHUNK_BYTES = 4096
_CONDITIONS = {
    "b": ("CF", 1),
    "ae": ("CF", 0),
    "o": ("OF", 1),
    "no": ("OF", 0),
    "e": ("ZF", 1),
    "ne": ("ZF", 0),
    "s": ("SF", 1),
    "ns": ("SF", 0),
}


def run_function(data: bytes, symbol: str | Body, call: Call, abi: Abi = SYSTEM_V) -> None:
    image, end = load_object(data), None
    if isinstance(symbol, Body):
        require(symbol.frame.start == 0 and len(call.arguments) <= len(abi.arguments), "its frame is not modelled")
        abi, end = abi._replace(callee_saved=symbol.kept, red_zone=0, given_frame=len(symbol.frame)), symbol.end
    machine = _Machine(image, call, abi)
    address = start = start_of(image, symbol)
    decoded: dict[int, Any] = {}
    for _ in range(_MOST_STEPS):
        if address == end:
            machine.leave()
            return
        if address not in decoded:
            decoded.update((each.address, each) for each in _decode(image, address))
        if address not in decoded:
            raise unsupported(f"at +{address - start:#x} there is no instruction, or one that the linker will change")
        instruction = decoded[address]
        try:
            if instruction.mnemonic == "ret" and instruction.size == 1 and end is None:
                machine.leave()
                return
            address = machine.step(instruction)
        except NotProvedError as failure:
            place = f"at +{address - start:#x}, `{instruction.mnemonic} {instruction.op_str}`"
            raise NotProvedError(failure.status, f"{place}: {failure.detail}") from None
    raise unsupported("it does not return")


def _decode(image: Image, address: int) -> Iterator[Any]:
    decoder = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)
    decoder.detail = True
    yield from decoder.disasm(image.bytes_at(address, _CHUNK_BYTES), address)


class _Machine(State):
    def step(self, instruction: Any) -> int:
        """Returns the address of the next instruction."""
        self._instruction, self._operands = instruction, instruction.operands
        name, following = instruction.mnemonic, int(instruction.address + instruction.size)
        if name in ("nop", "endbr64"):
            return following
        if name in VECTOR_INSTRUCTIONS:
            run_vector(self, instruction)
        elif any(each.size not in (1, 4, 8) for each in self._operands if each.type != x86.X86_OP_IMM):
            raise unsupported("operands of this size are not modelled")
        elif name[0] == "j" and self._operands[0].type == x86.X86_OP_IMM:
            taken = self.terms.one if name == "jmp" else self._condition(name[1:])
            if taken not in self.terms.values:
                raise unsupported("a jump depends on data")
            return int(self._operands[0].imm) if taken == self.terms.one else following
        elif name.startswith("cmov"):
            flag, wanted = self._flag_of(name[4:])
            arms = self._get(1), self._get(0)
            self._set(self.terms.select(flag, *(arms if wanted else arms[::-1])))
        elif name.startswith("set"):
            self._set(self._condition(name[3:]))
        elif rule := getattr(self, f"_do_{name}", None):
            rule()
        else:
            raise unsupported("this instruction is not modelled")
        if name in ("push", "pop", "leave") or "rsp" in instruction.op_str.partition(",")[0]:
            self.check_stack_pointer()
        return following

    def _get(self, index: int) -> Term:
        """An immediate is cut to the size of the destination."""
        operand = self._operands[index]
        size = self._operands[0].size if operand.type == x86.X86_OP_IMM else operand.size
        return self.number(self.read(self._instruction, operand), size)

    def _set(self, value: Term | Pointer, index: int = 0) -> None:
        self.write(self._instruction, self._operands[index], value)

    @property
    def _bits(self) -> int:
        return int(8 * self._operands[0].size)

    def _flag_of(self, condition: str) -> tuple[Term, int]:
        if condition not in _CONDITIONS:
            raise unsupported("this condition is not modelled")
        name, wanted = _CONDITIONS[condition]
        return self.flag(name), wanted

    def _condition(self, condition: str) -> Term:
        flag, wanted = self._flag_of(condition)
        return flag if wanted else self.terms.sub(self.terms.one, flag)[0]

    def _set_flags(self, result: Term, **others: Term) -> None:
        terms, bits = self.terms, self._bits
        self.flags = {
            "ZF": lambda: terms.is_zero(terms.low(result, bits)),
            "SF": lambda: terms.shift_right(terms.low(result, bits), bits - 1),
            **{name: _given(value) for name, value in others.items()},
        }

    def _is_self(self) -> bool:
        first, second = self._operands
        return bool(first.type == second.type == x86.X86_OP_REG and first.reg == second.reg)

    def _do_mov(self) -> None:
        self.write(self._instruction, self._operands[0], self.read(self._instruction, self._operands[1]))

    _do_movabs = _do_movzx = _do_mov

    def _do_xchg(self) -> None:
        if any(each.type != x86.X86_OP_REG for each in self._operands):
            raise unsupported("an exchange with memory is not modelled")
        contents = [self.read(self._instruction, each) for each in self._operands]
        for operand, content in zip(self._operands, reversed(contents), strict=True):
            self.write(self._instruction, operand, content)

    def _do_lea(self) -> None:
        parts = self.address_parts(self._instruction, self._operands[1])
        if any(isinstance(each, Pointer) for each in parts):
            self._set(self.address(self._instruction, self._operands[1]))
        else:
            displacement, *registers = (self.number(each, 8) for each in parts)
            self._set(self.terms.add(self.terms.add(*registers)[0], displacement)[0])

    def _do_push(self) -> None:
        content = self.read(self._instruction, self._operands[0])
        if self._operands[0].size != 8 or not isinstance(top := self.registers["rsp"], Pointer):
            raise unsupported("this push is not modelled")
        self.registers["rsp"] = top = self.moved(top, -8)
        self.store(top, content)

    def _do_pop(self) -> None:
        if self._operands[0].type != x86.X86_OP_REG or not isinstance(top := self.registers["rsp"], Pointer):
            raise unsupported("this pop is not modelled")
        content, self.registers["rsp"] = self.load(top), self.moved(top, 8)
        self.write(self._instruction, self._operands[0], content)

    def _arithmetic(self, subtracts: bool, carry: Term, keeps_result: bool = True) -> None:
        terms, bits = self.terms, self._bits
        if subtracts and self._is_self():
            a = b = terms.zero
        elif isinstance(pointer := self.read(self._instruction, self._operands[0]), Pointer):
            if (distance := terms.values.get(self._get(1))) is None or carry != terms.zero or not keeps_result:
                raise unsupported("an address depends on data")
            self._set(self.moved(pointer, -distance if subtracts else distance))
            self.flags = {}
            return
        else:
            a, b = self._get(0), self._get(1)
        result, out = terms.sub(a, b, carry) if subtracts else terms.add(a, b, carry)
        if bits == 8 and not subtracts and terms.is_flag(a) and (terms.values.get(b), carry) == (255, terms.zero):
            out = a  # This is how compilers put a saved carry back.
        elif bits < BITS and not subtracts:
            out = terms.shift_right(result, bits)
        self._set_flags(result, CF=out)
        if keeps_result:
            self._set(result)

    def _do_add(self) -> None:
        self._arithmetic(False, self.terms.zero)

    def _do_adc(self) -> None:
        self._arithmetic(False, self.flag("CF"))

    def _do_sub(self) -> None:
        self._arithmetic(True, self.terms.zero)

    def _do_sbb(self) -> None:
        self._arithmetic(True, self.flag("CF"))

    def _do_cmp(self) -> None:
        self._arithmetic(True, self.terms.zero, keeps_result=False)

    def _do_neg(self) -> None:
        result, borrow = self.terms.sub(self.terms.zero, self._get(0))
        self._set_flags(result, CF=borrow)
        self._set(result)

    def _do_not(self) -> None:
        self._set(self.terms.sub(self.terms.ones, self._get(0))[0])

    def _count(self, result: Term) -> None:
        kept = {name: each for name, each in self.flags.items() if name == "CF"}
        self._set_flags(result)
        self.flags |= kept
        self._set(result)

    def _do_inc(self) -> None:
        self._count(self.terms.add(self._get(0), self.terms.one)[0])

    def _do_dec(self) -> None:
        self._count(self.terms.sub(self._get(0), self.terms.one)[0])

    def _chained(self, flag: str) -> None:
        self._whole_words()
        result, carry = self.terms.add(self._get(0), self._get(1), self.flag(flag))
        self.flags[flag] = _given(carry)
        self._set(result)

    def _do_adcx(self) -> None:
        self._chained("CF")

    def _do_adox(self) -> None:
        self._chained("OF")

    def _do_clc(self) -> None:
        self.flags["CF"] = _given(self.terms.zero)

    def _do_stc(self) -> None:
        self.flags["CF"] = _given(self.terms.one)

    def _whole_words(self) -> None:
        if self._bits != BITS:
            raise unsupported("operands of this size are not modelled")

    def _do_mulx(self) -> None:
        """If both destinations are one register, it gets the high word."""
        self._whole_words()
        low, high = self.terms.mul(self.number(self.registers["rdx"], 8), self._get(2))
        self._set(low, 1)
        self._set(high)

    def _do_mul(self) -> None:
        self._whole_words()
        self.registers["rax"], self.registers["rdx"] = self.terms.mul(
            self.number(self.registers["rax"], 8), self._get(0)
        )
        self.flags = {}

    def _do_imul(self) -> None:
        if len(self._operands) == 1:
            raise unsupported("a signed double-word product is not modelled")
        self._set(self.terms.mul(self._get(-2), self._get(-1))[0])
        self.flags = {}

    def _logic(self, result: Term, keeps_result: bool = True) -> None:
        self._set_flags(result, CF=self.terms.zero, OF=self.terms.zero)
        if keeps_result:
            self._set(result)

    def _do_and(self) -> None:
        self._logic(self.terms.bit_and(self._get(0), self._get(1)))

    def _do_test(self) -> None:
        self._logic(self.terms.bit_and(self._get(0), self._get(1)), keeps_result=False)

    def _do_or(self) -> None:
        if self.read(self._instruction, self._operands[0]) == Saved(STACK) and self._get(1) == self.terms.zero:
            self.flags = {}  # It only touches a new page of the stack.
        else:
            self._logic(self.terms.bit_or(self._get(0), self._get(1)))

    def _do_xor(self) -> None:
        self._logic(self.terms.zero if self._is_self() else self.terms.xor(self._get(0), self._get(1)))

    def _amount(self) -> int:
        amount = self.terms.values.get(self._get(-1))
        if amount is None or not 0 < amount < self._bits:
            raise unsupported("only a constant shift within the operand is modelled")
        return amount

    def _bit(self, value: Term, position: int) -> Term:
        return self.terms.low(self.terms.shift_right(value, position), 1)

    def _shifted(self, result: Term, last_out: int) -> None:
        old = self._get(0)
        self._set_flags(result)
        self.flags["CF"] = lambda: self._bit(old, last_out)
        self._set(result)

    def _do_shr(self) -> None:
        self._shifted(self.terms.shift_right(self._get(0), self._amount()), self._amount() - 1)

    def _do_shl(self) -> None:
        self._shifted(self.terms.shift_left(self._get(0), self._amount()), self._bits - self._amount())

    def _do_sar(self) -> None:
        self._whole_words()
        sign = self.terms.select(self._bit(self._get(0), BITS - 1), self.terms.ones, self.terms.zero)
        amount = self._amount()
        self._shifted(sign if amount == BITS - 1 else self.terms.shift(self._get(0), sign, amount), amount - 1)

    def _do_shrd(self) -> None:
        self._whole_words()
        self._shifted(self.terms.shift(self._get(0), self._get(1), self._amount()), self._amount() - 1)

    def _do_shld(self) -> None:
        self._whole_words()
        self._shifted(self.terms.shift(self._get(1), self._get(0), BITS - self._amount()), BITS - self._amount())

    def _do_bt(self) -> None:
        position = self._operands[1].imm
        if self._operands[1].type != x86.X86_OP_IMM or not 0 <= position < self._bits:
            raise unsupported("only a constant bit within the operand is modelled")
        self.flags = {"CF": _given(self._bit(self._get(0), position))}

    def _do_btr(self) -> None:
        self._do_bt()
        self._set(self.terms.bit_and(self._get(0), self.terms.constant(~(1 << self._operands[1].imm))))


def _given(value: Term) -> Callable[[], Term]:
    return lambda: value
