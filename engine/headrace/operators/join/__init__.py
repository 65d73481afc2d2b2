from headrace.operators.join.operator import Join

__all__ = ["Join"]
