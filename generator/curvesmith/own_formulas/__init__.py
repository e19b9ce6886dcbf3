"""The routines that a spec gives in place of ours: read as data, tried on points, and proved."""
