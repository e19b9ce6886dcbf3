"""Memory in pages, against a dictionary of its bytes."""

from random import Random

from curvesmith_verify.linked.contents import Contents

OFFSETS = range(-1200, 1800)


def test_pages_hold_what_a_dictionary_would():
    rng, contents, model = Random(0), Contents(None), {}
    for _ in range(200):
        before, held = contents.copy(), model.copy()
        start, size = rng.randrange(-1000, 1000), rng.choice((0, 1, 8, 255, 256, 257, 700))
        if rng.random() < 0.2:
            contents.forget_below(start)
            model = {x: y for x, y in model.items() if x >= start}
        else:
            contents.write(start, parts := [rng.randrange(4) for _ in range(size)])
            model |= enumerate(parts, start)
        assert contents.read(OFFSETS) == [*map(model.get, OFFSETS)]
        assert contents.read(range(start, start + size)) == [*map(model.get, range(start, start + size))]
        stretched = (each for first, parts in contents.stretches() for each in enumerate(parts, first))
        assert [each for each in stretched if each[1] is not None] == sorted(model.items())
        changes = [(x, held.get(x), model.get(x)) for x in OFFSETS if held.get(x) != model.get(x)]
        assert sorted(before.differences(contents)) == changes
