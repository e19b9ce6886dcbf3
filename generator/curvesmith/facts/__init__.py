"""What the prover is told of a plan's field and group."""
