"""Lowers a formula for as many calls at once as there are lanes."""

from collections.abc import Collection, Mapping

from curvesmith.fields.representation import Form
from curvesmith.fields.tower import Forms, evaluate
from curvesmith.ir.expression import Apply, Name, names_in
from curvesmith.ir.formula import Element, Formula, Parameter, Statement
from curvesmith.ir.lanes import Kind, LaneParameter, LaneRoutine
from curvesmith.lanes.forms import LaneForms
from curvesmith.lanes.records import InLimbs, InWords, Layout, LimbLowering, Pack


class SideBySide(LimbLowering):
    @property
    def calls(self) -> int:
        return self.lanes

    def layout(self, parameter: Parameter, in_words: Collection[str] = ()) -> Layout:
        if parameter.name in in_words:
            return InWords(self.field, self.words, False)
        return InLimbs(self.field, self.field.limbs.carried)

    def lower(self, formula: Formula, constants: Mapping[str, Element], in_words: Collection[str] = ()) -> LaneRoutine:
        forms = LaneForms(self.field, is_urgent=False)
        constants = formula.constants_among(constants)
        names = {name: tuple(map(forms.constant, element)) for name, element in constants.items()}
        records = {each: self.layout(each, in_words) for each in formula.parameters if each.type != "flag"}
        homes = {name: (each, index) for each in records for index, name in enumerate(each.variables)}
        results: dict[Parameter, dict[int, Pack]] = {each: {} for each in records}
        for line in formula.statements:
            forms.b.note = line.text
            for name in (each for each in names_in(line.expression) if each not in names and each in homes):
                parameter, index = homes[name]
                names[name] = tuple(map(forms.variable, records[parameter].load(forms.f, parameter, index)))
            names[line.target] = self._result(forms, line, names)
            if line.target in homes:
                parameter, index = homes[line.target]
                pack = tuple(map(forms.value, names[line.target]))
                if parameter.name not in in_words:
                    pack = tuple(forms.f.fitted(each, self.field.limbs.carried) for each in pack)
                    names[line.target] = tuple(map(forms.variable, pack))
                results[parameter][index] = pack
                records[parameter].store(forms.f, parameter, results[parameter], index)
        parameters = (
            records[x].describe(x) if x in records else LaneParameter(x.name, Kind.MASK) for x in formula.parameters
        )
        name, lanes, ops = self.name_of(formula.name), self.field.lanes, forms.b.finish()
        return LaneRoutine(name, formula.summary, lanes, lanes, tuple(parameters), ops, formula, constants)

    def _result(self, forms: LaneForms, line: Statement, names: Mapping[str, Forms]) -> Forms:
        def settled(form: Form) -> Form:
            """A constant, or a small multiple of one number, costs nothing until it is used."""
            is_simple = form.degree == 0 or len(form.terms) == form.degree == 1
            return form if is_simple else forms.variable(forms.value(form))

        match line.expression:
            case Apply("select", (Name(flag), *arms)):
                first, second = (map(forms.value, evaluate(forms.tower, self.field.degree, x, names)) for x in arms)
                pairs = zip(first, second, strict=True)
                chosen = (tuple(forms.b.select(flag, s, t) for s, t in zip(x, y, strict=True)) for x, y in pairs)
                return tuple(map(forms.variable, chosen))
        return tuple(map(settled, evaluate(forms.tower, self.field.degree, line.expression, names)))
