"""The offer to carry a field's new name to its uses downstream."""

from PySide6.QtWidgets import QFrame

from headrace.flow.plan import Plan
from headrace.values.problems import shorten
from headrace_studio.document.document import Document
from headrace_studio.properties.renaming import with_uses_renamed
from headrace_studio.widgets.basics import button, column, label, row


class RenameOffer(QFrame):
    """It stands for as long as the flow is as the renaming left it."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName("Rename uses downstream")
        self._document = document
        self._before: tuple[Plan, str] | None = None  # with the field's name in it
        self._latest: tuple[object, str, str] = (None, "", "")  # the nodes, the node and the new name
        self.text = label(wrap=True)
        self.accept = button("Rename Uses", self._rename, role="primary")
        column(self.text, row(None, button("Leave Them", self._decline), self.accept), on=self, margin=8)
        self.hide()

    def note(self, plan: Plan, node: str, old: str, new: str) -> None:
        """`plan` is from just before this keystroke."""
        nodes, last_node, last_name = self._latest
        if not (self._before and nodes is plan.flow.nodes and (last_node, last_name) == (node, old)):
            self._before = plan, old
        flow, (first_plan, first_name) = self._document.flow, self._before
        self._latest = flow.nodes, node, new
        renamed = with_uses_renamed(first_plan, self._document.plan, node, first_name, new).nodes
        users = [name for name, each in flow.nodes.items() if each != renamed[name]]
        self.text.setText(f"Also rename `{first_name}` to `{new}` in {shorten(', '.join(users), 100)}?")
        self.setVisible(bool(users))

    def refresh(self) -> None:
        if self._document.flow.nodes is not self._latest[0]:
            self.hide()

    def _decline(self) -> None:
        self._before = None
        self.hide()

    def _rename(self) -> None:
        if self._before:
            (plan, old), (_, node, new) = self._before, self._latest
            self._document.edit(f"Rename Uses of {old}", with_uses_renamed(plan, self._document.plan, node, old, new))
        self._decline()
