"""Sums, products and carries on vectors of limbs. Where to carry, and each bias, follows from the intervals."""

from collections.abc import Sequence
from functools import reduce
from itertools import product

from curvesmith.ir.lanes import FACTOR_BITS
from curvesmith.ir.word import from_words
from curvesmith.lanes.builder import FACTOR_MAX, Builder, Vector
from curvesmith.lanes.limbs import Limbs

Number = tuple[Vector, ...]
"""An integer in each lane, as limbs with the lowest first."""
Factors = tuple[Number, Number]

MOST_SPAN = 3 << 62  # of a sum, which leaves room for a bias and a carry
_MOST_FOLDED = 1 << 61  # of a limb of a product, which leaves room for a sum of a few
_MOST_PASSES = 8
_ROOM_TO_JUMP = 4  # times the prime


def fits(x: Number, maxima: Sequence[int]) -> bool:
    return all(limb.least >= 0 and limb.most <= most for limb, most in zip(x, maxima, strict=True))


def span_of(terms: Sequence[tuple[int, Number]]) -> int:
    return sum(abs(c) * max(limb.span for limb in x) for c, x in terms)


class Columns:
    """The sums of the low and the high halves of products. High half k weighs 2^(52 - width) times column k."""

    def __init__(self, b: Builder, width: int, start: Sequence[Vector]) -> None:
        self._b, self._excess = b, FACTOR_BITS - width
        self.lows = dict(enumerate(start))
        self._highs = {} if self._excess else self.lows

    def add_product(self, column: int, x: Vector, y: Vector) -> None:
        b = self._b
        self.lows[column] = b.low_product(self.lows.get(column, b.zero), x, y)
        self._highs[column + 1] = b.high_product(self._highs.get(column + 1, b.zero), x, y)

    def add(self, column: int, x: Vector) -> None:
        self.lows[column] = self._b.add(self.lows.get(column, self._b.zero), x)

    def total(self, column: int) -> Vector:
        high = self._b.zero if self._highs is self.lows else self._highs.pop(column, self._b.zero)
        self.add(column, self._b.scale(high, 1 << self._excess))
        return self.lows[column]

    def totals(self, first: int = 0) -> Number:
        return tuple(self.total(each) for each in range(first, max([*self.lows, *self._highs]) + 1))


