"""Prints a module's files: the text within each frame."""

from collections.abc import Iterable, Iterator

from curvesmith.backends.c.declarations import PUBLIC, Declarations
from curvesmith.backends.c.functions import Wipes, definition
from curvesmith.backends.c.linking import HEADER, Linking
from curvesmith.backends.c.text import wrapped
from curvesmith.backends.needs import needs_of_signature, needs_of_type
from curvesmith.language.constants import Constant
from curvesmith.language.module import Item, key_of
from curvesmith.language.tree import Function, Table
from curvesmith.language.types import Record

_NO_WIPES = Wipes({}, {})
_KINDS = (Constant, Record, Table, Function)


def _text(paragraphs: Iterable[list[str]]) -> str:
    """A macro without a comment stays with the one before, if that has none either, or a name of the same kind."""
    lines: list[str] = []
    last: list[str] = []
    for paragraph in filter(None, paragraphs):
        stem = paragraph[0].rpartition("_")[0] if len(last) > 1 else "#define"
        is_attached = not last or (
            stem.startswith("#define") and all(x.startswith(stem) for x in (paragraph[0], last[-1]))
        )
        lines, last = [*lines, *[""] * (not is_attached), *paragraph], paragraph
    return "\n".join(lines)


def _items(declarations: Declarations, items: Iterable[Item], wipes: Wipes) -> Iterator[list[str]]:
    def order(item: Item) -> tuple[int, bool, str]:
        is_plain = isinstance(item, Constant) and not item.doc and not item.formula
        return _KINDS.index(type(item)), not is_plain, item.name * is_plain

    for item in sorted(items, key=order):
        match item:
            case Constant():
                yield declarations.definition(item)
            case Record():
                yield declarations.record(item)
            case Table():
                yield declarations.table(item)
            case Function():
                yield definition(declarations, item, wipes)


def unit_text(linking: Linking, name: str, wipes: Wipes) -> str:
    declarations = Declarations(linking, name)
    includes = [f'#include "{linking.prefix}_{each}.h"' for each in sorted(["procedures", *linking.includes(name)])]
    items = _items(declarations, linking.contents[name].values(), wipes)
    return _text([declarations.comment(linking.units[name].doc), includes, *items]) + "\n"


def shared_data(linking: Linking) -> str:
    """The constants and types of the header that all units share."""
    items = (each for each in linking.contents[HEADER].values() if not isinstance(each, Function))
    return _text(
        _items(
            Declarations(linking, HEADER),
            (x for x in items if not (isinstance(x, Constant) and x.is_public)),
            _NO_WIPES,
        )
    )


def shared_helpers(linking: Linking) -> str:
    functions = (each for each in linking.contents[HEADER].values() if isinstance(each, Function))
    return _text(_items(Declarations(linking, HEADER), functions, _NO_WIPES))


def linked_names(linking: Linking) -> list[str]:
    return [linking.name_of(each, HEADER) for each in linking.linked]


def prototypes(linking: Linking) -> str:
    declarations, paragraphs = Declarations(linking, HEADER), []
    for unit in linking.units:
        own = [each for each in linking.linked if each.unit and each.unit.name == unit]
        paragraphs += [[f"/* {linking.prefix}_{unit}.c */"]] * bool(own)
        for each in own:
            heading = (
                f"extern {declarations.table_heading(each)}" if isinstance(each, Table) else declarations.heading(each)
            )
            paragraphs.append([*declarations.comment(each.doc), *wrapped(f"{heading};")])
    return _text(paragraphs)


def public_items(linking: Linking, header: str = "") -> list[Item]:
    """What a header for applications declares: each item after the constants and types that it needs."""
    found: dict[object, Item] = {}
    for item in linking.module.public:
        export = item.declaration.export if isinstance(item, Function) else None
        if (export.header if export else "") == header:
            needs = (
                needs_of_signature(item)
                if isinstance(item, Function)
                else needs_of_type(item)
                if isinstance(item, Record)
                else ()
            )
            for each in (*(x for x in needs if x.is_public and not header), item):
                found.setdefault(key_of(each), each)
    return [*found.values()]


def public_text(linking: Linking, header: str = "") -> str:
    declarations = Declarations(linking, PUBLIC)

    def paragraph(item: Item) -> list[str]:
        if isinstance(item, Function):
            return [*declarations.documentation(item), *wrapped(f"{declarations.heading(item)};")]
        return next(_items(declarations, [item], _NO_WIPES))

    # A lifted constant may be one that the outer module has published already.
    module, items = linking.module, public_items(linking, header)
    known = {*map(module.outer.symbol, module.outer.public)} if module.outer else set()
    return _text(paragraph(each) for each in items if module.symbol(each) not in known)
