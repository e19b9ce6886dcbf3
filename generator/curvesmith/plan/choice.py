"""What a component decides at planning time, and the routines that it adds to the library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from curvesmith.ir.field import Routine
from curvesmith.ir.gcd_contract import GcdContract
from curvesmith.ir.residue_contract import ResidueContract
from curvesmith.ir.scalar_contract import ChainContract, ScalarContract
from curvesmith.methods.scalar_code import Split
from curvesmith.models.group_code import GroupCode

Contract = ScalarContract | ChainContract | GcdContract | ResidueContract


@dataclass(frozen=True)
class Lowered:
    """Formulas, each with its routine."""

    code: GroupCode
    routines: tuple[Routine, ...]
    is_long: bool = False  # whether they have so many products that each must be a call, in any field


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A component that has something to decide derives its own from this."""

    lowered: Lowered | None = None

    @property
    def needs(self) -> Sequence[type]:
        """The components that this choice brings into the library."""
        return ()

    @property
    def splits(self) -> Sequence[Split]:
        return ()

    @property
    def contracts(self) -> Sequence[Contract]:
        """Of its routines on integers."""
        return [each.contract for each in self.splits]

    @property
    def scans(self) -> Mapping[str, set[int]]:
        """For each layout, the lengths of the tables that it reads at a secret index."""
        return {}

    @property
    def table_bytes(self) -> Mapping[str, list[int]]:
        """Of its fixed tables, under the key of the spec that decides them."""
        return {}
