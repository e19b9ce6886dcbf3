"""One multiplication on several cores."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Annotated

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.tables import Tables
from curvesmith.algorithms.values import Affine, Point, ScalarBytes
from curvesmith.algorithms.windows import DigitRows, OddTables, Product
from curvesmith.components.component import CurveComponent, Facts, Library
from curvesmith.components.exceptions import can_fail, claim, odd_multiples_claim, relations
from curvesmith.components.mul import Multiplication
from curvesmith.components.parallel.choice import Division, Shares, choose_parallel
from curvesmith.components.parallel.pool import HEADER, Pool
from curvesmith.components.parallel.relay import Relay
from curvesmith.components.vartime import PointTables, VariableTime
from curvesmith.components.vartime.digits import Subscalars
from curvesmith.components.vartime.interleave import Addend, Schedule
from curvesmith.language import (
    Constant,
    Int,
    Out,
    Public,
    Secret,
    Size,
    Sized,
    Slice,
    Struct,
    Unit,
    array,
    blank,
    empty,
    export,
    external,
    procedure,
    run_tasks,
    select,
)
from curvesmith.language.module import Module
from curvesmith.language.types import UNSIGNED
from curvesmith.language.vocabulary import Export
from curvesmith.plan import CurvePlan, Wish
from curvesmith_verify.smt.exceptions import prove_windows
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Premises

_BY_SHARES = (
    "\n\nEach core takes a share of the sub-scalars (Longa and Sica). The maps commute, so the images of a share are "
    "the first images of its own first one, and every share runs the same code."
)
_BESIDE = (
    "\n\nIn variable time, the scalar is split as 2^TOP_HALVED k. One core halves for the columns up to that, and "
    "another doubles for those above (Oliveira, Lopez, Aranha and Rodriguez-Henriquez)."
)
_RELAY = "\n\nIn variable time, one core doubles while one or two others add (Longa and Sica, section 6.1)."


class Share(Struct):
    """Each core writes its result to a cache line of its own."""

    alignment = 64
    total: Point


class SecretJob(Struct):
    shares: Annotated[Slice[Share], Sized(lambda owner: owner.cores)]
    p: Point
    rows: DigitRows
    dimension: Public[Size]  # of each share


class PublicJob(Struct):
    shares: Annotated[Slice[Share], Sized(lambda owner: owner.cores)]
    p: Point
    s: Subscalars
    dimension: Size  # of each share


class SidesJob(Struct):
    """Of the core that doubles, and the one that halves."""

    shares: Annotated[Slice[Share], Sized(lambda _: 2)]
    p: Point
    plan: Schedule


class ShareLoop(OddTables):
    """The regular method, for a share of this many sub-scalars."""

    def __init__(self, g: Group, tables: Tables, choice: Shares, size: int) -> None:
        super().__init__(g, choice.method, choice.split, size, choice.method.windows * choice.needs_complete_addition)
        self._tables, self.fuses_first = tables, not choice.needs_complete_addition

    @procedure(name="multiply_share_of_{int(self.terms)}")
    def multiply(self, p: Secret[Point], rows: Secret[DigitRows], first: Size) -> Secret[Point]:
        """{"The group is so small that any addition may be exceptional." if self.complete else _NO_EXCEPTION}"""
        m, work = blank(Product), array(Point, self.terms * self.entries)
        for j in range(self.terms):
            m.rows.limbs[j] = rows.limbs[first + j]
        work[0] = p
        m.frame = self._tables.image_tables(m.table, work, 1, self.entries, self.terms)
        total = self.sum_windows(m)
        if self.g.model.has_frames:
            self._tables.leave_frame(total, m.frame)
        return total


_NO_EXCEPTION = "No addition is exceptional, since the lattice of one share has no vector that short."


class Parallel(CurveComponent):
    topic, feature = "Several cores", "parallel"

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        choice = self.plan[Parallel]
        self._choice, self._vartime = choice, library[VariableTime]
        self._mul = library[Multiplication].point_mul
        self.digits, self.cores = self._vartime.digits, Constant("MOST_SHARES", choice.cores)
        self._relay = Relay(self.g, self._vartime)
        self._top = Constant("TOP_HALVED", choice.beside.top if choice.beside else 0)
        doc = "One multiplication on several cores." + _BY_SHARES * bool(choice.shares) + _BESIDE * bool(choice.beside)
        self.unit = Unit("parallel", doc + _RELAY * choice.relays)

    @classmethod
    def choose(cls, plan: CurvePlan) -> Division | None:
        return choose_parallel(plan, Wish.of(plan.preferences, cls.feature, "parallel_method"), plan[VariableTime])

    def declare(self, module: Module) -> None:
        module.publish(self.pool_start, self.pool_stop)
        module.publish(*[self.mul_parallel] * bool(self._choice.shares), self.mul_parallel_vartime)

    def claims(self, premises: Premises) -> Iterator[Obligation]:
        if shares := self._choice.shares:
            yield odd_multiples_claim(premises, shares.method.entries)
        if shares and can_fail(self.plan) and not shares.needs_complete_addition:
            own = premises.image_eigenvalues[: len(premises.image_eigenvalues) // 2]
            bounds = (max(shares.split.contract.bounds),) * len(own)
            proof = partial(prove_windows, relations(premises, own), bounds, shares.method.window, 0)
            yield claim("no addition within a share of mul_parallel is exceptional", proof)

    def facts(self) -> Facts:
        forms = [f"sub-scalars on up to {self._choice.cores} cores"] if self._choice.shares else []
        if beside := self._choice.beside:
            forms.append(f"in variable time, {beside.top + 1} of {self._vartime.choice.columns} columns by halving")
        forms += ["in variable time, one core doubles and up to two add"] * self._choice.relays
        return [("Parallel", "; ".join(forms))]

    @cached_property
    def _loops(self) -> list[ShareLoop]:
        """For two cores, and for four if the curve can use them."""
        shares = self._choice.shares
        assert shares
        counts = sorted({2, int(self.cores)})
        return [ShareLoop(self.g, self.library.tables, shares, int(self.g.dimension) // each) for each in counts]

    @property
    def recode(self) -> object:
        return self._loops[0].recode

    @external(HEADER, export=Export(HEADER, samples={"pool": "&started", "cores": "1"}))
    def pool_start(self, pool: Out[Pool], cores: Annotated[int, UNSIGNED]) -> Int:
        """Starts cores - 1 threads, for 1 to P_POOL_MAX_CORES cores. This curve can use {self._choice.most_cores}.
        After a call a thread spins for a short, bounded time, and then sleeps. Returns 0 on success. Otherwise it
        returns a negative number, and the pool works on the calling thread alone.
        """
        pool.workers = cores - 1
        return 0

    @external(HEADER, export=Export(HEADER, samples={"pool": "&started"}))
    def pool_stop(self, pool: Out[Pool]) -> None:
        """Ends the threads. Afterwards the pool works on the calling thread alone, and may be dropped."""
        pool.workers = 0

    @procedure()
    def shares_for(self, pool: Pool) -> Size:
        return self.cores if self.cores > 2 and pool.workers + 1 >= self.cores else 2

    @procedure()
    def first_image(self, p: Secret[Point], image: Size) -> Secret[Point]:
        """The image that a share starts from."""
        result = p
        for wanted in tuple(range(0, self.g.dimension, self.g.dimension // self.cores))[1:]:
            if image == wanted:
                for step in self.g.path_to(wanted):
                    result = self.g.map_to(step)(result)
        return result

    @procedure()
    def secret_share(self, job: Out[Secret[SecretJob]], share: Size) -> None:
        first = share * job.dimension
        start = self.first_image(job.p, first)
        if self.cores > 2 and job.dimension == self._loops[1].terms:
            job.shares[share].total = self._loops[1].multiply(start, job.rows, first)
        else:
            job.shares[share].total = self._loops[0].multiply(start, job.rows, first)

    @procedure(keeps_frame=True)
    def multiply_in_shares(self, p: Secret[Point], k: Secret[ScalarBytes], pool: Out[Pool]) -> Secret[Point]:
        g, count, job = self.g, self.shares_for(pool), blank(SecretJob)
        job.rows, job.dimension = self._loops[0].recode_scalar(k), g.dimension // count
        job.p, is_identity = g.admit(p)
        run_tasks(pool, self.secret_share, job, count)
        for i in range(1, count):
            job.shares[0].total = g.add(job.shares[0].total, job.shares[i].total)
        return select(is_identity, p, job.shares[0].total)

    @export(header=HEADER)
    def mul_parallel(self, p: Secret[Point], k: Secret[ScalarBytes], pool: Out[Pool]) -> Secret[Point]:
        """r = [k]p, as P_mul."""
        if pool.workers == 0:
            return self._mul(p, k)
        return self.multiply_in_shares(p, k, pool)

    @procedure()
    def public_share(self, job: Out[PublicJob], share: Size) -> None:
        vartime = self._vartime
        tables, room = blank(PointTables), array(Addend, self.g.dimension // 2 * self.digits.most)
        plan = vartime.scheduling.start(room)
        start = self.first_image(job.p, share * job.dimension)
        vartime.schedule_product(plan, tables, start, job.s, share * job.dimension, job.dimension)
        job.shares[share].total = vartime.interleaving.run(plan, 0, tables.entries, empty(Affine), tables.frame)

    @procedure()
    def take_side(self, job: Out[SidesJob], share: Size) -> None:
        vartime = self._vartime
        if share == 1:
            job.shares[1].total = vartime.halving.halve_and_add(job.p, job.plan, self._top)
            return
        tables = blank(PointTables)
        vartime.odd_tables(tables, job.p, self.g.dimension)
        half = vartime.interleaving.run(job.plan, self._top + 1, tables.entries, empty(Affine), tables.frame)
        job.shares[0].total = self.g.double(half)

    @procedure()
    def halve_beside_doubling(self, p: Point, k: ScalarBytes, pool: Out[Pool]) -> Point:
        g, beside, vartime = self.g, self._choice.beside, self._vartime
        assert beside
        job, room = blank(SidesJob), array(Addend, g.dimension * self.digits.most)
        s = g.routines[beside.split.contract.split.name](g.scalar_from_bytes(k))
        job.p = p
        job.plan = vartime.scheduling.start(room)
        vartime.scheduling.add_images(job.plan, s)
        run_tasks(pool, self.take_side, job, 2)
        return g.add_vartime(job.shares[0].total, job.shares[1].total)

    @export(header=HEADER)
    def mul_parallel_vartime(self, p: Point, k: ScalarBytes, pool: Out[Pool]) -> Point:
        """r = [k]p, as P_mul_vartime."""
        g = self.g
        if pool.workers == 0 or g.is_identity(p):
            return self._vartime.mul_vartime(p, k)
        if self._choice.relays:
            if pool.workers > 1:
                return self._relay.double_beside_adding(p, k, pool, 2)
            return self._relay.double_beside_adding(p, k, pool, 1)
        if self._choice.beside:
            return self.halve_beside_doubling(p, k, pool)
        count: Size = self.shares_for(pool)
        job = blank(PublicJob)
        job.p, job.dimension = p, g.dimension // count
        job.s = self.digits.split(k)
        run_tasks(pool, self.public_share, job, count)
        total = job.shares[0].total
        for i in range(1, count):
            total = g.add_vartime(total, job.shares[i].total)
        return total
