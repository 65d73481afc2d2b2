"""What is being edited: a flow, its history and its file."""
