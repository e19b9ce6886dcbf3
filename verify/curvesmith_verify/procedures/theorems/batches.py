"""Many key exchanges at once."""

from collections.abc import Callable, Iterator

from curvesmith_verify.procedures.elements import encoded, is_zero
from curvesmith_verify.procedures.ladders import ladder
from curvesmith_verify.procedures.memory import Ref, each, size
from curvesmith_verify.procedures.notes import Export, State
from curvesmith_verify.procedures.session import Claims
from curvesmith_verify.procedures.summaries import cleared, is_accepted
from curvesmith_verify.procedures.sums import Sum
from curvesmith_verify.procedures.terms import Fact, Term, all_of, choose, number_of
from curvesmith_verify.procedures.theorems.multiples import fits


class Batch(Export):
    def outcome(self, old: State, k: Term) -> tuple[list[Term], Fact]:
        """The bytes of one exchange, and whether it fails."""
        raise NotImplementedError

    def has_lengths(self, v: State, *rows: Ref) -> Claims:
        return [size(each) == size(v.out) for each in (*rows, v.statuses) if each is not None]

    def failures(self, old: State) -> Sum:
        return Sum(self.session, "failures", lambda k: number_of(self.outcome(old, k)[1]))

    def is_done(self, v: State, old: State, count: Term) -> Iterator[Claims]:
        yield each(
            v.out, 0, count, lambda k: all_of(x == y for x, y in zip(v.out[k], self.outcome(old, k)[0], strict=True))
        )
        if v.statuses is not None:
            yield each(v.statuses, 0, count, lambda k: v.statuses[k] == -number_of(self.outcome(old, k)[1]))

    def ensures(self, v: State, old: State) -> Iterator[Claims]:
        yield self.is_done(v, old, size(v.out))
        yield v.returned == -number_of(self.failures(old)(size(v.out)) > 0)


class Exchanges(Batch):
    names, clears = ("ecdh_batch",), True
    statement = "gives what ecdh does for each, for any count, within the memory that batch_scratch_bytes asks for"

    def requires(self, v: State) -> Claims:
        return self.has_lengths(v, v.scalars, v.peers), v.scratch.used == 0

    def outcome(self, old: State, k: Term) -> tuple[list[Term], Fact]:
        t, peer = self.t, old.peers[k]
        product = t.multiple(old.scalars[k], cleared(peer))
        fails = ~is_accepted(peer) | t.vanishes(product)
        return [choose(fails, 0, encoded(t.abscissa(product), i)) for i in range(size(old.out[k]))], fails

    def also(self, run: Callable[[str, Term], Term], v: State, old: State) -> Claims:
        return fits(v, run("batch_scratch_bytes", size(old.peers)))


class Ladders(Batch):
    names, statement = ("xdh_batch",), "gives what xdh does for each, for any count"

    def requires(self, v: State) -> Claims:
        return self.has_lengths(v, v.k, v.u)

    def outcome(self, old: State, k: Term) -> tuple[list[Term], Fact]:
        top, bottom = ladder(old.k[k], old.u[k])
        data = [choose(is_zero(bottom), 0, encoded(top - bottom, i)) for i in reversed(range(size(old.out[k])))]
        return data, all_of(each == 0 for each in data)
