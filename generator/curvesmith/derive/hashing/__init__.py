"""The suite by which a curve is hashed to, as in RFC 9380."""
