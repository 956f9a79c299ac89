"""The classes' contours on the plane."""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Shape
from bayesdec_gui.files.examples import example_file
from bayesdec_gui.files.scenario_file import load


def test_every_class_has_its_contours():
    marks = charts(Analysis(load(example_file("parabola"))), Figure(("plane",)))["plane"].marks
    assert [each.key for each in marks if isinstance(each, Shape) and each.key and not each.region] == ["C1", "C2"]
