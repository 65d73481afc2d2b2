from headrace.operators.gather.operator import Gather

__all__ = ["Gather"]
