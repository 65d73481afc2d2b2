from headrace.operators.pattern.operator import Pattern

__all__ = ["Pattern"]
