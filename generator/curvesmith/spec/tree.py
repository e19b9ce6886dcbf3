"""YAML to plain text, lists and mappings, with the place of every key.

PyYAML's loaders guess types (`0123` becomes 83) and let a repeated key win, so this reads its events.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import yaml

from curvesmith.errors import Place, SpecError
from curvesmith.spec.limits import MAX_DEPTH, MAX_NODES

Node = str | list["Node"] | dict[str, "Node"]
KeyPath = tuple[str | int, ...]
Position = tuple[str, int, int]
"""A file, a line and a column."""

# OpenSSL ends each line of a long number with a colon, which YAML would take for a key.
_WRAPPED_HEX_LINE = re.compile(r"(?m)(?<=[0-9a-fA-F]{2}:[0-9a-fA-F]{2}):[ \t]*$")
_NULLS = ("~", "null")
_CASE_SENSITIVE_KEYS = ("constants",)


@dataclass
class Places:
    file: str
    positions: dict[KeyPath, Position] = field(default_factory=dict)
    moved: dict[KeyPath, KeyPath] = field(default_factory=dict)  # of a derived spec: where its keys came from

    def of(self, *path: str | int) -> Place:
        """A key that is absent is placed at the nearest key around it."""
        path = next(((*new, *path[len(old) :]) for old, new in self.moved.items() if path[: len(old)] == old), path)
        present = path
        while present and present not in self.positions:
            present = present[:-1]
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:40]}" for part in path)
        return Place(*self.positions.get(present, (self.file, 1, 1)), key.removeprefix("."))


def read_tree(text: str, file: str) -> tuple[Node, Places]:
    text = _WRAPPED_HEX_LINE.sub("", text)
    try:
        reader = _Reader(_events(_with_spaces_for_tabs(text)), Places(file))
        return reader.document(), reader.places
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line, column = (mark.line + 1, mark.column + 1) if mark else (1, 1)
        raise SpecError(Place(file, line, column, ""), f"not valid YAML: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise SpecError(Place(file, line, 1, ""), "not a text file: it holds a control character") from None


def key_under(path: KeyPath, typed: str) -> str:
    return typed.strip() if path == _CASE_SENSITIVE_KEYS else re.sub(r"[\s-]+", "_", typed.strip().lower())


def _events(text: str) -> Iterator[yaml.Event]:
    loader = yaml.SafeLoader(text)
    try:
        while loader.check_event():
            yield loader.get_event()  # type: ignore[no-untyped-call]
    except (ValueError, OverflowError):  # PyYAML hands an escape to chr and a version to int, unchecked.
        problem = "the number in this escape or directive is too large"
        raise yaml.MarkedYAMLError(problem=problem, problem_mark=loader.get_mark()) from None


def _with_spaces_for_tabs(text: str) -> str:
    """Tabs that indent are left for YAML to refuse if other lines use spaces: their depth is unclear."""
    if re.search(r"(?m)^\t* +[^\s#]", text):
        return re.sub(r"(?m)(?<=\S)[ \t]+|^[ \t]+(?=#|$)", lambda run: run[0].replace("\t", " "), text)
    return text.replace("\t", "  ")


class _Reader:
    def __init__(self, events: Iterator[yaml.Event], places: Places) -> None:
        self._events = events
        self.places = places
        self._anchors: dict[str | None, tuple[Node, int]] = {}
        self._nodes = 0

    def document(self) -> Node:
        documents: list[Node] = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (node := self._node(event, ())):
                if documents:
                    raise self._error(event, (), "a spec is one YAML document, and a second starts here")
                documents.append(node)
        return documents[0] if documents else {}

    def _node(self, event: yaml.Event, path: KeyPath) -> Node:
        self._count(event, path, 1)
        before = self._nodes
        node: Node
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, path, f"the alias *{event.anchor} has no anchor before it")
            node, size = self._anchors[event.anchor]
            self._count(event, path, size)
            return node
        if isinstance(event, yaml.ScalarEvent):
            node = "" if event.value in _NULLS and not event.style else event.value
        elif len(path) >= MAX_DEPTH:
            raise self._error(event, path, f"passes the limit of {MAX_DEPTH} levels of nesting")
        elif isinstance(event, yaml.SequenceStartEvent):
            node = self._sequence(path)
        else:
            node = self._mapping(path)
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            self._anchors[event.anchor] = (node, self._nodes - before)
        return node

    def _sequence(self, path: KeyPath) -> list[Node]:
        items: list[Node] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            self.places.positions[*path, len(items)] = self.places.file, *_position(event)
            items.append(self._node(event, (*path, len(items))))
        return items

    def _mapping(self, path: KeyPath) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, path, "a key must be a name; quote text that starts with { or [")
            key = key_under(path, event.value)
            if key in entries:
                first = self.places.of(*path, key).line
                raise self._error(event, (*path, key), f"repeated key; it first stands on line {first}")
            self.places.positions[*path, key] = self.places.file, *_position(event)
            entries[key] = self._node(next(self._events), (*path, key))
        return entries

    def _count(self, event: yaml.Event, path: KeyPath, nodes: int) -> None:
        self._nodes += nodes
        if self._nodes > MAX_NODES:
            raise self._error(event, path, f"passes the limit of {MAX_NODES} values, with aliases expanded")

    def _error(self, event: yaml.Event, path: KeyPath, problem: str) -> SpecError:
        return SpecError(Place(self.places.file, *_position(event), self.places.of(*path).key), problem)


def _position(event: yaml.Event) -> tuple[int, int]:
    mark = event.start_mark
    return (mark.line + 1, mark.column + 1) if mark else (1, 1)
