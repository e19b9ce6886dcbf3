"""BLS signatures, as in draft-irtf-cfrg-bls-signature-07. Keys belong to the module of G1, and signatures to that of G2."""
