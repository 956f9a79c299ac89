"""How figures look: their legends, the tornado's rows, the edges of regions, greys and slides."""

from contextlib import ExitStack
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Note, Patch, Shape
from bayesdec_gui.display.charts.style import FigureStyle
from bayesdec_gui.files.examples import examples
from bayesdec_gui.files.paper import Paper, at_size
from bayesdec_gui.topics.decide.charts.grid import Mesh
from problems import normal, on_a_line

STACK = Figure(("joint", "posterior", "risk"))
PHONE = Paper(90, 150)  # 340 pixels wide


@pytest.fixture
def laid_out(qapp):
    """Gives a function that lays a figure out on paper, and returns its stack."""
    from bayesdec_gui.gui.plotting.printing import lay_out, printing_stack

    with ExitStack() as held:

        def stack_of(scenario, figure, paper):
            stack = held.enter_context(printing_stack(figure, paper))
            lay_out(stack, Analysis(scenario), figure)
            return stack

        yield stack_of


@pytest.mark.gui
def test_a_legend_gives_long_names_in_full_and_only_once(laid_out):
    names = ("a malignant tumour that has spread to the lymph nodes and beyond them", "x" * 70)
    stack = laid_out(on_a_line(normal(0), normal(2), classes=names), STACK, PHONE)
    joint, posterior, _ = ([each for each, _ in pane._header.placed if not each.bold] for pane in stack.panes)
    assert "".join(each.text for each in joint).replace(" ", "") == "".join(names).replace(" ", "")
    assert not posterior
    for pane in stack.panes:
        rects = [rect for _, rect in pane._header.placed]
        assert max(each.right() for each in rects) <= pane._header.rect().width() + 0.1
        assert not any(one.intersects(other) for one, other in combinations(rects, 2))


@pytest.mark.gui
def test_no_plot_on_a_slide_is_a_strip(laid_out):
    scenario = examples()["cancer-screening"]
    for count in (2, 3):
        boxes = [pane.box for pane in laid_out(scenario, *at_size(Figure(STACK.plots[:count]), "slide")).panes]
        assert all(box.width() < 2.5 * box.height() for box in boxes)
        assert not any(a.sceneBoundingRect().intersects(b.sceneBoundingRect()) for a, b in combinations(boxes, 2))
    on_a_page = laid_out(scenario, *at_size(STACK, None)).panes
    assert len({pane.box.sceneBoundingRect().left() for pane in on_a_page}) == 1
    with pytest.raises(bd.ScenarioError, match="WIDTHxHEIGHT"):
        at_size(STACK, "poster")


@pytest.mark.gui
@pytest.mark.parametrize("greyscale", [True, False])
@pytest.mark.parametrize("subject", "AD")
def test_the_areas_of_a_venn_diagram_differ_in_grey(laid_out, subject, greyscale):
    from PySide6.QtCore import QPointF
    from PySide6.QtGui import qGray

    rows = {"y": list("ABCD") * 8, "test": ["a"] * 8 + ["b"] * 24}
    figure = Figure(("venn",), subject=subject, style=FigureStyle(greyscale=greyscale))
    stack = laid_out(bd.fit(rows, "y"), figure, Paper(100, 100))
    (pane,), image = stack.panes, stack.grab().toImage()
    first, second, both = (each.rings[0] for each in pane.chart.marks if isinstance(each, Shape) and each.region)
    left, right, y = first[:, 0].min(), second[:, 0].max(), both[:, 1].mean()
    xs = 0.02, (left + both[:, 0].min()) / 2, (both[:, 0].max() + right) / 2, both[:, 0].mean()
    places = (pane.box.mapToScene(QPointF(pane.frame.x(x), pane.frame.y(y + 0.06))).toPoint() for x in xs)
    greys = [qGray(image.pixel(each)) for each in places]
    assert greys[0] == 255 and (-np.diff(greys) >= [15, 30, 60]).all()


def test_a_tornado_s_row_names_the_input_its_value_and_the_action_on_each_side():
    scenario = on_a_line(normal(0), normal(2), loss=[[0, 1], [5, 0]], observation={"x": 0.5})
    marks = charts(Analysis(scenario), Figure(("tornado",)))["tornado"].marks
    (name,) = (each for each in marks if isinstance(each, Note) and each.text.endswith("= 5"))
    row = sorted((each for each in marks if isinstance(each, Patch) and each.y[1] == name.at.y), key=lambda a: a.x)
    flip = stats.norm.pdf(0.5) / stats.norm.pdf(0.5, 2)
    assert [each.label for each in row] == [f"say A if < {flip:.4g}", "", "say B"]
    assert [each.x[0] for each in row[1:]] == [each.x[1] for each in row[:-1]]


def test_the_edges_of_regions_are_true_to_a_small_part_of_a_cell():
    def region_at(x, y):
        return np.where(np.hypot(x, y) < 0.6, 0, np.where(np.hypot(x, y) < 0.8, 1, 2))

    mesh = Mesh((-1, 1), (-1, 1), 60)
    outlines = mesh.exact_outlines(region_at(*(each.ravel() for each in np.meshgrid(mesh.x, mesh.y))), region_at)
    radii = sorted((np.hypot(*ring.T) for ring in outlines[1]), key=np.mean)
    assert radii[0] == pytest.approx(0.6, abs=5e-4) and radii[1] == pytest.approx(0.8, abs=5e-4)


def test_the_per_case_edge_is_the_closed_form_within_a_pixel():
    scenario = on_a_line(normal(0), normal(2), loss=[[0, 1], ["amount", 0]], per_case={"amount": 2})
    chart = charts(Analysis(scenario), Figure(("per-case",)))["per-case"]
    (x, amount), (low, high) = chart.marks[0].rings[0].T, chart.x_range
    is_inside = (low < x) & (x < high) & (amount > 0.3) & (amount < chart.y_range[1])
    assert is_inside.sum() > 100
    assert x[is_inside] == pytest.approx(1 - np.log(amount[is_inside]) / 2, abs=(high - low) / 2000)


@pytest.mark.gui
def test_a_dozen_classes_are_named_once_and_leave_a_phone_room_for_every_plot(laid_out):
    scenario = on_a_line(*map(normal, range(12)), classes=[f"species number {i}" for i in range(12)])
    stack = laid_out(scenario, STACK, PHONE)
    assert [len(pane.legend) for pane in stack.panes] == [12, 0, 0]
    assert stack.panes[-1].box.sceneBoundingRect().bottom() < stack.height()
