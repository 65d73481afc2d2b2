"""Widgets that the forms and the panes share."""
