"""Colours by role. Foregrounds keep a contrast of 4.5:1 against canvas and card, and wires 3.5:1."""

from dataclasses import dataclass, fields

from PySide6.QtGui import QColor


@dataclass(frozen=True)
class Colours:
    """Read a role as `colours().error` or `colours()["error"]`. An operator's category is a role too."""

    canvas: QColor
    card: QColor
    panel: QColor  # behind docks and bars
    border: QColor
    text: QColor
    muted: QColor
    wire: QColor
    select: QColor
    on_select: QColor  # text on a fill of `select`, `success` or `error`
    tint: QColor  # behind a selected row
    error: QColor
    warning: QColor
    success: QColor
    note: QColor
    input: QColor
    transform: QColor
    window: QColor
    combine: QColor
    state: QColor
    output: QColor
    keyword: QColor
    function: QColor
    field: QColor
    number: QColor
    string: QColor
    comment: QColor

    def __getitem__(self, role: str) -> QColor:
        colour: QColor = getattr(self, role)
        return colour


_LIGHT_AND_DARK = {
    "canvas": ("#F6F7F9", "#1B1E24"),
    "card": ("#FFFFFF", "#282C35"),
    "panel": ("#EEF0F4", "#21252C"),
    "border": ("#D3D8E0", "#3D434F"),
    "text": ("#1F2430", "#E6E9EF"),
    "muted": ("#5B6472", "#A3ACBA"),
    "wire": ("#7A8494", "#7F8A9C"),
    "select": ("#2563EB", "#6EA8FE"),
    "on_select": ("#FFFFFF", "#11151C"),
    "tint": ("#DCE7FD", "#2F405E"),
    "error": ("#C62828", "#FF7B72"),
    "warning": ("#9A6700", "#E3B341"),
    "success": ("#2E7D4F", "#5CC689"),
    "note": ("#FFF6D1", "#3A3622"),
    "input": ("#2E7D4F", "#5CC689"),
    "transform": ("#0E7490", "#4CC3DD"),
    "window": ("#7C4DCC", "#B197FC"),
    "combine": ("#B45309", "#F0A35E"),
    "state": ("#475569", "#A5B4C8"),
    "output": ("#B0367A", "#F08AC0"),
    "keyword": ("#B0367A", "#F08AC0"),
    "function": ("#7C4DCC", "#B197FC"),
    "field": ("#0E7490", "#4CC3DD"),
    "number": ("#B45309", "#F0A35E"),
    "string": ("#2E7D4F", "#5CC689"),
    "comment": ("#5B6472", "#A3ACBA"),
}
ROLES = tuple(each.name for each in fields(Colours))
LIGHT, DARK = (Colours(**{role: QColor(_LIGHT_AND_DARK[role][side]) for role in ROLES}) for side in (0, 1))


def faded(colour: QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result
