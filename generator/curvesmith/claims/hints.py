"""Tells the prover of procedures what a plan chose."""

from curvesmith.components.batch import Batch
from curvesmith.components.batch.choice import CHUNK
from curvesmith.components.equations import Equations
from curvesmith.components.msm import Msm
from curvesmith.components.mul2 import DoubleProducts
from curvesmith.components.vartime import VariableTime
from curvesmith.plan import CurvePlan, Plan


def hints_of(plan: Plan) -> dict[str, int]:
    """The sizes that the invariants speak of. A wrong one makes a proof fail."""
    if not isinstance(plan, CurvePlan):
        return {}
    vartime, images, msm, batch = plan[VariableTime], plan.costs.images, plan.find(Msm), plan.find(Batch)
    hints = {
        "columns": vartime.columns,
        "entries": vartime.digits.entries,
        "most_digits": vartime.digits.most(vartime.columns),
        "is_joint": vartime.digits.is_joint,
        "half": plan[DoubleProducts].half,
        "summed_tables": images.summed,
        "work_tables": images.work_tables,
    }
    if vartime.tau:
        hints["tau_unit"] = vartime.tau.unit
    if (check := plan.find(Equations)) and check.shift:
        hints["key_shift"] = check.shift
    if msm:
        hints |= {"block_points": msm.block_points, "point_images": msm.point_images}
    if batch and (affine := batch.affine):
        hints |= {
            "batch_window": affine.method.window,
            "batch_complete": affine.complete_windows,
            "batch_chunk": int(CHUNK),
        }
    if batch and batch.side_by_side:
        chosen = batch.side_by_side.chosen
        hints |= {"lane_window": chosen.window, "lane_complete": chosen.complete_steps}
    return hints
