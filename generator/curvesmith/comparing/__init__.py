"""Counts and times several libraries side by side, and prints the table."""
