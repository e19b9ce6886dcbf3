"""What the methods with tables share."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar

from curvesmith.algorithms.packed import PackedGroup, ScalarPoint
from curvesmith.algorithms.values import Entry, Fe, Point, ScalarBytes
from curvesmith.algorithms.windows import DigitRows, Product, WindowEntries, WindowLoop
from curvesmith.algorithms.words import mask_of
from curvesmith.components.component import Library
from curvesmith.components.exceptions import before_the_last, can_fail, claim, relations_of_images
from curvesmith.components.mul import Multiplication
from curvesmith.components.mul.choice import WINDOW_ROUTINE, WINDOWS, loop_cost
from curvesmith.components.mul.method import Candidate, MulMethod
from curvesmith.errors import RefusalError
from curvesmith.language import (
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
    blank,
    lookup,
    procedure,
    select,
    shared,
)
from curvesmith.methods.images import MAX_ENTRIES
from curvesmith.methods.method import Method
from curvesmith.notation import upper_bound
from curvesmith.plan import CurvePlan
from curvesmith.plan.costs import Costs
from curvesmith_verify.smt.exceptions import prove_windows
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Premises


class Signs(Struct):
    """Of the sub-scalars, where the method moves those to the points."""

    are_negative: Annotated[Slice[Word], Sized(lambda owner: owner.g.dimension)]


class WindowedMul(MulMethod, WindowLoop):
    shape: ClassVar[type[Method]]
    suits_lanes = True

    def __init__(self, library: Library) -> None:
        MulMethod.__init__(self, library)
        ranking = self.plan[Multiplication]
        method, self.scalar_split = ranking.chosen.windowed, ranking.splits[0]
        assert method
        WindowLoop.__init__(self, self.g, method, self.scalar_split, method.tables, ranking.chosen.complete_steps)
        self.tables = library.tables
        self.index_bits = Constant("INDEX_BITS", method.entries.bit_length() - 1, "A digit's sign comes above these.")
        if isinstance(self.g, PackedGroup):
            self.g.expect_tables(method.entries)
            self.whole_window = self.g.routines.function(ranking.whole_window) if ranking.whole_window else None
        elif ranking.whole_window:
            self.whole_window = self.g.routines[WINDOW_ROUTINE]

    @classmethod
    def candidates(cls, plan: CurvePlan) -> Iterator[Candidate]:
        costs, splitting, wanted = plan.costs, plan.curve.splitting, plan.preferences.window
        decomposition = costs.decomposition(cls.shape.odd_subscalars(splitting.dimension))
        windows = WINDOWS if wanted == "auto" else [wanted]
        methods = [cls.shape(plan.target.machine, splitting, decomposition, each, plan.suffix) for each in windows]
        if methods[0].entries > MAX_ENTRIES:
            raise RefusalError(f"a table of {methods[0].entries} points passes the limit of {MAX_ENTRIES}", "window")
        is_complete = plan.model.addition_is_complete
        methods = [each for each in methods if each.entries <= MAX_ENTRIES and each.table_is_sound(is_complete)]
        if not methods:
            problem = "the group is too small for this method's table; try another method or window"
            raise RefusalError(problem, "method" if wanted == "auto" else "window")
        for each in methods:
            complete = 0 if is_complete else each.exceptional_windows()
            extra = complete * each.tables * 2 * costs["point_double"]
            cost = cls.table_cost(each, costs) + loop_cost(each, each.tables, costs) + extra
            yield Candidate(cls, each.windows, cost, each, complete)

    @staticmethod
    @abstractmethod
    def table_cost(method: Any, costs: Costs) -> float: ...

    def claims(self, premises: Premises) -> Iterator[Obligation]:
        method, complete = self.method, int(self.complete)
        if can_fail(self.plan) and complete < method.windows:
            whole, bounds = relations_of_images(self.plan, premises), self.scalar_split.contract.bounds
            proof = partial(prove_windows, whole, bounds, method.window, complete * method.window)
            yield claim(f"no addition of mul is exceptional{before_the_last(complete, 'window')}", proof)
        if self.g.double_finite and (first := int(self.first_finite)) < method.windows:
            whole, bounds = relations_of_images(self.plan, premises), self.scalar_split.contract.bounds
            proof = partial(prove_windows, whole, bounds, method.window, first * method.window)
            yield claim(f"mul does not double the identity{before_the_last(first, 'window')}", proof)

    @property
    @abstractmethod
    def explanation(self) -> str: ...

    @cached_property
    def unit(self) -> Unit:
        parts, images = self.method.decomposition, self.plan.curve.splitting.images
        lines = [
            f"Constant-time multiplication in {len(images)} dimension{'s' * (len(images) > 1)}.\n",
            "scalar_split writes [k]P as the sum of",
            *(f"    [s{i}]{each.label}, with |s{i}| {upper_bound(parts.bounds[i])}" for i, each in enumerate(images)),
            "\nThe eigenvalues, and the rows of the basis that scalar_split rounds to, are",
            *(f"    {each:#x}" for each in parts.eigenvalues),
            *(f"    ({', '.join(f'{each:#x}' for each in row)})" for row in parts.lattice.basis),
            f"\n{self.explanation}",
        ]
        return Unit(f"mul{self.f.suffix}", "\n".join(lines))

    @abstractmethod
    def recode_with_signs(self, k: Secret[ScalarBytes]) -> tuple[Secret[DigitRows], Secret[Signs]]: ...

    @abstractmethod
    def build_tables(self, table: Out[Secret[Slice[Entry]]], p: Secret[Point], signs: Secret[Signs]) -> Secret[Fe]:
        """Returns their frame."""

    @abstractmethod
    def digit_at(self, rows: Secret[DigitRows], term: Size, window: Size) -> Secret[Word]:
        """An index with a sign above it. If that is set, the digit is minus the entry that the complement names."""

    @procedure()
    def fetch(self, m: Secret[Product], window: Size) -> Secret[WindowEntries]:
        addends = blank(WindowEntries)
        for t in range(self.terms):
            digit = self.digit_at(m.rows, t, window)
            addends.negate[t] = Flag(digit >> self.index_bits)
            index = (digit ^ mask_of(addends.negate[t])) & (self.entries - 1)
            addends.entries[t] = lookup(m.table[t * self.entries :][: self.entries], index)
        return addends

    @procedure()
    def prepare(self, m: Out[Secret[Product]], p: Secret[Point], k: Secret[ScalarBytes]) -> None:
        m.rows, signs = self.recode_with_signs(k)
        m.frame = self.build_tables(m.table, p, signs)

    @procedure()
    def prepare_two(
        self, a: Out[Secret[Product]], b: Out[Secret[Product]], p: Secret[Slice[Point]], k: Secret[Slice[ScalarBytes]]
    ) -> None:
        self.prepare(a, p[0], k[0])
        self.prepare(b, p[1], k[1])

    @procedure()
    def finish(self, total: Out[Secret[Point]], m: Secret[Product], is_identity: Secret[Flag]) -> None:
        """If the generator stood in for the identity, its multiple is dropped."""
        if self.g.model.has_frames:
            self.tables.leave_frame(total, m.frame)
        identity = self.g.identity()
        total = select(is_identity, identity, total)

    @shared(keeps_frame=True)
    def point_mul(self, p: Secret[Point], k: Secret[ScalarBytes]) -> Secret[Point]:
        """r = [k]p, for p in the subgroup."""
        m = blank(Product)
        total, is_identity = self.g.admit(p)
        self.prepare(m, total, k)
        total = self.sum_windows(m)
        self.finish(total, m, is_identity)
        return total

    @shared(keeps_frame=True)
    def point_mul_packed(self, p: Secret[ScalarPoint], k: Secret[ScalarBytes]) -> Secret[ScalarPoint]:
        """r = [k]p, for p in the subgroup, with the products of each step across the lanes."""
        g, m = self.g, blank(Product)
        assert isinstance(g, PackedGroup)
        q, is_identity = g.scalar.admit(p)
        total = g.enter(q)
        self.prepare(m, total, k)
        total = self.sum_windows(m)
        q, identity = g.leave(total), g.scalar.identity()
        return select(is_identity, identity, q)

    @shared()
    def point_mul_twin(
        self, twin: Callable[..., tuple[Point, Point]], p: Out[Secret[Slice[Point]]], k: Secret[Slice[ScalarBytes]]
    ) -> None:
        """point_mul for two points in place, side by side. It takes twice the stack."""
        a, b = blank(Product), blank(Product)
        p[0], a_is_identity = self.g.admit(p[0])
        p[1], b_is_identity = self.g.admit(p[1])
        self.prepare_two(a, b, p, k)
        for window in reversed(range(self.windows)):
            x, y = self.fetch(a, window), self.fetch(b, window)
            if window == self.windows - 1:
                p[0], p[1] = self.top_window(x), self.top_window(y)
            elif self.first_whole and window < self.first_whole:
                self.next_window(p[0], x, window)
                self.next_window(p[1], y, window)
            else:
                p[0], p[1] = twin(
                    p[0],
                    p[1],
                    *(
                        each
                        for t in range(self.terms)
                        for each in (x.entries[t], y.entries[t], x.negate[t], y.negate[t])
                    ),
                )
        self.finish(p[0], a, a_is_identity)
        self.finish(p[1], b, b_is_identity)
