"""Proves a pairing: its groups, the tower's formulas and the lines, and the loops that are made of them."""
