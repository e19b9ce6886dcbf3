"""Finds how a routine takes its arguments and holds its elements, by running it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from curvesmith_verify.foreign.contract import (
    CONSTANTS,
    DIVIDING,
    Contract,
    Elements,
    Layout,
    largest_element,
    operands_of,
)
from curvesmith_verify.foreign.files.loading import Routine
from curvesmith_verify.foreign.proof import aliasings
from curvesmith_verify.foreign.running.calling import calls, runs, with_its_data
from curvesmith_verify.foreign.running.machine import StoppedError
from curvesmith_verify.foreign.testing import Tester
from curvesmith_verify.linked.cpus.aarch64 import Aarch64
from curvesmith_verify.smt.verdict import NotProvedError, Status

MOST_LIMBS = 40
_SUFFIXES = ((), ("p",), ("p", "n0"), ("p", "&n0", "n"), ("p", "n0", "n"), ("p", "n"))
_RANDOM_TRIALS = 8
_FAR = 20  # instructions. A wrong order of the arguments mostly stops a run sooner.


@dataclass(frozen=True)
class Given:
    """What the user has said. None stands for what is to be found."""

    operation: str
    modulus: int
    is_binary: bool
    word_bits: int | None = None
    limbs: int | None = None
    widths: tuple[int, ...] | None = None  # which repeat
    is_signed: bool | None = None
    is_montgomery: bool | None = None
    is_packed: bool | None = None
    order: tuple[str, ...] | None = None
    in_place: bool = False

    @property
    def bits(self) -> int:
        return self.modulus.bit_length() - self.is_binary

    def contract(self, layout: Layout, order: tuple[str, ...], is_packed: bool = False) -> Contract:
        """For every element, with any result."""
        top = largest_element(self.modulus, self.is_binary)
        is_wide = self.operation == "reduce"
        wide = replace(layout, widths=layout.widths * 2)
        most = (1 << 2 * self.bits - 1) - 1 if self.is_binary else top * top
        inputs = Elements.up_to(wide, most) if is_wide else Elements.up_to(layout, top)
        result = Layout(8, (8,) * -(-self.bits // 8)) if is_packed else layout
        radix_bits = sum(layout.widths) if self.is_montgomery and self.operation in DIVIDING else 0
        outputs = whatever_fits(result)
        return Contract(self.operation, self.modulus, self.is_binary, radix_bits, inputs, outputs, order, self.in_place)


def whatever_fits(layout: Layout) -> Elements:
    if layout.is_saturated and not layout.is_signed:
        return Elements.up_to(layout, (1 << sum(layout.widths)) - 1)
    return Elements(layout, ((1 << layout.word_bits - layout.is_signed) - 1,) * len(layout.widths))


def find_layout(routine: Routine, given: Given) -> Contract:
    """The first that gives right results. For a routine that is often wrong, the one that gives the most."""
    best: tuple[int, Contract | None] = 0, None
    failures = []
    for order in [given.order] if given.order else _orders(routine, given):
        try:
            for score, contract in _scored(routine, given, order):
                if score == 2 * _RANDOM_TRIALS:
                    return contract
                best = max(best, (score, contract), key=lambda each: each[0])
        except NotProvedError as failure:
            failures.append(failure)
    if best[1]:
        return best[1]
    if failures and len(failures) == (1 if given.order else len([*_orders(routine, given)])):
        raise max(failures, key=lambda each: each.instructions if isinstance(each, StoppedError) else _FAR)
    raise NotProvedError(Status.UNKNOWN, "no layout that was tried gives right results; are the field and --op right?")


def _orders(routine: Routine, given: Given) -> Iterator[tuple[str, ...]]:
    names = operands_of(given.operation)
    starts = [("r", *names), (*names, "r"), ("r=a", *names[1:])]
    starts += [("return", *names)] * isinstance(routine.code.cpu, Aarch64)
    return (start + suffix for suffix in _SUFFIXES[: 1 if given.is_binary else None] for start in starts)


def _scored(routine: Routine, given: Given, order: tuple[str, ...]) -> Iterator[tuple[int, Contract]]:
    native, testers = routine.code.cpu.pointer_bits, dict[object, tuple[Tester, tuple[str, ...]]]()
    if "n" in order:
        size = result_size = -(-given.bits // native) * native // 8
    else:
        size, result_size = _sizes(routine, given, order)
    for word_bits in [given.word_bits] if given.word_bits else dict.fromkeys((native, 32, 64, 16)):
        count = given.limbs or -(-8 * size // word_bits)
        if count * word_bits // 8 >= size + word_bits // 8:
            continue
        fitting = {False: count * word_bits // 8, True: -(-given.bits // 8)}
        for is_packed in (x for x, y in fitting.items() if y == result_size and given.is_packed in (None, x)):
            for widths in _widths(given, word_bits, count):
                for is_signed in (
                    x for x in (False, True)[: 1 + (max(widths) < word_bits)] if given.is_signed in (None, x)
                ):
                    contract = given.contract(Layout(word_bits, widths, is_signed), order, is_packed)
                    key = word_bits, is_packed, widths if set(order) & set(CONSTANTS) else None
                    if key not in testers:
                        testers[key] = _tester(routine, contract)
                    tester, unchanged = testers[key]
                    yield _score(tester, given, replace(contract, unchanged=unchanged))


def _tester(routine: Routine, contract: Contract) -> tuple[Tester, tuple[str, ...]]:
    aliases = next(aliasings(contract))
    if (run := next(runs(routine, contract, aliases))).machine.data:
        run = next(runs(routine, contract := with_its_data(routine, contract, aliases), aliases))
    (tester := Tester(run)).require_only_operands(contract)
    return tester, contract.unchanged


def _sizes(routine: Routine, given: Given, order: tuple[str, ...]) -> tuple[int, int]:
    """In bytes, of an element as it is read and as it is written."""
    roomy = given.contract(Layout(64, (64,) * MOST_LIMBS), order)
    aliases = next(aliasings(roomy))
    machine, _ = next(calls(routine, roomy, aliases))
    read = max(machine.regions[aliases.get("a", "a")].read, default=-1) + 1
    written = max((offset for name, offset in machine.memory.written if name == "r"), default=-1) + 1
    if not read or not written:
        raise NotProvedError(Status.UNKNOWN, "it does not read an operand and write a result through its arguments")
    return (written if given.operation == "reduce" else read), written


def _widths(given: Given, word_bits: int, count: int) -> Iterator[tuple[int, ...]]:
    """Whole words, equal limbs, and limbs that start at the multiples of a fraction, rounded up or down."""
    if given.widths:
        patterns = [(given.widths * count)[:count]]
    else:
        patterns = [(word_bits,) * count]
        least = -(-given.bits // count)
        # A sum of limbs fits any widths, so the usual ones come first.
        usual = [(given.bits, count)] * (2 * given.bits % count == 0) + [(least, 1), (given.bits, count)]
        fractions = [*usual, *((x, 2) for x in range(2 * least - 1, 2 * word_bits)), (given.bits + 1, count)]
        for numerator, denominator in fractions if not given.is_binary else ():
            for sign in (-1, 1):
                starts = [sign * (sign * i * numerator // denominator) for i in range(count + 1)]
                patterns.append(tuple(y - x for x, y in pairwise(starts)))
    for widths in dict.fromkeys(patterns):
        if count <= MOST_LIMBS and 0 < min(widths) <= max(widths) <= word_bits and sum(widths) >= given.bits:
            yield widths


def _score(tester: Tester, given: Given, contract: Contract) -> tuple[int, Contract]:
    """How many of some random and some short operands give right results, with the best radix."""
    rng, layout = Random(0), contract.inputs.layout
    top = contract.inputs.most or 0
    limits = [top] * _RANDOM_TRIALS + [max(1, top >> top.bit_length() * i // 9) for i in range(1, _RANDOM_TRIALS + 1)]
    cases = [{name: layout.words(rng.randint(1, limit)) for name in contract.operands} for limit in limits]
    results = [(x, contract.residue(contract.outputs.layout.value(y))) for x in cases if (y := tester.result(x))]
    may_divide = not given.is_binary and given.operation in DIVIDING and given.is_montgomery is None
    radices = [contract.radix_bits, *[sum(contract.limb_layout.widths)] * may_divide]
    options = (replace(contract, radix_bits=each) for each in radices)
    return max(((sum(each.expected(x) == y for x, y in results), each) for each in options), key=lambda each: each[0])
