from headrace.operators.table.operator import Table

__all__ = ["Table"]
