"""Files and other sources and sinks, as Arrow batches."""
