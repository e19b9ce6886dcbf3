description: NIST's K-233 of SP 800-186, which is sect233k1 of SEC 2.
field:
  polynomial: z^233 + z^74 + 1
curve:
  model: binary-weierstrass
  a: 0
  b: 1
  order: 0x8000000000000000000000000000069d5bb915bcd46efb1ad5f173abdf
  generator:
    x: 0x17232ba853a7e731af129f22ff4149563a419c26bf50a4c9d6eefad6126
    y: 0x1db537dece819b7f70f555a67c427a8cd9bf18aeb9b56e0c11056fae6a3
oid: 1.3.132.0.26
