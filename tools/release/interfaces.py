"""Lists what users' programs can name, as lines of text. A later release may add lines, and must keep each."""

import ast
import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any

from typer.main import get_command

from curvesmith import api
from curvesmith.cli.main import app
from curvesmith.components.registry import known_words
from curvesmith.spec.document import shipped_specs
from curvesmith.spec.editors import json_schema
from curvesmith.spec.tuning import Choices
from curvesmith.targets.registry import TARGETS

_C_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_C_DECLARATION = re.compile(
    r"^(?:void|int|size_t) \w+\([^;]*;|^enum [^;]*;|^typedef struct \{[^}]*secret[^}]*\}.*", re.M
)
# The sizes of work space and of stack may change. A caller has them from the header, and stores nothing by them.
_C_SIZE = re.compile(r"^#define \w+_(?:FIELD|SCALAR|POINT|COMPRESSED|SEED|SCHNORR|DER_MAX|CHAIN)_\w+ .*\S", re.M)
_RUST_ITEM = re.compile(
    r"^(impl\b[^{]*)|^ *(pub (?:unsafe )?(?:fn [^{]*|(?:const|enum|struct) \w+))|^    ([A-Z]\w+),$", re.M
)


def generator_interface() -> Iterator[str]:
    commands: Any = get_command(app)
    for name, command in commands.commands.items():
        for place, each in enumerate(command.params):
            is_option = each.param_type_name == "option"
            forms = [f"{x} VALUE" if not each.is_flag else x for x in each.opts] if is_option else [f"argument {place}"]
            yield from (f"curvesmith {name} {form}" for form in forms)
        yield f"curvesmith {name} requires {sorted(each.name for each in command.params if each.required)}"
    for name in api.__all__:
        member = getattr(api, name)
        if inspect.isfunction(member):
            for place, each in enumerate(inspect.signature(member).parameters.values()):
                position = "by name" if each.kind is each.KEYWORD_ONLY else f"at {place}"
                yield f"api.{name} takes {each.name} {position}" + f", by default {each.default!r}" * (
                    each.default is not each.empty
                )
        else:
            yield from (f"api.{name} is a {each.__name__}" for each in member.__mro__)
    yield from (f"api.Library.{name}" for name in api.Library.__annotations__ if name[0] != "_")
    yield from (f"spec key {each}" for each in _keys(json_schema(known_words())))
    yield from (f"tuning key {each}" for each in Choices.model_fields)
    yield from (f"target {each}" for each in TARGETS)
    yield from (f"shipped spec {each}" for each in shipped_specs())


def library_interface(files: Mapping[str, str]) -> Iterator[str]:
    """Of the headers, and of the bindings if there are any."""
    for path, text in files.items():
        if path.startswith("include/"):
            code = _C_COMMENT.sub("", text)
            yield from (
                f"{path}: {' '.join(each.split())}" for x in (_C_DECLARATION, _C_SIZE) for each in x.findall(code)
            )
        elif path.endswith("__init__.py"):
            yield from _python_names(ast.parse(text).body, "python: ")
        elif path == "rust/lib.rs":
            yield from (f"rust: {' '.join(''.join(each).split())}" for each in _RUST_ITEM.findall(text))


def _keys(schema: Any) -> Iterator[str]:
    for model in (schema, *schema["$defs"].values()):
        for key, value in model.get("properties", {}).items():
            yield key
            for choices in (value, *value.get("anyOf", ())):
                listed = choices.get("items", choices)
                yield from (f"{key}: {x}" for x in (*listed.get("enum", ()), *filter(None, [listed.get("const")])))


def _python_names(body: list[ast.stmt], scope: str) -> Iterator[str]:
    for each in body:
        if isinstance(each, ast.FunctionDef) and not re.match("_[a-z]", each.name):
            yield f"{scope}{each.name}({', '.join(x.arg for x in each.args.args)})"
        elif isinstance(each, ast.ClassDef) and each.name[0] != "_":
            yield f"{scope}class {each.name}"
            yield from _python_names(each.body, f"{scope}{each.name}.")
