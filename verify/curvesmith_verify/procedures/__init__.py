"""Proves procedures whose loops depend on their data, by invariants. Only `hints/` is not trusted."""
