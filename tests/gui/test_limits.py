"""Formulas, weights and limits, worked with the keyboard and the mouse."""

import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.display.charts.marks import Curve, Scatter, Shape
from bayesdec_gui.files.examples import examples
from bayesdec_gui.solving.solving import LimitSolver
from problems import cuts, normal, on_a_line

PAIR = on_a_line(normal(-1), normal(1))


def add_limit(app, words):
    button = next(each for each in app.window.findChildren(QAbstractButton) if each.text().startswith("+ limit"))
    button.menu().aboutToShow.emit()
    next(each for each in button.menu().actions() if words in each.text()).trigger()
    app.settle()


def test_the_first_screen_has_no_table_of_names_or_limits(open_app):
    app = open_app()
    assert not app.table("names").isVisible() and not app.table("limits").isVisible()


def test_a_typed_name_becomes_a_constant_that_can_be_edited(open_app):
    app = open_app(PAIR)
    app.type_into("loss", 1, 0, "2 * harm")
    assert app.table("names").isVisible() and app.cells("names") == [["1", "constant"]]
    app.type_into("names", 0, 0, "4")
    assert cuts(app.scenario) == pytest.approx([-np.log(8) / 2])
    app.type_into("names", 0, 0, "1e200")
    assert "“harm”" in app.complaint
    app.type_into("loss", 0, 1, "1 / (harm - 4)")
    assert "no finite value at harm = 4" in app.complaint and app.undo_steps == 2


def test_typing_after_adding_a_limit_sets_its_rate(open_app):
    app = open_app(PAIR)
    for words, typed in (("Misses of “B”", "3%"), ("Misses of “A”", "70%")):
        app.type_into("loss", 1, 0, "2")
        add_limit(app, words)
        QTest.keyClicks(app.window.focusWidget(), typed[0])  # the first key opens the editor
        QTest.keyClicks(app.window.focusWidget(), typed[1:])
        QTest.keyClick(app.window.focusWidget(), Qt.Key.Key_Return)
        app.settle()
    assert [each.rate for each in app.scenario.limits] == [0.03, 0.7]
    assert app.scenario.loss[1][0] == 2


def test_a_limit_is_solved_again_on_every_edit(open_app):
    app = open_app(PAIR)
    add_limit(app, "Misses of “B”")
    app.type_into("limits", 0, 1, "9")
    assert "0.09 or 9%" in app.complaint
    app.keys("9%\n")
    app.settle()
    assert app.cells("limits") == [["missed B", "9%"]] and "below −0.341" in app.answer and "0.0138" in app.answer
    app.type_into("likelihood", 1, 1, "0.5")
    assert f"below {0.5 + stats.norm.ppf(0.09):.3f}".replace("-", "−") in app.answer
    add_limit(app, "False positives for “B”")
    assert "clash" in app.answer and "It would do to allow" in app.answer
    app.click_cell("limits", 1, 1)
    app.press("Remove the limit on false positives for “B”")
    app.workspace("What if")
    app.choose("Question", "What does a limit cost?")
    app.settle()
    assert (np.diff(app.marks(0, Curve)[0].y) <= 0).all()
    app.drag(0, (9, 0.02), (15, 0.02))
    assert app.scenario.limits[0].rate == pytest.approx(0.15, abs=0.005)


def test_a_new_limit_on_data_gets_as_much_of_the_default_confidence_as_it_can(open_app):
    y = np.repeat([0, 1], [60, 12])
    app = open_app(bd.scores({"y": y, "s": np.random.default_rng(0).normal(2 * y)}, "y", "s", 1))
    add_limit(app, "Misses of “y = 1”")
    assert app.cells("limits") == [["missed y = 1", "10%", "up to 90%"]]
    assert "with only 71.7% confidence" in app.answer  # 1 − 0.9¹²
    app.type_into("limits", 0, 1, "30%")
    assert "holds on new cases with 90% confidence" in app.answer


def test_the_grey_zone_preset(open_app):
    app = open_app(on_a_line(normal(0), normal(1.5)))
    app.menu("Grey zone")
    assert "0.218 to 1.282" in app.answer


def test_slow_limits_are_solved_off_the_windows_thread(open_app, monkeypatch):
    threads, solve = [], LimitSolver.solve
    monkeypatch.setattr(LimitSolver, "is_quick", lambda *_: False)
    monkeypatch.setattr(
        LimitSolver, "solve", lambda *a, **k: threads.append(threading.current_thread()) or solve(*a, **k)
    )
    app = open_app(replace(PAIR, limits=[{"on": "misses", "of": "B", "rate": 0.09}]))
    app.settle()
    app.type_into("limits", 0, 1, "5%")
    assert "Solving the limits" in app.answer and "−0.341" not in app.answer
    app.window._controller.background.halt("Stopped.")
    assert "Stopped." in app.answer
    app.window._controller.background.resume()
    app.settle()
    assert "below −0.645" in app.answer and threading.main_thread() not in threads


def test_the_fraud_job_from_the_file_to_the_sql(open_app, user, tmp_path):
    example = examples()["fraud"]
    rows = pl.read_csv(example.data.path).head(3000)
    rows.write_csv(path := tmp_path / "payments.csv")
    app, user.path = open_app(), path
    app.table_dialog("Import data")
    app.confirm_import()
    app.type_into("priors", 1, 0, "0.5%")
    app.paste("loss", 0, 0, "\tapprove\tblock\treview\nlegitimate\t0\t10\tfee\nfraud\tamount\t0\tfee")
    app.settle()
    assert (list(app.scenario.per_case), list(app.scenario.constants)) == (["amount"], ["fee"])
    add_limit(app, "Cases that get “review”")
    add_limit(app, "Misses of “fraud”")
    app.type_into("limits", 0, 1, "3%")
    app.settle()
    assert "✓ share of review" in app.answer and "✓ missed fraud" in app.answer
    assert {each.key for each in app.marks(0, Shape) if each.key} == {"approve", "review", "block"}
    assert app.marks(0, Scatter)
    app.fill("Observed amount", "5000")
    assert app.scenario.per_case["amount"] == 5000
    user.path = tmp_path / "rule.sql"
    app.menu("Rule")
    app.choose("Language", "SQL for SQLite")
    app.press("Save…")
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE payments (label, score, amount)")
        database.executemany("INSERT INTO payments VALUES (?, ?, ?)", rows.rows())
        found = [action for (action,) in database.execute(f"SELECT {user.path.read_text('utf-8')} FROM payments")]
    assert found == list(bd.decide(app.scenario, rows).actions)


def test_a_column_can_be_imported_as_the_weight(open_app, user, tmp_path):
    app, user.path = open_app(), tmp_path / "counts.csv"
    user.path.write_text("score,status,n\n1,well,2\n2,ill,1\n3,well,1\n4,ill,3\n")
    app.table_dialog("Import data")
    app.choose("Role of score", "score")
    app.choose("Role of n", "count")
    assert app.confirm_import().priors == pytest.approx([3 / 7, 4 / 7])


def test_a_whole_number_on_an_action_gives_it_places(open_app):
    app = open_app(replace(PAIR, limits=[{"on": "action", "of": PAIR.actions[1], "rate": 0.1}], observation={"x": 0.5}))
    app.type_into("limits", 0, 1, "50")
    app.settle()
    assert app.scenario.to_dict()["limits"] == [{"on": "action", "of": PAIR.actions[1], "count": 50}]
    assert app.cells("limits")[0][1] == "50" and "has 50 places in a file" in app.answer
    assert f"gains {np.tanh(0.5):.3f} by that" in app.answer
