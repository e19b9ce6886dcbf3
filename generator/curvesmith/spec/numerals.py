"""Rewrites an expression as people type or paste it into the plain grammar of `ir.expression`."""

import re
from collections.abc import Collection

from curvesmith.ir.expression import ExpressionError
from curvesmith.spec.limits import MAX_DIGITS, MAX_EXPRESSION_CHARACTERS

_SUPERSCRIPTS = "\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079\u207b"
_FROM_SUPERSCRIPT = str.maketrans(_SUPERSCRIPTS, "0123456789-")
_SYMBOLS = (
    (r"[\u2010-\u2015\u2212]", "-"),
    (r"\*\*|\u02c6", "^"),
    (r"[\u00d7\u00b7\u2217\u22c5]|\\cdot|\\times", "*"),
    (r"\{", "("),
    (r"\}", ")"),
    (r"[\u2018\u2019\u201c\u201d]|\\(?=\s)", " "),
)
_WORDS = re.compile(r"\w+(?:(?:\s*:\s*|\s+)\w+)*", re.ASCII)
_HEX_DIGITS = re.compile(r"[0-9a-fA-F]+(?:_[0-9a-fA-F]+)*")
_WRAPPED_LINE_DIGITS = 12
_BARE_HEX_DIGITS = 8  # inside a longer expression, a shorter word is more likely a mistyped name


def normalise(text: str, declared: Collection[str], most_characters: int = MAX_EXPRESSION_CHARACTERS) -> str:
    if len(text) > most_characters:
        raise ExpressionError(f"passes the limit of {most_characters} characters")
    text = re.sub(f"[{_SUPERSCRIPTS}]+", lambda run: f"^({run[0].translate(_FROM_SUPERSCRIPT)})", text)
    for pattern, plain in _SYMBOLS:
        text = re.sub(pattern, plain, text)
    text = text.strip()
    if re.search(r"\d\.\d", text):
        raise ExpressionError("a decimal point is not allowed: write an integer or a fraction such as 15/2")
    return _WORDS.sub(lambda run: _rewrite(run[0], declared, stands_alone=run[0] == text), text)


def _rewrite(run: str, declared: Collection[str], stands_alone: bool) -> str:
    """A run of words: the digit groups of one number, then perhaps names that multiply it."""
    words = re.split(r"[\s:]+", run)
    has_prefix = words[0][:2].lower() == "0x"
    if has_prefix:
        words[0] = words[0][2:].removeprefix("_")
    groups: list[str] = []
    while words:
        word = words[0]
        if (has_prefix and not groups) or ":" in run:
            if not _HEX_DIGITS.fullmatch(word):
                return _with_juxtaposed_name(run, groups, words, declared, has_prefix)
        elif not _HEX_DIGITS.fullmatch(word) or word in declared or _multiple_of_name(word, declared):
            return _with_juxtaposed_name(run, groups, words, declared, has_prefix)
        groups.append(words.pop(0).replace("_", ""))
    return _number(run, groups, has_prefix, stands_alone)


def _multiple_of_name(word: str, declared: Collection[str]) -> bool:
    return word.lstrip("0123456789") in declared


def _with_juxtaposed_name(
    run: str, groups: list[str], words: list[str], declared: Collection[str], has_prefix: bool
) -> str:
    digits = "[0-9a-fA-F]" if has_prefix else "[0-9]"
    split = re.fullmatch(rf"({digits}(?:_?{digits})*)(\w+)", words[0])
    if ":" not in run and split and split[2] in declared:
        groups, words = [*groups, split[1].replace("_", "")], [split[2], *words[1:]]
    if ":" in run or not words[0] or words[0][0].isdigit() or (has_prefix and not groups):
        raise ExpressionError(f"{_shown(run)} is not a number, nor a number times a declared name")
    if len(words) > 1 and not all(word in declared for word in words):
        return " ".join([*groups, *words])
    return " ".join([_number(run, groups, has_prefix, stands_alone=False), *words] if groups else words)


def _number(run: str, groups: list[str], has_prefix: bool, stands_alone: bool) -> str:
    digits = "".join(groups)
    if len(digits) > MAX_DIGITS:
        raise ExpressionError(f"a number of {len(digits)} digits passes the limit of {MAX_DIGITS}")
    if has_prefix:
        return f"0x{digits}"
    if not digits.isdigit():
        return _bare_hexadecimal(run, digits, stands_alone)
    in_eights = len(groups) > 1 and all(len(group) == 8 for group in groups[1:])
    if ":" in run or in_eights or digits[0] == "0":
        if int(digits) == int(digits, 16):
            return str(int(digits))
        raise ExpressionError(
            f"{_shown(run)} is ambiguous: write 0x before a hexadecimal number, "
            "or a decimal one without leading zeros, colons or groups of eight"
        )
    in_thousands = len(groups[0]) <= 3 and all(len(group) == 3 for group in groups[1:])
    if in_thousands or all(len(group) >= _WRAPPED_LINE_DIGITS for group in groups[:-1]):
        return digits
    raise ExpressionError(f"{_shown(run)} is ambiguous: join the digits, or put an operator between them")


def _bare_hexadecimal(run: str, digits: str, stands_alone: bool) -> str:
    if re.fullmatch(r"0[bB][01]+|(?=.{3,7}$)[0-9]+[eE][0-9]+", run):
        raise ExpressionError(f"{_shown(run)} is ambiguous: write 0x before a hexadecimal number")
    looks_like_number = stands_alone and len(digits) > 1 and not digits[0].islower()
    if len(digits) >= _BARE_HEX_DIGITS or ":" in run or looks_like_number:
        return f"0x{digits}"
    return run


def _shown(run: str) -> str:
    return repr(run if len(run) <= 40 else f"{run[:37]}...")
