description: The twisted Edwards curve of Ed25519, from RFC 8032.
field:
  prime: 2^255 - 19
curve:
  model: twisted-edwards
  a: -1
  d: -121665/121666
  order: 0x1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed
  generator:
    x: 0x216936d3cd6e53fec0a4e231fdd6dc5c692cc7609525a7b2c9562d608f25d51a
    y: 0x6666666666666666666666666666666666666666666666666666666666666658
oid: 1.3.101.112
encodings: [rfc8032]
hash_to_curve:  # edwards25519_XMD:SHA-512_ELL2 of RFC 9380
  hash: sha512
  isogeny:  # from Curve25519, as in RFC 7748. The factor is the even root of -486664.
    a: 486662
    b: 1
    x: 0xf26edf460a006bbd27b08dc03fc4f7ec5a1d3d14b7d1a82cc6e04aaff457e06*x / y
    y: (x - 1) / (x + 1)
