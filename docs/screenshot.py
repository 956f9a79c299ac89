"""Remake the manual's pictures: `xvfb-run -s "-screen 0 1366x768x24" uv run python docs/screenshot.py`."""

import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl
from PySide6.QtCore import QSettings
from PySide6.QtGui import QImage, QPainter

import bayesdec_gui as bd
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.files.examples import examples, resource
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.gui.app.startup import picture_without_window
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.panels.dialogs.table import TableDialog
from bayesdec_gui.gui.workspaces.evaluate.workspace import Evaluate
from bayesdec_gui.model.data_spec import TableSpec

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "tests"))
from driver import Driver  # noqa: E402


def opened(source, workspace=None):
    app = Driver(bd.show(examples()[source] if isinstance(source, str) else source))
    app.window.resize(1366, 740)
    app.settle()
    if workspace:
        app.workspace(workspace)
    return app


def save(name, app, dialog=None):
    for _ in range(30):  # a preview or a finer plot follows a moment later
        app.settle()
    widget = app.window if dialog is None else app.window.findChild(dialog)
    widget.grab().save(str(HERE / f"{name}.png"), quality=0)
    widget.hide()


def drawn(scenario, plots, width, height):
    paper = Paper(width, height, 150)
    return QImage.fromData(picture_without_window(bd.evaluate(scenario)._analysis, Figure(plots), "png", paper))


def save_row(name, *images):
    row = QImage(sum(each.width() for each in images), images[0].height(), QImage.Format.Format_RGB32)
    with QPainter(row) as painter:
        for i, image in enumerate(images):
            painter.drawImage(sum(each.width() for each in images[:i]), 0, image)
    row.save(str(HERE / f"{name}.png"), quality=0)


def windows(folder):
    for name, example, workspace in (
        ("screenshot", "cancer-screening", None),
        ("steps", "cancer-screening", "Worked steps"),
        ("what-if", "discharge-test-treat", "What if"),
        ("limits", "fraud", None),
        ("evaluate", "marker", "Evaluate"),
        ("learn", "five-patients", "Learn"),
    ):
        save(name, opened(example, workspace))

    job = {"actions": ["approve", "review", "block"], "loss": {"legitimate": [0, 2, 10], "fraud": ["amount", 2, 0]}}
    job |= {
        "covariates": ["amount", "segment"],
        "limits": [{"on": "action", "of": "review", "count": 10, "in_each": "day"}],
    }
    save(
        "fraud-job",
        opened(bd.scores(resource("examples/simulated-payments-january.csv"), "label", "score", "fraud", **job)),
    )

    study = {"priors": [0.92, 0.08], "actions": ["discharge", "test", "treat"], "loss": [[0, 1, 5], [20, 1, 0]]}
    rows = resource("examples/simulated-case-control.csv")
    save("cut-off", opened(bd.scores(rows, "status", "marker", "case", cuts=[15, 30], **study), "Evaluate"))

    app = opened("fraud", "Evaluate")
    next_month = TableSpec(path=str(resource("examples/simulated-fraud-next-month.csv")))
    app.window.findChild(Evaluate).choices.choose_file = lambda _: next_month
    app.press("+ Validate…")
    app.pick("Groups of Section 1", "week of date")
    app.scroll_to()
    save("backtest", app)

    app = opened("marker", "Evaluate")
    app.pick("+ Compare", "usual_test")
    save("comparison", app)

    for name, entry in (("figure", "Figure…"), ("exercises", "Exercises…")):
        app = opened("cancer-screening")
        app.menu(entry)
        save(name, app, FormDialog)

    birds = pl.read_csv(resource("examples/simulated-birds.csv")).with_row_index("ring", 1001)
    birds.write_csv(folder / "birds.csv")
    app = opened(folder / "birds.csv")
    app.wait_until(lambda: any(each.table is not None for each in app.window.findChildren(TableDialog)))
    save("import", app, TableDialog)

    app = opened(replace(examples()["cancer-screening"], reject=None))
    app.menu("Present")
    for _ in range(2):
        app.press("Next step")
    save("present", app)


def figures():
    cancer, mammography, marker = (examples()[name] for name in ("cancer-screening", "mammography", "marker"))
    cut = replace(cancer, reject=None, loss=[[0, 1], [1, 0]], observation={}, trial_threshold=4.6)
    save_row("classic", drawn(cut, ("joint",), 125, 90), drawn(mammography, ("venn",), 95, 90))
    save_row("plan", drawn(examples()["pathway"], ("plan",), 160, 70))
    save_row("bands", drawn(marker, ("roc", "decision-curve"), 200, 95))
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", (HERE / "notebook.md").read_text("utf-8"))[1], names)
    save_row("notebook", drawn(names["model"].scenario_, ("roc", "decision-curve"), 200, 95))


with tempfile.TemporaryDirectory() as private:  # your own theme and layout play no part
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, private)
    windows(Path(private))
    figures()
