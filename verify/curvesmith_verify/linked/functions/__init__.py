"""Proves what whole functions compute, by running their machine code on symbols. These files are trusted."""
