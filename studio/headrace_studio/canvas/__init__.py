"""The diagram: it reflects a document, and turns gestures into edits."""
