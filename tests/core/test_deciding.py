import math
import pickle
from dataclasses import FrozenInstanceError, replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.rules import batch
from bayesdec_gui.rules.case import belief_given
from bayesdec_gui.rules.rule import unlimited_rule
from problems import confidence, cost, normal, on_a_line, with_table


def at(scenario, **observed):
    return bd.evaluate(scenario, at=observed).to_dict()


def test_many_cases_match_the_logistic_closed_form():
    x = np.linspace(-50, 50, 20_001)
    found = bd.decide(on_a_line(normal(0), normal(2), loss=[[0, 5], [1, 0]]), {"x": x})
    second = 1 / (1 + np.exp(2 - 2 * x))
    assert found.posteriors[:, 1] == pytest.approx(second, rel=1e-11)
    assert found.risks[:, 0] == pytest.approx(second, rel=1e-11)
    assert list(found.actions) == ["say A" if value <= 1 + math.log(5) / 2 else "say B" for value in x]


def test_missing_cases_fall_back_on_the_priors_and_impossible_ones_are_marked():
    scenario = with_table([[0.5, 0.5, 0], [0.1, 0.9, 0]], ("a", "b", "c"), priors=[0.4, 0.6])
    found = bd.decide(scenario, {"test": ["a", None, "c", np.nan]})
    assert list(found.actions) == ["say A", "say B", None, "say B"]
    assert found.posteriors[:, 0] == pytest.approx([0.2 / 0.26, 0.4, np.nan, 0.4], nan_ok=True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"y": [1]}, "no feature is called “y”"),
        ({"x": [1, "oops"]}, "row 2, column “x”"),
        ({}, "“x”"),
    ],
)
def test_bad_columns_are_named(data, message):
    with pytest.raises(bd.ScenarioError, match=message):
        bd.decide(on_a_line(normal(0), normal(2)), data)


def test_gains_and_losses_that_cancel_still_tie():
    scenario = with_table([[0.5, 0.5]] * 2, priors=[0.7, 0.3], actions=["a", "b"], utility=[[3, 0], [-7, 0]])
    assert at(scenario, test="+")["observation"]["action"] == "a"
    assert at(replace(scenario, utility=[[0, 3], [0, -7]]), test="+")["observation"]["action"] == "a"


def test_an_infinite_density_gives_the_limiting_posterior():
    beta = [{"family": "beta", "a": a, "b": 2} for a in (0.5, 0.8, 1)]
    found = at(on_a_line(*beta), x=0)["observation"]
    assert found["evidence"] is None
    assert list(found["posteriors"].values()) == pytest.approx([1, 0, 0])


def test_confidence_costs_count_in_the_risk_but_move_no_threshold():
    free = on_a_line(normal(-1), normal(1), reject=confidence(0.8))
    paid = replace(free, reject={**confidence(0.8), "costs": [2, 2]})
    edge = math.log(4) / 2
    rate = stats.norm.cdf(edge - 1) - stats.norm.cdf(-edge - 1)
    assert at(paid)["regions"] == at(free)["regions"]
    assert at(paid)["performance"]["risk"] == pytest.approx(stats.norm.cdf(-edge - 1) + 2 * rate)


@pytest.mark.parametrize(
    ("classes", "actions", "has_error_rate"),
    [
        (["normal", "abnormal"], ["say normal", "say abnormal"], True),
        (["spam", "not spam"], ["spam", "not spam"], True),
        (["Katze", "Hund"], ["als Katze melden", "als Hund melden"], True),
        (["flu", "cold"], ["rule out cold", "rule out flu"], False),
        (["ill", "well"], ["treat", "discharge"], False),
        (["cancer", "healthy"], ["cancer", "no cancer"], False),
    ],
)
def test_an_error_rate_needs_actions_that_name_classes(classes, actions, has_error_rate):
    found = at(on_a_line(normal(0), normal(2), classes=classes, actions=actions))["performance"]
    assert found.get("error_rate") == (pytest.approx(stats.norm.cdf(-1)) if has_error_rate else None)


def test_a_trial_threshold_is_scored_beside_the_best():
    scenario = on_a_line(normal(2), normal(0), priors=[0.4, 0.6], loss=[[0, 5], [1, 0]], trial_threshold=2.5)

    def errors(cut):
        return np.array([0.4 * stats.norm.cdf(cut - 2), 0.6 * stats.norm.sf(cut)])

    trial = at(scenario)["trial"]
    assert {key: trial[key] for key in ("at", "error_rate", "risk", "least_error", "least_risk")} == pytest.approx(
        {
            "at": 2.5,
            "error_rate": errors(2.5).sum(),
            "risk": errors(2.5) @ [5, 1],
            "least_error": errors(1 + math.log(1.5) / 2).sum(),
            "least_risk": errors(1 + math.log(0.3) / 2) @ [5, 1],
        }
    )


