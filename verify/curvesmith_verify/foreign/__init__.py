"""Proves or refutes a field routine that someone else wrote, from its machine code alone."""
