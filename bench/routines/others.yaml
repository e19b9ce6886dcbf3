# More routines, for other CPUs, layouts and operations. They were chosen before the prover had seen any of them.
infer: true
op: mul
routines:
  - {object: s2n-aarch64.a, symbol: bignum_montmul_p256, field: P-256}
  - {object: s2n-aarch64.a, symbol: bignum_montmul_p256_alt, field: P-256}
  - {object: s2n-aarch64.a, symbol: bignum_mul_p25519, field: Curve25519}
  - {object: s2n-aarch64.a, symbol: bignum_sqr_p25519_alt, field: Curve25519, op: square}
  - {object: s2n-aarch64.a, symbol: bignum_mul_p256k1, field: secp256k1}
  - {object: s2n-aarch64.a, symbol: bignum_montsqr_p384_alt, field: P-384, op: square}
  - {object: s2n-aarch64.a, symbol: bignum_mul_p521_alt, field: P-521}
  - {object: s2n-aarch64.a, symbol: bignum_add_p384, field: P-384, op: add}
  - {object: s2n-aarch64.a, symbol: bignum_sub_p256, field: P-256, op: sub}
  - {object: blst-aarch64.a, symbol: mul_mont_384, field: BLS12-381-G1}
  - {object: blst-aarch64.a, symbol: sqr_mont_sparse_256, field: BN254-G1, op: square}
  - {object: aws-lc-aarch64.a, symbol: ecp_nistz256_mul_mont, field: P-256}
  - {object: fiat-p256-aarch64.o, symbol: fiat_p256_mul, field: P-256}
  - {object: secp256k1-aarch64.o, symbol: secp256k1_fe_mul_inner, field: secp256k1}
  - {object: fiat-p256-cortex-m4.o, symbol: fiat_p256_mul, field: P-256}
  - {object: fiat-25519-cortex-m4.o, symbol: fiat_25519_carry_mul, field: Curve25519}
  - {object: secp256k1-cortex-m4.o, symbol: secp256k1_fe_mul_inner, field: secp256k1}
  - {object: secp256k1-cortex-m4.o, symbol: secp256k1_fe_impl_normalize, field: secp256k1, op: normalize}
  - {object: blst.a, symbol: add_mod_384, field: BLS12-381-G1, op: add}
  - {object: blst.a, symbol: mul_mont_384, field: BLS12-381-G1}
  - {object: blst.a, symbol: redcx_mont_384, field: BLS12-381-G1, op: reduce}
  - {object: s2n.a, symbol: bignum_neg_p256, field: P-256, op: negate}
  - {object: s2n.a, symbol: bignum_mod_p25519_4, field: Curve25519, op: normalize}
  - {object: s2n.a, symbol: bignum_sqr_p521, field: P-521, op: square}
  - {object: s2n.a, symbol: bignum_montmul_sm2, field: 2^256 - 2^224 - 2^96 + 2^64 - 1}
  - {object: libcrypto.a, symbol: ecp_nistz256_sqr_mont, field: P-256, op: square}
  - {object: fiat-25519-gcc.o, symbol: fiat_25519_to_bytes, field: Curve25519, op: normalize}
  - {object: secp256k1-gcc.o, symbol: secp256k1_fe_impl_normalize, field: secp256k1, op: normalize}
  - object: secp256k1-gcc.o
    symbol: secp256k1_scalar_mul
    field: 2^256 - 0x14551231950b75fc4402da1732fc9bebf
  - {object: ref10-gcc.o, symbol: fe25519_mul, field: Curve25519}
