"""How Qt's own widgets wear the colours."""

from string import Template

from PySide6.QtGui import QPalette

from headrace_studio.theme.roles import ROLES, Colours, faded

_Role = QPalette.ColorRole
_PALETTE = {
    "panel": (_Role.Window,),
    "card": (_Role.Base, _Role.Button, _Role.ToolTipBase, _Role.Light),
    "canvas": (_Role.AlternateBase, _Role.Midlight),
    "border": (_Role.Mid, _Role.Dark, _Role.Shadow),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText),
    "muted": (_Role.PlaceholderText,),
    "select": (_Role.Highlight, _Role.Link, _Role.LinkVisited, _Role.Accent),
    "on_select": (_Role.HighlightedText,),
    "error": (_Role.BrightText,),
}

# A widget opts in to a look with a property: `label.setProperty("role", "muted")`.
_SHEET = Template("""
QMainWindow::separator { background: $border; width: 1px; height: 1px; margin: 2px; }
QMainWindow::separator:hover { background: $select; }
QToolBar { border: none; border-bottom: 1px solid $border; padding: 3px 6px; spacing: 2px; }
QToolBar::separator { background: $border; width: 1px; margin: 6px; }
QToolButton { border: 1px solid transparent; border-radius: 5px; padding: 3px; background: transparent; }
QToolButton:hover, QToolButton:checked { background: $tint; }
QToolButton:focus { border-color: $select; }
QStatusBar { border-top: 1px solid $border; color: $muted; }
QStatusBar::item { border: none; }
QToolTip { background: $card; color: $text; border: 1px solid $border; padding: 4px; }
QMenu { background: $card; border: 1px solid $border; padding: 4px; }
QMenu::item { padding: 4px 16px 4px 10px; border-radius: 4px; }
QMenu::item:selected { background: $tint; color: $text; }
QMenu::item:disabled { color: $wire; }
QMenu::icon, QMenu::indicator { left: 5px; }
QMenu::separator { background: $border; height: 1px; margin: 4px 6px; }
QMenuBar { background: $panel; }
QMenuBar::item { padding: 4px 9px; background: transparent; }
QMenuBar::item:selected { background: $tint; color: $text; border-radius: 4px; }
QDockWidget { border: 1px solid $wire; }
QDockWidget::title { padding: 5px 8px; background: $panel; }
QTabWidget::pane { border: none; border-top: 1px solid $border; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { padding: 5px 8px; color: $muted; background: transparent; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: $text; }
QTabBar::tab:selected { color: $text; border-bottom-color: $select; }
QTabBar::tab:selected:focus { background: $tint; }
QPushButton { background: $card; border: 1px solid $border; border-radius: 5px; padding: 4px 12px; }
QPushButton:hover, QPushButton:focus { border-color: $select; }
QPushButton:pressed, QPushButton:checked { background: $tint; }
QPushButton:default, QPushButton[role="primary"] { background: $select; border-color: $select; color: $on_select; }
QPushButton:default:focus, QPushButton[role="primary"]:focus { border-color: $text; }
QPushButton:disabled, QPushButton[role="primary"]:disabled { background: $panel; border-color: $border; color: $wire; }
QToolButton[role="run"], QToolButton[role="stop"] { color: $on_select; font-weight: 600; padding: 3px 12px 3px 6px; }
QToolButton[role="run"] { background: $success; }
QToolButton[role="stop"] { background: $error; }
QToolButton[role="run"]:hover, QToolButton[role="stop"]:hover { border-color: $text; }
QToolButton[role="run"]:disabled, QToolButton[role="stop"]:disabled { background: transparent; color: $wire; }
QTableView, QTreeView, QListView { border: 1px solid $border; gridline-color: $panel; }
QTableView, QTreeView, QListView { selection-background-color: $tint; selection-color: $text; }
QHeaderView::section { background: $canvas; color: $muted; padding: 3px 6px; border: none; }
QHeaderView::section { border-right: 1px solid $panel; border-bottom: 1px solid $border; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $border; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::handle:hover { background: $wire; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
QProgressBar { background: $border; border: none; border-radius: 2px; }
QProgressBar::chunk { background: $select; border-radius: 2px; }
QSlider::groove:horizontal { height: 4px; background: $border; border-radius: 2px; }
QSlider::sub-page:horizontal { background: $wire; border-radius: 2px; }
QSlider::sub-page:horizontal:disabled { background: $border; }
QSlider::handle:horizontal { background: $card; border: 2px solid $wire; width: 10px; margin: -5px 0; }
QSlider::handle:horizontal { border-radius: 7px; }
QSlider::handle:horizontal:hover, QSlider::handle:horizontal:focus { border-color: $select; }
QSlider::handle:horizontal:disabled { border-color: $border; }
QLabel[role="muted"] { color: $muted; }
QLabel[role="error"] { color: $error; }
QLabel[role="warning"] { color: $warning; }
QLabel[role="success"] { color: $success; }
QLineEdit, QPlainTextEdit { background: $card; border: 1px solid $border; border-radius: 4px; }
QLineEdit { padding: 2px 1px; }
QLineEdit:focus, QPlainTextEdit:focus { border-color: $select; }
QLineEdit:disabled { background: transparent; }
QLineEdit[role="invalid"], QPlainTextEdit[role="invalid"] { border-color: $error; }
QComboBox QLineEdit, QAbstractSpinBox QLineEdit { border: none; padding: 0; background: transparent; }
QComboBox[role="chooser"] { background: $card; border: 1px solid $border; border-radius: 4px; padding: 3px 0 3px 4px; }
QComboBox[role="chooser"]:focus { border-color: $select; }
QComboBox[role="chooser"]:disabled { background: transparent; }
QComboBox[role="chooser"]::drop-down { border: none; width: 20px; }
QCheckBox::indicator:unchecked, QRadioButton::indicator:unchecked { border: 1px solid $wire; background: $card; }
QCheckBox::indicator:unchecked { width: 12px; height: 12px; border-radius: 2px; }
QRadioButton::indicator:unchecked { width: 12px; height: 12px; border-radius: 7px; }
QCheckBox::indicator:unchecked:focus, QRadioButton::indicator:unchecked:focus { border-color: $select; }
QTableCornerButton::section { background: $canvas; border: none; border-bottom: 1px solid $border; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QToolButton[role="tab"] { color: $muted; }
QToolButton[role="tab"]:checked { color: $text; }
QLabel[role="heading"] { font-weight: 600; }
*[role="flat"] { border: none; background: transparent; }
QFrame[role="banner"] { background: $note; border-bottom: 1px solid $border; }
QPushButton[role="link"] { border: 1px solid transparent; background: transparent; color: $select; padding: 3px 4px; }
QPushButton[role="link"] { text-align: left; }
QPushButton[role="link"]:hover, QPushButton[role="link"]:focus { background: $tint; }
QFrame[role="card"] { background: $card; border: 1px solid $border; border-radius: 8px; }
QFrame[role="card"]:focus { border-color: $select; }
QFrame[role="popup"] { background: $card; border: 1px solid $border; border-radius: 8px; }
""")


def palette_of(colours: Colours) -> QPalette:
    palette = QPalette()
    for role, uses in _PALETTE.items():
        for use in uses:
            palette.setColor(use, colours[role])
    for use in _PALETTE["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, use, faded(colours.muted, 0.6))
    palette.setColor(QPalette.ColorGroup.Disabled, _Role.Base, colours.panel)
    return palette


def sheet_of(colours: Colours) -> str:
    return _SHEET.substitute({role: colours[role].name() for role in ROLES})
