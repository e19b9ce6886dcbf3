"""The cost model: estimated instructions, from those of the lowered routines."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from curvesmith.methods.decomposition import Decomposition, decompose
from curvesmith.methods.images import ImageTables
from curvesmith.models.group_code import GroupCode
from curvesmith.models.model import Model
from curvesmith.targets.target import Target

SMALL_TABLE_ENTRIES = 4  # in all, when the spec favours size or memory
FRUGAL_TABLE_BYTES = 2048  # of a fixed table, when the spec favours memory
_DIGIT = 40  # finding a digit, and the branch on it that is not predicted
_LOOK_UP = 12  # one step of a linear map from a table, besides a load for each limb; it waits for the last


@dataclass(frozen=True)
class Costs:
    routines: Mapping[str, float]
    model: Model
    group: GroupCode
    target: Target
    limbs: int

    @property
    def halving(self) -> float:
        """Of a point of a binary curve."""
        look_ups = 2 * self.model.curve.field.degree * self.limbs * self.target.machine.word_bits // 4
        return look_ups * (_LOOK_UP + self.limbs) + self["fe_mul"] + 8 * self["fe_add"]

    def __getitem__(self, name: str) -> float:
        return self.routines[name]

    def words(self, layout: str) -> int:
        return len(self.group.layouts[layout]) * self.model.curve.field.degree * self.limbs

    def bytes(self, layout: str) -> int:
        return self.words(layout) * self.target.machine.word_bits // 8

    def fits_stack(self, entries: int) -> bool:
        return entries * self.bytes("entry") <= self.target.stack_table_bytes

    def scan(self, layout: str, entries: int) -> float:
        return self.target.scan_cost_per_word * self.words(layout) * entries

    @property
    def full_addition(self) -> float:
        """Of two points that are not equal."""
        return self.routines.get("point_add_distinct") or self["point_add_entry"] + self["entry_from_point"]

    @property
    def complete_addition(self) -> float:
        return self.full_addition + ("point_add_distinct" in self.group.formulas) * self["point_double"]

    @property
    def public_addition(self) -> float:
        """Of an entry in variable time, where a failure can be mended afterwards."""
        return self.routines.get("point_add_generic") or self["point_add_entry"]

    @property
    def normalising(self) -> float:
        """For each point of a batch, besides the inversion."""
        return self["affine_from_point"] + 3 * self["fe_mul"]

    @property
    def digit(self) -> float:
        """The work around one addition in variable time."""
        return _DIGIT + (not self.model.addition_is_complete) * self["point_is_identity"]

    def decomposition(self, odd: tuple[bool, ...]) -> Decomposition:
        """Of a scalar over the curve's images. `odd` says which sub-scalars must be."""
        curve, word_bits = self.model.curve, self.target.machine.word_bits
        return decompose(curve.order, curve.splitting.eigenvalues, odd, word_bits, kept=curve.splitting.lattice)

    def point_map(self, image: int) -> float:
        return self[f"point_{self.model.curve.splitting.map_of(image)}"]

    @cached_property
    def images(self) -> ImageTables:
        """A table is mapped if that is cheaper than adding, and all after it are mapped too."""
        splitting, maps_entries = self.model.curve.splitting, self.group.entries_are_affine

        def is_cheap(image: int) -> bool:
            if maps_entries:
                return f"entry_{splitting.map_of(image)}" in self.routines
            return self.point_map(image) < self["point_add_entry"]

        summed = 1 + max((image for image in range(1, splitting.dimension) if not is_cheap(image)), default=0)
        return ImageTables(splitting, summed, maps_entries)

    def image_tables(self, entries: int, dimension: int) -> float:
        """Of the odd multiples of the first `dimension` images."""
        step = self.model.table_step_cost(self.routines, is_progression=True)
        summed = self["entry_from_point"] + (entries > 1) * self["point_double"] + (entries - 1) * step
        total = self.model.table_cost(self.routines) + summed
        for image in range(1, dimension):
            if image < self.images.summed:
                total += self.point_map(image) + summed
            elif self.images.maps_entries:
                total += entries * self[f"entry_{self.images.splitting.map_of(image)}"]
            else:
                total += entries * (self.point_map(image) + self["entry_from_point"])
        return total
