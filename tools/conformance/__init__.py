"""make conformance: generated libraries against the vectors that come with the standards."""
