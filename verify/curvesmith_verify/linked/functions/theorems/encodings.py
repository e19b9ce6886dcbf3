"""Other libraries' encodings, each as the reference model lays it out."""

from functools import partial
from operator import truediv

from curvesmith_verify.linked.functions.diagrams import Word, constant
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.kinds import form_named
from curvesmith_verify.linked.functions.multiples import ZERO, Multiple
from curvesmith_verify.linked.functions.numbers import big_endian
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems.roots import root_of
from curvesmith_verify.linked.functions.theorems.theorem import Encoded, theorem
from curvesmith_verify.reference.encodings import ENCODINGS, Form, forms_of


def _sign(t: Terms, form: Form, a: Element) -> bool:
    if form.by_parity:
        return t.path.decide(t.sign(a))
    bits, is_larger = t.path.bits, 0
    for each in t.numbers.integers.least(t.path, a):
        is_larger = bits.choose(
            bits.is_at_most(each, 0), is_larger, bits.negation(bits.is_at_most(each, t.base_size // 2))
        )
    return t.path.decide(is_larger)


def written(name: str, t: Terms, p: Multiple) -> Bytes:
    if t.is_identity(p):
        return [*form_named(t, name).encode(t.stated.group, None)]
    form, coordinates = form_named(t, name), t.points.coordinates(t.path, p)
    is_negative = form.flags[0] != form.flags[1] and _sign(t, form, coordinates[not t.stated.keeps_y])
    word = [*constant(form.flags[is_negative] << 8 * form.size - form.flag_bits, 8 * form.size)]
    for which, degree, low in form.coordinates:
        integer = t.numbers.integers.least(t.path, coordinates[which])[degree]
        word[low : low + len(integer)] = integer
    return big_endian(tuple(word), form.size)[:: -1 if form.is_little_endian else 1]


def _encode(name: str, t: Terms, p: Multiple) -> tuple[Bytes, int]:
    return written(name, t, p), form_named(t, name).size


def _given_coordinates(t: Terms, form: Form, word: Word) -> dict[int, Element] | None:
    """Of the word without its flags. None if one is out of range, or if any other bit is set."""
    size, rest, parts = t.coefficient_bytes, [*word], dict[int, Bytes]()
    for which, _, low in sorted(form.coordinates):
        parts[which] = [*parts.get(which, ()), *big_endian(word[low : low + 8 * size], size)]
        rest[low : low + 8 * size] = bytes(8 * size)
    if not t.has_value(tuple(rest), 0):
        return None
    found = {}
    for which, data in parts.items():
        if (value := t.decoded(data)) is None:
            return None
        found[which] = value
    return found


def _read(t: Terms, form: Form, data: Bytes) -> Multiple | None:
    if t.has_value(t.integer(data), int.from_bytes(form.encode(t.stated.group, None))):
        return ZERO
    word, start = t.integer(data[::-1] if form.is_little_endian else data), 8 * form.size - form.flag_bits
    sign = next((i for i, flags in enumerate(form.flags) if t.has_value(word[start:], flags)), None)
    if sign is None or (found := _given_coordinates(t, form, word[:start] + (0,) * form.flag_bits)) is None:
        return None
    signed = int(not t.stated.keeps_y)
    if signed in found:
        options = [found[signed]]
    else:
        root = root_of(t, truediv(*t.points.other_square(found[1 - signed])))
        options = [] if root is None else [root, -root]
    other = next((x for x in options if form.flags[0] == form.flags[1] or _sign(t, form, x) == sign), None)
    if other is None:
        return None
    found[signed] = other
    point = t.points.given(t.path, found[0], found[1])
    return None if point is None or t.points.whole.is_beyond(point) or t.is_identity(point) else point


def _decode(name: str, t: Terms, given: Encoded) -> tuple[Multiple, int]:
    for form in forms_of(name, t.stated.group):
        if t.has_value(given.length, form.size) and (point := _read(t, form, given.data[: form.size])) is not None:
            return point, 0
    return ZERO, -1


def _longest(name: str, t: Terms) -> int:
    return max(each.size for each in forms_of(name, t.stated.group))


for _name in ENCODINGS:
    for _index, _ending in enumerate(("", "_uncompressed")[: 1 + (_name in ("zcash", "arkworks", "gnark"))]):
        _form = f"{_name}:{_index}"
        theorem(f"{_form} <- point -> size", "writes p in that form", f"point_encode_{_name}{_ending}")(
            partial(_encode, _form)
        )
    theorem(
        "point <- encoded -> int",
        "reads each form of a point of the subgroup, and refuses all other bytes",
        f"point_decode_{_name}",
        encoded_bytes=partial(_longest, _name),
    )(partial(_decode, _name))
