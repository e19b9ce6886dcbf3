"""One core doubles while others add, after section 6.1 of Longa and Sica."""

from typing import Annotated

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.values import Point, ScalarBytes
from curvesmith.components.parallel.pool import Pool
from curvesmith.components.vartime import VariableTime
from curvesmith.components.vartime.accumulating import sum_odd_multiples
from curvesmith.components.vartime.interleave import END, Addend, Schedule
from curvesmith.language import Constant, Out, Size, Sized, Slice, Struct, array, blank, procedure, run_tasks

ROUND_COLUMNS = Constant("ROUND_COLUMNS", 16, "The cores meet after so many columns.")
MOST_ADDERS = 2

Powers = Annotated[Slice[Point], Sized(lambda _: ROUND_COLUMNS)]
Accumulators = Annotated[Slice[Point], Sized(lambda owner: owner.digits.entries)]
AllAccumulators = Annotated[Slice[Point], Sized(lambda owner: MOST_ADDERS * owner.digits.entries)]


class Turn(Struct):
    """What one core makes in a round: the next round's doubles, or its own accumulators."""

    points: Annotated[Slice[Point], Sized(lambda owner: max(int(ROUND_COLUMNS), int(owner.digits.entries)))]


class RelayJob(Struct):
    turns: Annotated[Slice[Turn], Sized(lambda _: 1 + MOST_ADDERS)]
    plan: Schedule
    adders: Size
    first: Size  # the round's lowest column
    powers: Powers  # [2^first]p and its doubles
    sums: AllAccumulators  # of the columns below


class Relay:
    def __init__(self, g: Group, vartime: VariableTime) -> None:
        self.f, self.g, self._vartime, self.digits = g.f, g, vartime, vartime.digits

    @procedure()
    def add_column(self, accumulators: Out[Accumulators], plan: Schedule, column: Size, power: Point) -> None:
        """Adds the images of power = [2^column]p to the accumulator for the size of each of their digits."""
        g, entries = self.g, self.digits.entries
        following = plan.first[column] if column < self.digits.columns else Size(END)
        while following != END:
            a, addend = plan.addends[following - 1], power
            for image in g.later_images:
                if a.slot // entries == image:
                    for step in tuple(g.path_to(image)):
                        addend = g.map_to(step)(addend)
            if a.negate:
                addend = -addend
            accumulators[a.slot % entries] = g.add_vartime(accumulators[a.slot % entries], addend)
            following = a.following

    @procedure()
    def take_turn(self, job: Out[RelayJob], core: Size) -> None:
        g, entries = self.g, self.digits.entries
        if core > 0:
            kept, span = array(Point, entries), Size(ROUND_COLUMNS if job.adders == 1 else ROUND_COLUMNS // 2)
            kept[:] = job.sums[(core - 1) * entries :][:entries]
            for i in range((core - 1) * span, core * span):
                self.add_column(kept, job.plan, job.first + i, job.powers[i])
            job.turns[core].points[:entries] = kept
        elif job.first + ROUND_COLUMNS < self.digits.columns:
            power = job.powers[ROUND_COLUMNS - 1]
            for i in range(ROUND_COLUMNS):
                power = g.double(power)
                job.turns[core].points[i] = power

    @procedure()
    def double_beside_adding(self, p: Point, k: ScalarBytes, pool: Out[Pool], adders: Size) -> Point:
        """From the lowest column up. In each round, one core works out the doubles that the others add in the next."""
        g, entries = self.g, self.digits.entries
        job, room, s = blank(RelayJob), array(Addend, g.dimension * self.digits.most), self.digits.split(k)
        job.plan, job.adders = self._vartime.scheduling.start(room), adders
        self._vartime.scheduling.add_images(job.plan, s)
        job.powers[0] = p
        for i in range(1, ROUND_COLUMNS):
            job.powers[i] = g.double(job.powers[i - 1])
        for i in range(adders * entries):
            job.sums[i] = g.identity()
        for first in range(0, self.digits.columns, ROUND_COLUMNS):
            job.first = first
            run_tasks(pool, self.take_turn, job, 1 + adders)
            if first + ROUND_COLUMNS < self.digits.columns:
                job.powers[:] = job.turns[0].points[:ROUND_COLUMNS]
            for i in range(adders):
                job.sums[i * entries :][:entries] = job.turns[i + 1].points[:entries]
        for i in range(entries, adders * entries):
            job.sums[i - entries] = g.add_vartime(job.sums[i - entries], job.sums[i])
        return sum_odd_multiples(g, int(entries), job.sums)
