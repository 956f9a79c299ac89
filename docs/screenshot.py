"""Remake the manual's pictures: `uv run python docs/screenshot.py`."""

import tempfile
from pathlib import Path

import polars as pl
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QDialog

import bayesdec_gui as bd
from bayesdec_gui.io.examples import resource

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

with tempfile.TemporaryDirectory() as folder:
    birds = pl.read_csv(resource("examples/simulated-birds.csv")).with_row_index("ring", 1001)
    birds.write_csv(path := Path(folder) / "birds.csv")
    window = bd.show(path)
    wait(3000)
    window.findChildren(QDialog)[0].grab().save(str(HERE / "import.png"))
