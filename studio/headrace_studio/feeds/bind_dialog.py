"""Choose the file or the generator that feeds an input, and see its first rows."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QFrame, QRadioButton, QStackedWidget, QWidget

from headrace.connectors.files import FORMATS
from headrace.connectors.glances import Glance, glance
from headrace.flow.feeds import Feed, Recipe
from headrace.hosts.feeds import reading_of
from headrace.operators.input import Input
from headrace.operators.settings import settings_of
from headrace.values.problems import HeadraceError
from headrace_studio.feeds.buttons import binding_buttons
from headrace_studio.feeds.column_map import ColumnMap
from headrace_studio.feeds.control import checked_preview
from headrace_studio.feeds.previews import ROWS_PREVIEWED, Previews
from headrace_studio.properties.forms import Form
from headrace_studio.properties.subject import Change, Place, Subject
from headrace_studio.widgets.basics import ElidedLabel, button, column, line_edit, row, scrolling, show_text
from headrace_studio.widgets.tabs import WrappingTabs

_FILE, _GENERATOR = "file", "generator"
_DATA_FILES = f"Data files ({' '.join(f'*{suffix}' for suffix in (*FORMATS, '.gz'))});;All files (*)"
_SETTINGS_WIDTH = 300
_TYPING_MS = 150


class BindDialog(QDialog):
    bound = Signal(object)  # a Feed, or None to unbind

    def __init__(self, parent: QWidget, name: str, declared: Input, feed: Feed | None, folder: Path | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Bind a Feed to {name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAccessibleName("Bind a feed")
        self._name, self._declared, self._folder = name, declared, folder
        drafts = {_FILE: Feed(), _GENERATOR: Feed(source=_GENERATOR)} | ({feed.source: feed} if feed else {})
        recipes = dict.fromkeys(declared.types, Recipe()) | {
            field: recipe for field, recipe in drafts[_GENERATOR].fields.items() if field in declared.types
        }
        drafts[_GENERATOR] = replace(drafts[_GENERATOR], fields=recipes)
        self._subject = Subject(drafts, self._commit)
        self._forms: list[Form] = []
        self._typing = QTimer(self, interval=_TYPING_MS, singleShot=True)
        self._typing.timeout.connect(self._look)
        self._lay_out(can_unbind=feed is not None)
        (self.from_generator if feed and feed.source == _GENERATOR else self.from_file).setChecked(True)
        self._show_settings()
        self._look()
        self.path.setFocus()
        self.resize(880, 540)

    @property
    def feed(self) -> Feed:
        """As it would be saved."""
        feed: Feed = self._subject.value[_FILE if self.from_file.isChecked() else _GENERATOR]
        feed = replace(feed, fields={name: recipe for name, recipe in feed.fields.items() if recipe != Recipe()})
        path = Path(feed.file)
        with suppress(RuntimeError):  # `~` before a name that is nobody's
            path = path.expanduser()
        return feed.bound_to((self._folder or Path()) / path, self._folder) if feed.file else feed

    def choose_file(self, path: Path) -> None:
        self.from_file.setChecked(True)
        self._place(_FILE, "file").set(Feed().bound_to(path, self._folder).file)

    def accept(self) -> None:
        self.bound.emit(self.feed)
        super().accept()

    def _lay_out(self, can_unbind: bool) -> None:
        self.from_file, self.from_generator = QRadioButton("Play a file"), QRadioButton("Generate rows")
        self.previews, self._pages, self._file_bar = Previews(), QStackedWidget(), self._make_file_bar()
        self._pages.setFixedWidth(_SETTINGS_WIDTH)
        self._pages.addWidget(self._file_page())
        self._pages.addWidget(self._generator_page())
        self.from_generator.toggled.connect(self._show_source)
        self._bind, buttons = binding_buttons(self, self._unbind if can_unbind else None)
        source, middle = row(self.from_file, self.from_generator, None, spacing=16), row(spacing=12)
        middle.addWidget(self._pages)
        middle.addWidget(self.previews, 1)
        whole = column(source, self._file_bar, middle, buttons, on=self, margin=12, spacing=10)
        whole.setStretch(2, 1)

    def _make_file_bar(self) -> QWidget:
        self.path = line_edit("File", "CSV, TSV, JSON Lines, Parquet or a STREAM data file")
        self.path.textEdited.connect(lambda text: self._place(_FILE, "file").set(text, typing=True))
        flags = (self._form(Feed, [name], _FILE) for name in ("timestamps", "loop"))
        browse = button("Browse…", self._browse, "folder-open-outline")
        column(row(self.path, browse), row(*flags, None, spacing=16), on=(bar := QWidget()))
        return bar

    def _file_page(self) -> QWidget:
        self.columns = ColumnMap(self._place(_FILE), self._declared)
        spelling = self._form(Feed, [name for name, each in settings_of(Feed).items() if each.tab == "Format"], _FILE)
        pages, titles = QStackedWidget(), ["Columns", "Format"]
        pages.addWidget(_scrolled(self.columns))
        pages.addWidget(_scrolled(spelling))
        self.tabs = WrappingTabs(titles)
        self.tabs.chosen.connect(lambda title: pages.setCurrentIndex(titles.index(title)))
        self.tabs.choose(titles[0])
        column(self.tabs, pages, on=(page := QWidget()), spacing=4)
        return page

    def _generator_page(self) -> QWidget:
        pairs = (("rows", "seed"), ("start", "interval"))
        lines = [row(*(self._form(Feed, [name], _GENERATOR) for name in pair)) for pair in pairs]
        for line in lines:
            line.setStretch(0, 1)
            line.setStretch(1, 1)
        cards = []
        for field, type_ in self._declared.types.items():
            cards.append(card := QFrame())
            card.setProperty("role", "card")
            card.setAccessibleName(f"Values of {field}")
            title = row(ElidedLabel(field, "heading"), ElidedLabel(str(type_), "muted"), None)
            groups = (["kind"], ["nulls"], [name for name in settings_of(Recipe) if name not in ("kind", "nulls")])
            kind, nulls, rest = (self._form(Recipe, names, _GENERATOR, "fields", field) for names in groups)
            (first := row(kind, nulls)).setStretch(0, 1)
            column(title, first, rest, on=card, margin=8, spacing=4)
        column(*lines, *cards, on=(content := QWidget()), spacing=8)
        return _scrolled(content)

    def _place(self, *path: str) -> Place:
        place = Place(self._subject)
        for key in path:
            place = place.child(key)
        return place

    def _form(self, declared: type, names: list[str], *path: str) -> Form:
        self._forms.append(Form(self._place(*path), declared, names))
        return self._forms[-1]

    def _commit(self, change: Change) -> None:
        self._subject.value = change.value
        self._show_settings()
        self._typing.start() if change.typing else self._look()

    def _show_settings(self) -> None:
        show_text(self.path, self._subject.value[_FILE].file)
        for form in self._forms:
            form.refresh()
        self._bind.setEnabled(self.from_generator.isChecked() or bool(self.path.text()))

    def _show_source(self, generated: bool) -> None:
        self._pages.setCurrentIndex(generated)
        self._file_bar.setVisible(not generated)
        self._show_settings()
        self._look()

    def _look(self) -> None:
        feed, folder = self.feed, self._folder or Path.cwd()
        if feed.source == _FILE and not feed.file:
            self.previews.show_nothing("Choose a file, and its first rows appear here.")
            self.columns.show_columns(None, {})
            return
        preview = checked_preview(self._name, self._declared, feed, folder, ROWS_PREVIEWED)
        seen: Glance | None = None
        with suppress(HeadraceError, OSError, ValueError):  # the preview says what is wrong
            if feed.file and (folder / feed.file).is_file():
                seen = glance(folder / feed.file, reading_of(feed, self._declared))
        self.previews.show_feed(self._declared, preview, seen)
        self.columns.show_columns(seen, preview.columns)

    def _browse(self) -> None:
        start = (self._folder or Path.cwd()) / self.feed.file
        if chosen := QFileDialog.getOpenFileName(self, "Choose a Data File", str(start), _DATA_FILES)[0]:
            self.choose_file(Path(chosen))

    def _unbind(self) -> None:
        self.bound.emit(None)
        self.reject()


def _scrolled(content: QWidget) -> QWidget:
    area, holder = scrolling(), QWidget()
    column(content, None, on=holder).setContentsMargins(0, 2, 6, 0)
    area.setWidget(holder)
    return area
