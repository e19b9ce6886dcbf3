# Routines of well-known libraries, unmodified. `make routines` builds the files that are named here.
infer: true
op: mul
routines:
  - {object: fiat-25519-gcc.o, symbol: fiat_25519_carry_mul, field: Curve25519}
  - {object: fiat-25519-clang.o, symbol: fiat_25519_carry_mul, field: Curve25519}
  - {object: fiat-p256-gcc.o, symbol: fiat_p256_mul, field: P-256}
  - {object: fiat-p256-clang.o, symbol: fiat_p256_mul, field: P-256}
  - {object: fiat-p384-gcc.o, symbol: fiat_p384_mul, field: P-384}
  - {object: fiat-p521-gcc.o, symbol: fiat_secp521r1_carry_mul, field: P-521}
  - {object: fiat-rustc.o, symbol: fiat_25519_carry_mul, field: Curve25519}
  - {object: fiat-rustc.o, symbol: fiat_p256_mul, field: P-256}
  - {object: fiat-rustc.o, symbol: fiat_p448_carry_mul, field: Curve448}
  - {object: fiat-rustc.o, symbol: fiat_secp256k1_dettman_mul, field: secp256k1}
  - {object: fiat-rustc.o, symbol: fiat_curve25519_solinas_mul, field: Curve25519}
  - {object: fiat-rustc.o, symbol: fiat_poly1305_carry_mul, field: 2^130 - 5}
  - {object: s2n.a, symbol: bignum_montmul_p256, field: P-256}
  - {object: s2n.a, symbol: bignum_montmul_p256_alt, field: P-256}
  - {object: s2n.a, symbol: bignum_montsqr_p256, field: P-256, op: square}
  - {object: s2n.a, symbol: bignum_montmul_p384, field: P-384}
  - {object: s2n.a, symbol: bignum_mul_p521, field: P-521}
  - {object: s2n.a, symbol: bignum_mul_p25519, field: Curve25519}
  - {object: s2n.a, symbol: bignum_mul_p256k1, field: secp256k1}
  - {object: s2n.a, symbol: bignum_sqr_p256k1_alt, field: secp256k1, op: square}
  - {object: secp256k1-gcc.o, symbol: secp256k1_fe_mul_inner, field: secp256k1}
  - {object: secp256k1-clang.o, symbol: secp256k1_fe_mul_inner, field: secp256k1}
  - {object: libsecp256k1.a, symbol: secp256k1_fe_mul_inner, field: secp256k1}
  - {object: libsodium.a, member: libsodium_la-ed25519_ref10.o, symbol: fe25519_mul, field: Curve25519}
  - {object: libsodium.a, symbol: crypto_scalarmult_curve25519_sandy2x_fe51_mul, field: Curve25519}
  - {object: libcrypto.a, symbol: x25519_fe51_mul, field: Curve25519}
  - {object: libcrypto.a, symbol: x25519_fe64_mul, field: Curve25519}
  - {object: libcrypto.a, symbol: ecp_nistz256_mul_mont, field: P-256}
  - {object: blst.a, symbol: mulx_mont_384, field: BLS12-381-G1}
