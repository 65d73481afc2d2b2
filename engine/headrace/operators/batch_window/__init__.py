from headrace.operators.batch_window.operator import BatchWindow

__all__ = ["BatchWindow"]
