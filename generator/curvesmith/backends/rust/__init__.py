"""Prints a module as Rust."""