TWO, THREE = (normal(0), normal(2)), (normal(0), normal(2), normal(4))


@pytest.mark.parametrize(
    ("scenario", "action", "reason"),
    [
        (on_a_line(*TWO, actions=list("abc"), loss=[[0, 1, 2], [1, 0, 0]]), "c", "“b” is at least as good"),
        (on_a_line(*TWO, reject=cost(0.5, 0.5)), "reject", "whatever the posteriors"),
        (on_a_line(*THREE, reject=cost(0.7, 0.7, 0.7)), "reject", "whatever the posteriors"),
        (on_a_line(*THREE, reject=cost(0.6, 0.6, 0.6)), "reject", "no realistic observation"),
        (on_a_line(*THREE, reject=confidence(0.3)), "reject", "at least 1/3"),
        (on_a_line(normal(0, 2), normal(2), loss=[[0, 5], [1, 0]]), "say B", "P(A|x) below 0.167"),
        (
            on_a_line(*TWO, actions=list("abc"), loss=[[0, 1, 0.4], [1, 0, 0.4]], reject=confidence(0.9)),
            "c",
            "rejects",
        ),
    ],
)
def test_why_an_action_is_never_chosen(scenario, action, reason):
    assert reason in at(scenario)["never_chosen"][action]


def test_a_scenario_is_an_immutable_value():
    scenario = on_a_line(*TWO, observation={"x": np.float32(1.5)})
    with pytest.raises(FrozenInstanceError):
        scenario.priors = (1, 0)
    with pytest.raises(TypeError):
        scenario.observation["x"] = 2
    assert {scenario, pickle.loads(pickle.dumps(scenario)), bd.Scenario(**scenario.to_dict())} == {scenario}


def test_an_action_that_only_the_confidence_rule_hides():
    loss = np.column_stack([1 - np.eye(3), [0.3] * 3])
    scenario = on_a_line(*THREE, actions=list("abcd"), loss=loss, reject=confidence(0.9))
    assert "confidence rule rejects" in at(scenario)["never_chosen"]["d"]


def test_the_action_at_the_observation_is_not_called_never_chosen():
    assert "never_chosen" not in at(on_a_line(*TWO, reject=confidence(0.5)), x=1)


def test_risks_that_underflow_are_not_called_a_tie():
    scenario = on_a_line(normal(0), normal(50), normal(100), actions=list("ab"), loss=[[0, 0], [0, 1], [1, 0]])
    assert " ties" not in str(bd.evaluate(scenario, at={"x": 0}))


def test_an_observation_swamped_by_rounding_gets_no_decision():
    assert list(bd.decide(on_a_line(*TWO), {"x": [1e7, 1e17]}).actions) == ["say B", None]
    with pytest.raises(bd.ScenarioError, match="so far from every class"):
        at(on_a_line(*TWO), x=1e17)


def test_a_missing_value_means_the_same_in_a_dict_and_in_a_table():
    test = {"kind": "table", "name": "t", "outcomes": ["+", "null"], "likelihoods": [[0.8, 0.2], [0.4, 0.6]]}
    scenario = bd.Scenario(classes=["a", "b"], priors=[0.5, 0.5], features=[test], actions=["x"], loss=[[0], [0]])
    columns = {"t": ["NA", "", "null", "+"]}
    for data in (columns, pl.DataFrame(columns | {"id": range(4)})):
        assert bd.decide(scenario, data).posteriors[:, 0] == pytest.approx([1 / 2, 1 / 2, 1 / 4, 2 / 3])
    with pytest.raises(bd.ScenarioError, match="no feature is called “tt”"):
        bd.decide(scenario, {"tt": ["+"]}, missing=["x"])


@pytest.mark.parametrize("model", ["qda", "naive"])
def test_a_batch_on_several_threads_is_decided_as_single_cases_are(model, monkeypatch):
    monkeypatch.setattr(batch, "_CHUNK", 50)
    random = np.random.default_rng(0)
    labels = random.integers(3, size=2000)
    x = random.normal(size=(3, 2000)) + random.normal(size=(3, 3))[:, labels]
    scenario = bd.fit({"label": labels, **dict(zip("abc", x, strict=True))}, "label", model=model)
    x[:, ::7] *= 40
    x[random.random(x.shape) < 0.05] = np.nan
    rule, columns = unlimited_rule(scenario), dict(zip("abc", x, strict=True))
    found, belief = batch.decide_columns(rule, columns, 2000), belief_given(rule.model, columns, 2000)
    assert found._chosen.tolist() == rule.policy.choose(belief).tolist()
    np.testing.assert_allclose(found.posteriors, belief.posteriors.T, rtol=1e-10, atol=1e-200)
