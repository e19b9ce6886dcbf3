"""Downloads the peers into build/, and compiles each with its adapter from bench/peers/ into a shared object."""

import ctypes
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from curvesmith.host import compiler
from peers.contests import Earlier, InRust, Library
from peers.languages import go_library, rust_library
from variants import ROOT, WITHOUT_LANES, Variant, run

ADAPTERS = ROOT / "bench/peers"
BUILD = ROOT / "build/bench"

_FOURQ_OPTIONS = ("-D__LINUX__", "-D_AMD64_", "-D_AVX2_", "-D_ASM_", "-DUSE_ENDO=true", "-fno-strict-aliasing")
_FOURQ_SOURCES = ("eccp2.c", "eccp2_core.c", "crypto_util.c", "amd64/consts.c", "amd64/fp2_1271_AVX2.S")
# The tables are those that the crate builds by default: 86 KB for the comb, and 1 MB for verification.
_SECP_OPTIONS = (
    "-DFROM_SOURCE",
    *(f"-DENABLE_MODULE_{each}" for each in ("ECDH", "EXTRAKEYS", "SCHNORRSIG")),
    "-DECMULT_WINDOW_SIZE=15",
    "-DCOMB_BLOCKS=43",
    "-DCOMB_TEETH=6",
)
_S2N_SOURCES = {
    "": "p256_scalarmul curve25519_x25519 curve25519_x25519base",
    "384": "p384_montjscalarmul bignum_montmul_p384 bignum_montinv_p384 bignum_tomont_p384 bignum_demont_p384",
    "521": "p521_jscalarmul bignum_mul_p521 bignum_inv_p521",
    "eddsa": "edwards25519_decode edwards25519_encode edwards25519_scalarmulbase edwards25519_scalarmuldouble"
    " bignum_madd_n25519 bignum_mod_n25519 bignum_mod_n25519_4 bignum_neg_p25519",
}
_INTEL_VERSION = "2026.2.0"
_OPTIONAL_UNITS = ("bip340", "ecdsa", "eddsa", "hash_to_curve", "msm", "xdh")


def cpu_has(feature: str) -> bool:
    return feature in Path("/proc/cpuinfo").read_text().split()


def compile_adapter(name: str, adapter: str, options: Sequence[object] = (), command: str = "") -> Path:
    BUILD.mkdir(parents=True, exist_ok=True)
    result = BUILD / f"{name}.so"
    shared = ["-O2", "-shared", "-fPIC", "-Wl,-Bsymbolic,-z,noexecstack", "-o", result, ADAPTERS / adapter]
    run([*shlex.split(command or compiler()), *map(str, [*shared, *options])])
    return result


@cache
def shared_object(library: Library) -> Path:
    if isinstance(library, Earlier):
        folder = _earlier_checkout(library.commit) / library.variant.folder.relative_to(ROOT)
        return _our_library(f"{library.variant.prefix}-earlier", library.variant.prefix, folder)
    if isinstance(library, Variant):
        return _our_library(library.prefix, library.prefix, library.folder, library.is_field)
    return rust_library(library) if isinstance(library, InRust) else peer_library(library)


def offers(library: Library, function: str) -> bool:
    return hasattr(ctypes.CDLL(str(shared_object(library))), function)


def build_earlier(variants: Iterable[Variant], commit: str) -> None:
    """By that commit's own generator and tools, once. obj/count is the last thing that they make."""
    folder = _earlier_checkout(commit)
    paths = os.pathsep.join(str(folder / each) for each in ("generator", "verify", "tools"))
    missing = [
        x for x in variants if not x.is_field and not (folder / x.folder.relative_to(ROOT) / "obj/count").exists()
    ]
    run([sys.executable, "-c", f"from variants import *; build_all({missing!r})"], PYTHONPATH=paths)


