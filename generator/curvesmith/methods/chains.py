"""Euclidean addition chains from (P, phi(P)) or another pair, after Dosso, Herbaut, Meloni and Veron."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from curvesmith.derive.security.finding import WARNED_BELOW_BITS
from curvesmith.ir.builder import Machine
from curvesmith.ir.integer_routine import IntegerRoutine
from curvesmith.ir.scalar_contract import ChainContract

PAIR, DOUBLE = "pair", "double"


@dataclass(frozen=True)
class Chains:
    start: str  # the name of a map, or PAIR or DOUBLE
    eigenvalue: int
    bits: int
    x_power: int  # the x-only form gives this power of x; 0 if there is no such form
    contract: ChainContract

    @property
    def collide(self) -> bool:
        return self.start == DOUBLE

    @property
    def second_point(self) -> str:
        return {PAIR: f"[F({self.bits + 2}) + 1]P", DOUBLE: "2P"}.get(self.start, f"{self.start}(P)")

    @property
    def security_bits(self) -> int:
        """The chains give 2^bits different points, among which a meet in the middle takes the square root."""
        return self.bits // 2

    @property
    def is_weak(self) -> bool:
        return self.security_bits < WARNED_BELOW_BITS


def fibonacci(index: int) -> int:
    before, current = 0, 1
    for _ in range(index):
        before, current = current, before + current
    return before


def pair_factor(bits: int) -> int:
    """Corollary 1 with a = 1: the least b that is above F(bits + 2)."""
    return fibonacci(bits + 2) + 1


def pair_bound(bits: int) -> int:
    """Above this order, the corollary holds. No sum of a chain's coefficients, times 1 and b, reaches it either."""
    return fibonacci(bits + 2) * (1 + pair_factor(bits))


def double_bound(bits: int) -> int:
    """Above this order, the rising multiples of a chain from (P, 2P) all differ."""
    return fibonacci(bits + 4)


def order_bound(polynomial: Sequence[int], bits: int) -> int:
    """Proposition 4: above this order, F(bits + 2)^2 (1 + |r| + |s|), all chains give different points.

    A chain's coefficients of P and phi(P) are positive and at most F(bits + 2), and no lattice vector is
    that short. So no step meets equal or opposite points, either.
    """
    return fibonacci(bits + 2) ** 2 * sum(map(abs, polynomial))


def longest_chain(bound: Callable[[int], int], order: int) -> int:
    """0 if not even one step is within the bound."""
    lengths = range(order.bit_length(), 0, -1)
    return next((bits for bits in lengths if order > bound(bits)), 0)


def chain_contract(machine: Machine, order: int) -> ChainContract:
    code, bits = IntegerRoutine(machine), order.bit_length()
    u, v = code.load("p", "residues", 2, (1 << bits) - 1)
    (small,) = code.load("small", "flag", 1, 1)
    kept = code.line("kept", "u for a small step, else v", code.choose(small, u, v))
    excess = code.line("excess", "u + v - n, in two's complement", code.wrapping([(1, u), (1, v)], -order, bits + 1))
    is_short = code.line("is_short", "whether u + v < n", code.quotient(excess, bits))
    total = code.choose(is_short, code.wrapping([(1, u), (1, v)], 0, bits), code.wrapping([(1, excess)], 0, bits))
    code.store("r", "residues", [kept, code.line("total", "u + v modulo n", total)])
    summary = "For p = (u, v) below the order n: r = (u, u + v) for a small step, else (v, u + v), modulo n."
    return ChainContract(code.finish("scalar_chain_step", summary), order)
