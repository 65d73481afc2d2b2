"""What the properties view shows: a page for the flow, or one for a node."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QLabel, QWidget

from headrace.flow.graph import FlowSettings, NodeSettings
from headrace.operators.input import Input
from headrace.values.problems import SettingPath, Span
from headrace.values.wires import Wire
from headrace_studio import theme
from headrace_studio.document.document import Document
from headrace_studio.properties.editors import Editor
from headrace_studio.properties.forms import Form
from headrace_studio.properties.general import NameEditor, settings_from, with_settings
from headrace_studio.properties.offer import RenameOffer
from headrace_studio.properties.ports import with_ports_followed
from headrace_studio.properties.renaming import feed_renaming, operator_renaming
from headrace_studio.properties.schemas import Schemas
from headrace_studio.properties.shapes import declarations
from headrace_studio.properties.subject import Change, Place, Subject
from headrace_studio.widgets.basics import ElidedLabel, capitalised, column, label, row, scrolling, set_role
from headrace_studio.widgets.tabs import WrappingTabs

GENERAL = "General"


class Page(QWidget):
    """A heading, over whatever `body` holds."""

    def __init__(self, icon: str, role: str, kind: str) -> None:
        super().__init__()
        self._icon, self._mark = theme.icon(icon, role), QLabel()
        self.title, self.status = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.head = column(row(self._mark, self.title, None, label(kind, "muted")), self.status, spacing=4)
        self.head.setContentsMargins(10, 8, 10, 4)
        self.area, content = scrolling(), QWidget()
        self.body = column(None, on=content, spacing=12)
        self.body.setContentsMargins(10, 6, 10, 10)
        self.area.setWidget(content)
        self.box = column(self.head, self.area, on=self, spacing=0)
        theme.signals.changed.connect(self._paint_icon)
        self._paint_icon()

    def refresh(self) -> None:
        pass

    def reveal(self, path: SettingPath, span: Span | None) -> None:
        pass

    def _paint_icon(self) -> None:
        self._mark.setPixmap(self._icon.pixmap(18))


class FlowPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__("sitemap-outline", "muted", "Flow")
        self._document = document
        self._subject = Subject(FlowSettings(), self._commit)
        self.form = Form(Place(self._subject), FlowSettings)
        self.body.insertWidget(0, self.form)

    def refresh(self) -> None:
        document, selected = self._document, len(self._document.selection)
        self._subject.value = settings_from(FlowSettings, document.flow)
        self._subject.problems = [problem for problem in document.plan.problems if not problem.node]
        self._subject.shared, self._subject.folder = document.plan.shared.get("", {}), document.folder
        self.title.setText(document.name)
        self.status.setText(f"{selected} nodes are selected." if selected else "Select a node to see its settings.")
        self.form.refresh()

    def reveal(self, path: SettingPath, span: Span | None) -> None:
        self.form.reveal(path, span)

    def _commit(self, change: Change) -> None:
        flow = with_settings(self._document.flow, change.value)
        self._document.edit("Edit Flow Settings", flow, change.path if change.typing else None)


class NodePage(Page):
    """Of the selected node, whichever that is, for as long as it is of one type."""

    def __init__(self, document: Document, tab: str = "") -> None:
        self._document, (self.name,) = document, document.selection
        operator = document.flow.nodes[self.name].operator
        self.declared, entry = type(operator), operator.entry
        super().__init__(entry.icon, entry.category, entry.title)
        self._settings = Subject(operator, self._commit)
        self._general = Subject(NodeSettings(), self._commit_general)
        self._tab_of = {name: each.tab for name, each in declarations(operator).items()}
        self.name_editor = NameEditor(document)
        self.general = Form(Place(self._general), NodeSettings)
        self.forms = {
            title: Form(Place(self._settings), self.declared, [n for n, t in self._tab_of.items() if t == title])
            for title in dict.fromkeys(self._tab_of.values())
        }
        self.schemas, self.offer = Schemas(), RenameOffer(document)
        self.tabs = WrappingTabs(list(dict.fromkeys([GENERAL, *self.forms])))
        self.tabs.chosen.connect(self._show_tab)
        self.head.addWidget(self.tabs)
        for index, part in enumerate((self.name_editor, self.general, *self.forms.values(), self.schemas)):
            self.body.insertWidget(index, part)
        self.box.addLayout(foot := column(self.offer))
        foot.setContentsMargins(6, 0, 6, 4)
        self.tab = GENERAL
        self.tabs.choose(tab if tab in self.tabs.buttons else next(iter(self.forms), GENERAL))

    def refresh(self) -> None:
        plan, (self.name,) = self._document.plan, self._document.selection
        node = plan.flow.nodes[self.name]
        wired = self.name in plan.sources or not node.operator.entry.inputs[1]
        self._settings.value, self._settings.inputs = node.operator, plan.wires_into(self.name) if wired else None
        self._settings.operators = {name: each.operator for name, each in plan.flow.nodes.items()}
        self._settings.problems = problems = [each for each in plan.problems if each.node == self.name]
        self._settings.shared, self._settings.folder = plan.shared.get("", {}), self._document.folder
        self._general.value = settings_from(NodeSettings, node)
        self.title.setText(self.name)
        self.name_editor.show_name(self.name)
        for form in (self.general, *self.forms.values()):
            form.refresh()
        self.offer.refresh()
        self.tabs.mark_faults({self._tab_of.get(str(each.setting[0]), "") for each in problems if each.setting})
        self._show_status()
        inputs: Sequence[Wire] | str = plan.wires_into(self.name) if wired else "Unknown until what feeds it is ready."
        stage, labels = plan.stages.get(self.name), node.output_labels()
        outputs = stage.outputs if stage else "Unknown until this node is ready." if labels else ()
        self.schemas.show_wires(inputs, outputs, labels)

    def reveal(self, path: SettingPath, span: Span | None) -> None:
        self.tabs.choose(self._tab_of.get(str(path[0]), self.tab) if path else self.tab)
        if self.tab in self.forms:
            self.forms[self.tab].reveal(path, span)
        else:
            self.name_editor.edit.setFocus()

    def _show_tab(self, title: str) -> None:
        self.tab = title
        self.name_editor.setVisible(title == GENERAL)
        self.general.setVisible(title == GENERAL)
        for each, form in self.forms.items():
            form.setVisible(each == title)
        self._show_status()

    def _show_status(self) -> None:
        plan, problems = self._document.plan, self._settings.problems
        if problems:  # the heading does not repeat what stands under a setting
            shown = {each.message.text() for each in self.findChildren(Editor) if each.message.isVisibleTo(self)}
            problems = [each for each in problems if capitalised(each.message) not in shown]
        if problems:
            text, role = capitalised(problems[0].message), problems[0].severity
        elif self.name in plan.waiting:
            text, role = f"Waiting for {plan.waiting[self.name]}.", "muted"
        elif self.name in plan.idle:
            text, role = "Left out of the run: disabled, or fed by a disabled node.", "muted"
        else:
            text, role = self.declared.entry.help, "muted"
        self.status.setText(text)
        set_role(self.status, role)

    def _commit(self, change: Change) -> None:
        document, name = self._document, self.name
        before, node, operator = document.plan, document.flow.nodes[name], change.value
        if change.renamed and not self.declared.entry.inputs[1]:  # such as an input's own clock field
            operator = operator_renaming(operator, *change.renamed)
        flow = with_ports_followed(document.flow, name, node.operator, change)
        flow = flow.with_node(name, replace(node, operator=operator))
        if change.renamed and isinstance(operator, Input) and (feed := flow.feeds.get(name)):
            flow = flow.with_feed(name, feed_renaming(feed, operator, document.folder, *change.renamed))
        document.edit(f"Edit {name}", flow, (name, change.path) if change.typing else None)
        if change.renamed:
            self.offer.note(before, name, *change.renamed)

    def _commit_general(self, change: Change) -> None:
        flow = self._document.flow
        flow = flow.with_node(self.name, with_settings(flow.nodes[self.name], change.value))
        self._document.edit(f"Edit {self.name}", flow, (self.name, "", change.path) if change.typing else None)
