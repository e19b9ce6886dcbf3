description: The Montgomery curve of X25519, from RFC 7748.
field:
  prime: 2^255 - 19
curve:
  model: montgomery
  a: 486662
  b: 1
  order: 0x1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed
  generator:
    x: 9
    y: 0x20ae19a1b8a086b4e01edd2c7748d14c923d4d7e6d7c61b229e9c5a27eced3d9
oid: 1.3.101.110
hash_to_curve:  # curve25519_XMD:SHA-512_ELL2 of RFC 9380
  hash: sha512
