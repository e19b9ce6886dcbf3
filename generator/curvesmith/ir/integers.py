"""Operations on plain integers, which fields and methods share. Arguments are the operands' maxima."""

from functools import cache, reduce
from weakref import finalize

from curvesmith.ir import multiword
from curvesmith.ir.builder import Builder, Machine, Number
from curvesmith.ir.composite import Tabled
from curvesmith.ir.field import Claim, Congruent, Equals, Operation, Quotient, Routine, Selects, TestsZero
from curvesmith.ir.polynomial import Polynomial, total
from curvesmith.ir.prices import Prices
from curvesmith.ir.word import Code, Kernel, Op, Var, Word

Terms = tuple[tuple[int, int], ...]
"""(coefficient, maximum) of each operand of a linear combination."""

operand = Polynomial.variable
_ACCESS = 0.7
_WEIGHTS = {Code.SHIFT: 2, Code.CLMUL: 5}
_costs: dict[int, float] = {}  # by identity, since hashing a kernel takes as long as counting it


def finish(builder: Builder, name: str, result: Number, claim: Claim) -> Operation:
    return Operation(builder.finish(name, result), claim, result.max)


def cost(kernel: Kernel) -> float:
    """About the number of simple instructions: a measure for choosing between two lowerings."""
    if id(kernel) not in _costs:
        _costs[id(kernel)] = _count(kernel)
        finalize(kernel, _costs.pop, id(kernel))
    return _costs[id(kernel)]


def _count(kernel: Kernel) -> float:
    carries: set[Word] = {op.results[1] for op in kernel.ops if op.code in (Code.ADD, Code.SUB, Code.TOP)}
    carries_as_words = sum(word in carries for word in kernel.output)
    prices, passed = kernel.prices, len(kernel.output) + sum(map(len, kernel.inputs))
    read = kernel.read_vars() if prices.third_term else set()
    work = sum(_price(op, prices, read) for op in kernel.ops)
    if isinstance(kernel, Tabled) and kernel.round:  # Each round reads and writes memory, and nothing is a constant.
        work += len(kernel.last_words) * _ACCESS * (len(kernel.round.output) + sum(map(len, kernel.round.inputs)))
    return carries_as_words + work + bool(work) * (prices.call + passed * prices.word)


def _price(op: Op, prices: Prices, read: set[Var]) -> float:
    match op.code:
        case Code.MUL:
            return (prices.product_by_one if 1 in op.args[:2] else prices.product) + len(op.args[2:]) * prices.addend
        case Code.ADD | Code.SUB:
            if prices.third_term and op.results[1] not in read:  # It needs no comparison.
                return 1 + (0 not in op.args)
            return prices.sum + (0 not in op.args) * prices.third_term
        case Code.SELECT:
            return prices.masking if op.args[2] == 0 else prices.choice
    return _WEIGHTS.get(op.code, 1)


@cache
def product(machine: Machine, a_max: int, b_max: int) -> Operation:
    builder = Builder(machine)
    result = multiword.multiply(builder, builder.input(a_max), builder.input(b_max))
    return finish(builder, "multiply", result, Equals(operand(0) * operand(1)))


@cache
def square(machine: Machine, a_max: int) -> Operation:
    builder = Builder(machine)
    result = multiword.square(builder, builder.input(a_max))
    return finish(builder, "square", result, Equals(operand(0) * operand(0)))


@cache
def add_product(machine: Machine, total_max: int, a_max: int, word_max: int, bits: int) -> Operation:
    """total + a word, modulo 2^bits unless that is 0."""
    builder, meaning = Builder(machine), operand(0) + operand(1) * operand(2)
    start, a, word = map(builder.input, (total_max, a_max, word_max))
    maximum = total_max + a_max * word_max
    size = machine.words_for((1 << bits) - 1 if bits else maximum)
    result = multiword.Accumulator(builder, list(start.words))
    result.add_row(a.words, word.words[0], 0, size)
    if not bits:
        return finish(builder, "add_product", builder.number(result.words, maximum), Equals(meaning))
    low, _ = multiword.split(builder, builder.number(result.words, (1 << size * builder.bits) - 1), bits)
    return finish(builder, "add_product_wrapping", low, Congruent(meaning, 1 << bits))


@cache
def widening(machine: Machine, a_max: int, maximum: int) -> Operation:
    builder = Builder(machine)
    return finish(builder, "widen", builder.number(builder.input(a_max).words, maximum), Equals(operand(0)))


def _linear(terms: Terms, constant: int) -> Polynomial:
    return total(operand(i) * coefficient for i, (coefficient, _) in enumerate(terms)) + constant


@cache
def linear(machine: Machine, terms: Terms, constant: int) -> Operation:
    """The exact combination. `constant` outweighs the negative terms."""
    builder = Builder(machine)
    operands = [(coefficient, builder.input(maximum)) for coefficient, maximum in terms]
    maximum = constant + sum(coefficient * top for coefficient, top in terms if coefficient > 0)
    result = multiword.combine(builder, operands, constant, maximum)
    is_sum = not constant and all(coefficient == 1 for coefficient, _ in terms)
    name = "add" if is_sum else "scale" if len(terms) == 1 and not constant else "combine"
    return finish(builder, name, result, Equals(_linear(terms, constant)))


@cache
def wrapping_linear(machine: Machine, terms: Terms, constant: int, bits: int) -> Operation:
    """The combination modulo 2^bits, for coefficients of any size and sign."""
    builder = Builder(machine)
    modulus = 1 << bits
    size = machine.words_for(modulus - 1)
    full = 1 << (size * machine.word_bits)
    result = multiword.Accumulator(builder, list(builder.constant(constant % full).words))
    for coefficient, maximum in terms:
        words = builder.input(maximum).words
        if coefficient == -1:
            result.subtract(words, 0, size)
        else:
            multiword.add_multiple(result, words, coefficient % full, size)
    low, _ = multiword.split(builder, builder.number(result.words, full - 1), bits)
    return finish(builder, "combine_wrapping", low, Congruent(_linear(terms, constant), modulus))


@cache
def scaled_quotient(machine: Machine, a_max: int, factor: int, addend: int, shift: int) -> Operation:
    """floor((a * factor + addend) / 2^shift)."""
    builder = Builder(machine)
    scaled = multiword.multiply(builder, builder.input(a_max), builder.constant(factor))
    summed = multiword.combine(builder, [(1, scaled)], addend, scaled.max + addend)
    _, high = multiword.split(builder, summed, shift)
    name = "shift_down" if (factor, addend) == (1, 0) else "round_quotient"
    return finish(builder, name, high, Quotient(operand(0) * factor + addend, shift))


@cache
def choice(machine: Machine, a_max: int, b_max: int) -> Operation:
    builder = Builder(machine)
    flag, a, b = builder.input(1), builder.input(a_max), builder.input(b_max)
    result = multiword.select(builder, flag.words[0], a, b, max(a_max, b_max))
    return finish(builder, "choose", result, Selects())


@cache
def zero_test(machine: Machine, maxima: tuple[int, ...]) -> Operation:
    builder = Builder(machine)
    merged = reduce(builder.bit_or, [word for maximum in maxima for word in builder.input(maximum).words])
    _, is_zero = builder.sub(merged, 1)
    return finish(builder, "is_zero", Number((is_zero,), 1), TestsZero())


def routine_cost(routine: Routine) -> float:
    return sum(cost(step.kernel) for step in routine.steps())
