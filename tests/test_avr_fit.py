"""A library for the AVR fits the chip, or is refused with the size that it needs."""

import pytest

from curvesmith.emit.sources import source_files
from curvesmith.errors import SpecError
from support import curvesmith, long, plan_of, spec_text

SMALL = "field: {prime: 2^64 + 2505}\ncurve: {model: weierstrass, a: 0, b: 11}\ninsecure: true\n"
K163 = "field: {polynomial: z^163 + z^7 + z^6 + z^3 + 1}\ncurve: {model: binary-weierstrass, a: 1, b: 1}\n"
QUARTIC = """field: {prime: 2^64 - 3135, extension: w^4 + w + 1}
curve:
  model: weierstrass
  a: 0
  b: 9123377531619703304 + 8459989642867458247*w + 17831176839515420719*w^2 + 5903065443359847188*w^3
insecure: true
"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (K163, r"field: .* needs? \d+ bytes"),
        (SMALL + "base_table: 128 KB\nwide_table: 128 KB", "wide_table: this table needs 98304 bytes"),
        (SMALL + "window: 8", r"window: ecdh needs up to 1\d{4} bytes of RAM, and avr has 8192"),
        long("extends: secp256k1\nvartime_window: 8\nvartime_method: wnaf", r"vartime_window: .* bytes of RAM"),
        pytest.param(QUARTIC, r"needs about \d{6} bytes of flash, and avr has 131072", marks=pytest.mark.slow),
        long(spec_text("K-283"), r"needs \d+ bytes"),
        long(spec_text("B-283"), r"needs \d+ bytes"),
    ],
    ids=range(7),
)
def test_what_cannot_fit_is_refused(text, message):
    with pytest.raises(SpecError, match=message):
        source_files(plan_of(text, "avr"))


@pytest.mark.slow
def test_generate_writes_nothing_that_cannot_fit(tmp_path):
    result = curvesmith("generate", "K-233", "--target", "avr", "-o", tmp_path / "out")
    assert result.returncode == 2 and "needs 32768 bytes" in result.stderr and not (tmp_path / "out").exists()
