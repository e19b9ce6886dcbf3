"""What a routine is claimed to do, and whether one result meets that. This file is trusted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from curvesmith import notation
from curvesmith.ir import bits
from curvesmith_verify.linked.operations import signed

OPERATIONS = {
    "mul": "a * b",
    "square": "a^2",
    "reduce": "a",
    "add": "a + b",
    "sub": "a - b",
    "negate": "-a",
    "normalize": "a",
}
DIVIDING = ("mul", "square", "reduce", "normalize")
"""The operations that Montgomery's form divides by its radix."""

CONSTANTS = ("p", "n0", "&n0", "n")
"""Arguments: a pointer to the modulus, -1/p modulo a limb, a pointer to that, and the number of limbs."""

WRONG = "the result is wrong"

Words = Sequence[int]


def operands_of(operation: str) -> tuple[str, ...]:
    return ("a", "b") if "b" in OPERATIONS[operation] else ("a",)


def largest_element(modulus: int, is_binary: bool) -> int:
    return (1 << modulus.bit_length() - 1) - 1 if is_binary else modulus - 1


@dataclass(frozen=True)
class Layout:
    """A limb is one word. It weighs 2 to the sum of the widths before it, and may pass its own width."""

    word_bits: int
    widths: tuple[int, ...]
    is_signed: bool = False

    @cached_property
    def offsets(self) -> list[int]:
        return [0, *accumulate(self.widths[:-1])]

    @property
    def is_saturated(self) -> bool:
        return set(self.widths) == {self.word_bits}

    @property
    def size(self) -> int:
        return len(self.widths) * self.word_bits // 8

    def limbs(self, words: Words) -> list[int]:
        return [signed(each, self.word_bits) if self.is_signed else each for each in words]

    def value(self, words: Words) -> int:
        return sum(limb << offset for limb, offset in zip(self.limbs(words), self.offsets, strict=True))

    def words(self, value: int) -> list[int]:
        """The last limb takes all that is left."""
        masks = [(1 << each) - 1 for each in (*self.widths[:-1], self.word_bits)]
        return [value >> offset & mask for offset, mask in zip(self.offsets, masks, strict=True)]


@dataclass(frozen=True)
class Elements:
    """The arrays in which no limb's magnitude passes its maximum. If there is `most`, the value is from 0 to that."""

    layout: Layout
    maxima: tuple[int, ...]
    most: int | None = None

    @classmethod
    def up_to(cls, layout: Layout, most: int) -> "Elements":
        """With no limb but the last past its width."""
        tight = [(1 << each) - 1 for each in (*layout.widths[:-1], layout.word_bits - layout.is_signed)]
        return cls(layout, tuple(min(x, most >> y) for x, y in zip(tight, layout.offsets, strict=True)), most)

    @property
    def ranges(self) -> list[tuple[int, int]]:
        return [(-each * (self.layout.is_signed and self.most is None), each) for each in self.maxima]

    def fault(self, words: Words) -> str | None:
        if self.most is not None and not 0 <= self.layout.value(words) <= self.most:
            return "r passes its bound"
        is_inside = all(low <= x <= high for x, (low, high) in zip(self.layout.limbs(words), self.ranges, strict=True))
        return None if is_inside else "a limb of r passes its bound"

    def are_among(self, others: "Elements") -> bool:
        is_small = others.most is None or (self.most is not None and self.most <= others.most)
        return self.layout == others.layout and is_small and all(map(int.__le__, self.maxima, others.maxima))


