import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QPushButton, QTabWidget

import bayesdec_gui as bd
from bayesdec_gui.gui.panels.answer import Answer
from bayesdec_gui.gui.panels.inputs import Inputs


def comparison(app):
    app.settle()
    return app.named("What is learnt").toPlainText()


def ask(app, question):
    app.choose("Question about the cases", question)


def is_offered(app, text):
    ask(app, "What would each estimate decide?")
    return next(each for each in app.window.findChildren(QPushButton) if each.text() == text).isEnabled()


def test_the_slider_and_the_prior_change_the_estimates(open_app):
    app = open_app("coin")
    assert all(text in comparison(app) for text in ("6/9", "7/11", "8/13"))
    app.named("Number of cases").setValue(3)
    assert "calls “0” impossible" in comparison(app)
    app.type_into("hyperparameters", 0, 1, "5")
    assert "4/8" in comparison(app)
    app.choose("Prior on the parameters", "flat")
    app.choose("Prior on the parameters", "informative")
    ask(app, "What would each estimate decide?")
    app.press("Use Bayes")
    assert app.scenario.priors == (0.5, 0.5)


def test_map_overturns_the_ml_decision_in_one_undoable_step(open_app, tmp_path):
    app = open_app("five-patients")
    before = app.scenario
    assert app.answer.startswith("Decision: say healthy")
    ask(app, "What would each estimate decide?")
    assert comparison(app).startswith(
        "At marker = 5.8, ML chooses “say healthy”, but MAP and Bayes choose “say cancer”."
    )
    app.press("Use MAP")
    assert app.answer.startswith("Decision: say cancer")
    assert app.scenario.features[0].per_class[0].mean == pytest.approx((2 * 6 + 5 * 7.2) / 7)
    bd.save(app.scenario, tmp_path / "lesson.bayesdec")
    assert bd.load(tmp_path / "lesson.bayesdec") == app.scenario
    app.menu("Undo")
    assert app.scenario == before


def test_cases_are_typed_drawn_and_imported(open_app, user, tmp_path):
    app = open_app()
    app.workspace("Learn")
    app.menu("Simulate from the scenario")
    app.named("Cases to draw").setValue(2000)
    app.window.findChildren(QDialog)[-1].accept()
    cancer = [x for name, x in app.scenario.learning.cases if name == "cancer"]
    assert (len(cancer), np.mean(cancer), np.std(cancer)) == pytest.approx((2000, 6, 1), abs=0.07)
    user.path = tmp_path / "cases.csv"
    user.path.write_text("class;marker\ncancer;7,5\nhealthy;4\ncancer;6\nhealthy;3,5\n")
    app.menu("Take from a file")
    app.wait_until(lambda: app.window.findChildren(QDialog)[0].table)
    app.window.findChildren(QDialog)[0].accept()
    assert app.scenario.learning.cases[0] == ("cancer", 7.5)
    app.menu("Type or edit")
    app.wait_until(app.named("Cases").hasFocus)
    app.keys("140 of 250")
    app.named("Cases").window().accept()
    assert app.scenario.learning.model == "proportion"
    assert "0.498 to 0.6202" in comparison(app)


def test_sampling_runs_in_the_background_and_can_be_cancelled(open_app):
    app = open_app("separable")
    assert "no finite answer" in comparison(app)
    assert (is_offered(app, "Use ML"), is_offered(app, "Use Bayes")) == (False, True)
    ask(app, "Can the sampler be trusted?")
    app.fill("Steps", "100000")
    assert not is_offered(app, "Use Bayes")
    app.wait_until(app.named("Stop working out the slow figures").isVisible)
    app.press("Stop working out the slow figures")
    assert "Stopped" in comparison(app)
    ask(app, "Can the sampler be trusted?")
    app.fill("Steps", "30")
    assert "has not converged" in comparison(app)


def test_simulated_cases_are_labelled_until_the_user_brings_their_own(open_app, tmp_path):
    app = open_app()
    app.workspace("Learn")
    app.choose("Prior on the parameters", "flat")  # which stores the cases in the scenario
    bd.save(app.scenario, tmp_path / "lesson.bayesdec")
    assert bd.learn(bd.load(tmp_path / "lesson.bayesdec")).to_dict()["learning"]["simulated"]
    assert "simulated" in app.plots.panes[0].chart.title
    assert any("not your data" in each.text() for each in app.window.findChildren(QLabel))
    QApplication.clipboard().setText("\tpositive\tnegative\ncancer\t9\t1\nhealthy\t7\t93")
    app.menu("Paste…")
    assert "110 cases" in app.named("What was read").text()
    assert "93 × “healthy negative”" in app.named("What was read").text()
    app.named("Cases").window().accept()
    assert "simulated" not in app.plots.panes[0].chart.title + comparison(app)
    assert "9/10" in comparison(app)


@pytest.mark.parametrize(
    ("text", "model"), [("1 0 0 1 1", "proportion"), ("3 0 2 5 1", "poisson"), ("170 182 165 177", "normal")]
)
def test_pasted_numbers_get_the_model_that_they_call_for(open_app, text, model):
    app = open_app()
    app.workspace("Learn")
    QApplication.clipboard().setText(text)
    app.menu("Paste…")
    app.named("Cases").window().accept()
    assert app.scenario.learning.model == model


def has_side_panels(app):
    app.settle()
    shown = {app.window.findChild(kind).isVisible() for kind in (Inputs, Answer)}
    assert len(shown) == 1
    return shown.pop()


def test_a_lesson_has_the_window_to_itself_until_it_feeds_the_decision(open_app):
    app = open_app("coin")
    tabs = app.window.findChild(QTabWidget)
    assert not has_side_panels(app)
    assert [tabs.tabText(i) for i in range(tabs.count()) if tabs.isTabVisible(i)] == ["Learn", "Worked steps"]
    assert "Beta(2 + 6, 2 + 3) = Beta(8, 5)" in app.named("The posterior").toPlainText()
    app.window._presenter.toggle()
    app.window._presenter.leave()
    assert not has_side_panels(app)
    ask(app, "What would each estimate decide?")
    assert has_side_panels(app)
    app.type_into("loss", 0, 1, "3")  # a bet on the coin
    ask(app, "What do the cases say?")
    assert has_side_panels(app)
    assert all(map(tabs.isTabVisible, range(tabs.count())))


def test_the_tables_leave_a_lesson_that_is_not_about_them_and_come_back(open_app):
    app = open_app()
    app.workspace("Learn")
    assert has_side_panels(app)
    width = app.window.findChild(Inputs).width()
    app.choose("What to learn", "a stated distribution")
    assert not has_side_panels(app)
    app.workspace("Decide")
    assert has_side_panels(app)
    assert app.window.findChild(Inputs).width() == width
