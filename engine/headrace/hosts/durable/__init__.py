"""What outlasts a run: checkpoints, the journal and database tables."""
