"""Who is timed against whom."""

from dataclasses import dataclass

from curvesmith.targets.registry import NATIVE
from variants import Variant


@dataclass(frozen=True)
class Earlier:
    """One of ours, as an earlier commit generates it."""

    variant: Variant
    commit: str


@dataclass(frozen=True)
class InRust:
    spec: str
    target: str


GO_MODULES = ("BLS12-381-G1", "Curve25519", "P-256", "secp256k1")
Library = Variant | Earlier | InRust | str  # or a name that `peer_library` knows


@dataclass(frozen=True)
class Entrant:
    label: str
    library: Library
    function: str
    agrees: bool = True  # whether it must give our answers; not if its curve is another, or its nonces are random


@dataclass(frozen=True)
class Contest:
    """The figure is our time over that of the fastest rival."""

    title: str
    ours: Entrant
    rivals: tuple[Entrant, ...]
    needs: str = ""  # a feature of the CPU, without which there is no rival
    in_c: Variant | None = None  # of the same curve, if ours is in another language

    @property
    def variant(self) -> Variant:
        own = self.in_c or self.ours.library
        assert isinstance(own, Variant)
        return own

    @property
    def entrants(self) -> tuple[Entrant, ...]:
        return (self.ours, *self.rivals)


def _ours(spec: str, function: str, target: str = NATIVE, **options: str | int) -> Entrant:
    return Entrant(f"our {spec}", Variant.of(spec, target, **options), function)


def _compiled_twice(label: str, library: str, function: str) -> tuple[Entrant, ...]:
    return Entrant(label, library, function), Entrant(label, f"{library} gcc", function)


def _fourqlib(function: str) -> tuple[Entrant, ...]:
    return _compiled_twice("FourQlib", "fourqlib", function)


def _libsecp(function: str) -> tuple[Entrant, ...]:
    return _compiled_twice("libsecp256k1 0.8", "libsecp256k1-0.8", function)


def _crrl(function: str) -> Entrant:
    return Entrant("crrl", "crrl", function, agrees=not function.startswith("gls254"))


def _debian_libsecp(function: str) -> Entrant:
    return Entrant("libsecp256k1 0.2", "libsecp256k1", function)


def _x25519(function: str, agrees: bool = True) -> tuple[Entrant, ...]:
    suffix = "" if agrees else " X25519"
    return tuple(Entrant(each + suffix, each, function, agrees) for each in ("s2n-bignum", "libsodium"))


def _ed25519(function: str, suffix: str = "") -> tuple[Entrant, ...]:
    """With a suffix, they do other work than ours."""
    libraries = {
        "ed25519-dalek": "dalek",
        "crrl": "crrl",
        "s2n-bignum": "s2n-bignum-eddsa",
        "libsodium": "libsodium",
        "OpenSSL": "openssl_eddsa",
    }
    return tuple(Entrant(label + suffix, library, function, not suffix) for label, library in libraries.items())


def _field_contest(title: str, spec: str, operation: str, *forms: str) -> Contest:
    """The field of a shipped spec, alone. Only the first of fiat-crypto's forms has an encoding to compare."""
    rivals = (Entrant("fiat-crypto", "fiat", f"{each}_{operation}", each == forms[0]) for each in forms)
    return Contest(f"{title}, 1,000 fe_{operation}", _ours(spec, f"fe_{operation}", curve=""), tuple(rivals))


def _in_rust(title: str, spec: str, target: str, rival: Entrant) -> Contest:
    ours = Entrant("ours", InRust(spec, target), "ecdh")
    return Contest(f"{spec} ecdh, {title}", ours, (rival,), in_c=Variant.of(spec, NATIVE))


def _in_go(spec: str, operation: str, function: str, rival: Entrant) -> Contest:
    ours = Entrant("ours", "go", f"our_{function}")
    return Contest(f"{spec} {operation}, Go", ours, (rival,), in_c=Variant.of(spec, NATIVE))


_OUR_C = Entrant("our C", Variant.of("secp256k1", NATIVE), "ecdh")
_FIAT_FIELDS = (
    ("2^255 - 19", "Curve25519", "curve25519"),
    ("P-256's field", "P-256", "p256"),
    ("P-384's field", "P-384", "p384"),
    ("secp256k1's field", "secp256k1", "secp256k1", "dettman"),
)
_IFMA = "avx512ifma"
_RAW_GLS254 = tuple(_crrl(f"gls254_{each}") for each in ("1dt_3", "1dt_4", "1dt_5", "2dt_2", "2dt_3"))

