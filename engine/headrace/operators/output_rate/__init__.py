from headrace.operators.output_rate.operator import OutputRate

__all__ = ["OutputRate"]
