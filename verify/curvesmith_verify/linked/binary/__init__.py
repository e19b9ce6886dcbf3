"""Proves compiled code on binary fields, whose steps are nearly all linear over GF(2)."""
