from headrace.operators.relation_aggregate.operator import RelationAggregate

__all__ = ["RelationAggregate"]
