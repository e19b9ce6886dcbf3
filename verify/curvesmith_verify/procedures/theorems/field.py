"""The functions on many field elements, and powers."""

from collections.abc import Iterator

from curvesmith_verify.procedures.elements import is_valid
from curvesmith_verify.procedures.memory import Ref, each, size, values
from curvesmith_verify.procedures.notes import Contract, Export, State
from curvesmith_verify.procedures.session import Claims, Session
from curvesmith_verify.procedures.sums import Sum
from curvesmith_verify.procedures.terms import choose, power, term


class Products(Export):
    names, statement = ("fe_mul_many",), "gives each a[i] b[i], for any count"
    shares = ("a", "r"), ("b", "r")

    def requires(self, v: State) -> Iterator[Claims]:
        yield (size(v.r) == size(v.b)) & (size(v.a) == size(v.b))
        yield [each(row, 0, size(row), lambda k, row=row: is_valid(row[k])) for row in (v.a, v.b)]  # type: ignore[misc]

    def ensures(self, v: State, old: State) -> Claims:
        return each(v.r, 0, size(v.r), lambda k: is_valid(v.r[k]) & (v.r[k] == old.a[k] + old.b[k]))


def big_endian(session: Session, data: Ref) -> Sum:
    return Sum(session, "bytes", lambda k: power((size(data) - 1 - k) * 8) * data[k])


class Power(Export):
    names, statement = ("fe_pow",), "gives a to the power, for an exponent of any length"

    def requires(self, v: State) -> Claims:
        return is_valid(v.a)

    def supposes(self, v: State) -> Iterator[Claims]:
        yield v.a == 1

    def ensures(self, v: State, old: State) -> Claims:
        return is_valid(v.r) & (term(v.r) == big_endian(self.session, old.exponent)(size(old.exponent)))


class TakeIf(Contract):
    """Proved of each word, and used of whole elements. Words that are all 0 are the element 0."""

    names, is_in_limbs = ("fe_take_if", "fe_clear_if"), True

    def ensures(self, v: State, old: State) -> Claims:
        before = values(old.a)
        others = values(old.b) if "b" in old.variables else [0 if v.snapshot.is_in_limbs else self.t.zero] * len(before)
        return [x == choose(old.flag == 1, y, z) for x, y, z in zip(values(v.a), others, before, strict=True)]
