import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QTextCursor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel
from scipy import stats

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import CURVES, plots_for, stacks_for
from bayesdec_gui.display.charts.marks import Curve
from bayesdec_gui.files.examples import examples
from bayesdec_gui.topics.learn.charts.catalogue import lesson_plots
from driver import LEFT, NO_BUTTON, PLAIN
from problems import normal, on_a_line

pytestmark = pytest.mark.filterwarnings("error")  # an error while painting becomes a warning
A_PIXEL_OR_TWO = 0.04


def test_dragging_the_observation_is_one_undo_step(open_app):
    app = open_app()
    app.drag(1, (5.9, 0.5), (3, 0.5))
    assert app.scenario.observation["marker"] == pytest.approx(3, abs=A_PIXEL_OR_TWO)
    assert ("Decision: say healthy" in app.answer, app.undo_steps) == (True, 1)


def test_dragging_a_curve_moves_its_class(open_app):
    app = open_app()
    height = 0.7 * stats.norm.pdf(1)
    app.drag(0, (3, height), (2, height))
    cancer, healthy = app.scenario.features[0].per_class
    assert (cancer.mean, healthy.mean, healthy.sd) == (6, pytest.approx(3, abs=A_PIXEL_OR_TWO), 1)
    assert app.undo_steps == 1


def test_escape_abandons_a_drag(open_app):
    app = open_app()
    app.drag(1, (5.9, 0.5), (3, 0.5), release=False)
    assert app.scenario != examples()["cancer-screening"]
    QTest.keyClick(app.plots, Qt.Key.Key_Escape)
    assert (app.scenario, app.undo_steps) == (examples()["cancer-screening"], 0)


@pytest.mark.parametrize(("example", "level"), [("confidence", 0.7), ("discharge-test-treat", 0.5)])
def test_dragging_the_confidence_level(open_app, example, level):
    app = open_app(example)
    app.drag(1, (0, level), (0, 0.9))
    assert app.scenario.reject.level == pytest.approx(0.9, abs=0.021)


def test_dragging_the_reject_cost(open_app):
    app = open_app()
    app.drag(2, (2, 0.4), (2, 0.2))
    assert app.scenario.reject.costs == pytest.approx([0.2, 0.2], abs=0.03)


def test_trying_a_threshold(open_app):
    app = open_app(on_a_line(normal(0), normal(2)))
    app.press("Try your own threshold")
    app.drag(0, (app.scenario.trial_threshold, 0.1), (0, 0.1))
    at = app.scenario.trial_threshold
    assert at == pytest.approx(0, abs=A_PIXEL_OR_TWO)
    assert f"{(stats.norm.sf(at) + stats.norm.cdf(at - 2)) / 2:.4g}" in app.answer


def test_a_double_click_observes_an_outcome(open_app):
    app = open_app("mammography")
    app.mouse(QEvent.Type.MouseButtonDblClick, app.pixel(1, 1, 0.5), LEFT, LEFT)
    assert app.scenario.observation == {"test": "negative"}


def test_hovering_reads_out_the_curves(open_app):
    app = open_app(on_a_line(normal(0), normal(20)))
    app.mouse(QEvent.Type.MouseMove, app.pixel(1, 18, 0.2))
    read_out = app.plots.parent().findChild(QLabel, "read-out").text()
    assert ("→  say B" in read_out, read_out.endswith("B 1")) == (True, True)


def test_zoom_is_linked_resamples_and_outlasts_an_edit(open_app):
    app = open_app()
    home, place = app.plots.panes[0].frame.x_range, app.pixel(2, 4.2, 1)
    viewport, turn = app.plots.viewport(), QPoint(0, 1200)
    wheel = QWheelEvent(
        place,
        viewport.mapToGlobal(place),
        QPoint(),
        turn,
        NO_BUTTON,
        PLAIN,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(viewport, wheel)
    app.type_into("loss", 0, 1, "6")
    ((low, high),) = {pane.frame.x_range for pane in app.plots.panes}
    assert low < 4.2 < high < low + 1
    assert len(app.marks(0, Curve)[0].x) >= 400
    app.press("Reset zoom")
    assert app.plots.panes[0].frame.x_range == home


def test_an_impossible_observation_chooses_nothing(open_app):
    app = open_app(on_a_line(*({"family": "exponential", "rate": rate} for rate in (1, 2))))
    app.fill("Observed x", "-1")
    assert "Decision: impossible" in app.answer
    app.fill("Observed x", "")
    assert "The priors decide" in app.answer


@pytest.mark.parametrize("name", examples())
def test_every_example_shows_every_stack_it_offers(open_app, name):
    app = open_app("vehicle")
    app.window._documents.start_example(name)
    assert app.scenario == examples()[name]
    app.workspace("Decide")
    for label, plots in stacks_for(Analysis(app.scenario)).items():
        app.choose("Plots to show", label)
        app.window.grab()
        assert [pane.box.height() > 60 for pane in app.plots.panes] == [True] * len(plots)
    app.workspace("Evaluate")
    for plot in plots_for(Analysis(app.scenario), CURVES):
        app.choose("Plot of Accuracy", CURVES[plot].label)
        app.settle()
        app.window.grab()
        assert app.plots.panes[0].chart.marks
        assert app.plots.panes[0].box.height() > 100
    app.workspace("Learn")
    questions, drawn = app.named("Question about the cases"), set()
    for position in range(questions.count()) if app.scenario.learning else ():
        app.choose("Question about the cases", questions.itemText(position))
        app.settle()
        app.window.grab()
        assert all(pane.chart.marks for pane in app.plots.panes)
        drawn |= set(app.window._tabs._workspaces["Learn"].figure.plots)
    assert drawn == set(lesson_plots(Analysis(app.scenario)) if app.scenario.learning else ())
    assert app.window.minimumSizeHint().width() < 1366


def test_worked_steps_follow_and_copy(open_app):
    app = open_app("vehicle")
    app.workspace("Worked steps")
    app.type_into("priors", 0, 0, "0.5")
    assert "0.5 × 1.1 = 0.55" in app.named("Worked steps").toPlainText()
    app.press("Copy as LaTeX")
    assert r"\frac{0.55}{0.75} = 0.7333" in QApplication.clipboard().text()


@pytest.mark.parametrize("name", ["plain", "two  spaces", "😀 <b>&amp;"])
def test_the_answer_after_edits_equals_a_fresh_one(open_app, name):
    app = open_app(on_a_line(normal(0), normal(2), classes=[name, "B"]))
    for text in ("0.123456", "0.5", "1e-7"):
        app.type_into("priors", 0, 0, text)
    assert app.answer == open_app(app.scenario).answer


def test_an_edit_replaces_the_answers_numbers_without_parsing_it_again(open_app, monkeypatch):
    app = open_app()
    assert "below 4.202" in app.answer  # which opens its folds
    monkeypatch.delattr(QTextCursor, "insertHtml")
    app.type_into("priors", 0, 0, "0.31")
    assert f"below {5 - np.log(0.31 / 0.69 * 0.92 / 0.08) / 2:.3f}" in app.answer
