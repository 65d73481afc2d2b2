"""Binding files and generators to inputs, and playing them."""
