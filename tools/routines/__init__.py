"""Tries `verify --object` on the field routines of other libraries."""
