"""Forms for the selected node, derived from its operator's settings."""
