"""What a program that drives the studio may rely on."""

import gc
import sys
import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QTableView, QWidget

from headrace.samples import sample
from headrace_studio import open_window
from tests.studio.flows import wait_until

APPS = {
    "Big.flow.yaml": """format: 1
nodes:
  In: {type: input, schema: {name: string, price: double}}
  Big: {type: filter, from: In, predicates: [price > 1]}
  Out: {type: output, from: Big}
""",
    "Big.cql": "REGISTER STREAM Trades (name CHAR(9), price FLOAT);\n"
    "REGISTER QUERY Big AS SELECT * FROM Trades WHERE price > 1;\n",
    "Big.siddhi": "define stream Trades (name string, price double);\n"
    "from Trades[price > 1] select * insert into Big;\n",
}


def action(window, text):
    (found,) = (each for each in window.findChildren(QAction) if each.text() == text)
    return found


def send(window, **texts):
    form = window.findChild(QWidget, "manual_input")
    for name, text in texts.items():
        form.findChild(QLineEdit, name).setText(text)
    (button,) = (each for each in form.findChildren(QAbstractButton) if each.text() == "Send Data")
    button.click()


@pytest.mark.parametrize("name", APPS)
def test_an_app_is_run_and_saved_by_name_again_and_again(qapp, tmp_path, name):
    (path := tmp_path / name).write_text(APPS[name])
    threads = set(threading.enumerate())
    for stop_first in True, False, True:
        window = open_window(path)
        assert window.isVisible()
        action(window, "Run").trigger()
        send(window, name="ann", price="0.5")
        send(window, name="bob", price="2.5")
        table = window.findChild(QWidget, "application_output").findChild(QTableView, "output_rows")
        wait_until(lambda table=table: table.model().rowCount())
        model, columns = table.model(), range(table.model().columnCount())
        shown = {model.headerData(each, Qt.Orientation.Horizontal): model.index(0, each).data() for each in columns}
        assert (model.rowCount(), shown) == (1, {"name": "bob", "price": "2.5"})
        if stop_first:
            action(window, "Stop").trigger()
        path.unlink()
        action(window, "Save").trigger()
        assert path.exists()
        assert window.close()
        assert set(threading.enumerate()) <= threads
    del window, table, model
    gc.collect()


def test_closing_at_once_leaves_no_thread(qapp, tmp_path):
    threads = set(threading.enumerate())
    assert open_window(sample("StockTrades").copy_to(tmp_path)).close()
    assert set(threading.enumerate()) <= threads


def test_an_unexpected_exception_gets_a_dialog(studio, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.__excepthook__)
    monkeypatch.setattr("headrace_studio.window.main_window._open_windows", set())
    hands = studio()
    QTimer.singleShot(0, lambda: 1 / 0)
    hands.rest()
    assert "ZeroDivisionError" in hands.message.detailedText()
