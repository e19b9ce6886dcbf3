"""The families of curves with embedding degree 12 and j = 0. Each gives the prime and the order as polynomials in x."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import isqrt
from typing import ClassVar


@dataclass(frozen=True)
class Family(ABC):
    x: int
    name: ClassVar[str]

    @property
    @abstractmethod
    def trace(self) -> int: ...

    @property
    @abstractmethod
    def order(self) -> int: ...

    @property
    @abstractmethod
    def points(self) -> int:
        """Three times their number, which need not be whole for every x."""

    @property
    @abstractmethod
    def loop(self) -> int:
        """The multiple of Q that Miller's loop reaches."""

    @property
    @abstractmethod
    def power(self) -> int:
        """Of the optimal ate pairing, that the short chain for the final exponentiation gives."""

    def is_of(self, prime: int, points: int) -> bool:
        return 3 * points == self.points and prime + 1 - points == self.trace


class Bn(Family):
    """Barreto and Naehrig's."""

    name = "BN"

    @property
    def trace(self) -> int:
        return 6 * self.x**2 + 1

    @property
    def order(self) -> int:
        return 36 * self.x**4 + 36 * self.x**3 + 18 * self.x**2 + 6 * self.x + 1

    @property
    def points(self) -> int:
        return 3 * self.order

    @property
    def loop(self) -> int:
        return 6 * self.x + 2

    @property
    def power(self) -> int:
        return 2 * self.x * (6 * self.x**2 + 3 * self.x + 1)


class Bls12(Family):
    """Barreto, Lynn and Scott's."""

    name = "BLS12"

    @property
    def trace(self) -> int:
        return self.x + 1

    @property
    def order(self) -> int:
        return self.x**4 - self.x**2 + 1

    @property
    def points(self) -> int:
        return (self.x - 1) ** 2 * self.order

    @property
    def loop(self) -> int:
        return self.x

    @property
    def power(self) -> int:
        return 3


def find_family(prime: int, points: int) -> Family | None:
    """The trace leaves one x for BLS12, and two for BN."""
    root = isqrt(max(0, prime - points) // 6)
    return next((each for each in (Bls12(prime - points), Bn(root), Bn(-root)) if each.is_of(prime, points)), None)
