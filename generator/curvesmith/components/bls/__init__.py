"""BLS signatures, as in draft-irtf-cfrg-bls-signature-07. Keys are in the module of G1, and signatures in G2's."""
