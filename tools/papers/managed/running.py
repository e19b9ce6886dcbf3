"""Builds and runs the Go programs, and checks the curves' results against the reference model."""

import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from curvesmith.components.chains import Chains
from curvesmith.plan import CurvePlan
from curvesmith.plan.reference import reference_library
from papers.managed.package import write_package
from variants import Variant

_HERE = Path(__file__).parent
_SAMPLE = bytes(range(7, 7 + 3 * 64, 3))  # longer than any scalar here
_CALLS = {
    "mul": "{0}.Mul(&r, &p, (*[{0}.ScalarBytes]byte)(k))",
    "mul_vartime": "{0}.MulVartime(&r, &p, (*[{0}.ScalarBytes]byte)(k))",
    "eac_mul": "{0}.EacMul(&r, &p, k[:{0}.EacChainBytes])",
    "eac_mul_x": "{0}.EacMulX(&x, &p, k[:{0}.EacChainBytes])",
    "point_encode": "{0}.PointEncode(&encoded, &p)",
}
_SUBJECT = """func() subject {{
    var p, r {package}.Point
    var x [{package}.FieldBytes]byte
    var encoded [{package}.PointBytes]byte
    _, _, _ = x, r, encoded
    {package}.PointGenerator(&p)
    {package}.PointDouble(&p, &p)
    return subject{{"{package}/{function}", func(k []byte) {{ {call} }}, func() []byte {{ return {result} }}}}
}}(),"""
_RESULTS = {"eac_mul_x": "x[:]", "point_encode": "encoded[:]"}


@dataclass(frozen=True)
class Measured:
    mean: float
    median: float
    result: bytes


def has_go() -> bool:
    return bool(shutil.which("go"))


def time_steps(rounds: int) -> dict[str, Measured]:
    with tempfile.TemporaryDirectory() as name:
        return _run(Path(name), (_HERE / "steps.go").read_text(encoding="utf-8"), rounds)


def time_functions(subjects: Sequence[tuple[Variant, str]], rounds: int) -> dict[tuple[Variant, str], Measured]:
    """Each function is given twice the generator."""
    with tempfile.TemporaryDirectory() as name:
        plans = {x: write_package(x, Path(name, x.prefix)) for x in dict(subjects)}
        lines = ["package main", *(f'import {x.prefix} "managed/{x.prefix}/low"' for x in plans)]
        lines += [f"var sample = []byte{{{', '.join(map(str, _SAMPLE))}}}", "var subjects = []subject{"]
        for variant, function in subjects:
            package = variant.prefix
            result = _RESULTS.get(function, f"encoded[:{package}.PointEncode(&encoded, &r)]")
            call = _CALLS[function].format(package)
            lines.append(_SUBJECT.format(package=package, function=function, call=call, result=result))
        found = _run(Path(name), "\n".join([*lines, "}"]), rounds)
    measured = {(x, function): found[f"{x.prefix}/{function}"] for x, function in subjects}
    _check(measured, plans)
    return measured


def _run(folder: Path, subjects: str, rounds: int) -> dict[str, Measured]:
    shutil.copy(_HERE / "timer.go", folder)
    (folder / "subjects.go").write_text(subjects, encoding="utf-8")
    (folder / "go.mod").write_text("module managed\n\ngo 1.19\n", encoding="utf-8")
    rows = map(str.split, subprocess.check_output(["go", "run", ".", str(rounds)], cwd=folder, text=True).splitlines())
    return {name: Measured(float(x), float(y), bytes.fromhex(result[2:])) for name, x, y, result in rows}


def _check(measured: Mapping[tuple[Variant, str], Measured], plans: Mapping[Variant, CurvePlan]) -> None:
    for (variant, function), each in measured.items():
        if each.result != _expected(plans[variant], function):
            raise RuntimeError(f"over math/big, {function} of {variant} differs from the reference model")


def _expected(plan: CurvePlan, function: str) -> bytes:
    model = reference_library(plan.curve)
    if function == "point_encode":
        return model.encode(model.mul(model.generator, 2))
    if not function.startswith("eac"):
        return model.encode(model.mul(model.generator, 2 * int.from_bytes(_SAMPLE[: model.scalar_bytes], "big")))
    chains = plan[Chains].chains
    scalar = model.chain_scalar(_SAMPLE[: -(-chains.bits // 8)], chains.bits, chains.eigenvalue)
    encoded = model.encode(model.mul(model.generator, 2 * scalar))
    if function == "eac_mul":
        return encoded
    size = len(encoded) // 2
    return pow(int.from_bytes(encoded[1 : 1 + size], "big"), chains.x_power, plan.curve.field.prime).to_bytes(
        size, "big"
    )
