from headrace.operators.aggregate.dimension import Dimension
from headrace.operators.aggregate.operator import Aggregate

__all__ = ["Aggregate", "Dimension"]
