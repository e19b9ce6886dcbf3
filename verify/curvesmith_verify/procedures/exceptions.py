"""What an incomplete addition gives where it fails. Code in lanes reads from the result which case it was."""

from itertools import product

from curvesmith_verify.linked.functions.lemmas import Lemmas, once
from curvesmith_verify.smt.verdict import require


class LemmasOfExceptions(Lemmas):
    @once
    def tells_equal_by_x(self, name: str) -> None:
        """Equal points give X = 0. Opposite ones give the identity, with another X.

        A point of odd order has y other than 0, and on a binary curve x.
        """
        unit, layouts = self._variable("f"), self._facts.layouts
        p = (unit, self._p[1]) if self._facts.coordinates == "lambda" else (self._p[0], unit)
        for negates, is_opposite in product((False, True), repeat=2):
            q = self._chart.members(
                layouts["entry"], p if negates == is_opposite else self._chart.negative(p), self._one
            )
            total = self._group.members(name, self._point(p), q, negates)
            if is_opposite:
                self.require_identity(name, total)
            is_told = self._is_unit(total["X"]) if is_opposite else total["X"].is_zero()
            require(is_told, f"the X of {name} does not tell equal points from opposite ones")
