"""Follows whole functions through the machine code of a linked program."""
