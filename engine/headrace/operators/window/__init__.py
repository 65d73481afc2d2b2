from headrace.operators.window.operator import Window

__all__ = ["Window"]
