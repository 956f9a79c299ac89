"""The scikit-learn estimator, and results in a notebook."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

import bayesdec_gui as bd

pytestmark = pytest.mark.slow


def cases(size, seed):
    random = np.random.default_rng(seed)
    y = random.random(size) < 0.1
    return pd.DataFrame({"x": random.normal(2 * y), "noise": random.normal(size=size)}), np.where(y, "fraud", "good")


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_s_own_checks():
    results = check_estimator(bd.BayesDecisionClassifier(), on_fail=None)
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"] == []


@pytest.mark.parametrize("inner", [LogisticRegression(class_weight="balanced"), LinearSVC()])
def test_it_finds_the_bayes_rule_and_pickles(inner):
    (X, y), (new, _) = cases(6000, 0), cases(2000, 1)
    model = pickle.loads(pickle.dumps(bd.BayesDecisionClassifier(inner, loss=[[0, 9], [1, 0]]).fit(X, y)))
    posterior = special.expit(2 * new["x"] - 2 + np.log(1 / 9))
    assert np.abs(model.predict_proba(new)[:, 0] - posterior).mean() < 0.01
    assert np.mean(model.predict(new) == np.where(posterior > 0.1, "fraud", "good")) > 0.98


def test_limits_are_solved_out_of_fold_and_so_hold_for_a_model_that_memorises():
    (X, y), (new, truth) = cases(4000, 0), cases(8000, 1)
    model = bd.BayesDecisionClassifier(
        KNeighborsClassifier(25, weights="distance"), limits=[{"on": "misses", "of": "fraud", "rate": 0.2}]
    )
    assert np.mean(model.fit(X, y).predict(new)[truth == "fraud"] == "good") == pytest.approx(0.2, abs=0.05)


def test_it_works_in_a_pipeline_and_a_grid_search_with_actions_and_weights():
    X, y = cases(600, 0)
    loss = {"good": [0, 2, 10], "fraud": [50, 2, 0]}
    model = bd.BayesDecisionClassifier(
        make_pipeline(StandardScaler(), LogisticRegression()), loss, ["pass", "check", "block"]
    )
    search = GridSearchCV(
        make_pipeline(StandardScaler(), model), {"bayesdecisionclassifier__priors": [[1e-4, 1 - 1e-4], None]}
    )
    assert search.fit(X, y).best_params_ == {"bayesdecisionclassifier__priors": None}
    assert set(search.predict(X)) == {"pass", "check", "block"}
    weights = np.where(y == "fraud", 3.0, 1.0)
    assert model.fit(X, y, weights).scenario_.priors[0] == pytest.approx(np.average(y == "fraud", weights=weights))


def test_results_show_as_tables_and_the_user_s_text_stays_text():
    rows = {"y": ["<b>", "<b>", "c", "c"], "x": [1.0, 3.0, 5.0, 7.0]}
    scenario = bd.fit(rows, "y")
    decisions = bd.decide(scenario, rows)
    for result in (bd.evaluate(scenario), decisions, bd.compare(scenario, scenario)):
        assert "<table" in result._repr_html_() and "<b>" not in result._repr_html_()
    frame = bd.decide(scenario, pd.DataFrame(rows, index=list("pqrs"))).to_frame()
    assert frame.loc["s", "action"] == "say c" and frame["P(c)"]["s"] == pytest.approx(special.expit(12))


def python(program):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=environment, check=False)


@pytest.mark.gui
def test_a_plot_needs_no_display():
    fit = "import bayesdec_gui as bd; s = bd.fit({'y': list('aabb'), 'x': [1., 3, 5, 7]}, 'y')"
    assert "PNG" in python(f"{fit}; print(bd.evaluate(s).plot('roc')._repr_png_()[0][:4])").stdout


@pytest.mark.gui
def test_another_binding_of_qt_is_named_with_its_cure():
    failure = python("import sys, bayesdec_gui as bd; sys.modules['PyQt6.QtCore'] = sys; bd.show()").stderr
    assert "PyQt6 is already loaded" in failure and "import PySide6.QtCore" in failure
