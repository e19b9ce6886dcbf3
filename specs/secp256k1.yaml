description: The Koblitz curve of SEC 2, section 2.4.1.
field:
  prime: 2^256 - 2^32 - 977
curve:
  model: weierstrass
  a: 0
  b: 7
  generator:
    x: 0x79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798
    y: 0x483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8
oid: 1.3.132.0.10
