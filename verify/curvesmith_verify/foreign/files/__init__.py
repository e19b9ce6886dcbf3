"""Finds a routine in an object, an archive or a linked file."""
