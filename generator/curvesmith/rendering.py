"""The Jinja environment of the templates, and the filters that write C."""

import textwrap
from collections.abc import Sequence
from dataclasses import fields
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context

from curvesmith import notation
from curvesmith.ir.field import Routine
from curvesmith.ir.formula import Parameter
from curvesmith.ir.lanes import LaneParameter, LaneRoutine
from curvesmith.ir.word import to_words
from curvesmith.resources import resource_folder

_COMMENT_WIDTH = 96


def prototype(routine: Routine) -> str:
    result = "void" if routine.returns is None else "word"
    return f"{result} {routine.name}({', '.join(map(_declaration, routine.parameters))})"


def _declaration(parameter: Parameter) -> str:
    if parameter.type == "flag":
        return f"word {parameter.name}"
    return f"{'' if parameter.is_output else 'const '}{parameter.type} *{parameter.name}"


def lane_prototype(routine: LaneRoutine) -> str:
    def declaration(each: LaneParameter) -> str:
        if not each.storage:
            return f"word {each.name}"
        declarator = f"{each.name}[{each.count}]" if each.count > 1 else f"*{each.name}"
        return f"{'' if each.is_output else 'const '}{each.storage.name} {declarator}"

    return f"void {routine.name}({', '.join(map(declaration, routine.parameters))})"


def block_comment(*paragraphs: str) -> str:
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, _COMMENT_WIDTH) or [""]]
    if len(lines) == 1:
        return f"/* {lines[0]} */"
    return "\n".join(["/*", *(f" * {line}".rstrip() for line in lines), " */"])


def literal(value: int) -> str:
    return str(value) if value < 10 else f"{value:#x}u"


def braces(items: Sequence[str]) -> str:
    return "{" + ", ".join(items) + "}"


def words_initializer(value: int, count: int, word_bits: int) -> str:
    """A negative value is written in two's complement."""
    return braces([literal(word) for word in to_words(value, count, word_bits)])


def limbs_initializer(values: Sequence[int], count: int, word_bits: int) -> str:
    """Of a struct whose one member is `limbs[len(values)][count]`."""
    return braces([braces([words_initializer(value, count, word_bits) for value in values])])


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(resource_folder("templates")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        integer=notation.integer,
        upper_bound=notation.upper_bound,
        comment=block_comment,
        prototype=prototype,
        lane_prototype=lane_prototype,
        words=pass_context(lambda context, value, count: words_initializer(value, count, context["word_bits"])),
        limbs=pass_context(lambda context, values, count: limbs_initializer(values, count, context["word_bits"])),
    )
    return environment


def render(template: str, *views: Any) -> str:
    """A template can read the members of these dataclasses, and nothing else."""
    return (
        _environment()
        .get_template(template)
        .render({x.name: getattr(each, x.name) for each in views for x in fields(each)})
    )
