"""The steps of RFC 8032, and those of ZIP-215 where a rule is not strict."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from curvesmith_verify.linked.functions.diagrams import Bit, Word
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.hashes import Message, digest
from curvesmith_verify.linked.functions.multiples import Multiple
from curvesmith_verify.linked.functions.numbers import big_endian
from curvesmith_verify.linked.functions.path import Byte, packed
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems.clearing import of_odd_order
from curvesmith_verify.linked.functions.theorems.encodings import written
from curvesmith_verify.linked.functions.theorems.ratios import ratio_root, with_sign
from curvesmith_verify.linked.functions.theorems.theorem import theorem
from curvesmith_verify.linked.functions.theorems.verifying import Equation
from curvesmith_verify.reference.eddsa import PREHASHED, PURE, WITH_CONTEXT, Parameters

_LONGEST_CONTEXT = 255
_Parts = Sequence[Byte | Message]
_encoded = partial(written, "rfc8032:0")


def parameters_of(t: Terms) -> Parameters:
    return Parameters(t.stated.prime.bit_length())


def _hashed(t: Terms, parts: _Parts) -> Bytes:
    return digest(t.path, parts, parameters_of(t).hash, 2 * parameters_of(t).size)


def _domain(t: Terms, form: int | None, context: Message | None) -> _Parts | None:
    """None if the context does not fit. Where the pure form has no domain, the one with a context needs a context."""
    start = parameters_of(t).domain(form)
    if context is None:
        return [*start, 0] if start else []
    length, least = t.path.lengths[context.region], form == WITH_CONTEXT and not parameters_of(t).domain(PURE)
    if not t.path.decide(t.path.bits.is_at_most(length, _LONGEST_CONTEXT)) or (least and t.has_value(length, 0)):
        return None
    return [*start, packed(length[:8]), context]


def _parts(message: Message | Bytes) -> _Parts:
    return [message] if isinstance(message, Message) else message


@theorem("eddsa_pair <- eddsa_key -> int", "hashes and clamps the secret, and gives its key", "eddsa_keypair_create")
def _create(t: Terms, secret: Bytes) -> tuple[Bytes, int]:
    expanded, low = _hashed(t, secret), t.stated.cofactor.bit_length() - 1
    word = (0,) * low + t.integer(expanded[::-1])[low : t.stated.prime.bit_length() - 1] + (1,)
    if t.is_zero_residue(scalar := t.residue(big_endian(word, t.field_bytes))):
        return [0] * (t.stated.scalar_bytes + len(expanded)), -1
    return [*t.scalar(scalar), *expanded[len(secret) :], *_encoded(t, t.times(scalar))], 0


@theorem("eddsa_key <- eddsa_pair", "gives the pair's key", "eddsa_key")
def _key(t: Terms, pair: Bytes) -> tuple[Bytes]:
    return (pair[-parameters_of(t).size :],)


def _sign(
    form: int | None, t: Terms, pair: Bytes, message: Message | Bytes, context: Message | None = None
) -> tuple[Bytes, int]:
    size, domain = parameters_of(t).size, _domain(t, form, context)
    if domain is None or t.is_zero_residue(secret := t.residue(pair[: -2 * size])):
        return [0] * (2 * size), -1
    nonce = t.residue(_hashed(t, [*domain, *pair[-2 * size : -size], *_parts(message)])[::-1])
    commitment = _encoded(t, t.times(nonce))
    s = t.scalar(t.residue(_hashed(t, [*domain, *commitment, *pair[-size:], *_parts(message)])[::-1]) * secret + nonce)
    return [*commitment, *s[::-1], *bytes(size - len(s))], 0


@theorem("fe <- eddsa_key bit -> word", "reads y, and tells whether the rule takes it", "", "eddsa_y", opaque_bits=1)
def _ordinate(t: Terms, data: Bytes, is_strict: int) -> Sequence[Any]:
    word = t.integer(data[::-1])[:-1]
    is_reduced = t.path.decide(t.path.bits.is_at_most(word, t.stated.prime - 1))
    word = word[: 8 * t.field_bytes] if is_reduced else word
    return t.numbers.integers.element(t.path, [word], 1 << len(word)), (int(is_reduced or not is_strict),)


@theorem(
    "point <- fe fe open bit -> word",
    "gives x its sign and multiplies by the cofactor, and tells whether the rule takes that sign",
    procedure="eddsa_point",
    opaque_bits=1,
)
def _point(t: Terms, root: Element, y: Element, sign: Bit, is_strict: int) -> Sequence[Any]:
    is_wrong = is_strict and t.path.decide(sign) and t.numbers.is_zero(t.path, root)
    return of_odd_order(t, with_sign(t, sign, root)[0], y, 1)[0], (int(not is_wrong),)


def _multiple(t: Terms, data: Bytes, is_strict: bool) -> tuple[Multiple, Word]:
    """The cofactor times the point that the bytes encode, and the conditions under which they do."""
    y, has_y = _ordinate(t, data, int(is_strict))
    top, bottom = t.points.other_square(y)
    root, has_x = ratio_root(t, -top, -bottom)
    point, has_sign = _point(t, root, y, t.integer(data[-1:])[-1], int(is_strict))
    return point, has_y + has_x + has_sign


def equation(
    is_strict: bool, t: Terms, signature: Bytes, key: Bytes, message: Message | Bytes, domain: _Parts | None = None
) -> Equation:
    """The RFC's, times the cofactor."""
    start, s = signature[: len(key)], signature[len(key) :][::-1]
    challenge = _hashed(
        t, [*(_domain(t, PURE, None) or () if domain is None else domain), *start, *key, *_parts(message)]
    )
    (commitment, first), (point, second) = (_multiple(t, each, is_strict) for each in (start, key))
    is_reduced = t.path.bits.is_at_most(t.integer(s), t.stated.order - 1)
    scaled = t.residue(s[-t.stated.scalar_bytes :]) * t.numbers.residues.field.integer(t.stated.cofactor)
    has_key = t.path.bits.negation(t.points.identity_bit(t.path, point)) if is_strict else 1
    return Equation(commitment, point, scaled, t.residue(challenge[::-1]), (*first, *second, has_key, is_reduced))


def _verify(
    form: int | None,
    is_strict: bool,
    t: Terms,
    signature: Bytes,
    key: Bytes,
    message: Message | Bytes,
    context: Message | None = None,
) -> tuple[int]:
    if (domain := _domain(t, form, context)) is None:
        return (-1,)
    own = equation(is_strict, t, signature, key, message, domain)
    if not t.all_hold(own.conditions):
        return (-1,)
    return (t.is_identity(t.times(own.s) + t.times(-own.challenge, own.key) - own.commitment) - 1,)


for _stem, _form, _inputs in (
    ("eddsa", PURE, "message"),
    ("eddsa_context", WITH_CONTEXT, "message message"),
    ("eddsa_prehashed", PREHASHED, "prehash message"),
):
    _statement = f"follows RFC 8032, for any message{' and context' * (_form is not PURE)}"
    theorem(f"eddsa <- eddsa_pair {_inputs} -> int", _statement, f"{_stem}_sign")(partial(_sign, _form))
    theorem(f"<- eddsa eddsa_key {_inputs} -> int", _statement, f"{_stem}_verify", trusts_sums=True)(
        partial(_verify, _form, True)
    )
theorem(
    "<- eddsa eddsa_key message -> int", "follows ZIP-215, for any message", "eddsa_zip215_verify", trusts_sums=True
)(partial(_verify, PURE, False))
