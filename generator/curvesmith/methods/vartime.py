"""The recodings of variable-time multiplication. Each gives odd digits, and a table has one entry for each size."""

from dataclasses import dataclass, replace

from curvesmith.ir.builder import Machine
from curvesmith.methods.decomposition import Decomposition, decompose
from curvesmith.methods.scalar_code import Split, make_split, signed_width

SUFFIX = "_vartime"
JOINT_ENTRIES = 4  # A, B, A + B and A - B
_SLACK_BITS = 32


@dataclass(frozen=True)
class Digits:
    name: str
    entries: int

    @staticmethod
    def of_width(name: str, width: int) -> "Digits":
        """A window that slides over a NAF reaches the NAF 1010..., and so holds about 2^width / 3 odd values."""
        return Digits(name, (2**width + 1) // 3 if name == "sliding" else 2 ** (width - 2))

    @property
    def is_joint(self) -> bool:
        return self.name == "jsf"

    @property
    def slides(self) -> bool:
        return self.name == "sliding"

    @property
    def halves(self) -> bool:
        return self.name == "halving"

    @property
    def is_tau(self) -> bool:
        return self.name == "tau"

    @property
    def width(self) -> int:
        """Of the widest w-NAF whose digits the table holds."""
        return self.entries.bit_length() + 1

    @property
    def density(self) -> float:
        """The share of one sub-scalar's columns that need an addition. Moeller gives it for fractional windows."""
        return 1 / 4 if self.is_joint else 1 / (self.width + self.entries / (1 << (self.width - 2)))

    def most(self, columns: int) -> int:
        """A bound on the additions for one sub-scalar."""
        return -(-columns // (2 if self.slides or self.is_joint else self.width))

    def __str__(self) -> str:
        if self.is_joint:
            return "jsf"
        return f"{self.name}, {self.entries} points" if self.slides else f"{self.name}, width {self.width}"


def columns_for(decomposition: Decomposition, with_slack: bool = False) -> int:
    """A NAF of any width, and a joint sparse form, has at most one digit more than the binary form.

    The slack covers every other rounding on the same basis.
    """
    bound = max(decomposition.bounds)
    return (bound + with_slack * ((bound >> _SLACK_BITS) + 1)).bit_length() + 1


def plain_split(machine: Machine, decomposition: Decomposition, columns: int) -> Split:
    return make_split(machine, decomposition, signed_width(machine, columns - 1), SUFFIX)


def halving_decomposition(usual: Decomposition, top: int, word_bits: int) -> Decomposition:
    """Halving gives column i the weight 2^(i - top), so it splits 2^top k. That is a split of k over
    eigenvalues that are divided by 2^top."""
    scale = pow(2, -top, usual.order)
    eigenvalues = tuple(each * scale % usual.order for each in usual.eigenvalues)
    return decompose(usual.order, eigenvalues, usual.odd, word_bits, kept=usual.lattice)


def halving_split(machine: Machine, decomposition: Decomposition, columns: int, top: int, name: str) -> Split:
    split = plain_split(machine, decomposition, columns)
    summary = f"r = the sub-scalars of 2^{top} k, in two's complement."
    routine = replace(split.contract.split, name=name, summary=summary)
    return replace(split, contract=replace(split.contract, split=routine))
