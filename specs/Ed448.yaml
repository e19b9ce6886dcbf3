description: The Edwards curve of Ed448, from RFC 8032.
field:
  prime: 2^448 - 2^224 - 1
curve:
  model: twisted-edwards
  a: 1
  d: -39081
  order: 2^446 - 0x8335dc163bb124b65129c96fde933d8d723a70aadc873d6d54a7bb0d
  generator:
    x: 0x4f1970c66bed0ded221d15a622bf36da9e146570470f1767ea6de324a3d3a46412ae1af72ab66511433b80e18b00938e2626a82bc70cc05e
    y: 0x693f46716eb6bc248876203756c9c7624bea73736ca3984087789c1e05a0c2d73ad3ff1ce67c39c4fdbd132c4ed7c8ad9808795bf230fa14
oid: 1.3.101.113
encodings: [rfc8032]
hash_to_curve:  # edwards448_XOF:SHAKE256_ELL2 of RFC 9380
  hash: shake256
  k: 224
  isogeny:  # of degree 4 from Curve448, as in RFC 7748
    a: 156326
    b: 1
    x: 4*y*(x^2 - 1) / (x^4 - 2*x^2 + 4*y^2 + 1)
    y: -(x^5 - 2*x^3 - 4*x*y^2 + x) / (x^5 - 2*x^2*y^2 - 2*x^3 - 2*y^2 + x)
