"""The functions by which an application sees and forces the path of a library that picks its routines at run time."""

from curvesmith.components.component import Component
from curvesmith.language import Constant, Int, external
from curvesmith.language.module import Module
from curvesmith.language.vocabulary import Export
from curvesmith.plan import Choice, Plan

_PATHS = "What runs: portable C; with BMI2, ADX, AVX2 and PCLMULQDQ; also with VPCLMULQDQ; or also with AVX-512 IFMA."


class Dispatch(Component):
    topic = "Paths"

    @classmethod
    def choose(cls, plan: Plan) -> Choice | None:
        return Choice() if plan.target.paths else None

    def declare(self, module: Module) -> None:
        for number, (name, _) in enumerate(self.plan.target.paths):
            module.publish(Constant(f"PATH_{name.upper()}", number, _PATHS * (number == 0), is_public=True))
        module.publish(self.library.paths.path, self.force_path)

    @external(export=Export())
    def force_path(self, path: Int) -> Int:
        """For tests. Fails, and changes nothing, if this CPU cannot take the path. Points carry over between paths, so
        other threads may be within the library meanwhile.
        """
        return -(path != 0)
