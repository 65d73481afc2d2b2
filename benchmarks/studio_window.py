"""How quickly the studio opens, rechecks an edit and repaints a drag. With no display it draws offscreen.

Targets: the window within 1.5 s of the command; on 300 nodes, an edit within 50 ms and a drag's frame within 16 ms.
"""

import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from headrace.flow.file import parse_flow, save_flow
from headrace.flow.graph import Flow
from headrace.samples import samples
from headrace_studio import open_window
from headrace_studio.canvas.canvas import Canvas

CHAINS, CHAIN_LENGTH = 23, 13  # with their one input, 300 nodes
STARTS, ROUNDS = 5, 40

# The real command, which leaves as soon as its event loop has painted the window
_UNTIL_PAINTED = """
import os
from PySide6.QtWidgets import QApplication
from headrace_studio import main
def until_painted(application):
    while not any(window.isExposed() for window in application.topLevelWindows()):
        application.processEvents()
    application.processEvents()
    os._exit(0)
QApplication.exec = until_painted
main()
"""


def large_flow() -> Flow:
    kinds = (
        "type: filter, predicates: ['price > 1 and symbol != \"X\"']",
        "type: map, fields: {price: 'round(price * 1.01, 2)'}",
        "type: aggregate, dimensions: {D: {type: tuple, advance: 5, size: 5}}, group_by: {symbol: symbol}, "
        "fields: {price: avg(price), trades: count()}",
    )
    lines = ["In: {type: input, schema: {symbol: string, price: double}}"]
    for chain in range(CHAINS):
        for link in range(CHAIN_LENGTH):
            kind = kinds[link % 3] if link < CHAIN_LENGTH - 1 else "type: output"
            lines.append(f"N{chain}_{link}: {{{kind}, from: {f'N{chain}_{link - 1}' if link else 'In'}}}")
    return parse_flow("format: 1\nnodes:\n  " + "\n  ".join(lines))


def report(what: str, target_ms: int, rounds: int, act: Callable[[int], object]) -> bool:
    took = []
    for number in range(rounds):
        began = time.perf_counter()
        act(number)
        took.append((time.perf_counter() - began) * 1000)
    median = statistics.median(took)
    print(f"{what:<44} median {median:7.1f} ms   worst {max(took):7.1f} ms   target {target_ms} ms")
    return median <= target_ms


class PaintWatch(QObject):
    painted = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.painted |= event.type() == QEvent.Type.Paint
        return False


def until_painted(widget: QWidget) -> None:
    widget.installEventFilter(watch := PaintWatch())
    while not watch.painted:
        QApplication.processEvents()
    widget.removeEventFilter(watch)


def start(*arguments: Path) -> Callable[[int], object]:
    return lambda _: subprocess.run([sys.executable, "-c", _UNTIL_PAINTED, *arguments], check=True, capture_output=True)


def edit(canvas: Canvas, name: str, settings: Callable[[int], dict[str, object]]) -> Callable[[int], None]:
    canvas.go_to(name)

    def act(number: int) -> None:
        flow = canvas.document.flow
        node = replace(flow.nodes[name], operator=replace(flow.nodes[name].operator, **settings(number)))
        canvas.document.edit("Edit", flow.with_node(name, node))
        until_painted(canvas.viewport())

    return act


def drag(what: str, canvas: Canvas, name: str) -> bool:
    QApplication.processEvents()
    viewport, at = canvas.viewport(), canvas.mapFromScene(canvas.diagram.nodes[name].box.center())

    def frame(number: int) -> None:
        QTest.mouseMove(viewport, at + QPoint(20, 20) * (1 + number % 2))
        until_painted(viewport)

    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=at)
    met = report(what, 16, ROUNDS, frame)
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=at)
    return met


def main(folder: Path) -> bool:
    met = [
        report("Start, to the welcome page", 1500, STARTS, start()),
        report("Start, to a sample", 1500, STARTS, start(samples()[0].copy_to(folder))),
    ]
    window = open_window()
    gc.freeze()  # as the command does, once its window is up
    save_flow(large_flow(), path := folder / "Large.flow.yaml")
    window.filing.open(path)
    window.resize(1920, 1080)
    QTest.qWaitForWindowExposed(window)
    canvas = window.tab.canvas
    assert len(canvas.document.plan.stages) == 300

    def predicate(number: int) -> dict[str, object]:
        return {"predicates": (f"price > {number}",)}

    def schema(number: int) -> dict[str, object]:
        return {"schema": {"symbol": "string", "price": "double", f"extra{number}": "int"}}

    met.append(report("Edit a predicate: check and repaint", 50, ROUNDS, edit(canvas, "N5_3", predicate)))
    met.append(report("Edit the input's schema: check and repaint", 50, ROUNDS, edit(canvas, "In", schema)))
    canvas.fit()
    met.append(drag("Drag a node, with all 300 in sight", canvas, "N5_3"))
    canvas.selection.set(canvas.document.flow.nodes)
    met.append(drag("Drag all 300, all in sight", canvas, "N5_3"))
    canvas.zoom_to(1)
    canvas.selection.set(["N11_6"])
    canvas.centerOn(canvas.diagram.nodes["N11_6"])
    met.append(drag("Drag a node, at actual size", canvas, "N11_6"))
    return all(met)


if __name__ == "__main__":
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with tempfile.TemporaryDirectory() as home:
        os.environ["HEADRACE_STUDIO_HOME"] = home
        sys.exit(not main(Path(home)))
