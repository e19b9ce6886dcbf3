"""The members of a static library, in the format of GNU's and BSD's `ar`. This file is trusted."""

import re
from collections.abc import Iterator

from curvesmith_verify.linked.program import NotAProgramError

MAGIC, THIN_MAGIC = b"!<arch>\n", b"!<thin>\n"
_HEADER = re.compile(rb"(.{16}).{32}(?=.{10}`\n)(\d+) *`\n", re.DOTALL)


def members(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Those that are ELF files, with their names."""
    position, long_names = len(MAGIC), b""
    while position < len(data):
        header = _HEADER.match(data, position)
        if not header or (end := header.end() + int(header[2])) > len(data):
            raise NotAProgramError(f"the archive is truncated or damaged at byte {position}")
        name, content = header[1].rstrip(), data[header.end() : end]
        if name == b"//":
            long_names = content
        elif gnu := re.fullmatch(rb"/(\d+)", name):
            name = long_names[int(gnu[1]) :].partition(b"\n")[0]
        elif bsd := re.fullmatch(rb"#1/(\d+)", name):
            name, content = content[: int(bsd[1])], content[int(bsd[1]) :]
        if content.startswith(b"\x7fELF"):
            yield name.rstrip(b"/\0").decode(errors="replace"), content
        position = end + end % 2
