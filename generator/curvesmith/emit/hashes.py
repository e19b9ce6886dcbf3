"""Renders the runtime's hashes, with their constants worked out as the standards define them."""

from dataclasses import dataclass
from functools import cache

from flint import fmpz

from curvesmith.components.hashing import Hash
from curvesmith.derive.field import is_prime
from curvesmith.emit.views import Outline
from curvesmith.rendering import render

# FIPS 180-4, section 4.1: of the two capital sigmas, and then of the two small ones. By the bits of a word.
_SHA2_ROTATIONS = {
    32: ((2, 13, 22), (6, 11, 25), (7, 18, 3), (17, 19, 10)),
    64: ((28, 34, 39), (14, 18, 41), (1, 8, 7), (19, 61, 6)),
}
_SHA2_ROUNDS = {32: 64, 64: 80}
_KECCAK_ROUNDS = 24


@dataclass(frozen=True)
class _Hash:
    hash: str
    title: str
    digest_bytes: int
    block_bytes: int
    start: list[int]
    round_constants: list[int]
    rotations: tuple[object, ...]


def hash_files(outline: Outline, chosen: Hash) -> dict[str, str]:
    path, view = f"src/{outline.prefix}_{chosen.name}", hash_view(chosen)
    code = "runtime/sha2.c.j2" if chosen.size else "runtime/shake.c.j2"
    return {f"{path}.h": render("runtime/hash.h.j2", outline, view), f"{path}.c": render(code, outline, view)}


@cache
def hash_view(chosen: Hash) -> _Hash:
    size, block = int(chosen.size), int(chosen.block)
    if not size:
        return _Hash(chosen.name, chosen.title, 0, block, [], _keccak_constants(), _keccak_rotations())
    bits, primes = block // 2, [each for each in range(2, 410) if is_prime(each)]

    def fractions(numbers: list[int], degree: int) -> list[int]:
        return [int(fmpz(each << degree * bits).root(degree)) % 2**bits for each in numbers]

    start = fractions(primes[:8] if size == bits else primes[8:16], 2)  # A shortened hash starts elsewhere.
    rounds = fractions(primes[: _SHA2_ROUNDS[bits]], 3)
    return _Hash(chosen.name, chosen.title, size, block, start, rounds, _SHA2_ROTATIONS[bits])


def _keccak_constants() -> list[int]:
    """FIPS 202, algorithms 5 and 6."""
    constants, register = [0] * _KECCAK_ROUNDS, 1
    for step in range(7 * _KECCAK_ROUNDS):
        constants[step // 7] |= (register & 1) << (1 << step % 7) - 1
        register = register << 1 ^ 0x171 * (register >> 7)
    return constants


def _keccak_rotations() -> tuple[int, ...]:
    """Algorithm 2."""
    rotations, x, y = [0] * 25, 1, 0
    for step in range(24):
        rotations[x + 5 * y], x, y = (step + 1) * (step + 2) // 2 % 64, y, (2 * x + 3 * y) % 5
    return tuple(rotations)
