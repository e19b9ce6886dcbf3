"""Checks that the types of the vector routines meet each other, and those of the scalar routines."""

from collections.abc import Sequence

from curvesmith.ir.expression import Name
from curvesmith.ir.field import Routine
from curvesmith.ir.formula import Formula
from curvesmith.ir.lanes import LaneRoutine, Storage
from curvesmith_verify.code.call import cell_words
from curvesmith_verify.smt.verdict import require
from curvesmith_verify.vectors.graph import ONES

COPIES = ("_load", "_store")
"""How the name of a routine ends that only changes the form in which its operand is kept."""


def prove_copy(formula: Formula) -> None:
    result, source = formula.parameters
    wanted = [*zip(result.variables, map(Name, source.variables), strict=True)]
    found = [(each.target, each.expression) for each in formula.statements]
    require(result.is_output and (result.members, found) == (source.members, wanted), "it is another formula")


def prove_storages(routines: Sequence[LaneRoutine], scalar: Sequence[Routine], radix: int) -> None:
    """`radix` is the one that the scalar routines are proved with."""
    storages = {x.storage for each in routines if each.formula for x in each.parameters if x.storage}
    require(len({each.name for each in storages}) == len(storages), "two routines differ about a type")
    scanned = {x.storage for each in routines if not each.formula for x in each.parameters[:2]}
    require(scanned <= storages, "a scan is for another type than the entries have")
    for each in storages:
        words = [word for place in each.places for word in place.words]
        require(len({*words}) == len(words) and max(each.maxima) <= ONES, f"the words of {each.name} overlap")
        # Only the routines across the lanes read or write such a record, and they all have its description.
        is_packed = not each.most and not any(place.call for place in each.places)
        require(is_packed or all(x.factor == 1 for x in each.places), f"{each.name} has a multiple for a member")
        if each.most:
            _require_scalar_layout(each, scalar, radix)
    # A procedure may pass a member of one of these for an element.
    elements = {
        (x.limb_bits, x.radix, x.maxima[: len(x.maxima) // len({place.member for place in x.places})], _order(x))
        for x in storages
        if any(place.call for place in x.places)
    }
    require(len(elements) <= 1, "elements side by side are kept in two ways")


def _order(storage: Storage) -> frozenset[object]:
    """Of the words within any one member."""
    members = [*dict.fromkeys(each.member for each in storage.places)]
    size = len(storage.maxima) // len(members)
    return frozenset(
        (x.call, x.coefficient, tuple(word - size * members.index(x.member) for word in x.words))
        for x in storage.places
    )


def _require_scalar_layout(storage: Storage, scalar: Sequence[Routine], radix: int) -> None:
    found = {(x.member, x.coefficient, x.words, storage.most) for x in storage.places}
    cells = {
        (cell.variable.partition(".")[2], cell.index, tuple(cell_words(routine, cell)), cell.max)
        for routine in scalar
        if routine.name not in ("fe_from_integers", "fe_to_integers")
        for parameter in routine.parameters
        for cell, _ in routine.loads + routine.stores
        if cell.parameter == parameter.name and parameter.type in (storage.name, "entry" * (storage.name == "affine"))
    }
    maxima = {word: min(ONES, storage.most >> 64 * i) for each in storage.places for i, word in enumerate(each.words)}
    is_alike = (storage.radix, storage.limb_bits, dict(enumerate(storage.maxima))) == (radix, 64, maxima)
    require(is_alike and found <= cells, f"{storage.name} is not kept as the scalar routines keep it")
