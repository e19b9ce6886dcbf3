description: The Montgomery curve of X448, from RFC 7748.
field:
  prime: 2^448 - 2^224 - 1
curve:
  model: montgomery
  a: 156326
  b: 1
  order: 2^446 - 0x8335dc163bb124b65129c96fde933d8d723a70aadc873d6d54a7bb0d
  generator:
    x: 5
    y: 0x7d235d1295f5b1f66c98ab6e58326fcecbae5d34f55545d060f75dc28df3f6edb8027e2346430d211312c4b150677af76fd7223d457b5b1a
oid: 1.3.101.111
hash_to_curve:  # curve448_XOF:SHAKE256_ELL2 of RFC 9380
  hash: shake256
  k: 224
