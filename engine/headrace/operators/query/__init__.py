from headrace.operators.query.operator import Query

__all__ = ["Query"]
