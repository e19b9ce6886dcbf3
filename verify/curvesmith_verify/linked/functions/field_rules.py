"""What the routines of the field do, as their `formula` claims say."""

from curvesmith.ir.field import Routine
from curvesmith.ir.formula import RETURN, Formula
from curvesmith_verify.algebra.evaluation import Evaluator
from curvesmith_verify.linked.binary.maps import squarings_by
from curvesmith_verify.linked.functions.calls import Call
from curvesmith_verify.linked.functions.diagrams import Bit, Word
from curvesmith_verify.linked.functions.elements import Element, Unknown
from curvesmith_verify.linked.functions.numbers import Numbers, padded
from curvesmith_verify.linked.functions.path import Byte, Path, bytes_of


class FieldRules:
    def __init__(self, numbers: Numbers) -> None:
        self._numbers, self._field, premises = numbers, numbers.field, numbers.library.premises
        self._constants = {x: self._field.constant(self._field.numbers(*y)) for x, y in premises.constants.items()}
        self._functions = {"norm": self._field.norm, "tr": self._field.trace}
        self._powers: dict[Unknown, Bit] = {}  # the root of unity to the power of a bit

    def apply(self, routine: Routine, call: Call) -> None:
        if routine.name in ("fe_from_integers", "fe_to_integers"):
            self._convert(routine, call)
        else:
            self.evaluate(self._numbers.library.formulas[routine.name], call)

    def evaluate(self, formula: Formula, call: Call) -> None:
        numbers, path = self._numbers, call.path
        sizes = {"fe": numbers.size, "base": numbers.coefficient_size}
        pairs = [*zip(formula.parameters, call.arguments, strict=True)]
        inputs = [
            call.flag(y) if x.type == "flag" else numbers.element(path, call.read(y, sizes[x.type], x.type))
            for x, y in pairs
            if not x.is_output
        ]
        if (special := self._in_a_root(formula.name, path, inputs)) is not None:
            outputs: list[Element | Word] = [special]
        else:
            given = (path.decide(each) if isinstance(each, int) else each for each in inputs)
            evaluator = Evaluator(
                {"": formula}, self._constants, self._integer, lambda a: numbers.is_zero(path, a), self._functions
            )
            outputs = [x if isinstance(x, Element) else (int(x),) for x in evaluator.run("", *given).values()]
        if RETURN in formula.outputs():
            flag = outputs.pop()
            assert isinstance(flag, tuple)
            call.result = flag
        for (parameter, address), value in zip((x for x in pairs if x[0].is_output), outputs, strict=True):
            assert isinstance(value, Element)
            call.write(address, numbers.stored(value, sizes[parameter.type]), parameter.type)

    def _integer(self, value: int) -> Element:
        return self._field.integer(value % self._numbers.library.premises.stated.prime)

    def squarings(self, call: Call) -> None:
        (result, _, operand), size = call.arguments, self._numbers.coefficient_size
        count = squarings_by(call, self._numbers.library)
        a = self._numbers.element(call.path, call.read(operand, size, "base"))
        call.write(result, self._numbers.stored(a.power(1 << count), size), "base")

    def _convert(self, routine: Routine, call: Call) -> None:
        """An integer may have fewer words than a coefficient."""
        numbers, path, size = self._numbers, call.path, routine.word_bits // 8
        given, result = call.read(call.arguments[1], numbers.size, "fe"), list[Byte | None]([None] * numbers.size)
        cells = routine.stores if routine.name == "fe_to_integers" else routine.loads
        starts = ((x, x.index * numbers.coefficient_size) for x, _ in sorted(cells, key=lambda x: x[0].index))
        places = [slice(start, start + x.words * size) for x, start in starts]
        if routine.name == "fe_to_integers":
            for place, word in zip(places, numbers.integers.least(path, numbers.element(path, given)), strict=True):
                result[place] = bytes_of(padded(word, 8 * (place.stop - place.start)), place.stop - place.start)
        else:
            words = [path.word(given[each], 0) for each in places]
            result[:] = numbers.stored(numbers.integers.element(path, words, self._field.numbers.base_size - 1))
        call.write(call.arguments[0], result, "fe")

    def any_square(self, path: Path) -> Element:
        """Other than 0, in F_p. If p - 1 = q 2^s, its root is one of order q times a power of the root of unity."""
        p = self._field.numbers.p
        twos = (p - 1) & (1 - p)
        root, step = self._field.of(Unknown((p - 1) // twos)), -pow((p - 1) // twos, -1, twos)
        for i, bit in enumerate(path.bits.fresh(twos.bit_length() - 1)):
            self._powers[power := Unknown(twos)] = bit
            path.bits.digits.add(bit)
            root *= self._field.of(power, step << i)
        return root * root

    def _in_a_root(self, name: str, path: Path, inputs: list[Bit | Element]) -> Element | Word | None:
        """The steps of Tonelli and Shanks, without a path for each outcome of their tests."""
        field = self._field
        match name, inputs:
            case "base_is_one", [Element() as a] if a.constant is None:
                known = (bit for x, bit in self._powers.items() if a == field.of(x, x.order // 2))
                return (path.bits.negation(bit),) if (bit := next(known, None)) else _open_flag(path)
            case "base_select", [int(flag), Element() as a, Element() as b] if flag not in (0, 1):
                power = next((x for x, bit in self._powers.items() if path.bits.negation(bit) == flag), None)
                unit = self._constants.get("root_of_unity", field.one)
                for i in range(power.order.bit_length() if power else 0):
                    if power and a * unit == b:
                        return a * field.of(power, 1 << i)
                    unit *= unit
                return field.anything()
        return None


def _open_flag(path: Path) -> Word:
    path.bits.digits.update(flag := path.anything(1))
    return flag
