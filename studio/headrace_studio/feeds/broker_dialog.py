"""Bind an input or an output to a topic on a broker. It connects nowhere."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from headrace.flow.feeds import TLS_FILES, Broker, Feed
from headrace.hosts.brokers.bindings import endpoint_of
from headrace.values.problems import HeadraceError
from headrace.values.wires import Wire
from headrace_studio.feeds.buttons import binding_buttons
from headrace_studio.properties.forms import Form
from headrace_studio.properties.subject import Change, Place, Subject
from headrace_studio.widgets.basics import capitalised, column, label, row, say, scrolling

_HINT = "Nothing connects until you run the flow and allow it."


class BrokerDialog(QDialog):
    bound = Signal(object)  # a Feed, or None to unbind

    def __init__(self, parent: QWidget, name: str, feed: Feed | None, output: Wire | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Bind {name} to a Broker")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAccessibleName("Bind to a broker")
        self._output, self._subject = output, Subject(feed or Feed(), self._commit)
        groups = (
            ["broker", "topic", "payload"],
            ["key" if output else "start_at"],
            ["user", "password_variable", "client_id"],
            ["mechanism"],
            TLS_FILES,
        )
        self._forms = [Form(Place(self._subject), Broker, names) for names in groups]
        self.problem = label(wrap=True)
        self._lay_out(can_unbind=feed is not None)
        self._refresh()
        self._forms[0].setFocus()
        self.resize(880, 460)

    @property
    def feed(self) -> Feed:
        """As it would be saved, without the settings that its address hides."""
        feed: Feed = self._subject.value
        kafka, tls = self._traits
        feed = feed if kafka else replace(feed, key="", start_at=Feed().start_at, mechanism=Feed().mechanism)
        return feed if tls else replace(feed, tls_ca="", tls_certificate="", tls_key="")

    @property
    def _traits(self) -> tuple[bool, bool]:
        """Whether it is Kafka, and whether it has TLS."""
        scheme = self._subject.value.broker.partition("://")[0].strip().lower()
        return scheme.startswith("kafka"), scheme in ("mqtts", "kafkas")

    def accept(self) -> None:
        self.bound.emit(self.feed)
        super().accept()

    def _lay_out(self, can_unbind: bool) -> None:
        place, order, access, mechanism, files = self._forms
        columns = row(on=(content := QWidget()), spacing=20)
        for forms in (place, order), (access, mechanism), (files,):
            column(*forms, None, on=(part := QWidget()), spacing=12)
            columns.addWidget(part, 1)
        (area := scrolling()).setWidget(content)
        self._bind, buttons = binding_buttons(self, self._unbind if can_unbind else None)
        column(area, self.problem, buttons, on=self, margin=12, spacing=10)

    def _commit(self, change: Change) -> None:
        self._subject.value = change.value
        self._refresh()

    def _refresh(self) -> None:
        kafka, tls = self._traits
        for form, shown in zip(self._forms, (True, kafka, True, kafka, True), strict=True):
            form.refresh()
            form.setVisible(shown)
        self._forms[-1].setEnabled(tls)
        self._bind.setEnabled(False)
        try:
            endpoint = endpoint_of(self.feed, Path(), self._output)
            self._bind.setEnabled(True)
            replace(endpoint, tls_ca=None, tls_certificate=None, tls_key=None).connector()
        except (ValueError, HeadraceError) as error:
            say(self.problem, capitalised(str(error)), "error" if self.feed.topic else "muted")
        else:
            say(self.problem, _HINT, "muted")

    def _unbind(self) -> None:
        self.bound.emit(None)
        self.reject()
