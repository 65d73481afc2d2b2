"""Flows that test themselves: an app, some events, and the rows that should come out."""
