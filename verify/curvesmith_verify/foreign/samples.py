"""Operands that strain a routine: with extreme words, or aimed at an extreme product or result."""

from collections.abc import Iterator
from itertools import count
from math import isqrt
from random import Random

from flint import fmpz

from curvesmith_verify.foreign.contract import Contract

Inputs = dict[str, list[int]]


class Samples:
    def __init__(self, contract: Contract, are_equal: bool = False, seed: int = 0) -> None:
        """With `are_equal`, both operands are one object."""
        self._contract, self._elements, self._layout = contract, contract.inputs, contract.inputs.layout
        self._names = contract.operands[: 1 if are_equal else None]
        self._mask = (1 << self._layout.word_bits) - 1
        self._top = self._elements.most or self._layout.value(self._elements.maxima)
        self.rng = Random(seed)

    def __iter__(self) -> Iterator[Inputs]:
        """Every other one is uniform."""
        yield self.named(*[self.largest()] * 2)
        for turn in count():
            if turn % 2 == 0:
                yield self.named(self.uniform(), self.uniform())
            else:
                yield self.hard()

    def named(self, a: list[int], b: list[int]) -> Inputs:
        return dict(zip(self._contract.operands, (a, b if len(self._names) > 1 else a), strict=False))

    def replaced(self, inputs: Inputs, name: str, words: list[int]) -> Inputs:
        return inputs | {name: words} if len(self._names) > 1 else self.named(words, words)

    def sparse(self) -> Inputs:
        """With random words among zeros, so that few products reach each word of the result."""
        chances = (self.rng.choice((0.3, 0.6, 1)) for _ in "ab")
        return self.named(*([x if self.rng.random() < y else 0 for x in self.uniform()] for y in chances))

    def hard(self) -> Inputs:
        if self.rng.random() < 0.5 or self._contract.is_binary:
            return self.named(self.extreme(), self.extreme())
        return self.named(*self._aimed())

    def largest(self) -> list[int]:
        most = self._elements.most
        return [*self._elements.maxima] if most is None else self.words(most)

    def words(self, value: int) -> list[int]:
        return self.clamped(self._layout.words(max(0, min(value, self._top))))

    def clamped(self, limbs: list[int]) -> list[int]:
        """The nearest words that are valid."""
        ranges, most = self._elements.ranges, self._elements.most
        words = [max(low, min(high, x)) & self._mask for x, (low, high) in zip(limbs, ranges, strict=True)]
        for i in reversed(range(len(words))):
            if most is not None and (excess := self._layout.value(words) - most) > 0:
                words[i] = max(0, words[i] + (-excess >> self._layout.offsets[i]))
        return words

    def uniform(self) -> list[int]:
        return self.clamped([self.rng.randint(*each) for each in self._elements.ranges])

    def extreme(self) -> list[int]:
        if self.rng.random() < 0.3:
            return self.words(self._edge(self._top))
        modulus, rng = self._layout.words(self._contract.modulus), self.rng
        chance, usual = rng.choice((0, 0.1, 0.3)), rng.choice((None, 0, 1))
        limbs = []
        for (low, high), width, own in zip(self._elements.ranges, self._layout.widths, modulus, strict=True):
            special = (low, high, high, 0, 1, high - 1, high // 2, high // 2 + 1, (1 << width) - 1, own, own - 1)
            limb = rng.choice((*special, 1 << rng.randrange(width), high - rng.getrandbits(rng.randint(1, width))))
            limb = limb if usual is None or rng.random() < 0.4 else (low, high)[usual]
            limbs.append(rng.randint(low, high) if rng.random() < chance else limb)
        return self.clamped(limbs)

    def _edge(self, top: int) -> int:
        """Near a multiple of the modulus or a power of two, or with runs of equal bits in whole limbs."""
        rng, modulus, bits = self.rng, self._contract.modulus, max(1, top.bit_length())
        if rng.random() < 0.4:
            width = self._layout.widths[0]
            ones = (1 << width) - 1
            limbs = (rng.choice((0, ones, ones, rng.getrandbits(width))) << i for i in range(0, bits, width))
            return sum(limbs) % (1 << bits)
        boundary = 1 << rng.choice([*self._layout.offsets, sum(self._layout.widths), modulus.bit_length()])
        edge = rng.choice((0, 0, modulus, top, boundary, boundary - modulus, rng.randint(0, top // modulus) * modulus))
        distance = rng.choice((0, 1, 1 << rng.randrange(bits), rng.getrandbits(rng.choice((4, 8, 36, 70, bits // 2)))))
        return abs(edge + rng.choice((distance, -distance))) % (top + 1)

    def _aimed(self) -> tuple[list[int], list[int]]:
        """The carries of a reduction depend on the product and on the result."""
        contract, rng, prime = self._contract, self.rng, self._contract.modulus
        first = rng.choice((self.uniform, self.extreme))()
        a, operation = self._layout.value(first), contract.operation
        is_square = operation == "square" or (operation == "mul" and len(self._names) == 1)
        if operation in ("mul", "square") and rng.random() < 0.4:
            product, base = self._edge(self._top**2), 1 << self._top.bit_length()
            if is_square:
                return self.words(isqrt(product) + rng.randint(0, 1)), first
            is_low = a % 2 and rng.random() < 0.5
            return first, self.words(product * pow(a, -1, base) % base if is_low else product // (a or 1) + a % 2)
        wanted = self._edge(max(2 * prime, contract.outputs.most or 0)) << contract.radix_bits
        if is_square:
            wanted = next(x for x in count(wanted) if fmpz(x % prime).jacobi(prime) >= 0)
            other = rng.choice((1, -1)) * int(fmpz(wanted % prime).sqrtmod(prime))
        elif operation == "mul":
            other = wanted * pow(a, -1, prime) if a % prime else 1
        else:
            other = {"add": wanted - a, "sub": a - wanted, "negate": -wanted}.get(operation, wanted)
        spare = max(0, (self._top - other % prime) // prime)
        second = self.words(other % prime + prime * rng.choice((0, spare, rng.randint(0, spare))))
        return (
            (first, second) if (len(self._names) > 1 and rng.random() < 0.5) or operation == "sub" else (second, first)
        )
