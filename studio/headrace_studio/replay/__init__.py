"""Showing why: the history, explanations, the timeline, stepping, what an edit changed, and flow tests."""