@dataclass(frozen=True)
class Contract:
    """r 2^radix_bits is the operation's result, modulo the prime or the binary polynomial.

    `order` names the arguments: r, a, b and CONSTANTS, `r=a` for an operand that the result replaces, and `return`
    for a result that is returned as a structure.
    """

    operation: str
    modulus: int
    is_binary: bool
    radix_bits: int
    inputs: Elements
    outputs: Elements
    order: tuple[str, ...]
    in_place: bool = False
    unchanged: tuple[str, ...] = ()  # writable data that is taken to be as the file has it

    @property
    def operands(self) -> tuple[str, ...]:
        return operands_of(self.operation)

    @property
    def top(self) -> int:
        return largest_element(self.modulus, self.is_binary)

    @property
    def limb_layout(self) -> Layout:
        """Of one element, such as the modulus."""
        widths = self.inputs.layout.widths
        return replace(self.inputs.layout, widths=widths[: len(widths) // (2 if self.operation == "reduce" else 1)])

    @property
    def negated_inverse(self) -> int:
        base = 1 << self.inputs.layout.widths[0]
        return -pow(self.modulus, -1, base) % base

    def residue(self, value: int) -> int:
        return bits.remainder(value, self.modulus) if self.is_binary else value % self.modulus

    def expected(self, inputs: Mapping[str, Words]) -> int:
        a, b = (self.inputs.layout.value(inputs.get(each, inputs["a"])) for each in "ab")
        if self.operation in ("mul", "square"):
            value = bits.carryless_product(a, b) if self.is_binary else a * b
        elif self.is_binary:
            value = a ^ b if self.operation in ("add", "sub") else a
        else:
            value = {"add": a + b, "sub": a - b, "negate": -a}.get(self.operation, a)
        return self.residue(value * self._inverse_radix)

    @cached_property
    def _inverse_radix(self) -> int:
        return pow(2, -self.radix_bits, self.modulus) if self.radix_bits else 1

    def fault(self, inputs: Mapping[str, Words], result: Words) -> str | None:
        if self.residue(self.outputs.layout.value(result)) != self.expected(inputs):
            return WRONG
        return self.outputs.fault(result)

    @property
    def feeds_back(self) -> bool:
        return self.outputs.are_among(self.inputs)

    def statement(self, where: str = "") -> str:
        left = f"r * 2^{self.radix_bits}" if self.radix_bits else "r"
        modulus = bits.text(self.modulus, "z") if self.is_binary else f"p = {notation.integer(self.modulus)}"
        premise = self.bound_text(self.inputs, " and ".join(self.operands))
        premise += f", with {', '.join(self.unchanged)} as initialised" if self.unchanged else ""
        text = f"for {premise}{where}: {left} = {OPERATIONS[self.operation]} modulo {modulus}"
        is_open = self.outputs.layout == self.inputs.layout and not self.feeds_back
        return f"{text}, and {self.bound_text(self.outputs, 'r')}" + ", so r need not be a valid input" * is_open

    def bound_text(self, elements: Elements, names: str) -> str:
        maxima, most, layout = elements.maxima, elements.most, elements.layout
        if most is not None and self.is_binary:
            return f"{names} of degree < {most.bit_length()}"
        if most is not None and elements == Elements.up_to(layout, most):
            return f"{names} <= {self.number_text(most)}" + " with no limb past its width" * (not layout.is_saturated)
        relation, value = "within +-" if layout.is_signed else "<= ", "" if most is None else f", in all <= {most:#x}"
        if len(set(maxima)) == 1:
            return f"each limb of {names} {relation}{_grouped(self.number_text(maxima[0]), layout.is_signed)}{value}"
        return f"the limbs of {names} {relation}({', '.join(map(self.number_text, maxima))}){value}"

    def number_text(self, maximum: int) -> str:
        """As an option would take it."""
        count, rest = divmod(maximum + 1, self.modulus)
        if not rest and count < 1 << 10:
            return "p - 1" if count == 1 else f"{count}p - 1"
        zeros = (maximum + 1 & ~maximum).bit_length() - 1
        odd = maximum + 1 >> zeros
        if zeros >= 12 and odd < 1 << 8:
            return f"{odd} * 2^{zeros} - 1".removeprefix("1 * ")
        return notation.integer(maximum)


def _grouped(text: str, is_needed: bool) -> str:
    return f"({text})" if is_needed and " " in text else text
