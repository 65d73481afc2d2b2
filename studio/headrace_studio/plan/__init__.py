"""The plan that really runs, and monitors on it."""
