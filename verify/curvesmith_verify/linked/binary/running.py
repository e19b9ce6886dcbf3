"""Follows code whose data are forms. On a path, a form is a word of fresh variables that stands for it."""

from itertools import groupby

from curvesmith_verify.linked.binary.forms import ZERO, Algebra, Form, joined, tabulated
from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.functions.diagrams import Bit, Diagrams, Word, is_run, place_of
from curvesmith_verify.linked.functions.path import Access, Byte, Path, Value, bytes_of, unknown
from curvesmith_verify.linked.functions.steps import Stepper, has_address
from curvesmith_verify.linked.operations import Op, Step
from curvesmith_verify.linked.timing.values import Pointer


class FormStepper(Stepper):
    def __init__(self) -> None:
        super().__init__()
        self.algebra, self.bits = Algebra(), Diagrams()
        self._forms: dict[int, Form] = {}  # by the family of their variables

    def value(self, form: Form, bits: int) -> int | Word:
        if (number := form.constant) is not None:
            return number
        word = self.bits.fresh(bits)
        self._forms[place_of(word[0])[0]] = form
        return word

    def bytes(self, form: Form, size: int) -> list[Byte]:
        return [*bytes_of(self.value(form, 8 * size), size)]

    def form(self, value: Value) -> Form:
        """Most words are runs of variables. A step on a register that holds part of an address may give any bits."""
        if isinstance(value, int):
            return Form.of(value)
        if has_address(value):
            return self.algebra.unknown(object(), 8 * len(value) if isinstance(value, list) else 64)
        if isinstance(value, tuple):
            return self._part(*place_of(value[0]), len(value)) if is_run(value) else joined(map(self._bit, value), 1)
        assert isinstance(value, list)
        if not all(is_run(each) for each in value if isinstance(each, tuple)):
            return joined(map(self.form, value), 8)

        def origin(item: tuple[int, Byte]) -> tuple[int, int] | None:
            family, weight = place_of(item[1][0]) if isinstance(item[1], tuple) else (0, 0)
            return (family, weight - 8 * item[0]) if family else None

        total = ZERO
        for source, items in groupby(enumerate(value), origin):
            run = [*items]
            low, numbers = 8 * run[0][0], bytes(x for _, x in run if isinstance(x, int))
            part = self._part(source[0], source[1] + low, 8 * len(run)) if source else None
            total ^= (Form.of(int.from_bytes(numbers, "little")) if part is None else part) << low
        return total

    def _bit(self, bit: Bit) -> Form:
        if bit < 0:
            return self._part(*place_of(bit), 1)
        return Form.of(bit) if bit in (0, 1) else self.algebra.unknown(("diagram", bit), 1)

    def _part(self, family: int, low: int, bits: int) -> Form:
        if family not in self._forms:
            return self.algebra.unknown(family, low + bits).part(low, bits)
        return self._forms[family].part(low, bits)

    def is_aligned(self, address: Value, size: int) -> bool:
        if isinstance(address, int) or has_address(address):
            return super().is_aligned(address, size)
        return not self.form(address).support % size

    def _pure(self, path: Path, step: Step, operands: list[Value], widths: list[int]) -> Value:
        is_in_bytes = step.op in (Op.EXTRACT, Op.CONCAT) and (step.bits | step.number | widths[0]) % 8 == 0
        if is_in_bytes or any(map(has_address, operands)):
            return super()._pure(path, step, operands, widths)
        return self.value(self.algebra.computed(step.op, step.bits, step.number, *map(self.form, operands)), step.bits)


class FormPath(Path):
    """It can read the program's tables at an address that has a few values."""

    def __init__(self, code: Code, stepper: FormStepper) -> None:
        super().__init__(code, stepper.bits)
        self._stepper = stepper
        self.history: list[Access] = []

    def note(self, access: Access) -> None:
        self.history.append(access)

    def read(self, address: Value, size: int) -> list[Byte]:
        if isinstance(address, int | Pointer) or has_address(address):
            return super().read(address, size)

        def entry(place: int) -> int:
            if not (data := self.code.program.constant(place, size)):
                raise unknown("it may read outside the program's tables")
            return int.from_bytes(data, "little")

        if (form := tabulated(entry, [self._stepper.form(address)])) is None:
            raise unknown("the prover cannot tell which memory it reads")
        return self._stepper.bytes(form, size)
