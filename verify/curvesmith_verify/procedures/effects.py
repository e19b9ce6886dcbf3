"""Guesses what some statements may write. Each write is checked against the guess."""

from collections.abc import Iterator

from curvesmith_verify.procedures.memory import Path
from curvesmith_verify.procedures.syntax import Program, Tree, of_kind

Effect = tuple[str, Path]
"""A variable, and the members on the way from it."""


def _named(place: Tree) -> Iterator[Effect]:
    match place:
        case ("variable", name):
            yield name, ()
        case ("member", base, name):
            yield from ((x, (*path, name)) for x, path in _named(base))
        case ("index" | "view", base, *_):
            yield from _named(base)
        case ("operation", "choose", _, _, *options):
            yield from (each for option in options for each in _named(option))


class Effects:
    def __init__(self, program: Program) -> None:
        self._program, self._of_functions = program, dict[str, list[Effect]]()

    def of_block(self, block: Tree) -> list[Effect]:
        found = [each for _, place, _ in of_kind(block, "assign", "fill") for each in _named(place)]
        found += [(x, (*path, "used")) for _, scratch, *_ in of_kind(block, "take") for x, path in _named(scratch)]
        for _, key, *arguments in of_kind(block, "call"):
            given = dict(zip((each.name for each in self._program.functions[key].parameters), arguments, strict=True))
            found += [(x, start + path) for name, path in self.of_function(key) for x, start in _named(given[name])]
        for _, key, _, job, _ in of_kind(block, "tasks"):
            found += [(x, start + path) for _, path in self.of_function(key) for x, start in _named(job)]
        for _, (kind, name, *_), origin in reversed(of_kind(block, "lend")):
            found += [
                (x, start + y) for own, y in found if (kind, name) == ("variable", own) for x, start in _named(origin)
            ]
        return [*dict.fromkeys(found)]

    def of_function(self, key: str) -> list[Effect]:
        if key not in self._of_functions:
            function = self._program.functions[key]
            written = [each.name for each in function.parameters if each.is_written]
            found = [(name, ()) for name in written] if function.body is None else self.of_block(function.body)
            self._of_functions[key] = [each for each in found if each[0] in written]
        return self._of_functions[key]
