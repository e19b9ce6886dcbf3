description: The group G1 of Ethereum's pairing curve alt_bn128, from EIP-196.
field:
  prime: 21888242871839275222246405745257275088696311157297823662689037894645226208583
curve:
  model: weierstrass
  a: 0
  b: 3
  generator:
    x: 1
    y: 2
encodings: [arkworks, gnark, evm]
