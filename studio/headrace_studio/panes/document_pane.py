from PySide6.QtWidgets import QWidget

from headrace_studio.document.document import Document


class DocumentPane(QWidget):
    """It is refreshed whenever the document in front changes, or another comes to the front."""

    _document: Document | None = None

    def set_document(self, document: Document | None) -> None:
        if self._document:
            self._document.changed.disconnect(self._refresh)
        self._document = document
        if document:
            document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        raise NotImplementedError
