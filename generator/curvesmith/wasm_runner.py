"""Runs a WASI program on the wasmtime package, which has no command of its own."""

import sys


def run(path: str, *arguments: str) -> int:
    import wasmtime

    engine, system = wasmtime.Engine(), wasmtime.WasiConfig()
    system.argv = [path, *arguments]
    system.inherit_stdout()
    system.inherit_stderr()
    store, linker = wasmtime.Store(engine), wasmtime.Linker(engine)
    store.set_wasi(system)
    linker.define_wasi()
    start = linker.instantiate(store, wasmtime.Module.from_file(engine, path)).exports(store)["_start"]
    assert isinstance(start, wasmtime.Func)
    try:
        start(store)
    except wasmtime.ExitTrap as ending:
        return int(ending.code)
    except (wasmtime.Trap, wasmtime.WasmtimeError) as trap:
        print(trap, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(run(*sys.argv[1:]))
