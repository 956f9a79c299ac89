"""Remake the README's screenshot: `uv run python docs/screenshot.py`."""

from pathlib import Path

from PySide6.QtTest import QTest

import bayesdec_gui as bd

window = bd.show()
window.resize(1366, 768)
QTest.qWait(500)
window.grab().save(str(Path(__file__).with_suffix(".png")))
