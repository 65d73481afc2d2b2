"""A plot in the colours of the theme."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from headrace.values.problems import shorten
from headrace_studio import theme
from headrace_studio.charts.legend import SERIES_ROLES
from headrace_studio.charts.series import Picture, Series, Style
from headrace_studio.widgets.basics import column

_SMOOTH_POINTS = 600  # beyond, a wide or antialiased line is too slow to draw five times a second
_MARKED_POINTS = 60
_LABEL_WIDTH = 48  # pixels
_BAR_SHARE = 0.8


class _Numbers(pg.AxisItem):  # type: ignore[misc]
    spell: Callable[[float], str] | None = None

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [self.spell(value) if self.spell else f"{value:,.12g}" for value in values]


class _Dates(pg.DateAxisItem):  # type: ignore[misc]
    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        """Without the minor ticks whose labels would run into a major one's."""
        levels: list[tuple[float, list[float]]] = []
        room = _LABEL_WIDTH * (high - low) / max(size, 1)
        for spacing, ticks in super().tickValues(low, high, size):
            major = [tick for _, earlier in levels for tick in earlier]
            levels.append((spacing, [tick for tick in ticks if all(abs(tick - other) > room for other in major)]))
        return levels


class Plot(QWidget):
    """Ticks are drawn as plain text. pyqtgraph's labels and legend would take users' text for markup."""

    def __init__(self, name: str, spell: Callable[[float], str] | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._view = pg.PlotWidget(axisItems={"left": (left := _Numbers("left"))}, enableMenu=False)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._view.setAcceptDrops(False)
        left.spell = spell
        self._plot = self._view.getPlotItem()
        self._plot.hideButtons()
        self._plot.disableAutoRange()
        self._plot.setContentsMargins(0, 8, 8, 0)
        self._items: list[Any] = []
        self._dated: bool | None = None
        self.picture = Picture()
        self._style: Style = "line"
        self._span: tuple[float, float] | None = None
        column(self._view, on=self)
        theme.signals.changed.connect(self._recolour)
        self._use_axis(dated=False)

    def make_small(self) -> None:
        self._plot.hideAxis("bottom")
        self._plot.setContentsMargins(0, 6, 0, 7)
        face = self.font()
        face.setPixelSize(10)
        self._plot.getAxis("left").setStyle(tickFont=face)
        self._plot.getAxis("left").setWidth(40)

    def draw(self, picture: Picture, style: Style = "line", span: tuple[float, float] | None = None) -> None:
        """With a `span` for x, y starts from zero."""
        if style != self._style or len(picture.series) != len(self._items):
            self._plot.clear()
            kind = {"line": pg.PlotDataItem, "scatter": pg.ScatterPlotItem, "bars": _no_bars}[style]
            self._items = [kind() for _ in picture.series]
            for item in self._items:
                self._plot.addItem(item)
        self.picture, self._style, self._span = picture, style, span
        self._use_axis(picture.dated)
        ticks = [(place, shorten(text, 20)) for place, text in enumerate(picture.labels)]
        self._plot.getAxis("bottom").setTicks([[], ticks] if ticks else None)  # crowded minor ticks are left out
        step = self._bar_step() if style == "bars" else 0
        for number, (item, series) in enumerate(zip(self._items, picture.series, strict=True)):
            ink = theme.colours()[SERIES_ROLES[number]]
            if style == "bars":
                width = _BAR_SHARE * step / len(self._items)
                shift = (number - (len(self._items) - 1) / 2) * width
                item.setOpts(x=series.xs + shift, height=series.ys, width=width, brush=ink, pen=pg.mkPen(None))
            elif style == "scatter":
                item.setData(series.xs, series.ys, pen=None, brush=theme.faded(ink, 0.75), size=6)
            else:
                self._draw_line(item, series, ink)
        self._fit(step)

    def _draw_line(self, item: Any, series: Series, ink: QColor) -> None:
        points = sum(len(each.xs) for each in self.picture.series)
        smooth, marked = points <= _SMOOTH_POINTS, not self._span and (points <= _MARKED_POINTS or len(series.xs) == 1)
        item.setData(
            series.xs,
            series.ys,
            pen=pg.mkPen(ink, width=2 if smooth else 1),
            antialias=smooth,
            connect="finite",
            symbol="o" if marked else None,
            symbolSize=6,
            symbolPen=None,
            symbolBrush=ink,
        )
        in_pieces = smooth and not self._span  # as one path, a long and wide zigzag is very slow
        item.curve.setSegmentedLineMode("on" if in_pieces else "off")
        item.setDownsampling(1 if smooth else max(1, points // max(self.width(), 1)), auto=False, method="peak")

    def _bar_step(self) -> float:
        places = sorted({float(x) for series in self.picture.series for x in series.xs})
        gaps = [b - a for a, b in pairwise(places)]
        return 1 if self.picture.labels else min(gaps, default=1)

    def _fit(self, step: float) -> None:
        drawn = [each for each in self.picture.series if np.isfinite(each.ys).any()]
        left, right = min((s.xs.min() for s in drawn), default=0), max((s.xs.max() for s in drawn), default=1)
        low, high = min((np.nanmin(s.ys) for s in drawn), default=0), max((np.nanmax(s.ys) for s in drawn), default=1)
        if self._span or self._style == "bars":
            low, high = min(low, 0), max(high, 0)
        room_x = step / 2 + (right - left) * 0.02 or 1
        room_y = (high / 2 - low / 2) * 0.12 or abs(high) * 0.05 or 1
        across = self._span or (left - room_x, right + room_x)
        self._plot.setRange(xRange=across, yRange=(low - (room_y if low else 0), high + room_y), padding=0)

    def _use_axis(self, dated: bool) -> None:
        if dated != self._dated:
            self._dated = dated
            self._plot.setAxisItems({"bottom": _Dates(utcOffset=0) if dated else _Numbers("bottom")})
            self._colour_axes()

    def _colour_axes(self) -> None:
        self._view.setBackground(theme.colours().card)
        for side in "left", "bottom":
            axis = self._plot.getAxis(side)
            axis.setPen(theme.colours().border)
            axis.setTextPen(theme.colours().muted)
            axis.setStyle(maxTickLevel=1 if side == "bottom" else 0, tickLength=3)
            axis.enableAutoSIPrefix(False)
            axis.setZValue(-1000)
        self._plot.getAxis("left").setGrid(160)
        self._plot.getAxis("left").setStyle(hideOverlappingLabels=False)

    def _recolour(self) -> None:
        self._colour_axes()
        self.draw(self.picture, self._style, self._span)


def _no_bars() -> Any:
    return pg.BarGraphItem(x=[], height=[], width=1)
