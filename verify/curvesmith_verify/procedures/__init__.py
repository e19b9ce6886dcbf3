"""Proves procedures whose loops depend on their data, by invariants. `hints/` may only use what is checked."""