class LimbArithmetic:
    def __init__(self, b: Builder, limbs: Limbs, is_urgent: bool, is_small: bool = False) -> None:
        """`is_urgent` says that the next step waits for each result, so that latency counts more than work.

        With `is_small`, all lanes get one bias, whose constants then take a word each.
        """
        self._is_small = is_small
        self.b, self.limbs, self._is_urgent = b, limbs, is_urgent

    def constant(self, elements: int | Sequence[int]) -> Number:
        each = [elements] * self.b.lanes if isinstance(elements, int) else elements
        return tuple(map(self.b.constant, zip(*map(self.limbs.stored, each), strict=True)))

    def linear(self, terms: Sequence[tuple[int, Number]]) -> Number:
        """Its limbs can be negative. The terms may have any number of limbs."""
        b = self.b
        total = [b.zero] * max((len(x) for _, x in terms), default=self.limbs.count)
        for c, x in sorted(terms, key=lambda term: term[0] < 0):
            for i, limb in enumerate(x):
                total[i] = (b.add if c > 0 else b.sub)(total[i], b.scale(limb, abs(c)))
        return tuple(total)

    def positive(self, x: Number) -> Number:
        """Each limb gets as much as it can lack, and then what makes the whole bias a multiple of the prime."""
        if all(limb.least >= 0 for limb in x):
            return x
        limbs, biases = self.limbs, []
        for lane in range(self.b.lanes):
            lacks = [max(0, -(limb.least if self._is_small else limb.intervals[lane][0])) for limb in x]
            rest = limbs.digits(-from_words(lacks, limbs.width) % limbs.prime)
            biases.append([each + (rest[i] if i < len(rest) else 0) for i, each in enumerate(lacks)])
        return tuple(
            self.b.add(limb, self.b.constant(bias)) for limb, bias in zip(x, zip(*biases, strict=True), strict=True)
        )

    def fitted(self, x: Number, maxima: Sequence[int]) -> Number:
        """A congruent number with limbs from 0 to the maxima."""
        x = self.positive(x)
        for _ in range(_MOST_PASSES):
            if fits(x, maxima):
                return x
            x = self._one_pass(x, maxima)
        raise ArithmeticError(f"{self.limbs} cannot be carried to {maxima}")

    def _one_pass(self, x: Number, maxima: Sequence[int]) -> Number:
        b, width = self.b, self.limbs.width
        carries = not fits(x[:-1], maxima[:-1])
        top_room = maxima[-1] - (carries * ((x[-2].most >> width) + 1))
        quotient, top = b.divide(x[-1], self.limbs.top_divisor) if x[-1].most > top_room else (b.zero, x[-1])
        x = (*x[:-1], top)
        if carries and maxima[0] >> width:
            return self._plus_excess(self._carried_at_once(x), quotient)
        x = self._plus_excess(x, quotient)
        return self.rippled(x) if carries else x

    def _plus_excess(self, x: Number, quotient: Vector) -> Number:
        """Makes up for what was taken from the top limb."""
        limbs = self.limbs
        columns = self._columns(x)
        for i, digit in enumerate(limbs.digits((limbs.top_divisor << limbs.top_shift) - limbs.prime)):
            if i == limbs.count - 1 or (self._is_urgent and digit * quotient.most <= FACTOR_MAX):
                columns.add(i, self.b.scale(quotient, digit))
            else:
                columns.add_product(i, quotient, self.b.constant(digit))
        return columns.totals()

    def rippled(self, x: Number) -> Number:
        """All limbs but the last get their exact width."""
        carry, result = self.b.zero, []
        for limb in x[:-1]:
            low, carry = self.b.split(self.b.add(limb, carry), self.limbs.width)
            result.append(low)
        return (*result, self.b.add(x[-1], carry))

    def _carried_at_once(self, x: Number) -> Number:
        lows, highs = zip(*(self.b.split(limb, self.limbs.width) for limb in x[:-1]), strict=True)
        return tuple(map(self.b.add, (*lows, x[-1]), (self.b.zero, *highs)))

    def wide_product(self, pairs: Sequence[Factors]) -> Number:
        """The sum of the products, in up to twice the limbs. A square takes each mixed product once, doubled."""
        limbs, columns = self.limbs, self._columns(())
        cells = [(i, j) for i in range(limbs.count) for j in range(limbs.count)]
        tight = [x for x, y in pairs if x == y and not self._has_room(x[:-1], 2)]
        if tight:
            for x, (i, j) in product(tight, (each for each in cells if each[0] < each[1])):
                columns.add_product(i + j, x[i], x[j])
            columns = self._columns(self.linear([(2, columns.totals())]))
        for x, y in pairs:
            folds = not limbs.is_montgomery and self._has_room(y[1:], limbs.fold)
            for i, j in (
                each for each in cells if x != y or each[0] == each[1] or (each[0] < each[1] and x not in tight)
            ):
                first = self.b.scale(x[i], 2) if x == y and i < j else x[i]
                if folds and i + j >= limbs.count:
                    columns.add_product(i + j - limbs.count, first, self.b.scale(y[j], limbs.fold))
                else:
                    columns.add_product(i + j, first, y[j])
        return columns.totals()

    def enlarged(self, x: Number, factors: Sequence[int]) -> Number:
        """Each lane times its factor, which is at most `medium_max`."""
        b, columns = self.b, self._columns(())
        for i, limb in enumerate(self.positive(x)):
            for j, piece in enumerate(b.split(limb, self.limbs.width) if limb.most > FACTOR_MAX else [limb]):
                columns.add_product(i + j, piece, b.constant(factors))
        return self.folded(columns.totals())

    @staticmethod
    def _has_room(x: Number, factor: int) -> bool:
        return all(limb.most * factor <= FACTOR_MAX for limb in x)

    def _columns(self, start: Sequence[Vector]) -> Columns:
        return Columns(self.b, self.limbs.width, start)

    def reduced(self, wide: Number) -> Number:
        """Congruent to a sum of products over the radix."""
        wide = self.positive(wide)
        return self.divided(wide, self.limbs.count) if self.limbs.is_montgomery else self.folded(wide)

    def divided(self, x: Number, rounds: int) -> Number:
        """By Montgomery's method: each round adds the multiple of the prime that clears the lowest limb."""
        b, limbs, columns = self.b, self.limbs, self._columns(x)
        inverse = -pow(limbs.prime, -1, 1 << limbs.width) % (1 << limbs.width)
        for i in range(rounds):
            low, carry = b.split(columns.total(i), limbs.width)
            if i < rounds - 1 and limbs.multiple >= _ROOM_TO_JUMP:
                # Any round but the last may move the limb up, times the inverse of its weight. That adds up to p.
                for j, digit in enumerate(limbs.digits(pow(2, -limbs.width, limbs.prime))):
                    columns.add_product(i + 1 + j, low, b.constant(digit))
                columns.add(i + 1, carry)
                continue
            # If p = -1 modulo a limb, then adding low p is taking low away, and adding low (p + 1).
            factor = low if inverse == 1 else b.split(b.low_product(b.zero, low, b.constant(inverse)), limbs.width)[0]
            for j, digit in enumerate(limbs.digits(limbs.prime + (inverse == 1))):
                columns.add_product(i + j, factor, b.constant(digit))
            columns.add(i + 1, carry if inverse == 1 else b.split(columns.total(i), limbs.width)[1])
        return self.shortened(columns.totals(rounds))

    def shortened(self, x: Number) -> Number:
        """The same integer in the usual number of limbs. The top one takes the rest, which must be little."""
        count, b = self.limbs.count, self.b
        x = (*x, *[b.zero] * (count - len(x)))
        return (
            *x[: count - 1],
            reduce(lambda top, y: b.add(y, b.scale(top, 1 << self.limbs.width)), x[count - 1 :][::-1]),
        )

    def folded(self, x: Number) -> Number:
        b, count, fold = self.b, self.limbs.count, self.limbs.fold
        while any(not limb.is_zero for limb in x[count:]):
            low, high = x[:count], x[count:]
            if self._is_urgent and span_of([(1, low), (fold, high)]) > _MOST_FOLDED:
                x = self._folded_at_once(low, high)
                continue
            if span_of([(1, low), (fold, high)]) > _MOST_FOLDED:
                # The top limb is left as it is if it can be a factor.
                high = (*high, b.zero) if high[-1].most > FACTOR_MAX - (1 << 64 - self.limbs.width) else high
                high = (
                    self._carried_at_once(high) if self.limbs.width < FACTOR_BITS and high[1:] else self.rippled(high)
                )
            if span_of([(1, low), (fold, high)]) <= _MOST_FOLDED:
                x = self.linear([(1, low), (fold, high)])
            else:
                columns = self._columns(low)
                for i, limb in enumerate(high):
                    columns.add_product(i, limb, b.constant(fold))
                x = columns.totals()
        return self.shortened(x[:count])

    def _folded_at_once(self, low: Number, high: Number) -> Number:
        """A limb that is too large for a factor is multiplied in two pieces, and so waits for no carry."""
        b, columns, width = self.b, self._columns(low), self.limbs.width
        for i, limb in enumerate(high):
            for j, piece in enumerate(b.split(limb, width) if limb.most > FACTOR_MAX else [limb]):
                columns.add_product(i + j, piece, b.constant(self.limbs.fold))
        return columns.totals()
