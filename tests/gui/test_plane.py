from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QTabBar

from bayesdec_gui.display.charts.marks import Dot, Guide, Shape
from driver import LEFT
from problems import gaussian, multivariate_normal, with_features

pytestmark = pytest.mark.filterwarnings("error")  # an error while painting becomes a warning
THREE_WAY = gaussian(
    multivariate_normal([0, 0, 0], [[1, 0.8, 0.8], [0.8, 1, 0.8], [0.8, 0.8, 1]]),
    multivariate_normal([2, 1, 1], np.eye(3)),
    observation={"x3": 2},
)


def first_class(app):
    return app.scenario.features[0].per_class[0]


def shortcut(app, text):
    app.named("Shared, diagonal, spherical, or a mixture").menu().aboutToShow.emit()
    app.menu(text)


def test_dragging_a_mean_and_the_observation(open_app):
    app = open_app("parabola")
    app.drag(0, (3, 6), (1, 8))
    app.drag(0, (4.5, 1), (0, 9))
    assert first_class(app).mean == pytest.approx((1, 8), abs=0.07)
    assert list(app.scenario.observation.values()) == pytest.approx([0, 9], abs=0.07)
    assert ("Decision: say C1" in app.answer, app.undo_steps) == (True, 2)


def test_dragging_a_handle_puts_the_ellipse_through_the_pointer(open_app):
    app = open_app("parabola")
    handle = next(dot for dot in app.marks(0, Dot) if dot.role == "handle")
    app.drag(0, handle.at, (5, 9))
    offset = np.array([2, 3])
    assert offset @ np.linalg.inv(first_class(app).covariance) @ offset == pytest.approx(4, rel=0.06)
    assert (first_class(app).mean, first_class(app).covariance[0][1] > 0, app.undo_steps) == ((3, 6), True, 1)


def test_the_drawn_boundary_is_refined_onto_the_parabola(open_app, qtbot):
    app = open_app("parabola")

    def stray():
        x, y = np.concatenate(app.marks(0, Shape)[0].rings).T
        (left, right), (_, top) = app.plots.panes[0].frame.x_range, app.plots.panes[0].frame.y_range
        inside = (x > left) & (x < right) & (y < top)
        return np.abs(y - (3.6875 - np.log(2) / 4 - 1.125 * x + 0.1875 * x**2))[inside].max()

    assert stray() < 2e-3
    qtbot.waitUntil(lambda: bool(stray() < 2e-4))


def test_overall_figures_are_never_stale(open_app, qtbot):
    app = open_app("parabola")
    qtbot.waitUntil(lambda: "Integrated numerically" in app.answer)
    app.fill("Observed x1", "2")
    assert "0.002073" in app.answer  # the observation has no bearing on them
    starter = app.window._controller.background._start_timer
    starter.blockSignals(True)  # or a slow machine could finish the work before the typing
    app.type_into("likelihood", 0, 1, "2")
    assert ("0.002073" in app.answer, "Working it out" in app.answer) == (False, True)
    starter.blockSignals(False)
    starter.start()
    qtbot.waitUntil(lambda: "Expected loss (risk)" in app.answer)
    assert "0.002073" not in app.answer


def test_editing_sds_and_correlations(open_app):
    app = open_app("credit")
    app.type_into("likelihood", 1, 0, "20")
    app.type_into("likelihood", 2, 1, "-50%")
    assert first_class(app).covariance == ((400, -90), (-90, 81))


def test_an_impossible_correlation_is_explained_at_its_cell(open_app):
    app = open_app(THREE_WAY)
    app.type_into("likelihood", 2, 1, "0")
    assert "between 0.28 and 1" in app.complaint  # 0.8² ± (1 − 0.8²)
    assert app.undo_steps == 0


@pytest.mark.parametrize(
    ("command", "covariance"),
    [("Shared", [[208.8, 46.08], [46.08, 72]]), ("Diagonal", [[225, 0], [0, 81]]), ("Spherical", [[153, 0], [0, 153]])],
)
def test_covariance_shortcuts(open_app, command, covariance):
    app = open_app("credit")
    shortcut(app, command)
    assert np.array(first_class(app).covariance) == pytest.approx(np.array(covariance))


def test_a_gaussian_mixture_is_built_and_one_part_dragged(open_app):
    app = open_app("parabola")
    shortcut(app, "Add a mixture part")
    app.type_into("likelihood", 0, 0, "0.8")
    app.drag(0, (3, 6), (1, 6))
    assert first_class(app).weights == (0.8, 0.2)
    assert [part.mean[0] for part in first_class(app).components] == pytest.approx([1, 5.1], abs=0.05)


def test_features_are_added_renamed_chosen_and_removed(open_app):
    app = open_app()
    app.menu("Outcome table:")
    app.fill("Name of the feature", "marker")
    assert "used twice" in app.complaint
    app.fill("Name of the feature", "biopsy")
    app.choose("Observed biopsy", "negative")
    app.menu("Gaussian:")
    app.press("+ variable")
    assert [each.label for each in app.scenario.features] == ["marker", "biopsy", "feature 3, feature 4, feature 5"]
    app.window.findChild(QTabBar, "features").setCurrentIndex(0)
    assert app.cells("likelihood")[0] == ["normal", "6", "1"]
    app.press("Remove this feature")
    assert app.scenario.observation == {"biopsy": "negative"}


def test_the_plot_says_what_became_of_the_other_features(open_app):
    app = open_app(THREE_WAY)

    def centre():
        return next(dot.at for dot in app.marks(0, Dot) if dot.role == "centre")

    assert app.plots.panes[0].chart.caption[-1].endswith("Drawn for cases with x3 = 2.")
    assert centre() == (1.6, 1.6)
    app.choose("The other features", "averaged over")
    assert ("Not observed, and so averaged over: x3." in app.plots.panes[0].chart.caption, centre()) == (True, (0, 0))
    app.choose("Feature on the y axis", "x3")
    assert [(guide.at, guide.horizontal) for guide in app.marks(0, Guide)] == [(2, True)]
    app.mouse(QEvent.Type.MouseButtonDblClick, app.pixel(0, 1, -1), LEFT, LEFT)
    assert dict(app.scenario.observation) == pytest.approx({"x1": 1, "x3": -1}, abs=0.05)
    app.choose("Plots to show", "Likelihood × prior")
    assert app.plots.panes[-1].chart.caption == ["Not observed, and so averaged over: x2 and x3."]


def test_a_scenario_without_features_opens_and_takes_one(open_app):
    app = open_app(replace(with_features([], 2), priors=[0.2, 0.8]))
    assert "Decision: say B" in app.answer
    app.menu("Distribution:")
    assert len(app.plots.panes) == 3


def test_a_handle_leaves_the_centre_in_place_while_another_feature_is_held(open_app):
    app = open_app(THREE_WAY)
    handle = next(dot for dot in app.marks(0, Dot) if dot.role == "handle")
    app.drag(0, handle.at, (3.5, 2))
    assert app.undo_steps == 1
    assert next(dot.at for dot in app.marks(0, Dot) if dot.role == "centre") == pytest.approx((1.6, 1.6), abs=0.02)
