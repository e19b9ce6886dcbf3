"""Gathers the formulas of one curve in one coordinate system: the fixed ones, and those written from maps."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import files

from curvesmith.derive.rational import Rational
from curvesmith.ir.formula import RETURN, Element, Formula, Formulary, Parameter, read_formulary, substituted
from curvesmith.models.affine import add_affine_forms
from curvesmith.models.map_formulas import MapFormulas
from curvesmith.models.model import Model, RationalModel
from curvesmith.models.mumford import Mumford
from curvesmith.models.pruning import without_zeros

FINITE_DOUBLING = "point_double_finite"


@dataclass(frozen=True)
class GroupCode:
    layouts: dict[str, tuple[str, ...]]
    formulas: dict[str, Formula]
    constants: dict[str, Element]
    aliases: dict[str, str]  # routines that would be no cheaper than another, and so are that one
    general: dict[str, Formula]  # where terms that are 0 on this curve were left out: the formulas with them
    fragments: dict[str, list[str]]  # lines that later formulas may use

    @property
    def entries_are_affine(self) -> bool:
        return self.layouts["entry"] == self.layouts["affine"]

    def only(self, *formulas: Formula) -> "GroupCode":
        """With these in place of its own."""
        return replace(self, formulas={each.name: each for each in formulas}, aliases={})

    def __or__(self, more: "GroupCode") -> "GroupCode":
        return GroupCode(*(vars(self)[key] | vars(more)[key] for key in vars(self)))


def group_code(model: Model, residue_tests: tuple[Rational, ...]) -> GroupCode:
    """`residue_tests` are functions of the spec's even coordinate, whose quadratic character C code needs."""
    constants, book, texts = {**model.constants(), **model.replacements.constants}, fixed_formulas(model), list[str]()
    if isinstance(model, RationalModel):
        written = MapFormulas(model, constants)
        texts += [written.from_xy(), *written.to_xy(), *written.endomorphisms()]
        texts += [written.residue(index, function) for index, function in enumerate(residue_tests)]
    elif isinstance(model, Mumford):
        texts += [*model.point_maps(constants), *model.affine_maps(constants, "entry")]
    read_formulary("\n".join(texts), model.holds, book)
    _replace(model, book, but="entry_from_point")  # The affine layout is read off our lines of that one.
    aliases = add_affine_forms(book)
    _replace(model, book)
    if "point_add_finite" in book.formulas:
        aliases["point_add_distinct"] = "point_add_finite"
    general = _prune(model, book, constants)
    aliases |= _add_partial_forms(book, aliases)
    return GroupCode(book.layouts, book.formulas, constants, aliases, general, book.fragments)


def more_formulas(
    model: Model, group: GroupCode, text: str, constants: dict[str, Element], holds: Callable[[str], bool] | None = None
) -> GroupCode:
    """Only those of the text, which may use the group's layouts and constants, and these."""
    book = read_formulary(text, holds or model.holds, Formulary(dict(group.layouts), {}, dict(group.fragments)))
    _replace(model, book)
    general = _prune(model, book, group.constants | constants)
    return GroupCode(book.layouts, book.formulas, constants, {}, general, book.fragments)


def packed_code(model: Model, group: GroupCode) -> GroupCode:
    """With the formulas that only the lanes have a use for."""
    group |= more_formulas(model, group, _formulas_file(f"{model.name}-packed"), {})
    left_out = [FINITE_DOUBLING] * ("point_double" in model.replacements.formulas)
    # A coordinate that is left out would only leave its lane empty.
    whole = {name: name.removesuffix("_partial") for name in group.formulas if name.endswith("_partial")}
    return replace(
        group,
        formulas={x: y for x, y in group.formulas.items() if x not in (*whole, *left_out)},
        aliases=group.aliases | whole,
    )


def plain_code(model: Model, group: GroupCode) -> GroupCode:
    """The formulas of plain points, whose additions share an inversion."""
    constants, texts = dict(group.constants), [_formulas_file(model.batch_formulas)]
    if isinstance(model, RationalModel):
        texts += MapFormulas(model, constants).plain_forms()
    elif isinstance(model, Mumford):
        texts += model.affine_maps(constants, "plain")
    code = more_formulas(model, group, "\n".join(texts), constants)
    if "point_from_plain" not in code.formulas:
        code.formulas.update({each.name: each for each in _plain_forms(group | code)})
    return code


def _replace(model: Model, book: Formulary, but: str = "") -> None:
    book.formulas.update({x: y for x, y in model.replacements.formulas.items() if x in book.formulas and x != but})


def _prune(model: Model, book: Formulary, constants: dict[str, Element]) -> dict[str, Formula]:
    """Drops unused lines, and in genus 2 the terms that are 0 on this curve. Returns the formulas with those."""
    general = {name: without_zeros(x, ()) for name, x in book.formulas.items()} if isinstance(model, Mumford) else {}
    zeros = [name for name, value in constants.items() if general and not any(value)]
    book.formulas.update({name: without_zeros(each, zeros) for name, each in book.formulas.items()})
    return general


def fixed_formulas(model: Model) -> Formulary:
    return read_formulary(_formulas_file(model.name) + _formulas_file("common"), model.holds)


def _plain_forms(book: GroupCode) -> tuple[Formula, ...]:
    """Where plain points are the (x, y) of the spec's own curve."""
    point, plain = (Parameter("", name, False, book.layouts[name]) for name in ("point", "plain"))
    to_xy, from_xy = book.formulas["point_to_xy"], book.formulas["point_from_xy"]
    return (
        replace(book.formulas["point_denominator"], name="point_plain_denominator"),
        Formula(
            "plain_from_point",
            "r = p, given the inverse of its denominator.",
            (replace(plain, name="r", is_output=True), *to_xy.parameters[2:]),
            tuple(substituted(each, {"x": "r.x", "y": "r.y"}) for each in to_xy.statements),
        ),
        Formula(
            "point_from_plain",
            "r = q.",
            (replace(point, name="r", is_output=True), replace(plain, name="q")),
            tuple(substituted(each, {"x": "q.x", "y": "q.y"}) for each in from_xy.statements if each.target != RETURN),
        ),
    )


def _formulas_file(name: str) -> str:
    return files(__package__).joinpath(f"{name}.formulas").read_text(encoding="utf-8")


def partial_form(book: Formulary, name: str) -> Formula:
    """A result that is only going to be doubled can leave out the coordinates that doubling ignores."""
    needed = _read_by_doubling(book)
    summary = f"As {name}, but sets only {', '.join(needed)}: all that doubling reads."
    return book.formulas[name].restricted_to([f"r.{each}" for each in needed], f"{name}_partial", summary)


def _read_by_doubling(book: Formulary) -> tuple[str, ...]:
    return tuple(each for each in book.layouts["point"] if f"p.{each}" in book.formulas["point_double"].reads())


def _add_partial_forms(book: Formulary, known: dict[str, str]) -> dict[str, str]:
    """Returns the aliases, given those that are `known`."""
    names = ("point_double", "point_add_entry", "point_add_affine")
    if _read_by_doubling(book) == book.layouts["point"]:
        return {f"{name}_partial": known.get(name, name) for name in names}
    book.formulas.update({f"{name}_partial": partial_form(book, name) for name in names})
    return {}
