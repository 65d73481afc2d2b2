"""A running application: clock, counters, snapshots."""
