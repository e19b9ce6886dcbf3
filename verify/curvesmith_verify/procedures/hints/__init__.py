"""Contracts of inner procedures, invariants, and the lemmas that their proofs need. All of it is checked."""
