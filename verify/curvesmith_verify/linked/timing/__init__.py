"""Proves that no branch, address or variable-time instruction depends on a secret. These files are trusted."""
