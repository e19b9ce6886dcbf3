"""The steps of verifying many signatures. They take `msm_vartime` on trust."""

from collections.abc import Callable, Sequence
from functools import partial

from curvesmith_verify.linked.functions.calls import Call, Rule
from curvesmith_verify.linked.functions.diagrams import Word, constant
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.hashes import Message, digest
from curvesmith_verify.linked.functions.kinds import MANY, SCRATCH_ALIGNMENT, Row, kind_named, terms_bytes
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.linked.functions.multiples import Multiple
from curvesmith_verify.linked.functions.path import unknown
from curvesmith_verify.linked.functions.points import GENERATOR
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems import eddsa
from curvesmith_verify.linked.functions.theorems.theorem import Case, theorem
from curvesmith_verify.linked.functions.theorems.verifying import Equation, bip340_equation, schnorr_equation
from curvesmith_verify.linked.timing.values import Pointer

_WEIGHT_BYTES, _SEED_BYTES = 16, 64

_Reader = Callable[[Terms, Bytes, Bytes, Message], Equation | None]


def _sum(t: Terms, points: Sequence[Multiple], scalars: Sequence[Element]) -> Multiple:
    """Of the products. It is enough that this is a function of them."""
    return Multiple.of(("sum", *((x.modulo(t.stated.order), y.normal()) for x, y in zip(points, scalars, strict=True))))


def _scratch_bytes(t: Terms, count: int) -> Word:
    """What `msm_scratch_bytes` asks for."""
    return t.path.bits.named(("scratch bytes", count), t.path.code.cpu.pointer_bits)


def sum_rules(t: Terms) -> dict[str, Rule]:
    def multiply(call: Call) -> None:
        t.path, (result, points, scalars, count, scratch) = call.path, call.arguments
        start = call.path.witnesses.get("scratch")
        if (
            count != 2 * t.count + 1
            or not isinstance(start, Pointer)
            or scratch != Pointer(start.terms, terms_bytes(t))
        ):
            raise unknown("it may not have the scratch memory that it needs")
        rows = [Row.of(2 * t.count + 1, kind_named(t, each)) for each in ("point", "scalar")]
        multiples, factors = (x.read(t, call.read(y, x.size)) for x, y in zip(rows, (points, scalars), strict=True))
        call.write(result, rows[0].each.stored(t, _sum(t, multiples, [*map(t.residue, factors)])))

    def measure(call: Call) -> None:
        t.path, (count,) = call.path, call.arguments
        if not isinstance(count, int):
            raise unknown("its count is not known")
        call.register = _scratch_bytes(t, count)

    return {"msm_vartime": (5, multiply), "msm_scratch_bytes": (1, measure)}


def _verify(
    read: _Reader,
    hash_of: Callable[[Terms], str],
    t: Terms,
    signatures: Sequence[Bytes],
    keys: Sequence[Bytes],
    messages: Sequence[Message],
    _: None,
) -> tuple[int]:
    """The equations' weights come from a chain of hashes, which starts from all the input."""
    equations, data = list[Equation](), Bytes()
    for signature, key, message in zip(signatures, keys, messages, strict=True):
        if (own := read(t, signature, key, message)) is None:
            return (-1,)
        equations.append(own)
        data += [*signature, *key, *t.scalar(own.challenge)]
    if not t.all_hold([bit for each in equations for bit in each.conditions]):
        return (-1,)
    points, scalars, total = list[Multiple](), list[Element](), t.numbers.residues.field.zero
    for each in equations:
        weight = t.residue((data := digest(t.path, data, hash_of(t), _SEED_BYTES))[:_WEIGHT_BYTES])
        points, scalars = [*points, each.commitment, each.key], [*scalars, weight, weight * each.challenge]
        total += weight * each.s
    return (
        0 if not equations or t.is_identity(_sum(t, [*points, Multiple.of(GENERATOR)], [*scalars, -total])) else -1,
    )


def _few(_: Library) -> Sequence[Case]:
    return [Case(count=each) for each in range(3)]


def _past_the_lanes(library: Library) -> Sequence[Case]:
    """Two points of each signature have their roots found together."""
    return [Case(count=each) for each in sorted({0, 1, 2, library.calls_at_once // 2 + 1})]


for _name, _signature, _key, _read, _is_eddsa in (
    ("schnorr", "schnorr", "compressed", schnorr_equation, False),
    ("bip340", "signature", "hash", bip340_equation, False),
    ("eddsa", "eddsa", "eddsa_key", partial(eddsa.equation, True), True),
    ("eddsa_zip215", "eddsa", "eddsa_key", partial(eddsa.equation, False), True),
):
    theorem(
        f"<- {MANY}{_signature} {MANY}{_key} messages scratch -> int",
        "tests the weighted sum of the equations of {counts} signatures, with aligned scratch memory",
        f"{_name}_batch_verify",
        trusts_sums=True,
        cases=_past_the_lanes if _is_eddsa else _few,
    )(partial(_verify, _read, (lambda t: eddsa.parameters_of(t).hash) if _is_eddsa else lambda _: "sha256"))


@theorem(
    "<- count -> size",
    "asks for what a batch takes, what its sum does, and room to align them, for {counts} signatures",
    "batch_verify_scratch_bytes",
    trusts_sums=True,
    cases=lambda _: [Case(count=each) for each in (*range(6), 64, 1000)],
)
def _measure(t: Terms, count: int) -> tuple[Word]:
    more = _scratch_bytes(t, 2 * count + 1)
    return (t.path.bits.added(more, constant(terms_bytes(t) + SCRATCH_ALIGNMENT - 1, len(more))),)
