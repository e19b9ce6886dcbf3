"""Turns a generated Go package into one whose field is math/big. Its procedures stay as they are."""

import re
from collections.abc import Mapping
from pathlib import Path

from curvesmith import pipeline
from curvesmith.emit.folder import install
from curvesmith.ir.expression import Apply, Expression, Integer, Name
from curvesmith.ir.formula import RETURN, Formula
from curvesmith.plan import CurvePlan
from curvesmith.plan.request import Source
from variants import Variant

_FIELD = Path(__file__).with_name("field.go")
_FUNCTION = re.compile(r"^func ([a-z]\w*)(?:\[.*?\])?\((.*?)\).*\{$", re.MULTILINE)
_OPERATORS = {"+": "bigAdd", "-": "bigSub", "*": "bigMul"}
_ON_WORDS = ("fe_from_integers", "fe_to_integers")  # Only the codecs call them, and field.go has its own.
_LARGEST_FACTOR = 16


def write_package(variant: Variant, folder: Path) -> CurvePlan:
    """The package is `folder`/low."""
    settings = ["=".join(each) for each in variant.options]
    plan = pipeline.plan_spec(variant.spec, "portable64", pipeline.NO_TUNING, settings, Source.GO)
    assert isinstance(plan, CurvePlan)
    install(folder, pipeline.render_library(plan))
    (folder / "go.mod").unlink()
    sources = {each: each.read_text(encoding="utf-8") for each in (folder / "low").glob("*.go")}
    headings = {each[1].lower(): each for text in sources.values() for each in _FUNCTION.finditer(text)}
    constants = {name: value[0] for name, value in plan.constants.items()}
    lines = ["package low", 'import "math/big"', f'var modulus *big.Int = bigOf("{plan.curve.field.prime}")']
    lines += [f'var constant_{name} = bigOf("{value}")' for name, value in constants.items()]
    for name, formula in plan.formulas.items():
        if name not in _ON_WORDS and (heading := headings.get(name.replace("_", ""))):
            lines += [heading[0], *_body(formula, [each.split()[0] for each in heading[2].split(", ")], constants), "}"]
    added = {"big_field.go": _FIELD.read_text(encoding="utf-8"), "big_formulas.go": "\n".join(lines)}
    replaced = "|".join(each[1] for text in added.values() for each in _FUNCTION.finditer(text))
    for path, text in sources.items():
        text = re.sub(rf"(?m)^func ({replaced})\(", r"func \1OnWords(", text)
        text = text.replace("{[degree][limbs]word", "{limbs: [degree][limbs]word")
        text = text.replace("type Fe struct {", "type Fe struct {\nvalue *bigInt")
        path.write_text(text, encoding="utf-8")
    for name, text in added.items():
        (folder / "low" / name).write_text(text, encoding="utf-8")
    return plan


def _body(formula: Formula, arguments: list[str], constants: Mapping[str, int]) -> list[str]:
    """Outputs are stored last, since they may be the inputs."""
    known, places = {name: f"constant_{name}" for name in constants}, {}
    for parameter, argument in zip(formula.parameters, arguments, strict=True):
        for variable in parameter.variables:
            places[variable] = argument + variable.removeprefix(parameter.name).lower()
            known[variable] = f"({argument} != 0)" if parameter.type == "flag" else f"{places[variable]}.get()"
    lines = []
    for index, each in enumerate(formula.statements):
        lines += [f"value{index} := {_expression(each.expression, known)}", f"_ = value{index}"]
        known[each.target] = f"value{index}"
    lines += [f"{places[each]}.value = {known[each]}" for each in sorted(formula.outputs() - {RETURN})]
    return lines + [f"return flagOf({known[each]})" for each in formula.outputs() & {RETURN}]


def _expression(tree: Expression, known: Mapping[str, str]) -> str:
    match tree:
        case Integer(value):
            return f"big.NewInt({value})"
        case Name(name):
            return known[name]
        case Apply("*", (Integer(factor), other)) if factor <= _LARGEST_FACTOR:
            return f"bigScale({factor}, {_expression(other, known)})"
    match tree.function, [_expression(each, known) for each in tree.arguments]:
        case "^", [a, "big.NewInt(2)"]:
            return f"bigSquare({a})"
        case "neg", [a]:
            return f"bigSub(bigZero, {a})"
        case "zero", [a]:
            return f"({a}.Sign() == 0)"
        case "not", [a]:
            return f"!{a}"
        case "both", [a, b]:
            return f"({a} && {b})"
        case "select", [flag, a, b]:
            return f"choose({flag}, {a}, {b})"
        case operator, operands:
            return f"{_OPERATORS[operator]}({', '.join(operands)})"
