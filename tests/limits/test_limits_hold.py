"""The default confidence, and the ways in which a limit could be called met when it is not."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

import bayesdec_gui as bd
from bayesdec_gui.display.document import as_text
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.topics.limits.text import limit_blocks

ACTIONS, LOSS = ["approve", "review", "block"], [[0, 1, 8], [20, 1, 0]]


def limit(on, of, rate, confidence=None):
    return {"on": on, "of": of, "rate": rate, "confidence": confidence}


def study(positives, negatives=200, seed=0):
    random, y = np.random.default_rng(seed), np.repeat([0, 1], [negatives, positives])
    return {"y": y, "s": random.normal(2 * y), "z": random.normal(y), "amount": random.lognormal(3, 1, len(y))}


def standings(scenario):
    return bd.evaluate(scenario).to_dict()["limits"]


def words(scenario):
    return " ".join(as_text(limit_blocks(analysis_with_data(scenario))).split())


def test_a_limit_on_data_gets_90_per_cent_unless_it_asks_for_none(command, tmp_path):
    rows, data = study(200, negatives=2000, seed=1), tmp_path / "d.csv"
    data.write_text("y,s\n" + "".join(f"{y},{s}\n" for y, s in zip(rows["y"], rows["s"], strict=True)))
    assert stats.binom.cdf(5, 200, 0.05) <= 0.1 < stats.binom.cdf(6, 200, 0.05)
    for ending, misses, confidence in (("", 5, 0.9), ("@none", 10, None)):
        flags = "--label", "y", "--score", "s", "--positive", "1", "--loss", "0=0,500", "--loss", "1=1,0"
        status, out, _ = command("scores", data, *flags, "--limit", f"misses:1=5%{ending}", "-o", tmp_path / "s.json")
        (found,) = standings(bd.load(tmp_path / "s.json"))
        assert (status, found.get("confidence")) == (0, confidence)
        assert found["reached"] == pytest.approx(misses / 200)
        assert ("90% confidence" in " ".join(out.split())) == bool(confidence)


def test_a_limit_on_a_model_has_no_margin():
    (found,) = standings(on_a_model(loss=[[0, 1], [1, 0]]))
    assert found["reached"] == pytest.approx(0.1) and "confidence" not in found


@pytest.mark.parametrize("positives", [4, 12, 21])
def test_few_cases_give_the_most_confidence_that_they_can(positives, tmp_path):
    scenario = bd.scores(study(positives), "y", "s", 1, limits=[limit("misses", 1, 0.1)])
    most = np.floor(1000 * (1 - 0.9**positives)) / 1000
    bd.save(scenario, tmp_path / "s.bayesdec")
    for each in (scenario, replace(bd.load(tmp_path / "s.bayesdec"), data=None)):
        (found,) = standings(each)
        assert (found["confidence"], found["confidence_lowered_by"], found["reached"]) == (most, "few cases", 0)
        assert f"with only {100 * most:g}% confidence: there are too few cases for 90%" in words(each)


def test_the_report_states_the_confidence_that_was_used(command, tmp_path):
    rows, data, file = study(12), tmp_path / "d.csv", tmp_path / "s.bayesdec"
    data.write_text("y,s\n" + "".join(f"{y},{s}\n" for y, s in zip(rows["y"], rows["s"], strict=True)))
    bd.save(bd.scores(data, "y", "s", 1, limits=[limit("misses", 1, 0.1)]), file)
    assert command("report", file, "-o", tmp_path / "r.html")[0] == 0
    assert "(with 71.7% confidence for new cases)" in (tmp_path / "r.html").read_text("utf-8")


def test_a_limit_with_cases_enough_keeps_the_default_beside_one_without():
    limits = [limit("misses", 1, 0.1), limit("false_positives", 1, 0.1)]
    found = standings(bd.scores(study(15), "y", "s", 1, actions=ACTIONS, loss=LOSS, limits=limits))
    assert [each["confidence"] for each in found] == [pytest.approx(1 - 0.9**15 - 0.1 / 2, abs=1e-3), 0.9]


def test_limits_that_clash_only_by_the_default_margin_get_the_most_that_leaves_a_rule():
    def with_confidence(confidence):
        limits = [limit(on, 1, 0.2, confidence) for on in ("misses", "false_positives")]
        return bd.scores(study(200), "y", "s", 1, limits=limits)

    found = standings(with_confidence(None))
    least = min(each["confidence"] for each in found)
    assert 0.5 <= least < 0.9 and all(each["met"] for each in found)
    assert "no rule was found that keeps the margin" in words(with_confidence(None))
    assert len(bd.decide(with_confidence(least), {"s": [0]}).actions) == 1
    with pytest.raises(bd.ScenarioError, match="clash"):
        bd.decide(with_confidence(least + 0.01), {"s": [0]})


def test_limits_that_clash_without_any_margin_are_refused():
    limits = [limit(on, 1, 0.05) for on in ("misses", "false_positives")]
    with pytest.raises(bd.ScenarioError, match="It would do to allow"):
        bd.decide(bd.scores(study(200), "y", "s", 1, limits=limits), {"s": [0]})


def test_a_model_that_cannot_be_cross_validated_keeps_the_margin_but_claims_no_confidence():
    def edited(confidence):
        scenario = bd.fit(study(200), "y", ["s", "z"], model="naive", limits=[limit("misses", 1, 0.05, confidence)])
        keys = scenario.to_dict()["features"]
        keys[0]["per_class"][0]["mean"] += 0.5
        return replace(scenario, features=keys)

    (found,) = standings(edited(None))
    assert (found["confidence"], found["confidence_lowered_by"]) == (0, "no cross-validation")
    assert found["reached"] == pytest.approx(5 / 200) and "may not hold on new cases" in words(edited(None))
    with pytest.raises(bd.ScenarioError, match="needs cross-validation"):
        bd.decide(edited(0.9), {"s": [0], "z": [0]})


@pytest.mark.parametrize("seed", range(24))
def test_whatever_is_solved_meets_each_limit_on_the_rows(seed):
    random = np.random.default_rng(seed)
    rows = study(int(random.integers(30, 120)), seed=seed)
    rows["kind"] = np.array(list("abcd"))[np.digitize(rows["s"], np.sort(random.uniform(-0.5, 2.5, 3)))]
    offered = [("action", "review"), ("misses", 1), ("false_positives", 1), ("errors_among_decided", None)]
    limits = [
        limit(*offered[j], random.uniform(0.1, 0.35), [None, 0.95][seed // 4 % 2])
        for j in ([0] if seed % 4 == 0 else random.permutation(4)[:2])
    ]
    options = {"actions": ACTIONS, "loss": [[0, 1, 8], ["amount" if seed % 4 == 3 else 20, 1, 0]], "limits": limits}
    if seed % 4 == 3:
        scenario = bd.scores(rows, "y", "s", 1, **options)
    else:
        scenario = bd.fit(rows, "y", ["s", "z"] if seed % 4 == 2 else ["kind"], model="naive", **options)
    try:
        actions, is_positive = bd.decide(scenario, rows).actions, rows["y"] == 1
    except bd.ScenarioError as error:
        assert seed % 4 and "limit" in str(error)  # a limit on reviews alone can always be met
        return
    rates = {
        "action": actions == "review",
        "misses": actions[is_positive] == "approve",
        "false_positives": actions[~is_positive] == "block",
        "errors_among_decided": ((actions == "block") != is_positive)[actions != "review"],
    }
    assert all(rates[each["on"]].mean() <= each["rate"] for each in limits)


@pytest.mark.parametrize("on", ["misses", "false_positives", "errors_among_decided"])
def test_a_limit_is_refused_if_the_classes_have_one_best_action(on):
    rows = study(50)
    limits = [limit(on, None if on == "errors_among_decided" else 1, 0.1)]
    decision = {"actions": ACTIONS, "loss": [[0, 1, 8], ["amount", 1, 0]], "limits": limits}
    scenario = bd.scores(rows | {"amount": -rows["amount"]}, "y", "s", 1, **decision)
    with pytest.raises(bd.ScenarioError, match=r"would count nothing.*“approve”.*the sign of “amount”"):
        bd.decide(scenario, rows)
    assert "✓" not in words(scenario)


@pytest.mark.parametrize("losses", [(0, 60), (0.001, 50)])
def test_a_limit_is_not_met_by_making_the_error_under_another_name(losses):
    loss = [[0, losses[0], 400], [50, losses[1], 0]]
    decision = {"actions": ["approve", "wave through", "block"], "loss": loss, "limits": [limit("misses", 1, 0)]}
    rows = study(50)
    rows["s"][-1] = -9
    with pytest.raises(bd.ScenarioError, match="only by giving “wave through” to cases of “1”"):
        bd.decide(bd.scores(rows, "y", "s", 1, **decision), rows)


@pytest.mark.parametrize(("cost", "message"), [(0, "decides no case"), (0.6, "It would do to allow")])
def test_errors_among_decided_cases_are_not_kept_down_by_deciding_none(cost, message):
    rows = {"y": [1, 0, 0, 0, 1, 1, 1, 0] * 5, "s": list(range(8)) * 5}
    decision = {"reject": {"rule": "cost", "costs": [cost] * 2}, "limits": [limit("errors_among_decided", None, 0.01)]}
    with pytest.raises(bd.ScenarioError, match=message):
        bd.decide(bd.scores(rows, "y", "s", 1, **decision), rows)


def test_errors_among_decided_cases_are_met_with_overconfident_scores():
    random = np.random.default_rng(0)
    y = random.integers(0, 4, 2000)
    logits = 3 * 2.5 * random.normal(2.5 * np.eye(4)[y])  # three times the true ones
    rows = {"y": y} | {str(k): logits[:, k] for k in range(4)}
    decision = {"reject": {"rule": "cost", "costs": [0.5] * 4}}
    limits = [limit("errors_among_decided", None, 0.01, "none")]
    scenario = bd.scores(rows, "y", list("0123"), calibration="none", **decision, limits=limits)
    is_decided, is_wrong = bd.decide(scenario, rows).actions != "reject", logits.argmax(axis=1) != y
    by_confidence = is_wrong[np.argsort(-special.softmax(logits, axis=1).max(axis=1))]
    most = 1 + np.flatnonzero(np.cumsum(by_confidence) <= 0.01 * np.arange(1, 2001)).max()
    assert is_wrong[is_decided].mean() <= 0.01 and is_decided.sum() == pytest.approx(most, rel=0.03)


def on_a_model(**decision):
    densities = [{"family": "normal", "mean": mean, "sd": 1} for mean in (0, 2)]
    return bd.Scenario(
        classes=["good", "bad"],
        priors=[0.9, 0.1],
        features=[{"kind": "distribution", "name": "x", "per_class": densities}],
        actions=["approve", "block"],
        limits=[limit("misses", "bad", 0.1)],
        **decision,
    )


PER_CASE = {"loss": [[0, 10], ["amount", 0]], "per_case": {"amount": 50}}


def test_an_example_value_does_not_solve_a_limit_but_a_constant_does():
    with pytest.raises(bd.ScenarioError, match="fit to data that have a column “amount”, or make it a constant"):
        bd.decide(on_a_model(**PER_CASE), {"x": [0], "amount": [5]})
    (found,) = standings(on_a_model(loss=PER_CASE["loss"], constants={"amount": 50}))
    assert found["met"] and found["reached"] == pytest.approx(0.1)


def test_a_version_2_file_solved_at_an_example_decides_as_it_did_but_claims_no_limit(tmp_path):
    (tmp_path / "old.bayesdec").write_text(
        json.dumps(on_a_model(**PER_CASE).to_dict() | {"format": "bayesdec", "version": 2})
    )
    scenario, cut = bd.load(tmp_path / "old.bayesdec"), 2 + stats.norm.ppf(0.1)
    with pytest.warns(UserWarning, match="need not hold"):
        actions = bd.decide(scenario, {"x": [cut - 1e-4, cut + 1e-4, cut + 1e-4], "amount": [50, 50, 5]}).actions
    assert list(actions) == ["approve", "block", "approve"]
    assert not standings(scenario)[0]["met"] and "need not hold" in words(scenario)
