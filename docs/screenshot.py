"""Remake the manual's pictures: `uv run python docs/screenshot.py`."""

import tempfile
from pathlib import Path

import polars as pl
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QDialog, QTabWidget

import bayesdec_gui as bd
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.gui.app.startup import picture_without_window
from bayesdec_gui.gui.workspaces.check_controls import CheckControls
from bayesdec_gui.io.examples import resource
from bayesdec_gui.io.paper import Paper

HERE = Path(__file__).parent


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


window = bd.show()
window.resize(1366, 768)
wait(500)
window.grab().save(str(HERE / "screenshot.png"))

window = bd.show(resource("examples/12-fraud.bayesdec"))
window.resize(1366, 768)
wait(5000)
window.grab().save(str(HERE / "limits.png"))


def evaluate(example):
    window = bd.show(resource(f"examples/{example}.bayesdec"))
    window.resize(1366, 768)
    window.findChild(QTabWidget).setCurrentIndex(1)
    wait(3000)
    return window, window.findChild(CheckControls)


window, controls = evaluate("12-fraud")
controls._choose_file = lambda _: TableSpec(path=str(resource("examples/simulated-fraud-next-month.csv")))
for choice, text in ((controls._on, "another file…"), (controls._by, "week of date")):
    choice.chooser.setCurrentText(text)
    choice.chooser.activated.emit(choice.chooser.currentIndex())
    wait(6000)
window.grab().save(str(HERE / "backtest.png"))

window, controls = evaluate("13-marker")
controls._list_rivals()
controls._rival_menu.actions()[0].trigger()
wait(4000)
window.grab().save(str(HERE / "comparison.png"))

pathway = bd.evaluate(bd.load(resource("examples/20-pathway.bayesdec")))
(HERE / "plan.png").write_bytes(
    picture_without_window(pathway._analysis, Figure(("plan",)), "png", Paper(160, 70, 150))
)

with tempfile.TemporaryDirectory() as folder:
    birds = pl.read_csv(resource("examples/simulated-birds.csv")).with_row_index("ring", 1001)
    birds.write_csv(path := Path(folder) / "birds.csv")
    window = bd.show(path)
    wait(3000)
    window.findChildren(QDialog)[0].grab().save(str(HERE / "import.png"))
