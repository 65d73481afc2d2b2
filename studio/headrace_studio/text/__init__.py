"""Documents in a query language: the editor, the diagram that follows it, and the lists and dialogs."""
