"""Renders a library that is a whole crate of Rust or module of Go."""
