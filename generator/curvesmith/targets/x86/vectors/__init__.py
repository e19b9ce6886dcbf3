"""Lane IR to AVX-512 with IFMA. `unit.py` lists the passes."""
