description: The pairing curve of Zcash and Ethereum, with G1, G2, GT and BLS signatures.
extends: BLS12-381-G1
pairing:
  extension: i^2 + 1
  xi: 1 + i
  generator:
    x: 0x24aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8
      + 0x13e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e*i
    y: 0xce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a76d429a695160d12c923ac9cc3baca289e193548608b82801
      + 0x606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af267492ab572e99ab3f370d275cec1da1aaa9075ff05f79be*i
  hash_to_curve:  # BLS12381G2_XMD:SHA-256_SSWU of RFC 9380
    isogeny:  # the negative of the one that would be derived
      a: 240*i
      b: 1012*(1 + i)
      x: (x + 48*i / (x + 6 - 6*i) + 16*(1 + i) / (x + 6 - 6*i)^2) / 9
      y: -y*(1 - 48*i / (x + 6 - 6*i)^2 - 32*(1 + i) / (x + 6 - 6*i)^3) / 27
    cofactor: 0xbc69f08f2ee75b3584c6a0ea91b352888e2a8e9145ad7689986ff031508ffe1329c2f178731db956d82bf015d1212b02ec0ec69d7477c1ae954cbc06689f6a359894c0adebbf6b4e8020005aaa95551
