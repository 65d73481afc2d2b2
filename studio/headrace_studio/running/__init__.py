"""Running a flow beside the window."""
