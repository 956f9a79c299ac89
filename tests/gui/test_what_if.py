from dataclasses import replace

import polars as pl
import pytest
from PySide6.QtCore import QEvent, QUrl

import bayesdec_gui as bd
from bayesdec_gui.catalogue.sections import SECTIONS
from bayesdec_gui.display.charts.marks import Note, Patch
from bayesdec_gui.files.examples import examples, resource
from bayesdec_gui.util.effort import Effort
from driver import LEFT
from problems import normal, on_a_line


def asked(app, words):
    app.workspace("What if")
    app.choose("Question", next(each.question for each in SECTIONS if words in each.question))
    return answer(app)


def answer(app):
    app.settle()
    return app.named("What if").toPlainText()


def test_a_click_on_the_tornado_goes_to_the_cell(open_app):
    app = open_app(on_a_line(normal(0), normal(2), loss=[[0, 1], [5, 0]], observation={"x": 0.5}))
    assert "inputs can change it" in asked(app, "change this decision") and "0.6478" not in answer(app)
    marks = app.plots.panes[0].chart.marks
    assert "say A if > 0.6478" in [each.label for each in marks if isinstance(each, Patch)]
    (lane,) = (each.at.y for each in marks if isinstance(each, Note) and each.text.endswith("= 5"))
    app.named("What if").anchorClicked.emit(QUrl("fold:Every input"))
    assert "> 0.6478" in answer(app)
    app.mouse(QEvent.Type.MouseButtonPress, app.pixel(0, 0, lane), LEFT, LEFT)
    assert (app.table("loss").hasFocus(), app.table("loss").current) == (True, (1, 0))
    app.keys("2\n")
    assert app.plots.panes[0].chart.stale
    assert answer(app).startswith("At x = 0.5, the best action is “say A”")


def test_a_price_decides_whether_to_test(open_app):
    app = open_app("oil-wildcatter")
    assert "Observe “seismic” first. The plan saves 2.5" in asked(app, "Which tests")
    app.type_into("prices", 0, 0, "13")
    assert "Decide now" in answer(app)


@pytest.mark.parametrize("name", ["fraud", "oil-wildcatter", "two-tests"])
def test_every_question_gets_an_answer_and_a_plot(open_app, name):
    if name == "fraud":  # on an eighth of its rows, since every point of a sweep solves the limits again
        name = bd.refit(examples()[name], pl.read_csv(resource("examples/simulated-fraud.csv"))[::8])
    app = open_app(
        name, Effort(sampled_sweep_values=3, map_values=(4, 3), limit_rates=6, search_stride=4, search_tolerance=1e-2)
    )
    app.workspace("What if")
    for position in range(app.named("Question").count()):
        assert asked(app, app.named("Question").itemText(position))
        app.window.grab()
        assert all(pane.chart.marks and not pane.chart.stale for pane in app.plots.panes)


@pytest.mark.parametrize(("item", "name"), [("Report", "a.html"), ("Results", "a.xlsx")])
def test_the_window_exports(open_app, user, tmp_path, item, name):
    user.path = tmp_path / name
    (app := open_app("mammography")).menu(item)
    if item == "Report":
        app.press("Save…")
    assert user.path.stat().st_size > 100


def test_the_pathway_opens_on_its_plan_which_follows_prices_and_results(open_app, user, tmp_path):
    app = open_app("pathway")
    app.workspace("What if")
    assert "Observe “blood test” first" in app.named("What if").toPlainText()
    assert {"raised", "51%"} <= {each.text for each in app.marks(0, Note)}  # 0.12 × 0.95 + 0.88 × 0.45
    app.choose("Observed blood test", "raised")
    app.settle()
    assert "Observe “scan” first" in app.named("What if").toPlainText()
    user.path = tmp_path / "plan.py"
    app.menu("Plan of tests")
    assert "return 'observe', 'scan'" in user.path.read_text("utf-8")
    app.type_into("prices", 0, 1, "50")
    app.settle()
    assert "Decide now, on “treat”" in app.named("What if").toPlainText()


def test_a_range_and_a_number_of_cases_make_the_answer_say_how_sure_it_is(open_app):
    given = {"classes": ["ill", "well"], "priors": [0.08, 0.92], "features": [], "actions": ["treat", "wait"]}
    app = open_app(bd.Scenario(**given, loss=[[0, 10], [1, 0]]))
    app.menu("Cases behind")
    app.named("The priors").setText("100")
    app.press("OK")
    app.window.activateWindow()
    app.settle()
    assert "63% sure to be the best" in app.answer
    app.type_into("loss", 0, 1, "miss")
    app.type_into("names", 0, 0, "20 to 80")
    assert app.cells("names") == [["50", "20 to 80"]]
    app.workspace("What if")
    app.choose("Question", "How sure is it, and what should I measure?")
    app.settle()
    assert "“miss”" in app.named("What if").toPlainText()


def test_a_scenario_with_nothing_to_vary_says_why(open_app):
    rows = {"y": [0, 0, 0, 1, 0, 1, 1, 1] * 4, "s": [i % 8 + i / 100 for i in range(32)]}
    cuts = {"at": [3], "actions": ["say 0", "say 1"]}
    app = open_app(replace(bd.fit(rows, "y", model="logistic"), priors=[1, 0], fixed_cuts=cuts))
    app.workspace("What if")
    assert answer(app) == "There is nothing to vary: your own cuts are the rule, and no input moves them."