CONTESTS = (
    Contest("gls254-sparse ecdh", _ours("gls254-sparse", "ecdh"), _RAW_GLS254),
    Contest("fourq ecdh", _ours("fourq", "ecdh"), _fourqlib("ecdh")),
    Contest("secp256k1 ecdh", _ours("secp256k1", "ecdh"), (_crrl("ecdh"), *_libsecp("ecdh"), _debian_libsecp("ecdh"))),
    Contest("ted127-glv4 ecdh", _ours("ted127-glv4", "ecdh"), _x25519("x25519", agrees=False)),
    Contest(
        "P-256 ecdh",
        _ours("P-256", "ecdh"),
        (Entrant("s2n-bignum", "s2n-bignum", "ecdh"), Entrant("OpenSSL", "openssl", "ecdh")),
    ),
    Contest("Curve25519 xdh", _ours("Curve25519", "x25519"), _x25519("x25519")),
    Contest("Ed25519 mul", _ours("Ed25519", "mul_y"), (Entrant("curve25519-dalek", "dalek", "mul_y"),)),
    *(
        Contest(f"P-{bits} mul", _ours(f"P-{bits}", "mul"), (Entrant("s2n-bignum", f"s2n-bignum-{bits}", "mul"),))
        for bits in (384, 521)
    ),
    Contest("BLS12-381-G1 mul", _ours("BLS12-381-G1", "mul"), (Entrant("blst", "blst-1", "mul"),)),
    Contest("BLS12-381-G2 mul", _ours("BLS12-381-G2", "mul"), (Entrant("blst", "blst-2", "mul"),)),
    *(
        Contest(
            f"BLS12-381 {function}{', x86_64-adx' * (target != NATIVE)}",
            _ours("BLS12-381", function, target),
            _compiled_twice("blst", "blst", function),
        )
        for target in (NATIVE, "x86_64-adx")
        for function in ("pairing", "bls_sign", "bls_verify")
    ),
    # Our tables are no larger than the fastest rival's: 4 KB in crrl, 7.5 KB in FourQlib and 86 KB in libsecp256k1.
    Contest("gls254-sparse mul_base", _ours("gls254-sparse", "mul_base", base_table=4096), (_crrl("gls254_mul_base"),)),
    Contest("fourq mul_base", _ours("fourq", "mul_base", base_table=7680), _fourqlib("mul_base")),
    Contest(
        "secp256k1 mul_base",
        _ours("secp256k1", "mul_base"),
        (*_libsecp("mul_base"), _debian_libsecp("mul_base"), _crrl("mul_base")),
    ),
    Contest("Curve25519 xdh_base", _ours("Curve25519", "x25519_base"), _x25519("x25519_base")),
    Contest("gls254-sparse mul2_vartime", _ours("gls254-sparse", "mul2_encoded"), (_crrl("gls254_mul2_encoded"),)),
    Contest("fourq mul2_vartime", _ours("fourq", "mul2_encoded"), _fourqlib("mul2_encoded")),
    Contest(
        "secp256k1 mul2_vartime",
        _ours("secp256k1", "mul2_vartime"),
        (*_libsecp("mul2_vartime"), _crrl("mul2_vartime")),
    ),
    *(
        Contest(f"secp256k1 {function}", _ours("secp256k1", function), _libsecp(function))
        for function in ("ecdsa_sign", "ecdsa_verify", "bip340_sign", "bip340_verify")
    ),
    *(
        Contest(f"P-256 {function}", _ours("P-256", function), (Entrant("OpenSSL", "openssl", function, agrees=False),))
        for function in ("ecdsa_sign", "ecdsa_verify")
    ),
    *(Contest(f"Ed25519 {each}", _ours("Ed25519", each), _ed25519(each)) for each in ("eddsa_sign", "eddsa_verify")),
    Contest(
        "Ed25519 eddsa_batch_verify of 64",
        _ours("Ed25519", "eddsa_batch"),
        (Entrant("ed25519-dalek", "dalek", "eddsa_batch"), *_ed25519("eddsa_verify", " singly")),
    ),
    *(
        Contest(
            f"BLS12-381-G{group} hash_to_point",
            _ours(f"BLS12-381-G{group}", "hash_to_point"),
            (Entrant("blst", f"blst-{group}", "hash_to_point"),),
        )
        for group in (1, 2)
    ),
    *(
        Contest(f"BLS12-381-G1 sum of {size}", _ours("BLS12-381-G1", function), (Entrant("blst", "blst-1", function),))
        for size, function in (("4,096", "short_sum"), ("65,536", "long_sum"))
    ),
    *(
        Contest(f"{name} batch of 128", _ours(name, ours), (Entrant("crypto_mb", "crypto_mb", theirs),), _IFMA)
        for name, ours, theirs in (("Curve25519", "x25519_batch", "x25519"), ("P-256", "short_batch", "ecdh"))
    ),
    Contest("secp256k1 ecdh, portable64", _ours("secp256k1", "ecdh", "portable64"), _libsecp("ecdh")),
    *(
        Contest(
            f"{name} batch of {size}", _ours(name, function), (Entrant("our ecdh", Variant.of(name, NATIVE), "ecdh"),)
        )
        for name in ("secp256k1", "gls254-sparse")
        for size, function in (("128", "short_batch"), ("1,024", "ecdh_batch"))
    ),
    Contest(
        "w256-j0-glv2 ecdh, not tuned",
        _ours("w256-j0-glv2", "ecdh"),
        (Entrant("our secp256k1", Variant.of("secp256k1", NATIVE), "ecdh", agrees=False),),
    ),
    _in_rust("Rust", "secp256k1", "x86_64-dispatch", _OUR_C),
    _in_rust("portable Rust", "secp256k1", "portable64", Entrant("k256", "rustcrypto", "k256_ecdh")),
    _in_rust("portable Rust", "P-256", "portable64", Entrant("p256", "rustcrypto", "p256_ecdh")),
    _in_go("secp256k1", "ecdh", "secp256k1", _OUR_C),
    _in_go("P-256", "ecdh", "p256", Entrant("crypto/ecdh", "go", "standard_p256")),
    _in_go("Curve25519", "xdh", "x25519", Entrant("crypto/ecdh", "go", "standard_x25519")),
    _in_go("BLS12-381-G1", "mul", "g1", Entrant("gnark-crypto", "go", "gnark_g1")),
    *(_field_contest(title, spec, each, *forms) for each in ("mul", "square") for title, spec, *forms in _FIAT_FIELDS),
)
