"""Builds our crates and modules, each with its adapter from bench/peers/, into shared objects."""

import shutil
from functools import cache
from pathlib import Path

from curvesmith import api
from peers.contests import GO_MODULES, InRust
from variants import ROOT, run

_ADAPTERS = ROOT / "bench/peers"
_BUILD = ROOT / "build/bench"


def rust_library(own: InRust) -> Path:
    """As Cargo's release profile would, which gives us less than the rivals get."""
    folder = _BUILD / f"rust/{own.spec}-{own.target}"
    api.generate(api.load(own.spec, target=own.target, language="rust"), folder)
    rustc, crate, result = ["rustc", "--edition=2021", "-Copt-level=3"], folder / "libours.rlib", folder / "ours.so"
    run([*rustc, "--crate-type=rlib", "--crate-name=generated", str(folder / "src/lib.rs"), "-o", str(crate)])
    run([*rustc, "--crate-type=cdylib", f"--extern=ours={crate}", str(_ADAPTERS / "ours.rs"), "-o", str(result)])
    return result


@cache
def go_library() -> Path:
    folder = _BUILD / "go"
    shutil.copytree(_ADAPTERS / "go", folder, dirs_exist_ok=True)
    go = ["go", "-C", str(folder)]
    for spec in GO_MODULES:
        library = api.load(spec, target="x86_64-dispatch", settings=[f"module=ours/{spec}"], language="go")
        api.generate(library, folder / spec)
        run([*go, "mod", "edit", f"-replace=ours/{spec}=./{spec}"])
    run([*go, "mod", "tidy"])
    run([*go, "build", "-buildvcs=false", "-buildmode=c-shared", "-o", "peers.so"])
    return folder / "peers.so"
