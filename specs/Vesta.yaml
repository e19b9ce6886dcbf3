description: One of Zcash's Pasta curves. Its order is Pallas's prime.
field:
  prime: 0x40000000000000000000000000000000224698fc0994a8dd8c46eb2100000001
curve:
  model: weierstrass
  a: 0
  b: 5
  generator:
    x: -1
    y: 2
encodings: [pasta]
