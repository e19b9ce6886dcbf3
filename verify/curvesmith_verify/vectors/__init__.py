"""Proves vector routines straight from their machine code to their formulas."""
