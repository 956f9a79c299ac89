"""A program written against the first release. It uses every public name, and must never be edited to pass."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import bayesdec_gui as bd


def main(folder):
    normals = [{"family": "normal", "mean": mean, "sd": 1} for mean in (0, 2)]
    scenario = bd.Scenario(
        title="Title",
        notes="Notes",
        classes=["a", "b"],
        priors=[0.5, 0.5],
        features=[{"kind": "distribution", "name": "x", "per_class": normals}],
        actions=["say a", "say b"],
        loss=[[0, 1], [1, 0]],
        observation={"x": 0},
    )
    bd.save(scenario=scenario, path=folder / "s.bayesdec")
    assert bd.load(path=folder / "s.bayesdec") == scenario == bd.Scenario(**scenario.to_dict())
    try:
        replace(scenario, priors=[1, 1])
    except bd.ScenarioError as error:
        refusal = error
    assert isinstance(refusal, ValueError)

    evaluation = bd.evaluate(scenario=scenario, at={"x": 3}, what_if=True)
    assert evaluation.to_dict()["thresholds"][0]["at"] == 1
    assert "say b" in str(evaluation)
    decisions = bd.decide(scenario=scenario, data={"x": np.array([0.0, 1.0, 3.0])})
    assert list(decisions.actions) == ["say a", "say a", "say b"]
    assert np.allclose([decisions.posteriors[1], decisions.risks[1]], 0.5)

    (data := folder / "cases.csv").write_text("y;x\na;0\na;1\na;2,5\nb;2\nb;3\nb;4\nb;-\n")
    reading = {"sheet": None, "encoding": "utf-8", "separator": ";", "decimal": ",", "header": 1, "missing": ["-"]}
    how = {"categories": [], "family": "normal", "components": 2, "divisor": "n", "shrinkage": 0, "positive": "b"}
    fitted = bd.fit(data=data, label="y", features=["x"], model="lda", **how, **reading)
    assert list(bd.decide(fitted, data, **reading).actions[[0, 5]]) == ["say a", "say b"]
    sampler = {"estimate": "map", "prior": "ridge", "width": 2, "seed": 1, "steps": 1500}
    assert bd.fit(data, "y", model="logistic", **sampler).to_dict()["features"][0]["kind"] == "logistic"
    ranked = bd.scores(data=data, label="y", score="x", positive="b", scale="any", calibration="isotonic", lower=False)
    assert np.isclose(bd.evaluate(ranked).to_dict()["evaluation"]["auc"], 8 / 9)

    lesson = bd.learn(cases=[1, 1, 0], model="proportion", prior=[2, 2])
    assert np.isclose(lesson.to_dict()["estimates"][0]["map"], 3 / 5)
    assert np.isclose(lesson.scenario(estimate="predictive").priors[0], 4 / 7)
    assert "3/5" in str(lesson)

    window = bd.show(scenario=folder / "s.bayesdec")
    assert window.scenario == scenario
    window.close()
    return window


if __name__ == "__main__":
    main(Path(sys.argv[1]))
