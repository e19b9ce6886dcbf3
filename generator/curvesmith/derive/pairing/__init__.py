"""Derives what a pairing needs from its G1: the family, the tower, the twist and the loop."""
