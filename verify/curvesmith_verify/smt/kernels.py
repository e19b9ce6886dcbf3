"""Proves that a step's word IR meets its claim and its range, for all operands in theirs."""

from collections.abc import Container, Mapping
from contextlib import suppress
from fractions import Fraction
from math import gcd, lcm

from curvesmith.ir import word
from curvesmith.ir.composite import Composite
from curvesmith.ir.field import Claim, Congruent, Equals, Quotient, Selects, Step, TestsZero
from curvesmith.ir.polynomial import Polynomial, total
from curvesmith.ir.word import Word
from curvesmith_verify.smt.composites import prove_composite
from curvesmith_verify.smt.encoding import Encoding, flag_cases, variable
from curvesmith_verify.smt.solver import (
    Model,
    counterexample,
    is_impossible_over_reals,
    is_zero,
    limited,
    outside,
    term,
)
from curvesmith_verify.smt.verdict import NotProvedError, Status, require
from curvesmith_verify.smt.witness import WitnessFound, search_witness

_FIRST_TRIALS = 8
_QUICK_RESOURCES = 200_000
_RECENT_FACTS = (6, 40, 100)


def prove_step(step: Step) -> None:
    kernel = step.kernel
    words = word.word_count(step.result.max, kernel.word_bits)
    require(len(kernel.output) == words, "the result's range does not match its words")
    if isinstance(kernel, Composite):
        prove_composite(step)
        return
    # The interpreter is a second reading of the IR. It also spares Z3 a long search for a gross fault.
    if witness := search_witness(step, [0] * len(step.operands), _FIRST_TRIALS):
        raise WitnessFound("the result is wrong", witness)
    for cases in flag_cases(kernel):
        _Proof(step, cases).run()


