"""Points go both ways between generated libraries and arkworks, blst, pasta_curves and gnark-crypto."""

from random import Random

import pytest

from peer_programs import ask
from standards_support import flipped, lean, order_of

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("encodings")]

BLS, BN = ("BLS12-381-G1", "BLS12-381-G2"), ("BN254-G1", "BN254-G2")
# The peer, the curve, and our name of the encoding, with the number of its forms.
EXCHANGES = [
    *((peer, curve, "zcash", 2) for peer in ("blst", "arkworks") for curve in BLS),
    *(("arkworks", curve, "arkworks", 2) for curve in (*BN, "Bandersnatch")),
    *(("pasta_curves", curve, "pasta", 1) for curve in ("Pallas", "Vesta")),
    *(("gnark-crypto", curve, "gnark", 2) for curve in (*BN, *BLS)),
    *(("gnark-crypto", curve, "gnark", 1) for curve in ("secp256k1", "Bandersnatch")),
]
every_exchange = pytest.mark.parametrize(("peer", "curve", "encoding", "count"), EXCHANGES)


def forms(library, point, encoding, count):
    return [library.encode(point, each) for each in (encoding, f"{encoding}_uncompressed")[:count]]


def multiples(curve, count):
    """The identity, the generator and its negative come first."""
    rng, order = Random(curve), order_of(curve)
    return [k.to_bytes(32) for k in (0, 1, order - 1, *(rng.randrange(order) for _ in range(count)))]


@every_exchange
def test_each_side_writes_the_same_bytes_and_reads_the_others(peer, curve, encoding, count):
    library, scalars = lean(curve), multiples(curve, 12)
    points = [library.computed("mul_base", k) for k in scalars]
    ours, theirs = [forms(library, p, encoding, count) for p in points], ask(peer, curve, "multiple", zip(scalars))
    assert ours == theirs
    for index in range(count):
        assert ask(peer, curve, "decode", ([each[index]] for each in ours)) == theirs
        read = [library.decode(each[index], encoding) for each in theirs]
        assert None not in read and [*map(library.encode, read)] == [*map(library.encode, points)]


@every_exchange
def test_we_accept_just_what_the_peer_would_write(peer, curve, encoding, count):
    """A peer may accept more, such as the identity's flag beside other bits. It then writes other bytes."""
    library, damaged = lean(curve), []
    for k in multiples(curve, 1):
        for data in forms(library, library.computed("mul_base", k), encoding, count):
            top = 8 * len(data)
            bits = {*range(8), *range(top - 4, top), *range(top // 2 - 3, top // 2 + 8, 2)}
            damaged += [*(flipped(data, bit) for bit in sorted(bits)), bytes(len(data)), b"\xff" * len(data)]
    for data, theirs in zip(damaged, ask(peer, curve, "decode", zip(damaged)), strict=True):
        point = library.decode(data, encoding)
        ours = None if point is None else forms(library, point, encoding, count)
        assert ours == (theirs if data in theirs else None), data.hex()


@pytest.mark.parametrize("kind", ["hash", "encode"])
@pytest.mark.parametrize(
    ("peer", "curve", "encoding"),
    [*(("blst", each, "zcash") for each in BLS), *(("gnark-crypto", each, "gnark") for each in (*BLS, "BN254-G1"))],
)
def test_messages_give_the_same_points(peer, curve, encoding, kind):
    library, rng = lean(curve), Random(3)
    longest = 300 if peer == "blst" else 255  # gnark-crypto refuses a tag that RFC 9380 would hash.
    lengths = (0, 1), (1, 43), (32, 255), (55, longest), (64, 16), (1000, 64)
    inputs = [(rng.randbytes(message), rng.randbytes(dst)) for message, dst in lengths]
    points = [library.attempted(f"{kind}_to_point", message, len(message), dst, len(dst)) for message, dst in inputs]
    assert [forms(library, each, encoding, 2) for each in points] == ask(peer, curve, kind, inputs)
