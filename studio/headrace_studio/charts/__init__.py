"""Live charts. Only `plot` imports pyqtgraph, which is slow to load, so import that lazily."""
