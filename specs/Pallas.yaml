description: One of Zcash's Pasta curves. Its order is Vesta's prime.
field:
  prime: 0x40000000000000000000000000000000224698fc094cf91b992d30ed00000001
curve:
  model: weierstrass
  a: 0
  b: 5
  generator:
    x: -1
    y: 2
encodings: [pasta]
