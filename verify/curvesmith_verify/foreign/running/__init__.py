"""Runs a routine on symbols, which gives its result as a graph of operations on bit-vectors."""
