"""The light and dark looks. Paint with `colours()`, and repaint on `signals.changed`; icons follow by themselves."""

import html
from functools import cache
from typing import Literal

import qtawesome
from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QIcon, QPainter, QPainterPath
from PySide6.QtWidgets import QApplication

from headrace_studio.theme.roles import DARK, LIGHT, ROLES, Colours, faded
from headrace_studio.theme.style import palette_of, sheet_of

__all__ = ["Colours", "Mode", "apply", "colours", "draw_icon", "faded", "icon", "plain_tip", "signals"]

Mode = Literal["system", "light", "dark"]
_GLYPH_SIZE = 96
_SCHEMES = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


class _Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode: Mode | None = None
        self.colours = LIGHT
        self.inks = {role: QColor(LIGHT[role]) for role in ROLES}  # shared with the icons, and changed in place

    def refresh(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        wanted = DARK if self.mode == "dark" or (self.mode == "system" and system_is_dark) else LIGHT
        if wanted is self.colours and application.styleSheet():
            return
        self.colours = wanted
        for role, ink in self.inks.items():
            ink.setRgba(wanted[role].rgba())
        application.setPalette(palette_of(wanted))
        application.setStyleSheet(sheet_of(wanted))
        self.changed.emit()


signals = _Theme()


def apply(mode: Mode) -> None:
    if signals.mode is None:
        QApplication.setStyle("Fusion")
        QApplication.styleHints().colorSchemeChanged.connect(signals.refresh)
    signals.mode = mode
    QApplication.styleHints().setColorScheme(_SCHEMES[mode])
    signals.refresh()


def colours() -> Colours:
    return signals.colours


@cache
def icon(mdi_name: str, role: str = "text") -> QIcon:
    """A Material Design icon in the colour of a role."""
    made: QIcon = qtawesome.icon(f"mdi6.{mdi_name}", color=signals.inks[role], color_disabled=signals.inks["wire"])
    return made


def plain_tip(text: str) -> str:
    """A tooltip that shows `text` as it is. Qt would otherwise take anything like a tag for markup."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def draw_icon(painter: QPainter, rect: QRectF, mdi_name: str, role: str) -> None:
    """As an outline, so that it is sharp at any zoom and needs no font in an exported picture."""
    painter.save()
    painter.translate(rect.topLeft())
    painter.scale(rect.width() / _GLYPH_SIZE, rect.height() / _GLYPH_SIZE)
    painter.fillPath(_glyph(mdi_name), colours()[role])
    painter.restore()


@cache
def _glyph(mdi_name: str) -> QPainterPath:
    face, path = qtawesome.font("mdi6", _GLYPH_SIZE), QPainterPath()
    path.addText(0, QFontMetricsF(face).ascent(), face, qtawesome.charmap(f"mdi6.{mdi_name}"))
    return path
