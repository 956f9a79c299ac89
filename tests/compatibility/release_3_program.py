"""A program written against the third release. It uses each name that was new, and must never be edited to pass."""

import runpy
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import bayesdec_gui as bd


def payments(seed):
    random = np.random.default_rng(seed)
    y = np.repeat(["good", "bad"], 200)
    rows = {"y": y, "x": random.normal(2.0 * (y == "bad")), "amount": random.lognormal(1, 0.5, 400).round(2)}
    return rows | {"region": np.tile(["north", "south"], 200), "customer": np.arange(400) // 2, "n": np.ones(400)}


def main(folder):
    """Returns each kind of new result as JSON values."""
    january, february = payments(0), payments(1)
    decision = {"actions": ["pass", "stop"], "loss": {"good": [0, 3], "bad": ["amount", 0]}}
    limits = [{"on": "misses", "of": "bad", "rate": 0.2, "in_each": "region", "confidence": "none"}]
    first = bd.scores(january, "y", "x", "bad", covariates=["amount"], limits=limits, **decision)
    bd.save(first, Path(folder, "rule.bayesdec"))
    second = bd.refit(scenario=bd.load(Path(folder, "rule.bayesdec")), data=february, label="y")
    cases = {"x": [-3, 5], "amount": [3, 3], "region": ["north", "south"]}
    decided = bd.decide(second, cases)
    assert decided.actions.tolist() == ["pass", "stop"]
    assert decided.overruled_by.tolist() == [None, None] and decided.extra_risk.tolist() == [0, 0]

    limits = [{"on": "action", "of": "say bad", "count": 1}]
    queue = bd.decide(bd.scores(january, "y", "x", "bad", limits=limits), {"x": [2, 3]})
    assert queue.actions.tolist() == ["say good", "say bad"] and len(queue.gains["say bad"]) == 2

    counting = {"case": "customer", "weight": "n", "weights_are": "counts", "complete_rows": True}
    own = bd.scores(january, "y", "x", "bad", cuts=1, **counting)
    bd.rule(scenario=own, path=Path(folder, "rule.py"), if_unobserved="say good")
    assert [runpy.run_path(str(Path(folder, "rule.py")))["decide"](x) for x in (0.9, 1)] == ["say good", "say bad"]
    bd.rule(own, Path(folder, "rule.sql"), dialect="duckdb")
    bd.table(scenario=own, name="validation", path=Path(folder, "validation.docx"), on=february, label="y")
    bd.report(scenario=own, path=Path(folder, "report.html"), sections="all", on=february, by="region")
    assert all(Path(folder, name).stat().st_size for name in ("rule.sql", "validation.docx", "report.html"))
    recoded = february | {"y": np.where(february["y"] == "bad", "B", "G")}
    validation = bd.backtest(own, recoded, label="y", labels={"B": "bad", "G": "good"}, by="region")

    logistic = bd.fit(january, "y", ["x", "amount"], model="logistic", log=["amount"], positive="bad", reject=0.2)
    model = bd.BayesDecisionClassifier(LogisticRegression(), loss={"good": [0, 3], "bad": ["amount", 0]}, cv=3)
    model.set_params(actions=["pass", "stop"])
    model.fit(january["x"][:, None], january["y"], groups=january["customer"], per_case={"amount": january["amount"]})
    assert list(model.predict([[1], [1]], per_case={"amount": [0.1, 90]})) == ["pass", "stop"]

    test = bd.published(sensitivity="90%", specificity="85%", pretest="50%", threshold="20%")
    return {
        "groups": bd.evaluate(first).to_dict(),
        "changes": bd.changes(old=first, new=second).to_dict(),
        "own cuts": bd.evaluate(own, interval_width=0.1).to_dict(),
        "validation": validation.to_dict(),
        "no labels": bd.backtest(own, {"x": february["x"]}).to_dict(),
        "logistic": bd.evaluate(logistic).to_dict(),
        "published": bd.evaluate(test).to_dict(),
    }