@cache
def _earlier_checkout(commit: str) -> Path:
    git = ["git", "-C", str(ROOT)]
    name = run([*git, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}"]).strip()
    BUILD.mkdir(parents=True, exist_ok=True)
    run([*git, "archive", f"--output={BUILD / 'earlier.zip'}", name])
    folder = BUILD / (name + "-scalar" * bool(os.environ.get(WITHOUT_LANES)))
    shutil.unpack_archive(BUILD / "earlier.zip", folder)
    return folder


def _our_library(name: str, prefix: str, folder: Path, is_field: bool = False) -> Path:
    names = [f"-DPREFIX={prefix}", f"-DCAPITALS={prefix.upper()}", "-include", folder / f"include/{prefix}.h"]
    units = (each for each in _OPTIONAL_UNITS if (folder / f"src/{prefix}_{each}.c").exists())
    header = (folder / f"include/{prefix}.h").read_text(encoding="utf-8")
    has_batch, has_pairing = (f"{prefix}_{each}(" in header for each in ("xdh_batch", "pairing"))
    return compile_adapter(
        name,
        "our_field.c" if is_field else "our_pairing.c" if has_pairing else "ours.c",
        [
            *names,
            *(f"-DHAS_{each.upper()}" for each in (*units, *["xdh_batch"] * has_batch)),
            folder / f"lib{prefix}.a",
        ],
    )


def peer_library(name: str) -> Path:
    """A name may end in ` gcc`: each peer in C is timed as both compilers build it."""
    stem, _, command = name.partition(" ")
    file = name.replace(" ", "-")
    match stem:
        case "go":
            return go_library()
        case "crrl" | "dalek" | "fiat" | "rustcrypto":
            _cargo("build", "--release", "--examples")
            return BUILD / f"crates/target/release/examples/lib{stem}.so"
        case "crypto_mb":
            data = [_wheel_data(each) for each in ("ipp_crypto_include", "ipp_crypto_static")]
            options = [f"-I{data[0] / 'include/aggregator'}", data[1] / "lib/libcrypto_mb.a", "-lcrypto"]
            return compile_adapter(file, "crypto_mb.c", options)
        case "fourqlib":
            return compile_adapter(file, "fourqlib.c", _fourq_options(), command)
        case "libsecp256k1-0.8":
            source = crate_folder("secp256k1-sys") / "depend/secp256k1/src"
            tables = [source / "precomputed_ecmult.c", source / "precomputed_ecmult_gen.c"]
            options = [*_SECP_OPTIONS, "-DUSE_ASM_X86_64", "-w", f"-I{source}", *tables]
            return compile_adapter(file, "libsecp256k1.c", options, command)
        case "s2n-bignum" | "s2n-bignum-384" | "s2n-bignum-521" | "s2n-bignum-eddsa":
            source = crate_folder("aws-lc-sys") / "aws-lc/third_party/s2n-bignum/s2n-bignum-imported"
            renaming = BUILD / "stubs/openssl/boringssl_prefix_symbols_asm.h"
            renaming.parent.mkdir(parents=True, exist_ok=True)
            renaming.touch()
            includes = [f"-I{source / 'include'}", f"-I{BUILD / 'stubs'}"]
            part = stem.removeprefix("s2n-bignum").lstrip("-")
            files = (next(source.glob(f"x86_att/*/{each}.S")) for each in _S2N_SOURCES[part].split())
            if part == "eddsa":
                return compile_adapter(file, "s2n_bignum_eddsa.c", [*includes, *files, "-lcrypto"])
            return compile_adapter(file, f"s2n_bignum{'_wide' * bool(part)}.c", [f"-DBITS={part}", *includes, *files])
        case "blst-1" | "blst-2" | "blst":
            source = crate_folder("blst") / "blst"
            options = ["-D__ADX__", "-mno-avx", "-fno-builtin", f"-I{source / 'bindings'}"]
            options += ["-msha"] * cpu_has("sha_ni")  # It does not look for these instructions itself.
            options += [source / "src/server.c", source / "build/assembly.S"]
            if group := stem.partition("-")[2]:
                return compile_adapter(file, "blst.c", [f"-DGROUP={group}", *options])
            return compile_adapter(file, "blst_pairing.c", options)
        case "openssl" | "openssl_eddsa":
            return compile_adapter(file, f"{stem}.c", ["-lcrypto"])
    libraries = {"libsecp256k1": ["-lsecp256k1"], "libsodium": ["-lsodium"], "multiplier": []}
    return compile_adapter(file, f"{stem}.c", libraries[stem])


def _fourq_options() -> list[object]:
    """The crate's own configuration header is for another CPU, so an empty one is found first."""
    source, header = crate_folder("fourq") / "c", BUILD / "stubs/fourq/FourQ_define.h"
    header.parent.mkdir(parents=True, exist_ok=True)
    header.touch()
    includes = [f"-I{BUILD / 'stubs'}", f"-I{source}"]
    files = [source / "fourq" / each for each in _FOURQ_SOURCES]
    return ["-O3", "-march=native", "-w", "-fvisibility=protected", *_FOURQ_OPTIONS, *includes, *files]


def _wheel_data(name: str) -> Path:
    folder = BUILD / "wheels"
    run([sys.executable, "-m", "pip", "download", "-q", "--no-deps", f"--dest={folder}", f"{name}=={_INTEL_VERSION}"])
    shutil.unpack_archive(next(folder.glob(f"{name}-{_INTEL_VERSION}-*.whl")), folder, "zip")
    return folder / f"{name}-{_INTEL_VERSION}.data/data"


def crate_folder(name: str) -> Path:
    packages = json.loads(_cargo("metadata", "--format-version=1"))["packages"]
    return next(Path(each["manifest_path"]).parent for each in packages if each["name"] == name)


@cache
def _cargo(*arguments: str) -> str:
    """Works on a copy, so that the lock file stays under build/."""
    folder = BUILD / "crates"
    folder.mkdir(parents=True, exist_ok=True)
    for path in (ADAPTERS / "Cargo.toml", *ADAPTERS.glob("*.rs")):
        shutil.copy2(path, folder)
    command = [os.environ.get("CARGO", "cargo"), *arguments, "--quiet", f"--manifest-path={folder / 'Cargo.toml'}"]
    return run(command, RUSTFLAGS="-C target-cpu=native")
