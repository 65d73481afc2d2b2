"""The panes that the main window docks."""
