"""Compares what is not proved with what was generated, and checks what a file defines and a library was built from."""

import re
import zlib
from collections.abc import Sequence

from curvesmith_verify.code.c_unit import parse_unit
from curvesmith_verify.code.objects import load_object
from curvesmith_verify.code.tokens import flattened, require_equal_tokens, token_lines
from curvesmith_verify.smt.verdict import require

_BANNER = rb"\A(\xef\xbb\xbf)?(%s[^\\\r\n]*\n)*"
_STAMP = re.compile(rb"curvesmith-sources:(\d+-\d+)")
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def require_same_tokens(found: bytes, generated: bytes) -> None:
    ours, theirs = ([token for line in token_lines(each) for token in flattened(line)] for each in (found, generated))
    require_equal_tokens(ours, theirs)


def require_same_text(path: str, found: bytes, generated: bytes) -> None:
    """Of a build file, apart from the comment at its top and the form of its line ends."""
    banner = _BANNER % (
        b"//" if path.endswith((".rs", ".go", ".s", ".mod")) else rb"#(?!\[)"
    )  # In CMake, #[ can start a longer comment.
    texts = (re.sub(banner, b"", each.replace(b"\r\n", b"\n")).strip() for each in (found, generated))
    for ours, theirs in zip(*([*each.split(b"\n"), None] for each in texts), strict=False):
        line = (ours or theirs or b"").decode(errors="replace").strip()
        require(ours == theirs, f"it differs at {line[:60]!r}, so it may build other code than was read")


def require_exports(code: bytes | str, expected: Sequence[str], machine: str = "") -> None:
    """Another definition could take the place of a function from another file."""
    exported = load_object(code, machine).exported if isinstance(code, bytes) else parse_unit(code).exported
    require(not (others := sorted(exported.difference(expected))), f"it defines {', '.join(others)}")
    require(not (hidden := sorted({*expected} - exported)), f"it does not export {', '.join(hidden)}")


def stamps_in(library: bytes) -> set[str]:
    return {each.decode() for each in _STAMP.findall(library)}


def stamp_of(sources: bytes) -> str:
    """As POSIX's cksum gives it. Its CRC is zlib's with the bits reversed, from 0, and with the length at the end."""
    length = len(sources).to_bytes((len(sources).bit_length() + 7) // 8, "little")
    reflected = zlib.crc32((sources + length).translate(_REVERSED_BITS), 0xFFFFFFFF)
    return f"{int(f'{reflected:032b}'[::-1], 2)}-{len(sources)}"
