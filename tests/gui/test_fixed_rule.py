"""Whatever becomes of the training file, the window shows the saved rule and says what happened."""

import json
import re
import runpy

import numpy as np
import pandas as pd
import pytest

import bayesdec_gui as bd

GRID = pd.DataFrame({"score": np.linspace(-2, 4, 401), "amount": 30.0})


def write_payments(path, shift=0.0):
    random = np.random.default_rng(0)
    is_fraud = random.random(1500) < 0.15
    score, amount = random.normal((2 - shift) * is_fraud), random.lognormal(3, 1.2, 1500)
    pd.DataFrame({"y": np.where(is_fraud, "fraud", "good"), "score": score, "amount": amount}).to_csv(path, index=False)


@pytest.fixture
def saved(tmp_path):
    """Gives the path of a scenario with a limit, and that of its training file."""
    write_payments(training := tmp_path / "training.csv")
    scenario = bd.scores(
        training,
        "y",
        "score",
        "fraud",
        actions=["approve", "review", "block"],
        loss={"good": [0, 8, 20], "fraud": ["amount", 8, 0]},
        limits=[{"on": "misses", "of": "fraud", "rate": 0.05, "confidence": "none"}],
    )
    bd.save(scenario, path := tmp_path / "rule.bayesdec")
    return path, training


def shown(app):
    """Gives the actions of the rule that the window draws, along the score."""
    app.settle()
    rule = app.window._controller.analysis.rule
    at_example = GRID.assign(amount=app.scenario.per_case["amount"])
    drawn = [rule.policy.actions[rule.case({"score": score}).action] for score in GRID["score"]]
    assert drawn == bd.decide(app.scenario, at_example).actions.tolist()
    return drawn


def exported(app, tmp_path):
    bd.rule(app.scenario, tmp_path / "rule.py")
    decide = runpy.run_path(tmp_path / "rule.py")["decide"]
    return [decide(score, app.scenario.per_case["amount"]) for score in GRID["score"]]


def news(app):
    label = app.named("Change in the data")
    return label.text() if label.isVisible() else ""


def test_a_file_that_is_rewritten_under_the_window_changes_neither_it_nor_its_export(open_app, saved, tmp_path):
    app = open_app(saved[0])
    before = shown(app)
    assert not news(app)
    write_payments(saved[1], shift=1.5)
    app.wait_until(lambda: "written again" in news(app))
    assert shown(app) == exported(app, tmp_path) == before


def test_the_window_follows_a_file_that_goes_and_comes_back(open_app, saved, tmp_path):
    app = open_app(saved[0])
    app.settle()
    saved[1].rename(tmp_path / "elsewhere.csv")
    app.wait_until(lambda: "gone" in news(app))
    (tmp_path / "elsewhere.csv").rename(saved[1])
    app.wait_until(lambda: "gone" not in news(app))


def test_save_asks_before_it_replaces_a_rule_by_one_that_cannot_be_solved(open_app, user, saved):
    saved[1].unlink()
    app, content = open_app(saved[0]), saved[0].read_bytes()
    app.type_into("loss", 0, 1, "7")
    app.menu("Save")
    assert "will decide no cases" in user.read[-1] and saved[0].read_bytes() == content
    with pytest.warns(UserWarning, match="will decide no cases"):
        bd.save(app.scenario, saved[0])


def test_changed_rows_are_named_and_make_a_new_rule_only_when_asked(open_app, saved):
    before = shown(open_app(saved[0]))
    write_payments(saved[1], shift=1.5)
    app = open_app(saved[0])
    assert shown(app) == before
    assert "not the rows that the rule was made from" in news(app)
    app.press("Refit to the new rows…")
    app.press("Use the new rule")
    assert shown(app) != before and not news(app)
    rows = pd.read_csv(saved[1]).query("y == 'fraud'")
    assert 0.04 < np.mean(bd.decide(app.scenario, rows).actions == "approve") <= 0.05
    app.menu("Undo")
    assert shown(app) == before


def test_without_its_file_the_window_says_so_and_shows_the_saved_rule(open_app, saved):
    before = shown(open_app(saved[0]))
    saved[1].unlink()
    app = open_app(saved[0])
    assert shown(app) == before
    assert "training.csv" in app.named("Rows of data").text()


def test_detaching_the_data_keeps_the_rule(open_app, saved, tmp_path):
    app = open_app(saved[0])
    before = shown(app)
    app.menu("Detach the data")
    assert app.scenario.data is None
    assert shown(app) == exported(app, tmp_path) == before


def test_learning_from_the_scenarios_data_saves_none_of_their_rows(open_app, saved):
    app = open_app(saved[0])
    app.workspace("Learn")
    app.menu("Take the scenario's data")
    app.settle()
    app.menu("Save")
    learning = json.loads(saved[0].read_bytes())["learning"]
    assert learning["from_data"] and not learning.get("cases")
    assert bd.evaluate(bd.load(saved[0])).to_dict()["learning"]["cases"] == 1500


def test_a_rule_from_data_leads_with_its_loss_on_new_cases_until_something_is_observed(open_app):
    app = open_app("marker")
    app.fill("Observed marker", "")
    app.settle()
    assert app.answer.lstrip().startswith("The rule") and re.search(
        r"On new cases.*\n.*\n.*\n  Expected loss", app.answer
    )
    app.fill("Observed marker", "3")
    assert app.answer.startswith("Decision: ")