class _Proof:
    def __init__(self, step: Step, cases: Mapping[Word, int]) -> None:
        self._step = step
        self._code = Encoding(step.kernel, step.operands, cases)
        self._suspect: tuple[str, Model] | None = None

    def run(self) -> None:
        code, claim = self._code, self._step.claim
        expected = code.expand(_polynomial_of(claim))
        hypotheses = list(code.facts)
        words, result = code.run(), self._step.result
        output = code.weighted(words, result.spacing)
        for flag, known in code.flag_uses:
            self._rule_out(outside(flag, 0, 1), "a carry or flag can pass 1", known)
        match claim:
            case Equals():
                if not self._overflow_is_impossible(output - expected, hypotheses):
                    self._prove_multiple(output - expected, 0)
            case Selects():
                self._rule_out(outside(code.operands[0], 0, 1), "the flag can pass 1")
                first, second = (is_zero(output - each) for each in code.operands[1:])
                self._rule_out(f"(not (ite {is_zero(code.operands[0])} {second} {first}))", "the choice is wrong")
            case Congruent(_, modulus, 1) if self._wraps_into_range(output, expected, modulus):
                return
            case Congruent(_, modulus, scale):
                self._prove_multiple(output * scale - expected, modulus)
            case Quotient(_, shift):
                self._prove_dropped_zero({each.high for each in code.equations})
                remainder = expected - output * (1 << shift)
                self._rule_out(outside(remainder, 0, (1 << shift) - 1), "the quotient is wrong")
            case TestsZero():
                all_zero = is_zero(total(code.operands))
                self._rule_out(f"(not (= {term(output)} (ite {all_zero} 1 0)))", "the test is wrong")
            case _:
                raise NotProvedError(Status.UNKNOWN, "no rule for this claim on integers")
        self._suspect = None
        if not result.spacing:
            self._prove_range(output, hypotheses)
            return
        for limb, maximum in zip(words, result.spacing.limbs(result.max), strict=True):
            self._rule_out(outside(limb, 0, maximum), "a limb can leave its range")

    def _prove_range(self, output: Polynomial, hypotheses: list[str]) -> None:
        """First with the equations substituted away, which leaves Z3 little to do for a long kernel."""
        claim, maximum = self._step.claim, self._step.result.max
        scale = claim.scale if isinstance(claim, Congruent) else 1
        if isinstance(claim, Equals):
            too_large = f"(>= {term(output)} {maximum + 1})"
            if is_impossible_over_reals(self._code.with_domains(hypotheses, too_large), too_large):
                return
        value = self._rewritten(output * scale, 0, keep_wrapped=True)
        too_large = f"(>= {term(value)} {(maximum + 1) * scale})"
        if is_impossible_over_reals(self._code.with_domains(hypotheses, too_large), too_large):
            return
        above = f"(>= {term(self._in_remainders(output - maximum - 1))} 0)"
        if is_impossible_over_reals(self._code.with_domains(hypotheses, above), above):
            return
        # The bound of a fold may need that the digits of its operand are whole, and none of its many carries.
        digits = (each for each in self._code.equations if each.high in value.variables)
        splits = [is_zero(variable(x.low) + variable(x.high or 0) * x.weight - x.value) for x in digits]
        with suppress(NotProvedError), limited(_QUICK_RESOURCES):
            if counterexample(self._code.with_domains([*hypotheses, *splits], too_large), too_large) is None:
                return
        self._rule_out(outside(output, 0, maximum), "the result can leave its range")

    def _wraps_into_range(self, output: Polynomial, expected: Polynomial, modulus: int) -> bool:
        """Whether the output is, modulo the weight of its words, the expected value less a multiple of the modulus.

        If that lies in the result's range, which those words can hold, the two are equal.
        """
        code, result, kernel = self._code, self._step.result, self._step.kernel
        weight = 1 << kernel.word_bits * len(kernel.output)
        rest = Polynomial.of((x, c) for x, c in self._rewritten(output - expected, 0).terms if c % weight)
        if result.spacing or len(rest.terms) != 1 or any(c % modulus for _, c in rest.terms):
            return False
        needed = [each.facts for each in code.equations if {each.low, each.high} & {*rest.variables}]
        violation = outside(expected + rest, 0, result.max)
        with suppress(NotProvedError), limited(_QUICK_RESOURCES):
            return counterexample(code.with_domains(code.facts[: max(needed, default=0)], violation), violation) is None
        return False

    def _overflow_is_impossible(self, difference: Polynomial, hypotheses: list[str]) -> bool:
        """Mostly the equations leave only dropped words that weigh more than the whole result can be.

        That one equation is then enough, where the thousands of a long product would be too many for Z3.
        """
        self._drop_local_zeros()
        residual = self._rewritten(difference, 0)
        unit = gcd(*(c for _, c in residual.terms))
        violation = outside(Polynomial.of((monomial, c // unit) for monomial, c in residual.terms), 0, 0)
        facts = self._code.with_domains([*hypotheses, is_zero(difference - residual)], violation)
        if not is_impossible_over_reals(facts, violation):
            return False
        hypotheses.append(is_zero(difference))
        return True

    def _drop_local_zeros(self) -> None:
        """Records as zero the dropped carries that the last few equations rule out."""
        code = self._code
        for equation in code.equations:
            if equation.high is not None and equation.high not in code.read:
                violation = outside(variable(equation.high), 0, 0)
                recent = code.facts[max(0, equation.facts - _RECENT_FACTS[0]) : equation.facts]
                if is_impossible_over_reals(code.with_domains(recent, violation), violation):
                    code.fixed[equation.high] = 0

    def _prove_multiple(self, difference: Polynomial, modulus: int) -> None:
        """That the difference is a multiple of the modulus, or zero if that is 0."""
        self._prove_dropped_zero(set(self._rewritten(difference, modulus).variables))
        residual = self._rewritten(difference, modulus)
        if not residual:
            return
        if not modulus:
            self._rule_out(outside(residual, 0, 0), "the result is wrong")
            return
        # A unit multiple with small coefficients is often zero outright, which is far easier to show.
        units = {pow(c, -1, modulus) for _, c in residual.terms if gcd(c, modulus) == 1} | {1}
        scaled = ((residual * unit).centred(modulus) for unit in sorted(units))
        smallest = min(scaled, key=lambda each: max(abs(c) for _, c in each.terms))
        with suppress(NotProvedError):
            if self._counterexample(self._code.facts, outside(smallest, 0, 0)) is None:
                return
        self._blame_dropped_word()
        self._rule_out(f"(not (= (mod {term(smallest)} {modulus}) 0))", "the result is not congruent")

    def _prove_dropped_zero(self, relevant: Container[int | None]) -> None:
        """Records as zero each of these carries and high words that the code drops and that cannot be set."""
        code = self._code
        for equation in code.equations:
            if (
                equation.high is not None
                and equation.high in relevant
                and equation.high not in {*code.read, *code.fixed}
            ):
                dropped = variable(equation.high)
                model = self._counterexample(code.facts[: equation.facts], outside(dropped, 0, 0))
                if model is None:
                    code.fixed[equation.high] = 0
                elif self._suspect is None:
                    self._suspect = ("a dropped carry can be set", model)

    def _rewritten(self, linear: Polynomial, modulus: int, keep_wrapped: bool = False) -> Polynomial:
        """Undoes the equations from last to first. Each step adds a multiple of one, so keeps the value.

        `keep_wrapped` stops at words whose carry is dropped and may be set: only their range is of use.
        """
        code = self._code
        coefficients = dict(linear.terms)
        accounted = {None, *code.read, *code.fixed}
        for each in reversed(code.equations):
            if keep_wrapped and each.high not in accounted:
                continue
            factor = coefficients.get((each.low,), 0)
            if each.low in code.fixed and each.high is not None:
                factor = coefficients.get((each.high,), 0) // each.weight
            left = [((each.low,), 1)] + ([] if each.high is None else [((each.high,), each.weight)])
            for monomial, c in (*each.value.terms, *((monomial, -c) for monomial, c in left)):
                coefficients[monomial] = coefficients.get(monomial, 0) + factor * c
        result = Polynomial.of(coefficients.items()).substitute(
            lambda number: Polynomial.constant(code.fixed[number]) if number in code.fixed else variable(number)
        )
        return result.centred(modulus) if modulus else result

    def _in_remainders(self, linear: Polynomial) -> Polynomial:
        """A positive multiple of it, with the used carries written out. Montgomery's digits keep their ranges."""
        coefficients = {monomial: Fraction(c) for monomial, c in linear.terms}
        for each in reversed(self._code.equations):
            left = {each.low: 1} | ({} if each.high is None else {each.high: each.weight})
            solved = each.low if each.high is None or each.high not in self._code.read else each.high
            if factor := coefficients.get((solved,), Fraction()) / left[solved]:
                for monomial, c in (*each.value.terms, *(((x,), -c) for x, c in left.items())):
                    coefficients[monomial] = coefficients.get(monomial, Fraction()) + factor * c
        scale = lcm(*(each.denominator for each in coefficients.values()))
        return Polynomial.of((monomial, int(c * scale)) for monomial, c in coefficients.items())

    def _rule_out(self, violation: str, problem: str, known: int | None = None) -> None:
        if (model := self._counterexample(self._code.facts[:known], violation)) is not None:
            self._blame_dropped_word()
            self._refute(problem, model)
            problem = self._suspect[0] if self._suspect else problem
            raise NotProvedError(Status.UNKNOWN, f"cannot rule out that {problem}")

    def _counterexample(self, facts: list[str], violation: str) -> Model | None:
        """Most goals follow from the last few facts. Leaving facts out is sound, and far quicker."""
        code = self._code
        for count in _RECENT_FACTS:
            if count < len(facts):
                recent = code.with_domains(facts[-count:], violation)
                if is_impossible_over_reals(recent, violation):
                    return None
        return counterexample(code.with_domains(facts, violation), violation)

    def _blame_dropped_word(self) -> None:
        if self._suspect:
            self._refute(*self._suspect)

    def _refute(self, problem: str, model: Model) -> None:
        """Products are opaque to the solver, so its model counts only if real operands fail too."""
        hint = [operand.evaluate(lambda number: model.get(number, 0)) for operand in self._code.operands]
        if witness := search_witness(self._step, hint):
            raise WitnessFound(problem, witness)


def _polynomial_of(claim: Claim) -> Polynomial:
    return claim.polynomial if isinstance(claim, Equals | Congruent | Quotient) else Polynomial()
