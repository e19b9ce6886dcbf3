"""Prints a module as Go."""
