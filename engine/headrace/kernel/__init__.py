"""The source builder, the state containers and the two tiers that run a kernel."""
