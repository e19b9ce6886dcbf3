"""Proves claims about a graph as claims about integers."""
