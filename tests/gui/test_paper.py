"""Taking a table and a figure from the window to a paper."""

import docx
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import bayesdec_gui as bd
from bayesdec_gui.catalogue.plots import styled_charts
from bayesdec_gui.display.charts.marks import Area
from bayesdec_gui.files.examples import resource
from bayesdec_gui.gui.panels.dialogs.figure import FigureDialog
from bayesdec_gui.gui.plotting.legend import legend
from bayesdec_gui.gui.widgets.reader import ResultsBrowser


def click_link(app, text):
    reader = next(w for w in app.window.findChildren(ResultsBrowser) if w.isVisible() and text in w.toPlainText())
    cursor = reader.document().find(text)
    cursor.setPosition(cursor.selectionStart() + 1)
    QTest.mouseClick(
        reader.viewport(), Qt.MouseButton.LeftButton, pos=reader.cursorRect(cursor).center() + QPoint(2, 0)
    )


def test_the_accuracy_table_is_copied_and_exported_and_a_curve_renamed(open_app, user, tmp_path):
    app, user.path = open_app(resource("examples/13-marker.bayesdec")), tmp_path / "table.docx"
    app.workspace("Evaluate")
    click_link(app, "Copy")
    copied = QGuiApplication.clipboard().mimeData()
    pasted = [line.split("\t") for line in copied.text().splitlines()]
    assert pasted[0][0] == "Positive result" and "<table" in copied.html()
    QGuiApplication.clipboard().clear()
    click_link(app, "Export")
    assert [[each.text for each in row.cells] for row in docx.Document(user.path).tables[0].rows] == pasted

    app.menu("Figure…")
    app.choose("Plot", "ROC")
    app.named("Name of ROC").setText("Marker")
    for name in ("Draw best rules", "Draw equal loss", "Bands", "AUC in legend"):
        app.named(name).click()
    dialog = app.window.findChild(FigureDialog)
    (chart,) = styled_charts(dialog._analysis, dialog._figure)
    (entry,) = (each.text for each in legend(chart))
    assert entry.startswith("Marker, AUC 0.") and not any(isinstance(each, Area) for each in chart.marks)
    dialog.reject()


def test_three_curves_in_greyscale_each_have_their_own_dashes_in_the_legend():
    scenarios = [
        bd.scores({"y": list("aabab"), "x": [1, 2, 3, 4, 5 + i]}, "y", "x", positive="b", cuts=[3]) for i in range(3)
    ]
    result = bd.compare(*scenarios, data={"y": list("aababb"), "x": [1, 2, 3, 4, 5, 6]})
    picture = result.plot("compared-roc", greyscale=True, bands=False)
    (chart,) = styled_charts(picture._analysis, picture._figure)
    entries = legend(chart)
    assert len({each.swatch for each in entries}) == len(entries) == 3 and all(each.is_long for each in entries)
