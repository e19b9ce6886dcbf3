description: NIST's P-256 of SP 800-186, which is secp256r1 of SEC 2.
field:
  prime: 2^256 - 2^224 + 2^192 + 2^96 - 1
curve:
  model: weierstrass
  a: -3
  b: 0x5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b
  order: 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551
  generator:
    x: 0x6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296
    y: 0x4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5
oid: 1.2.840.10045.3.1.7
