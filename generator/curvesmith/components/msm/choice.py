"""Finds the numbers of points at which msm_vartime changes from Straus's method to ever wider buckets."""

from dataclasses import dataclass, replace
from math import sqrt
from typing import ClassVar

from curvesmith.components.vartime.choice import Vartime
from curvesmith.methods.buckets import MAX_WIDTH, Buckets
from curvesmith.models.group_code import plain_code
from curvesmith.plan import Choice, CurvePlan

_LAST_STEP = 1 << 16  # from here on, the scratch memory does not grow
_MOST_BUCKET_BYTES = 8 << 20  # beyond this, the misses of the cache undo the gain
_MOST_STRAUS_POINTS = 256
_LONGEST_QUEUE = 1024
_QUEUED = ("plain_sum_denominator", "plain_add")
_BOOKKEEPING = 50  # for one addition to a bucket


@dataclass(frozen=True)
class MsmSteps(Choice):
    """Each shape serves from its number of points on. Below the first, Straus's method does."""

    steps: tuple[tuple[int, Buckets], ...]
    point_images: int  # the later images are maps of plain points
    is_in_lanes: bool = False  # whether each addition of the queue has a lane

    block_points: ClassVar[int] = 256  # which share the inversion that makes them plain


def choose_msm(plan: CurvePlan, vartime: Vartime) -> MsmSteps:
    """Each cost is a line in the number of points. The cheapest shape is looked for after each doubling of it."""
    lowered = plan.lower(plain_code(plan.model, plan.group))
    costs = plan.priced(lowered, plan.costs)
    splitting, columns, digits = costs.model.curve.splitting, vartime.columns, vartime.digits
    dimension, inversion = splitting.dimension, costs["fe_invert"]
    unmapped = (image for image in range(1, dimension) if f"plain_{splitting.map_of(image)}" not in costs.routines)
    point_images = 1 + max(unmapped, default=0)
    preparing = point_images * (costs["point_plain_denominator"] + costs["plain_from_point"] + 3 * costs["fe_mul"])
    preparing += sum(map(costs.point_map, range(1, point_images))) + 2 * inversion / MsmSteps.block_points
    batched = sum(costs[each] for each in _QUEUED) + _BOOKKEEPING
    lanes = plan.lanes_side_by_side if plan.curve.genus == 1 else None
    is_in_lanes = plan.gains_in_lanes(lanes, lowered, _QUEUED)
    if lanes and is_in_lanes and not plan.target.paths:
        batched = (
            sum(lanes.cost(lowered.code.formulas[each], lowered.code.constants) for each in _QUEUED) + 2 * _BOOKKEEPING
        )
        inversion += 3 * lanes.calls * costs["fe_mul"]
    projective = costs["point_from_plain"] + costs.full_addition + costs.digit

    lines = {}
    for shape in _shapes(columns, costs.bytes("plain")):
        # A longer queue shares its inversion more widely, but more points find their bucket in it.
        queue = min(_LONGEST_QUEUE, shape.count, round(sqrt(2 * shape.count * inversion / projective)) + 1)
        addition = batched + inversion / queue + (projective - batched) * queue / (2 * shape.count)
        # A bucket is added to a row and to a column, but its first point was only copied.
        side = sqrt(shape.count / shape.windows)
        fixed = shape.count * addition + side * (inversion + 2 * shape.windows * (projective + costs.full_addition))
        lines[replace(shape, queue=queue)] = fixed, preparing + dimension * shape.windows * addition

    def cheapest(count: float) -> tuple[float, Buckets]:
        return min(((fixed + slope * count, shape) for shape, (fixed, slope) in lines.items()), key=lambda x: x[0])

    def straus(count: int) -> float:
        shared = costs.model.table_cost(costs.routines)
        additions = dimension * columns / (digits.width + 1) * (costs.public_addition + costs.digit)
        return shared + count * (costs.image_tables(digits.entries, dimension) - shared + additions)

    first = next((n for n in range(2, _MOST_STRAUS_POINTS) if cheapest(n)[0] < straus(n)), _MOST_STRAUS_POINTS)
    starts: dict[Buckets, int] = {}
    for count in [first, *(1 << shift for shift in range(first.bit_length() + 1, _LAST_STEP.bit_length()))]:
        starts.setdefault(cheapest(sqrt(2) * count)[1], count)
    return MsmSteps(
        tuple((count, shape) for shape, count in starts.items()), point_images, is_in_lanes, lowered=lowered
    )


def _shapes(columns: int, bucket_bytes: int) -> list[Buckets]:
    narrowest, *others = (Buckets(columns, windows, 1) for windows in range(max(1, columns // 2), 0, -1))
    fitting = (each for each in others if each.count * bucket_bytes <= _MOST_BUCKET_BYTES)
    return [narrowest, *(each for each in fitting if each.width + bool(each.wider_windows) <= MAX_WIDTH)]
