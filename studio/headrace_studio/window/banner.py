"""A strip that says something, and offers what to do about it, without stopping the work."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFrame

from headrace_studio.widgets.basics import button, label, row


class Banner(QFrame):
    def __init__(self, answers: Mapping[str, Callable[[], object]], *, stays: bool = False) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self.setAccessibleName("Notice")
        self.message = label(wrap=True)
        self.buttons = {text: button(text, self.update if stays else self.hide) for text in answers}
        for text, answer in answers.items():
            self.buttons[text].clicked.connect(lambda _=False, answer=answer: answer())
        box = row(self.message, *self.buttons.values(), on=self)
        box.setContentsMargins(12, 5, 8, 5)
        box.setStretch(0, 1)
        self.hide()

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.setVisible(bool(text))
