"""A program written against the second release. It uses each name that was new, and must never be edited to pass."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import bayesdec_gui as bd


def main(folder):
    """Returns each kind of new result as JSON values."""
    random = np.random.default_rng(0)
    y = np.repeat(["good", "bad"], 150)
    x = random.normal(2.0 * (y == "bad"))
    rows = {"y": y, "x": x, "noisy": x + random.normal(0, 3, 300), "amount": np.full(300, 4.0), "n": np.ones(300)}
    rows["region"] = np.tile(["north", "south"], 150)
    decision = {
        "priors": {"good": 0.5, "bad": 0.5},
        "actions": ["pass", "stop"],
        "loss": {"good": [0, "fee"], "bad": ["amount", 0]},
        "constants": {"fee": 4},
    }
    limits = [{"on": "misses", "of": "bad", "rate": 0.5, "confidence": 0.9}]
    first = bd.scores(rows, "y", "x", "bad", weight="n", limits=limits, **decision)
    second = bd.scores(rows, "y", "noisy", "bad", **decision)
    assert list(bd.decide(first, {"x": [-3, 5], "amount": [4, 4]}).to_frame()["action"]) == ["pass", "stop"]
    assert bd.fit(rows, "y", ["x"], complete_rows=True, weight="n").priors == (0.5, 0.5)

    backtest = bd.backtest(scenario=first, data=rows, label="y", by="region", at_priors=True, weight="n")
    assert backtest.limits_met and backtest.to_dict()["rows"] == 300
    comparison = bd.compare(first, second, data=rows, label="y", at_priors=False, weight="n")
    assert comparison.to_dict()["pairs"][0]["auc_difference"] > 0
    assert abs(bd.adapt(scenario=first, data=rows, weight="n").priors[0] - 0.5) < 0.05

    model = bd.BayesDecisionClassifier(LogisticRegression(), loss=[[0, 1], [1, 0]], actions=["stop", "pass"], cv=3)
    assert list(model.fit(x[:, None], y).predict([[-3], [5]])) == ["pass", "stop"]
    assert np.allclose(model.predict_proba([[1]]).sum(), 1)
    bd.evaluate(model.scenario_).plot("roc").save(Path(folder, "roc.svg"))

    test = {"kind": "table", "name": "test", "outcomes": ["+", "-"], "likelihoods": [[0.9, 0.1], [0.2, 0.8]]}
    problem = bd.Scenario(
        classes=["ill", "well"],
        priors=[0.3, 0.7],
        prior_cases=100,
        features=[test],
        actions=["treat", "wait"],
        loss=[[0, 3], [1, 0]],
        prices={"test": 0.01},
    )
    sheet = bd.exercises(scenario=problem, count=2, seed=3, questions=["posterior", "risk"])
    sheet.save(Path(folder, "sheet.html"))
    bd.handout(scenario=problem, path=Path(folder, "handout.html"), vary=["observed test"])
    assert all(Path(folder, name).stat().st_size for name in ("roc.svg", "sheet-key.html", "handout.html"))
    return {
        "limits": bd.evaluate(first).to_dict(),
        "what_if": bd.evaluate(problem, what_if=True).to_dict(),
        "backtest": backtest.to_dict(),
        "compare": comparison.to_dict(),
        "exercises": sheet.to_dict(),
    }
