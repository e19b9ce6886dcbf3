"""The functions on public points and scalars."""

from collections.abc import Callable, Iterator

from curvesmith_verify.procedures.memory import Ref, each, size
from curvesmith_verify.procedures.notes import Export, State
from curvesmith_verify.procedures.scratch import ALIGNMENT
from curvesmith_verify.procedures.session import Claims, when
from curvesmith_verify.procedures.sums import Sum
from curvesmith_verify.procedures.syntax import Function
from curvesmith_verify.procedures.terms import Term, number_of, term
from curvesmith_verify.procedures.theory import Theory, in_tables


class Multiple(Export):
    names, statement = ("mul_vartime",), "gives [k]p"

    def requires(self, v: State) -> Claims:
        return self.t.holds(v.p)

    def supposes(self, v: State) -> Claims:
        return self.t.is_chosen(v.p)

    def ensures(self, v: State, old: State) -> Claims:
        return self.t.holds(v.r, self.t.multiple(old.k, self.t.tag(old.p)))


class MultipleInTasks(Multiple):
    names, statement = ("mul_parallel_vartime",), "gives [k]p, if the pool runs each task once"

    def requires(self, v: State) -> Claims:
        return super().requires(v), v.pool.workers < 1 << 16


class Combination(Export):
    names, statement = ("mul2_vartime",), "gives [a]G + [b]q"

    def requires(self, v: State) -> Claims:
        return self.t.holds(v.q)

    def supposes(self, v: State) -> Claims:
        return self.t.is_chosen(v.q)

    def ensures(self, v: State, old: State) -> Claims:
        t = self.t
        return t.holds(v.r, t.multiple(old.a, term(1)) + t.multiple(old.b, t.tag(old.q)))


class Comparison(Export):
    names, statement = ("mul2_verify",), "tells whether [a]G + [b]q = r"

    def requires(self, v: State) -> Claims:
        return self.t.holds(v.q), self.t.holds(v.r)

    def supposes(self, v: State) -> Claims:
        return self.t.is_chosen(v.q)

    def ensures(self, v: State, old: State) -> Claims:
        t = self.t
        excess = t.multiple(old.a, term(1)) + t.multiple(old.b, t.tag(old.q)) - t.tag(old.r)
        return term(v.returned) == number_of(t.vanishes(excess)) - 1


class EnlargedComparison(Comparison):
    names, statement = ("mul2_enlarged_verify",), "tells whether [a]G + [b]q = r, given q times 2^KEY_SHIFT_BITS"

    def requires(self, v: State) -> Claims:
        return super().requires(v), self.t.holds(v.shifted, self.t.tag(v.q) * (1 << self.t.hints["key_shift"]))


def table_factors(t: Theory) -> list[int]:
    """Of the points whose odd multiples a prepared key has, as the generator's tables do."""
    return [each << shift for shift in (0, t.hints["half"]) for each in t.eigenvalues]


def in_key(t: Theory, tag: Term, slot: Term, entries: int) -> Term:
    return in_tables([tag * each for each in table_factors(t)], entries, slot)


def is_prepared(t: Theory, key: Ref, tag: Term) -> Iterator[Claims]:
    """What it is matters only in that one function ensures it and the other needs no more."""
    entries = int(size(key.tables)) // len(table_factors(t))
    yield key.is_identity == number_of(t.vanishes(tag))
    tables = each(key.tables, 0, size(key.tables), lambda k: t.holds(key.tables[k], in_key(t, tag, k, entries)))
    yield when(~t.vanishes(tag), tables)


class Preparation(Export):
    names, statement = ("key_prepare_vartime",), "prepares q for mul2_prepared_vartime"

    def requires(self, v: State) -> Claims:
        return self.t.holds(v.q)

    def ensures(self, v: State, old: State) -> Claims:
        return is_prepared(self.t, v.r, self.t.tag(old.q))


class PreparedCombination(Export):
    names, statement = ("mul2_prepared_vartime",), "gives [a]G + [b]q, for the q that its key was prepared from"

    def __init__(self, t: Theory, function: Function) -> None:
        super().__init__(t, function)
        self.key = t.session.fresh("key")

    def requires(self, v: State) -> Claims:
        return is_prepared(self.t, v.q, self.key)

    def supposes(self, v: State) -> Claims:
        return self.t.vanishes(self.key).implies(self.key == 0)

    def ensures(self, v: State, old: State) -> Claims:
        return self.t.holds(v.r, self.t.multiple(old.a, term(1)) + self.t.multiple(old.b, self.key))


def products(t: Theory, v: State) -> Sum:
    return Sum(t.session, "products", lambda k: t.multiple(v.scalars[k], t.tag(v.points[k])))


class SumOfProducts(Export):
    names = ("msm_vartime",)
    statement = "gives the sum of the products, for any count, within the memory that msm_scratch_bytes asks for"

    def requires(self, v: State) -> Iterator[Claims]:
        yield (size(v.points) == size(v.scalars)) & (v.scratch.used == 0)
        yield each(v.points, 0, size(v.points), lambda k: self.t.holds(v.points[k]))

    def supposes(self, v: State) -> Claims:
        return each(v.points, 0, size(v.points), lambda k: self.t.is_chosen(v.points[k]))

    def ensures(self, v: State, old: State) -> Claims:
        return self.t.holds(v.r, products(self.t, old)(size(old.scalars)))

    def also(self, run: Callable[[str, Term], Term], v: State, old: State) -> Claims:
        return fits(v, run("msm_scratch_bytes", size(old.scalars)))


def fits(v: State, room: Term) -> Iterator[Claims]:
    """At any alignment."""
    yield (v.scratch.used == 0) | (v.scratch.used + ALIGNMENT - 1 <= room)


class ScratchBytes(Export):
    names, statement = ("msm_scratch_bytes", "batch_scratch_bytes"), "asks for no less than it does for a lower count"

    def ensures(self, v: State, old: State) -> Claims:
        return ()

    def also(self, run: Callable[[str, Term], Term], v: State, old: State) -> Iterator[Claims]:
        fewer = self.session.fresh("fewer", (0, self.t.program.size.high))
        self.session.assume(fewer <= old.count)
        yield run(self.function.name, fewer) <= v.returned
