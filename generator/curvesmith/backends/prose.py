"""Names and comments, as Rust and Go both spell them."""

import re
import textwrap
from collections.abc import Callable, Iterator

_COMMENT_WIDTH = 112


def capitalised(name: str) -> str:
    return "".join(each.capitalize() for each in name.split("_"))


def camel_case(name: str) -> str:
    return name[0].lower() + capitalised(name)[1:]


def with_names(text: str, spell: Callable[[str], str]) -> str:
    """In a docstring, P_ starts the name of something public."""
    return re.sub(r"\bP_(\w+)", lambda each: spell(each[1]), text)


def paragraphs(text: str) -> Iterator[tuple[list[str], bool]]:
    """The lines of each, and whether they are laid out by hand, as indented ones are."""
    for paragraph in text.strip().split("\n\n"):
        for part in filter(str.strip, re.split(r"(?m)((?:^ +.*\n?)+)", paragraph)):
            if part.startswith(" "):
                yield textwrap.dedent(part).splitlines(), True
            else:
                yield textwrap.wrap(part.strip(), _COMMENT_WIDTH, break_on_hyphens=False), False


def comment(text: str, start: str = "//") -> list[str]:
    lines: list[str] = []
    for own, is_verbatim in paragraphs(text):
        lines += [start] * bool(lines) + [start + ("\t" if is_verbatim else " ") + each for each in own]
    return lines


def number(value: int) -> str:
    return str(int(value)) if abs(value) < 1 << 15 else hex(value)
