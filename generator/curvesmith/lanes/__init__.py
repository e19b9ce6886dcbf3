"""Lowers formulas to vectors: one call with its products across the lanes, or several calls side by side."""
