"""Miller's loop, for several pairs at once, so that they share the squarings."""

from typing import Annotated

from curvesmith.algorithms.field import Field
from curvesmith.algorithms.routines import byte_table
from curvesmith.components.pairing.choice import PairingChoice, Step
from curvesmith.components.pairing.tower import Line, Multiple, ScalarFp12, ScalarLine, ScalarXy, Tower, Xy
from curvesmith.language import (
    Byte,
    Constant,
    Flag,
    Out,
    Secret,
    Size,
    Sized,
    Slice,
    Struct,
    Unit,
    Word,
    array,
    procedure,
    require,
    shared,
)

DOUBLE = Constant("DOUBLE", Step.DOUBLE)
MAP_AND_ADD = Constant("MAP_AND_ADD", Step.MAP_AND_ADD)
_STEPS = (
    f"Each step gives one line. {Step.DOUBLE} doubles T, {Step.ADD} adds Q to it and {Step.SUBTRACT} subtracts Q. "
    f"{Step.MAP_AND_ADD} and {Step.MAP_AND_SUBTRACT} do the same once Frobenius has been applied to Q."
)


class Operands(Struct):
    """The two arguments of one pairing."""

    p: ScalarXy
    q: ScalarXy


class Walk(Struct):
    """One pair on its way through the loop. t is the multiple of q so far."""

    p: Xy
    q: Xy
    t: Multiple


class PreparedG2(Struct):
    """A point of G2, as the lines that Miller's loop would work out from it."""

    is_public = True
    lines: Annotated[Slice[ScalarLine], Sized(lambda owner: owner.line_count)]
    is_identity: Word


class MillerLoop:
    def __init__(self, f: Field, t: Tower, choice: PairingChoice, most_pairs: Constant) -> None:
        self.f, self.t, self.most_pairs, self._sign = f, t, most_pairs, int(choice.starts_negative)
        self.line_count, self._steps = len(choice.steps), byte_table("STEPS", bytes(choice.steps), _STEPS)
        family = choice.groups.family
        doc = f"Miller's loop for the optimal ate pairing of a {family.name} curve, up to {family.loop:#x} times Q."
        self.unit = Unit(f"miller{t.suffix}", doc, t.suffix)

    @procedure()
    def start_walk(self, walk: Out[Secret[Walk]], pair: Secret[Operands]) -> None:
        t = self.t
        walk.p = t.enter_point(pair.p) if t.is_packed else pair.p
        walk.q = t.enter_point(pair.q) if t.is_packed else pair.q
        walk.t = t.start(walk.q, self._sign)

    @procedure(results=("next",))
    def take_step(self, walk: Out[Secret[Walk]], step: Byte) -> Secret[Line]:
        """No multiple on the way is the identity or +-q, since the loop is much shorter than the order."""
        t = self.t
        if step == DOUBLE:
            walk.t, found = t.double(walk.t, walk.p)
            return found
        if t.map_point and step >= MAP_AND_ADD:
            walk.q = t.map_point(walk.q)
        walk.t, found = t.add(walk.t, walk.q, Flag(step & 1), walk.p)
        return found

    @shared(name="miller_product")
    def product(self, pairs: Secret[Slice[Operands]], count: Size) -> Secret[ScalarFp12]:
        """r = the product of the pairs' Miller functions."""
        t = self.t
        require(count <= self.most_pairs)
        walks = array(Walk, self.most_pairs)
        for j in range(count):
            self.start_walk(walks[j], pairs[j])

        value = t.one()
        for i in range(self.line_count):
            if self._steps[i] == DOUBLE and i > 0:
                value = value**2
            for j in range(count):
                value = t.mul_line(value, self.take_step(walks[j], self._steps[i]))
        return t.leave(value) if t.is_packed else value

    @shared(name="miller_prepare")
    def prepare(self, prepared: Out[Secret[PreparedG2]], pair: Secret[Operands]) -> None:
        """Keeps the lines of a pair whose first point is (1, 1)."""
        walks = array(Walk, 1)
        self.start_walk(walks[0], pair)
        for i in range(self.line_count):
            prepared.lines[i] = self.take_step(walks[0], self._steps[i])

    @shared(name="miller_prepared_product")
    def prepared_product(
        self, p: Secret[Slice[ScalarXy]], q: Secret[Slice[PreparedG2]], count: Size
    ) -> Secret[ScalarFp12]:
        """r = the product of the Miller functions of q[j] at p[j]."""
        t = self.t
        require(count <= self.most_pairs)
        if t.is_packed:
            places = array(Xy, self.most_pairs)
            for j in range(count):
                places[j] = t.enter_point(p[j])

        value = t.one()
        for i in range(self.line_count):
            if self._steps[i] == DOUBLE and i > 0:
                value = value**2
            for j in range(count):
                if t.is_packed:
                    value = t.mul_line(value, t.line_at(t.enter_line(q[j].lines[i]), places[j]))
                else:
                    value = t.mul_line(value, t.line_at(q[j].lines[i], p[j]))
        return t.leave(value) if t.is_packed else value
