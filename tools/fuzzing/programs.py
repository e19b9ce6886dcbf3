"""Compiles a library with one of the drivers here, and runs a fuzzer."""

import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from curvesmith import pipeline
from curvesmith.emit.sources import source_files
from curvesmith.plan import CurvePlan
from variants import ROOT

HERE, BUILD = Path(__file__).parent, ROOT / "build/fuzz"
_SANITIZERS = ("-g", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
_OPTIONAL_UNITS = ("batch_verify", "ecdsa", "ecdsa_recovery", "bip340", "xdh", "hash_to_curve")


def plan_of(curve: str, *settings: str) -> CurvePlan:
    """In portable C, which the sanitizers see all of."""
    lean = "prefix=fuzzed", "base_table=0", "wide_table=4 KB"
    plan = pipeline.plan_spec(curve, "portable64", pipeline.NO_TUNING, [*lean, *settings])
    assert isinstance(plan, CurvePlan)
    return plan


def write_seeds(name: str, seeds: Iterable[bytes]) -> None:
    (BUILD / name / "corpus").mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(seeds):
        (BUILD / name / f"corpus/seed-{index}").write_bytes(seed)


def compiled(name: str, plan: CurvePlan, driver: str, options: Sequence[str] = ()) -> list[str]:
    """Returns the command."""
    (folder := BUILD / name).mkdir(parents=True, exist_ok=True)
    files = {folder / Path(path).name: source for path, source in source_files(plan).items()}
    for path, source in files.items():
        path.write_text(source, encoding="utf-8")
    features = [f"-DHAS_{each.upper()}" for each in _OPTIONAL_UNITS if folder / f"fuzzed_{each}.c" in files]
    sources = [HERE / driver, *(path for path in files if path.suffix == ".c")]
    command = ["clang", *_SANITIZERS, "-fsanitize=fuzzer", "-fno-sanitize-coverage=trace-cmp", *features, *options]
    subprocess.run([*command, f"-I{folder}", *map(str, sources), "-o", str(folder / "fuzzer")], check=True)
    return [str(folder / "fuzzer")]


def survives(name: str, command: list[str], seconds: float, longest: int) -> bool:
    folder = BUILD / name
    limits = [f"-max_total_time={max(1, round(seconds))}", f"-max_len={longest}", "-timeout=10"]
    result = subprocess.run(
        [*command, *limits, "corpus"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(HERE.parent)},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    lines = (result.stdout + result.stderr).splitlines()
    print(f"{name}:", *lines[-40 if result.returncode else -1 :], sep="\n" if result.returncode else " ", flush=True)
    return result.returncode == 0
