"""Columns to text in machine code."""
