"""Headrace: stream processing."""
