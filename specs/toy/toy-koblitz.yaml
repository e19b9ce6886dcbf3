description: A toy Koblitz curve, small enough to try every scalar.
field:
  polynomial: z^13 + z^4 + z^3 + z + 1
curve:
  model: binary-weierstrass
  a: 0
  b: 1
  order: 2003
insecure: true
