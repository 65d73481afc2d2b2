"""A flow split by key, on Apache Spark."""
