from headrace.operators.to_stream.operator import ToStream

__all__ = ["ToStream"]
