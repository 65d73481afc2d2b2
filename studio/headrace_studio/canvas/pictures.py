"""A flow as a picture: PNG or SVG."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, QSize
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from headrace.flow.plan import Plan
from headrace.values.files import replacing
from headrace_studio.canvas.scene import FlowScene
from headrace_studio.theme import colours

PNG_SCALE = 2
LONGEST_PNG_SIDE = 8192


def export_png(plan: Plan, path: Path) -> None:
    scene, bounds = _staged(plan)
    scale = min(PNG_SCALE, LONGEST_PNG_SIDE / max(bounds.width(), bounds.height()))
    image = QImage((bounds.size() * scale).toSize().expandedTo(QSize(1, 1)), QImage.Format.Format_RGB32)
    _render(scene, bounds, QPainter(image), QRectF(image.rect()))
    image.save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
    _write(buffer, path)


def export_svg(plan: Plan, path: Path) -> None:
    scene, bounds = _staged(plan)
    drawing, page = QSvgGenerator(), QRectF(0, 0, bounds.width(), bounds.height())
    drawing.setOutputDevice(buffer := QBuffer())
    drawing.setResolution(96)
    drawing.setSize(page.size().toSize())
    drawing.setViewBox(page)
    drawing.setTitle(path.stem)
    drawing.setDescription(plan.flow.description or "A Headrace flow")
    _render(scene, bounds, QPainter(drawing), page)
    _write(buffer, path)


def _staged(plan: Plan) -> tuple[FlowScene, QRectF]:
    scene = FlowScene(cached=False)
    scene.show_plan(plan)
    return scene, scene.bounds().adjusted(-16, -24, 16, 16)


def _render(scene: FlowScene, bounds: QRectF, painter: QPainter, page: QRectF) -> None:
    with painter:
        painter.fillRect(page, colours().canvas)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        scene.render(painter, page, bounds)


def _write(buffer: QBuffer, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(buffer.data().data())
