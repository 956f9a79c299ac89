"""On every path on which the window's data change, counted priors follow them and typed ones stay."""

import numpy as np
import pandas as pd
import pytest

import bayesdec_gui as bd


def write_month(path, frauds):
    is_fraud = np.arange(400) < frauds
    score = np.random.default_rng(frauds).normal(2.0 * is_fraud)
    pd.DataFrame({"y": np.where(is_fraud, "fraud", "good"), "score": score}).to_csv(path, index=False)
    return path


@pytest.fixture
def january(tmp_path):
    rows = write_month(tmp_path / "month.csv", 20)
    scenario = bd.scores(rows, "y", "score", "fraud", calibration="logistic", loss=[[0, 1], [10, 0]])
    bd.save(scenario, path := tmp_path / "rule.bayesdec")
    return path, rows


def changes(app):
    return app.named("What the refit changes").toPlainText()


def test_a_refit_to_new_data_is_shown_first_and_is_one_undo_step(open_app, user, january, tmp_path):
    january[1].unlink()
    app, user.path = open_app(january[0]), write_month(tmp_path / "april.csv", 80)
    before = app.scenario
    app.menu("Refit to new data")
    assert ("counted, and follow" in changes(app), app.scenario) == (True, before)
    app.press("Use the new rule")
    assert (app.scenario.priors, app.scenario.data.file_name, app.undo_steps) == ((0.8, 0.2), "april.csv", 1)
    app.menu("Undo")
    assert (app.scenario, app.scenario.rule) == (before, before.rule)


@pytest.mark.parametrize("path", ["button", "dialog", "calibration"])
def test_counted_priors_follow_a_file_that_was_written_again(open_app, january, path):
    write_month(january[1], 80)
    app = open_app(january[0])
    app.settle()
    cost = bd.backtest(bd.load(january[0]), january[1]).to_dict()["risk"]
    assert f"At that mix the mean loss is {cost:.4g} a case" in app.answer
    if path == "calibration":
        app.choose("Calibration of the scores", "isotonic")
    elif path == "button":
        app.press("Refit to the new rows…")
        app.press("Use the new rule")
    else:
        app.table_dialog("Refit, with")
        app.press("Import")
        app.press("Use the new rule")
    assert app.scenario.priors == (0.8, 0.2)


def test_typed_priors_stay_until_they_are_counted_again(open_app, user, january, tmp_path):
    app, user.path = open_app(january[0]), write_month(tmp_path / "april.csv", 80)
    app.settle()
    app.type_into("priors", 1, 0, "0.01")
    assert app.named("Origin of the priors").text().strip() == "typed"
    app.menu("Refit to new data")
    assert "typed, and stay" in changes(app)
    app.press("Count the prevalence in the new rows")
    app.press("Use the new rule")
    assert app.scenario.priors == (0.8, 0.2)
    app.menu("Undo")
    assert app.scenario.priors == (0.99, 0.01)
    app.menu("Count the prevalence in the data")
    assert (app.scenario.priors, app.named("Origin of the priors").text().strip()) == ((0.95, 0.05), "counted")
