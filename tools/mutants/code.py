"""Faults in the arithmetic of generated libraries, and in their formulas.

A mutant that is proved is equivalent, by that proof. As a control, it must then pass the harness too.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from random import Random

from curvesmith import modelling, pipeline
from curvesmith.claims.code import code_obligations
from curvesmith.facts.group import group_facts
from curvesmith.ir.formula import statement
from curvesmith.plan import CurvePlan
from curvesmith.targets.registry import lacks_only_vectors, why_not_runnable
from curvesmith_verify.algebra.laws import law_obligations
from mutants.outcome import EQUIVALENT, MISSED, Outcome, first_failure, result_of

LIBRARIES = (
    ("secp256k1", "x86_64-adx"),
    ("ted127-glv4", "x86_64-adx"),
    ("P-256", "x86_64-adx"),
    ("Curve25519", "portable64"),
    ("gls254", "x86_64-vpclmul"),
    ("secp256k1", "x86_64-avx512"),
    ("BLS12-381-G1", "x86_64-avx512"),
    ("gls1271", "x86_64-avx512"),
    ("P-256", "x86_64-avx512"),
    ("Curve25519", "x86_64-avx512"),
    ("gls254-sparse", "x86_64-avx512"),
)

Change = tuple[str, str | Callable[[re.Match[str]], str]]
"""A pattern, and what replaces one match of it."""


def _off_by_one(match: re.Match[str]) -> str:
    return hex(int(match[0], 0) ^ 1)


_REGISTER = r"(r[a-z0-9]+)"
_NUMBER = r"0x[0-9a-f]+"
_ASSEMBLY: dict[str, Sequence[Change]] = {
    "carry dropped": ((r"(?<=    )adc ", "add "), (r"(?<=    )sbb ", "sub "), (r"(?<=    )adox", "adcx")),
    "registers swapped": ((rf"(?<=    )(mulx|sub|sbb|adc|mov|cmovc)( +){_REGISTER}, {_REGISTER}\b", r"\1\2\4, \3"),),
    "instruction dropped": ((r"(?m)^    (?:mov|adc|adox|adcx|xor|setc|and|SAVE|vpand|vpor) .*\n", ""),),
    "constant off by one": ((rf"(?:(?<=\.quad )|(?<=, )){_NUMBER}\b", _off_by_one),),
}
_VECTOR = r"([yz]mm\d+)"
_LANES: dict[str, Sequence[Change]] = {
    "lanes: other operation": (
        (r"vpmadd52huq", "vpmadd52luq"),
        (r"vpaddq", "vpsubq"),
        (r"vpsrlq", "vpsllq"),
        (r"vpandq|vpxorq", "vporq"),
    ),
    "lanes: other operand": (
        (rf"(?<=    )(vpsubq|vpermt2q|vpblendmq|vshufpd)( +\S+), {_VECTOR}, {_VECTOR}\b", r"\1\2, \4, \3"),
        (r"(?<=mm)\d+(?=\n)", lambda match: str(int(match[0]) ^ 1)),
        (r"(?<= \+ )\d+(?=\])", lambda match: str(int(match[0]) + 64)),
        (r"\{k\d\}(\{z\})?", ""),
    ),
    "lanes: step dropped": ((r"(?m)^    (?:vp|vmov|kmov|neg|call).*\n", ""),),
    "lanes: other constant": ((rf"(?:(?<=\.quad )|(?<=, ))(?:{_NUMBER}|\d+)\b", _off_by_one),),
}
_PORTABLE: dict[str, Sequence[Change]] = {
    "carry dropped": ((r", [cw]\d+\);", ", 0);"), (r", hi\d+\);", ", 0);")),
    "registers swapped": (
        (r"(sub_borrow\(&\w+), ([\w\[\]]+), ([\w\[\]]+)", r"\1, \3, \2"),
        (r"(?<=\(&hi\d\d, )a\[0\]", "a[1]"),
    ),
    "constant off by one": ((rf"{_NUMBER}(?=u[,)}};])", _off_by_one),),
}
_CARRYLESS: dict[str, Sequence[Change]] = {
    "carry dropped": ((r"= (?:lane|pair)_xor\((\w+), \w+\);", r"= \1;"),),
    "registers swapped": (
        (r"(= \w+_(?:middle|lows|highs))\(([\w\[\]]+), ([\w\[\]]+)\)", r"\1(\3, \2)"),
        (r"pair_first\(", "pair_second("),
    ),
    "constant off by one": ((r"(?<=_sh[lr]\(t\d, )\d+", _off_by_one), (r"(?<=\], )[01](?=, t?\w\[)", _off_by_one)),
}
_OTHERS: dict[str, tuple[str, Change]] = {
    "short recoding": ("mul.c", (r"(?<=#define WINDOWS )\d+", lambda match: str(int(match[0]) - 1))),
    "short chain": ("power.c", (r"(?<=\], )\d+(?=\);)", lambda match: str(int(match[0]) - 1))),
    "table constant": ("base_table.c", (_NUMBER, _off_by_one)),
}
_FORMULA: Sequence[Change] = ((r" [-+] [\w.]+$", ""), (r"\^2", ""), (r" \* ", " + "), (r"\bp\.X\b", "p.Z"))
_ARITHMETIC = ("point_double", "point_add", "point_phi", "point_psi", "plain_add", "pair_step")


@cache
def _library(index: int) -> tuple[CurvePlan, dict[str, bytes]]:
    plan = pipeline.plan_curve(*LIBRARIES[index])
    return plan, pipeline.render_library(plan)


def _changed(rng: Random, text: str, changes: Sequence[Change]) -> tuple[str, int] | None:
    """With the place of the change."""
    pattern, new = rng.choice(changes)
    if not (matches := list(re.finditer(pattern, text))):
        return None
    match = rng.choice(matches)
    replacement = match.expand(new) if isinstance(new, str) else new(match)
    return (
        (text[: match.start()] + replacement + text[match.end() :], match.start()) if replacement != match[0] else None
    )


def _code_mutant(rng: Random, plan: CurvePlan, files: dict[str, bytes]) -> Outcome | None:
    suffix = "carryless.c" if plan.field.code.is_binary else plan.target.routines.file
    kind, changes = rng.choice(
        list((_CARRYLESS if plan.field.code.is_binary else _ASSEMBLY if suffix[-1] == "S" else _PORTABLE).items())
    )
    if plan.target.vectors:
        suffix, (kind, changes) = "lanes.S", rng.choice(list(_LANES.items()))
    elif rng.random() < 0.1:
        kind, (suffix, change) = rng.choice(list(_OTHERS.items()))
        changes = [change]
    path = f"src/{plan.prefix}_{suffix}"
    if not (changed := _changed(rng, files[path].decode(), changes)):
        return None
    text, place = changed
    mutant = files | {path: text.encode()}
    # Only the order is guessed, so that most mutants need one proof.
    nearest = re.findall(r"FUNCTION \w+_internal_(\w+)", text[:place])[-1:]
    listed = sorted(
        code_obligations(plan, mutant, files), key=lambda x: (path not in x.claim, x.claim.split()[:1] != nearest)
    )
    result = result_of(first_failure(listed), EQUIVALENT)
    if result == EQUIVALENT and (not why_not_runnable(plan.target) or lacks_only_vectors(plan.target)):
        result = result if modelling.run_harness(plan, mutant).succeeded else MISSED
    line = text.count("\n", 0, place)
    return Outcome(kind, result, f"{path}:{line + 1}: {text.splitlines()[line].strip()}")


def _formula_mutant(rng: Random, plan: CurvePlan) -> Outcome | None:
    """The code would follow such a formula faithfully, so only the group law can tell."""
    facts = group_facts(plan)
    formula = rng.choice([each for name, each in facts.formulas.items() if name.startswith(_ARITHMETIC)])
    index = rng.randrange(len(formula.statements))
    if not (changed := _changed(rng, formula.statements[index].text, _FORMULA)):
        return None
    lines = (*formula.statements[:index], statement(changed[0]), *formula.statements[index + 1 :])
    mutant = replace(facts, formulas=facts.formulas | {formula.name: replace(formula, statements=lines)})
    failure = first_failure(each for each in law_obligations(mutant) if each.claim.split()[0] == formula.name)
    return Outcome("wrong formula", result_of(failure, MISSED), f"{formula.name}: {changed[0]}")


def run_mutant(library: int, seed: int) -> Outcome:
    rng, (plan, files) = Random(f"{library} {seed}"), _library(library)
    is_formula = rng.random() < 0.15 and not plan.target.vectors
    while not (outcome := _formula_mutant(rng, plan) if is_formula else _code_mutant(rng, plan, files)):
        pass
    return outcome
