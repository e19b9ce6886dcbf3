"""Lowers a formula to a routine in the field IR, line by line."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from curvesmith.fields.arithmetic import SaturatedArithmetic
from curvesmith.fields.binary.arithmetic import BinaryArithmetic, BinaryRepresentation, BinaryTower
from curvesmith.fields.fused import FusedArithmetic, Style
from curvesmith.fields.montgomery import Montgomery
from curvesmith.fields.representation import Arithmetic, Form, Representation, form_of
from curvesmith.fields.saturated import Saturated
from curvesmith.fields.sharing import SharingArithmetic, Uses
from curvesmith.fields.tower import AnyTower, Forms, PrimeTower, evaluate, tower_over
from curvesmith.fields.unsaturated import UnsaturatedArithmetic
from curvesmith.ir.expression import Apply, Expression
from curvesmith.ir.field import Cell, FieldMeaning, Line, Routine, Value
from curvesmith.ir.formula import RETURN, Element, Formula, Parameter, Statement
from curvesmith.ir.polynomial import Polynomial
from curvesmith.ir.recorder import Recorder

MOST_OPERANDS = 5
"""Of a kernel that is a function."""


@dataclass(frozen=True)
class FieldCode:
    """One way to implement a field."""

    representation: Representation
    modulus: tuple[int, ...]
    karatsuba: bool = False
    style: Style = Style.LAZY
    shares_sums: bool = False  # as in fields/sharing.py

    @property
    def degree(self) -> int:
        return len(self.modulus) - 1

    @property
    def is_binary(self) -> bool:
        return isinstance(self.representation, BinaryRepresentation)

    def meaning(self, constants: dict[str, Element]) -> FieldMeaning:
        own = self.representation
        if isinstance(own, BinaryRepresentation):
            return FieldMeaning(2, self.modulus, own.radix, constants, own.polynomial)
        return FieldMeaning(own.base_modulus, self.modulus, own.radix, constants)

    def arithmetic(self, recorder: Recorder) -> tuple[Arithmetic, AnyTower]:
        """Of the base field, and of the whole."""
        own = self.representation
        if isinstance(own, BinaryRepresentation):
            binary = BinaryArithmetic(own, recorder, self.karatsuba)
            return binary, BinaryTower(binary, self.karatsuba) if self.degree > 1 else PrimeTower(binary)
        base: Arithmetic
        if not isinstance(own, Saturated):
            base = UnsaturatedArithmetic(own, recorder)
        elif self.style is Style.LAZY:
            base = (SharingArithmetic if self.shares_sums else SaturatedArithmetic)(own, recorder)
        else:
            base = FusedArithmetic(own, recorder, self.style)
        return base, tower_over(base, self.modulus, self.karatsuba)

    def for_long_formulas(self) -> "FieldCode":
        """With the same stored values. Each kernel is a call, so no sum has more terms than a call has registers."""
        machine = self.representation.machine
        own = replace(self.representation, machine=replace(machine, most_terms=machine.most_terms or MOST_OPERANDS))
        if not isinstance(own, Montgomery) or self.style is not Style.LAZY or machine.is_eager:
            return replace(self, representation=own)
        return replace(self, representation=replace(own, estimates_quotients=True), karatsuba=True, shares_sums=True)

    def lower(self, formula: Formula, constants: dict[str, Element]) -> Routine:
        return _Lowering(self, formula, constants).routine()

    def cells(self, parameter: Parameter) -> list[Cell]:
        if parameter.type == "flag":
            return [Cell(parameter.name, parameter.name, 0, 0, 1, 1)]
        limbs, maximum = self.representation.limbs, self.representation.stored_max
        degree = 1 if parameter.type == "base" else self.degree
        return [
            Cell(
                parameter.name,
                variable,
                index,
                (position * degree + index) * limbs,
                limbs,
                maximum,
                self.representation.spacing,
            )
            for position, variable in enumerate(parameter.variables)
            for index in range(degree)
        ]


class _Lowering:
    def __init__(self, code: FieldCode, formula: Formula, constants: dict[str, Element]) -> None:
        self._code = code
        self._formula = formula
        self._field = code.representation
        self._recorder = Recorder()
        self._base, self._tower = code.arithmetic(self._recorder)
        self._sharing = self._base if isinstance(self._base, SharingArithmetic) else None
        self._constants = constants
        self._stored_coefficients: Counter[str] = Counter()
        self._names: dict[str, Forms] = {
            name: tuple(map(self._base.constant, element)) for name, element in constants.items()
        }

    @cached_property
    def _uses(self) -> Uses:
        return Uses(self._formula, self._constants)

    def routine(self) -> Routine:
        formula = self._formula
        cells = {each: self._cells(each) for each in formula.parameters}
        loads = [
            (cell, self._recorder.input(cell.max, cell.spacing))
            for each in cells
            if not each.is_output
            for cell in cells[each]
        ]
        for variable in dict.fromkeys(cell.variable for cell, _ in loads):
            self._names[variable] = self._padded([form_of(v) for cell, v in loads if cell.variable == variable])
        outputs = formula.outputs()
        self._stored_coefficients = Counter(
            cell.variable for each in cells for cell in cells[each] if cell.variable in outputs
        )
        lines = tuple(self._line(each, each.target in outputs) for each in formula.statements)
        stores = [
            (cell, self._value_of(self._names[cell.variable][cell.index]))
            for each in cells
            for cell in cells[each]
            if cell.variable in outputs
        ]
        returns = self._value_of(self._names[RETURN][0]) if RETURN in outputs else None
        bits = self._field.machine.word_bits
        return Routine(
            formula.name, formula.summary, formula.parameters, tuple(loads), lines, tuple(stores), returns, bits
        )

    def _cells(self, parameter: Parameter) -> list[Cell]:
        """The integers that the two conversions give and take are in whole words, whatever an element's limbs are."""
        conversion = "to_integers" if parameter.is_output else "from_integers"
        are_integers = any(getattr(each.expression, "function", "") == conversion for each in self._formula.statements)
        cells = self._code.cells(parameter)
        return [replace(x, max=self._field.capacity, spacing=None) if are_integers and x.spacing else x for x in cells]

    def _line(self, statement: Statement, is_output: bool) -> Line:
        limit = self._field.stored_max if is_output else self._field.operand_max
        match statement.expression:
            case Apply("zero" | "both" | "not" as function, arguments):
                result = self._padded([form_of(self._flag(function, arguments))])
            case Apply("select", (flag, a, b)):
                result = self._select(self._flag_value(flag), self._forms(a), self._forms(b), limit)
            case Apply("to_integers", (a,)):
                result = tuple(form_of(self._to_integer(part)) for part in self._forms(a))
            case expression if self._sharing and statement.target in self._uses.summands:
                result = self._names[statement.target] = tuple(map(self._sharing.gathered, self._forms(expression)))
                recorded = tuple(map(self._sharing.as_linear, result))
                return Line(statement.target, statement.text, self._recorder.take_steps(), statement, recorded)
            case expression:
                parts = self._forms(expression)
                stored = self._stored_coefficients.get(statement.target, 0)
                result = tuple(self._settled(part, limit, i < stored) for i, part in enumerate(parts))
        self._names[statement.target] = result
        return Line(statement.target, statement.text, self._recorder.take_steps(), statement, result)

    def _settled(self, form: Form, limit: int, is_output: bool) -> Form:
        """A constant or a mere change of sign stays a form, and costs nothing where it is used."""
        is_simple = form.degree == 0 or (len(form.terms) == form.degree == abs(form.terms[0][1]) == 1)
        if is_simple and not is_output:
            return form
        return form_of(self._base.value(form, min(limit, self._field.product_max) if form.degree == 2 else limit))

    def _forms(self, expression: Expression) -> Forms:
        if isinstance(expression, Apply) and expression.function == "from_integers":
            radix = self._base.constant(self._field.radix)
            return tuple(self._base.multiply(each, radix) for each in self._forms(expression.arguments[0]))
        forms = evaluate(self._tower, self._code.degree, expression, self._names, self._forms)
        return tuple(map(self._sharing.gathered, forms)) if self._sharing and expression in self._uses.shared else forms

    def _select(self, flag: Value, a: Forms, b: Forms, limit: int) -> Forms:
        pairs = [(self._base.value(s, limit), self._base.value(t, limit)) for s, t in zip(a, b, strict=True)]
        return tuple(form_of(self._choose(flag, *pair)) for pair in pairs)

    def _choose(self, flag: Value, a: Value, b: Value) -> Value:
        return self._field.choose(self._recorder, flag, a, b)

    def _flag(self, function: str, arguments: tuple[Expression, ...]) -> Value:
        recorder = self._recorder
        if function == "zero":
            parts = [self._canonical(part) for part in self._forms(arguments[0])]
            return self._field.test_zero(recorder, parts)
        flags = [self._flag_value(argument) for argument in arguments]
        if function == "both":
            return self._choose(flags[0], flags[1], recorder.constant(0))
        return self._choose(flags[0], recorder.constant(0), recorder.constant(1))

    def _flag_value(self, expression: Expression) -> Value:
        return self._value_of(self._forms(expression)[0])

    def _canonical(self, form: Form) -> Value:
        return self._field.canonical(self._recorder, self._base.value(form, self._field.stored_max))

    def _to_integer(self, form: Form) -> Value:
        return self._base.to_integer(self._base.value(form, self._field.stored_max))

    def _value_of(self, form: Form) -> Value:
        (number,) = form.variables
        return self._recorder.values[number]

    def _padded(self, parts: list[Form]) -> Forms:
        return (*parts, *[Polynomial()] * (self._code.degree - len(parts)))
