"""What drives an application."""
