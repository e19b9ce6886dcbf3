"""Linear arithmetic on Z3. Facts are SMT-LIB text over the variables v0, v1, ..."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import z3

from curvesmith.ir.polynomial import Polynomial
from curvesmith_verify.smt.verdict import NotProvedError, Status

# Unlike a time-out, Z3's resource limit does not depend on the machine's load.
RESOURCE_LIMIT = 20_000_000

Model = dict[int, int]

_limits: list[int] = []
_recorders: list[tuple[Iterator[Path], str]] = []


@contextmanager
def recording(stem: Path | None, claim: str) -> Iterator[None]:
    """Meanwhile, writes each query to a file whose name starts with `stem`."""
    if stem:
        _recorders.append(((stem.with_name(f"{stem.name}-{i:03}.smt2") for i in count()), " ".join(claim.split())))
    try:
        yield
    finally:
        _recorders.clear()


@contextmanager
def limited(resources: int) -> Iterator[None]:
    """Meanwhile, each query gives up sooner."""
    _limits.append(resources)
    try:
        yield
    finally:
        _limits.pop()


def check(solver: Any) -> Any:
    """Every query goes through here, or is recorded by itself."""
    solver.set("rlimit", min([RESOURCE_LIMIT, *_limits]))
    answer = solver.check()
    record(solver.sexpr, answer)
    return answer


def record(script: Callable[[], str], answer: object) -> None:
    for paths, claim in _recorders:
        text = f"; {claim}\n(set-logic ALL)\n(set-info :status {answer})\n{script()}(check-sat)\n"
        next(paths).write_text(text, encoding="utf-8")


def number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def term(linear: Polynomial) -> str:
    parts = []
    for monomial, coefficient in linear.terms:
        if len(monomial) > 1:
            raise NotProvedError(Status.UNKNOWN, "a claim is not linear")
        parts.append(f"(* {number(coefficient)} v{monomial[0]})" if monomial else number(coefficient))
    return f"(+ 0 {' '.join(parts)})" if parts else "0"


def variables_in(text: str) -> list[int]:
    return [int(number) for number in dict.fromkeys(re.findall(r"v(\d+)", text))]


def is_zero(linear: Polynomial) -> str:
    return f"(= {term(linear)} 0)"


def within(linear: Polynomial, low: int, high: int) -> str:
    return f"(<= {number(low)} {term(linear)} {number(high)})"


def outside(linear: Polynomial, low: int, high: int) -> str:
    """Written with the next integers, so that it stays as strong over the reals."""
    return f"(or (<= {term(linear)} {number(low - 1)}) (>= {term(linear)} {number(high + 1)}))"


def is_impossible_over_reals(facts: Sequence[str], violation: str) -> bool:
    """What has no real solution has no integer one, and that is quick to see."""
    return bool(check(_solver(facts, violation, "Real")) == z3.unsat)


def counterexample(facts: Sequence[str], violation: str) -> Model | None:
    """None only if Z3 shows that no integers satisfy the facts and the violation."""
    if "(mod " not in violation and is_impossible_over_reals(facts, violation):
        return None
    solver = _solver(facts, violation, "Int")
    answer = check(solver)
    if answer == z3.unsat:
        return None
    if answer != z3.sat:
        raise NotProvedError(Status.UNKNOWN, f"Z3 gave up: {solver.reason_unknown()}")
    model = solver.model()
    return {int(declaration.name()[1:]): model[declaration].as_long() for declaration in model.decls()}


def _solver(facts: Sequence[str], violation: str, sort: str) -> Any:
    assertions = "".join(f"(assert {fact})\n" for fact in (*facts, violation))
    solver = z3.SimpleSolver()
    solver.from_string("".join(f"(declare-const v{each} {sort})\n" for each in variables_in(assertions)) + assertions)
    return solver
