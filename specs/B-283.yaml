description: NIST's B-283 of SP 800-186, which is sect283r1 of SEC 2.
field:
  polynomial: z^283 + z^12 + z^7 + z^5 + 1
curve:
  model: binary-weierstrass
  a: 1
  b: 0x27b680ac8b8596da5a4af8a19a0303fca97fd7645309fa2a581485af6263e313b79a2f5
  order: 0x3ffffffffffffffffffffffffffffffffffef90399660fc938a90165b042a7cefadb307
  generator:
    x: 0x5f939258db7dd90e1934f8c70b0dfec2eed25b8557eac9c80e2e198f8cdbecd86b12053
    y: 0x3676854fe24141cb98fe6d4b20d02b4516ff702350eddb0826779c813f0df45be8112f4
oid: 1.3.132.0.17
