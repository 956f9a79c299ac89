"""What an edit leaves on the screen, held against the whole window painted afresh in the plain way."""

import gc
import weakref

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication
from scipy import ndimage

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Curve
from bayesdec_gui.gui.plotting import strokes
from bayesdec_gui.gui.widgets.canvas import Canvas
from problems import normal, on_a_line

GAPPED = on_a_line(
    {"family": "triangular", "low": 0, "mode": 1, "high": 2},
    {"family": "uniform", "low": 3, "high": 4},
    observation={"x": 1.2},
)


def pixels(pixmap):
    image = pixmap.toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(bytes(image.constBits()), np.uint8).reshape(image.height(), -1, 4).astype(int)


@pytest.mark.parametrize(("source", "is_dark"), [("cancer-screening", False), (GAPPED, True)])
def test_an_edit_leaves_no_pixel_of_the_last_frame(open_app, source, is_dark):
    app = open_app(source)
    app.window._change_preference("theme", "dark" if is_dark else "light")
    for table, text in (("priors", "0.62"), ("priors", "0.6"), ("loss", "0.1"), ("priors", "0.01")):
        model = app.table(table).model()
        model.setData(model.index(0, 0), text)
        for _ in range(3):
            QApplication.processEvents()
        on_screen = pixels(app.window.screen().grabWindow(app.window.winId()))
        for widget in (app.plots.viewport(), *app.window.findChildren(Canvas)):
            afresh, at = pixels(widget.grab()), widget.mapTo(app.window, widget.rect().topLeft())
            left_there = on_screen[at.y() :, at.x() :][: len(afresh), : afresh.shape[1]]
            assert np.abs(left_there - afresh).max() <= 8  # of 255, for the rounding of soft edges


@pytest.mark.parametrize("source", ["cancer-screening", GAPPED])
def test_a_curve_in_segments_looks_as_its_path_does(open_app, monkeypatch, source):
    app = open_app(source)
    quick = pixels(app.plots.grab())
    monkeypatch.setattr(strokes, "is_on_screen", lambda _: False)
    difference = np.abs(quick - pixels(app.plots.grab())).max(axis=2)
    assert 0 < ndimage.uniform_filter(difference.astype(float), 3).max() < 40  # of 255, so soft edges only


def test_a_chart_frees_its_curves_without_the_collector():
    gc.disable()
    try:
        chart = charts(Analysis(on_a_line(normal(0), normal(2), observation={"x": 1})), Figure(("joint",)))["joint"]
        points = weakref.ref(next(each.x for each in chart.marks if isinstance(each, Curve)))
        del chart
        assert points() is None
    finally:
        gc.enable()
