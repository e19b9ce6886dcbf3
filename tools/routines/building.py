"""Downloads the libraries, and builds the files that the lists in bench/routines/ name."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from peers.libraries import crate_folder
from variants import ROOT, run

LISTS = ROOT / "bench/routines"
BUILD = ROOT / "build/routines"

_COMPILERS = {
    "gcc": ["gcc"],
    "clang": ["clang"],
    "aarch64": ["aarch64-linux-gnu-gcc"],
    "cortex-m4": ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb"],
}
_FIAT_FILES = {"25519": "curve25519"}
_SECP_PREFIX = "rustsecp256k1_v0_14_"


def build(name: str, symbols: Iterable[str]) -> None:
    """A file's name is its library, and then its compiler or CPU."""
    path, library, compiler = BUILD / name, Path(name).stem, "gcc"
    for each in (*_COMPILERS, "rustc"):
        if library.endswith(f"-{each}"):
            library, compiler = library.removesuffix(f"-{each}"), each
    BUILD.mkdir(parents=True, exist_ok=True)
    if library.startswith("lib"):  # as the system's packages have it
        shutil.copyfile(run(["gcc", f"-print-file-name={name}"]).strip(), path)
    elif compiler == "rustc":
        _rust(path)
    elif name.endswith(".a"):
        _assembly(path, library, compiler, symbols)
    else:
        _c(path, library, compiler, [*symbols])


def _rust(path: Path) -> None:
    rustc, source = ["rustc", "--edition=2021", "-O", "-Cpanic=abort", "--crate-type=lib"], crate_folder("fiat-crypto")
    run([*rustc, "--crate-name=fiat_crypto", f"--out-dir={BUILD}", "--cap-lints=allow", str(source / "src/lib.rs")])
    extern = f"--extern=fiat_crypto={BUILD / 'libfiat_crypto.rlib'}"
    run([*rustc, extern, "-Ccodegen-units=1", f"--emit=obj={path}", str(LISTS / "fiat.rs")])


def _assembly(path: Path, library: str, compiler: str, symbols: Iterable[str]) -> None:
    aws, is_arm = crate_folder("aws-lc-sys") / "aws-lc", compiler == "aarch64"
    s2n = aws / "third_party/s2n-bignum/s2n-bignum-imported"
    if library == "s2n":
        sources = [next(s2n.glob(f"{'arm' if is_arm else 'x86_att'}/*/{each}.S")) for each in dict.fromkeys(symbols)]
    elif library == "blst":
        sources = [crate_folder("blst") / "blst/build/assembly.S"]
    else:
        sources = [aws / "generated-src/linux-aarch64/crypto/fipsmodule/p256-armv8-asm.S"]
    # The crate's own build would write these headers, which give the symbols a prefix.
    (stubs := BUILD / "stubs/openssl").mkdir(parents=True, exist_ok=True)
    for each in ("boringssl_prefix_symbols_asm.h", "boringssl_prefix_symbols.h"):
        (stubs / each).touch()
    (folder := BUILD / path.stem).mkdir(exist_ok=True)
    includes = [f"-I{each}" for each in (stubs.parent, s2n / "include", aws / "include")]
    objects = [str(folder / f"{each.stem}.o") for each in sources]
    for source, target in zip(sources, objects, strict=True):
        run([*_COMPILERS[compiler], *includes, "-D__BLST_PORTABLE__", "-c", str(source), "-o", target])
    path.unlink(missing_ok=True)
    run(["ar", "rcS", str(path), *objects])


def _c(path: Path, library: str, compiler: str, symbols: list[str]) -> None:
    """The routines are static, and stay in the object because their addresses are taken."""
    lines = ["#include <stddef.h>", "#include <stdint.h>", "#include <string.h>", "#define OPENSSL_UNUSED"]
    if library == "secp256k1":
        folder = crate_folder("secp256k1-sys") / "depend/secp256k1/src"
        lines += [f"#define {each.replace('secp256k1_', _SECP_PREFIX)} {each}" for each in symbols]
        headers = ["../include/secp256k1.h", "util.h", "int128_impl.h", "field_impl.h", "scalar_impl.h"]
    elif library == "ref10":
        folder = crate_folder("libsodium-sys") / "libsodium/src/libsodium/include/sodium"
        lines += ["typedef int32_t fe25519[10];", "#define DEV_MODE 1", "#define CONFIGURED 1"]
        headers = ["private/ed25519_ref10_fe_25_5.h"]
    else:
        folder, field = crate_folder("aws-lc-sys") / "aws-lc/third_party/fiat", library.removeprefix("fiat-")
        lines += [f'#define value_barrier_u{n}(x) ({{ uint{n}_t y = x; __asm__("" : "+r"(y)); y; }})' for n in (32, 64)]
        headers = [f"{_FIAT_FILES.get(field, field)}_{32 if compiler == 'cortex-m4' else 64}.h"]
    lines += [f'#include "{each}"' for each in headers]
    lines.append(f"void *const kept[] = {{{', '.join(f'(void *){each}' for each in symbols)}}};\n")
    (source := path.with_suffix(".c")).write_text("\n".join(lines), encoding="utf-8")
    run([*_COMPILERS[compiler], "-O2", "-w", f"-I{folder}", "-c", str(source), "-o", str(path)])
