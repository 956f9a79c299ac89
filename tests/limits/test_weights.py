"""A column of weights gives the results of repeating each row that often."""

import numpy as np
import pytest

import bayesdec_gui as bd


def flattened(value, above=""):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else None
    if children is None:
        return {above: value}
    return {path: leaf for key, child in children for path, leaf in flattened(child, f"{above}/{key}").items()}


def table(gaps=False):
    random = np.random.default_rng(3)
    y = np.arange(90) % 2
    rows = {"y": y, "a": random.gamma(3 + 2 * y), "b": random.normal(y), "n": random.poisson(2 + y) * 1.0}
    rows |= {"kind": random.choice(["u", "v", "w"], 90), "amount": random.integers(1, 9, 90) * 1.0}
    if gaps:
        rows["a"][random.random(90) < 0.15] = rows["b"][random.random(90) < 0.15] = np.nan
    weights = random.integers(0, 5, 90)
    return rows | {"w": weights}, {name: np.repeat(values, weights) for name, values in rows.items()}


def figures(scenario):
    found = bd.evaluate(scenario).to_dict()
    del found["data"]["rows"], found["data"]["left_out"]
    for each in found.get("thresholds", ()):
        each.pop("interval", None)  # another, equally valid, set of resamples
    leaves = flattened(found | {key: scenario.to_dict()[key] for key in ("priors", "features")})
    return {path: value for path, value in leaves.items() if "/span" not in path}  # the ranges of plots


def assert_same(weighted, repeated):
    expected = {
        path: pytest.approx(value, rel=1e-5, abs=1e-8) if isinstance(value, float) else value
        for path, value in figures(repeated).items()
    }
    assert figures(weighted) == expected


def test_the_example_of_five_scores():
    rows = {"score": [1, 2, 3, 4, 5], "y": [0, 1, 0, 1, 0], "w": [2, 1, 1, 3, 0]}
    scenario = bd.scores(rows, "y", "score", 1, weight="w", calibration="isotonic")
    assert bd.evaluate(scenario).to_dict()["evaluation"]["auc"] == pytest.approx(11 / 12)
    assert max(scenario.to_dict()["features"][0]["calibration"]["cuts"]) < 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("features", "options"),
    [
        (["a", "b", "kind"], {"model": "qda", "divisor": "n-1"}),
        (["a", "b"], {"model": "lda", "gaps": True}),
        (["a", "b"], {"model": "qda", "gaps": True}),
        (["a", "kind"], {"model": "naive", "shrinkage": 0.2, "gaps": True}),
        (["a"], {"family": "gamma"}),
        (["b", "kind"], {"estimate": "predictive"}),
        (["n"], {"family": "poisson", "estimate": "map"}),
        (["a", "b", "kind"], {"model": "logistic"}),
    ],
)
def test_a_fit_and_its_figures(features, options):
    options = dict(options)
    weighted, repeated = table(options.pop("gaps", False))
    assert_same(bd.fit(weighted, "y", features, weight="w", **options), bd.fit(repeated, "y", features, **options))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"calibration": "logistic"},
        {"calibration": "temperature", "scale": "logit"},
        {"limits": [{"on": "misses", "of": "1", "rate": 0.15, "confidence": 0.9}]},
        {"loss": [[0, 3], ["amount", 0]], "limits": [{"on": "action", "of": "say 1", "rate": 0.4}]},
    ],
)
def test_a_calibration_and_its_figures(options):
    weighted, repeated = table()
    assert_same(bd.scores(weighted, "y", "b", 1, weight="w", **options), bd.scores(repeated, "y", "b", 1, **options))


def test_weights_need_not_be_whole():
    rows, _ = table()
    whole, tiny = (bd.fit(rows | {"w": rows["w"] * unit}, "y", ["a", "b"], weight="w") for unit in (1, 1e-3))
    assert flattened(tiny.to_dict()["features"]) == pytest.approx(flattened(whole.to_dict()["features"]))
    found, expected = (bd.evaluate(each).to_dict()["evaluation"] for each in (tiny, whole))
    assert (found["risk"], found["auc"]) == pytest.approx((expected["risk"], expected["auc"]))


def test_the_command_keeps_the_weight_out_of_the_features_and_refuses_a_negative_one(command, tmp_path):
    (data := tmp_path / "d.csv").write_text("x,y,n\n1,a,3\n3,a,1\n5,b,2\n7,b,2\n")
    file = tmp_path / "s.bayesdec"
    assert command("fit", data, "--label", "y", "--weight", "n", "-o", file)[0] == 0
    (feature,) = bd.load(file).to_dict()["features"]
    assert feature["per_class"][0]["mean"] == 1.5
    assert bd.evaluate(bd.load(file)).to_dict()["data"]["counts"] == {"a": 4, "b": 4}
    data.write_text("x,y,n\n1,a,3\n3,a,-1\n5,b,2\n7,b,2\n")
    status, _, error = command("fit", data, "--label", "y", "--weight", "n", "-o", file)
    assert status == 2 and "row 3 has -1 in “n”" in error
