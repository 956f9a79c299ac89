"""A published test's post-test probabilities and thresholds, against worked examples, closed forms and a search."""

import json
from dataclasses import replace

import numpy as np
import pytest

import bayesdec_gui as bd
from bayesdec_gui.cli import main
from bayesdec_gui.editing.edits.losses import youden

RATES = {"sensitivity": 0.9, "specificity": 0.85}
PATIENT = {"pretest": 0.3, "threshold": 0.2}


def post_test(scenario):
    return bd.evaluate(scenario).to_dict()["post_test"]


def ends(interval):
    return interval["low"], interval["high"]


def test_the_ferritin_worksheet_of_toronto_s_centre_for_evidence_based_medicine():
    found = post_test(bd.published(tp=731, fp=270, fn=78, tn=1500, pretest="809/2579", threshold=0.5))
    assert [each["probability"] for each in found["results"]] == pytest.approx([731 / 1001, 78 / 1578])
    assert [each["action"] for each in found["results"]] == ["treat", "do not treat"]
    assert [round(found["accuracy"][key], 2) for key in RATES] == [0.9, 0.85]


@pytest.mark.parametrize(("pretest", "printed"), [("2%", 0.11), ("50%", 0.86)])
def test_the_ferritin_examples_of_therapeutic_guidelines(pretest, printed):
    positive, _ = post_test(bd.published(**RATES, pretest=pretest, threshold=0.5))["results"]
    assert round(positive["probability"], 2) == printed and "probability_interval" not in positive


@pytest.mark.parametrize(
    "test",
    [
        {"tp": 36, "fn": 4, "fp": 16, "tn": 64},
        {"sensitivity": "90%", "specificity": "0,8", "ill": 40, "well": 80},
        {"lr_positive": 4.5, "lr_negative": "1/8", "ill": 40, "well": 80},
    ],
)
def test_each_account_of_koopman_s_example_gives_his_interval(test):
    positive, negative = post_test(bd.published(**test, pretest=0.2, threshold=0.2))["results"]
    odds = np.array([2.9396, 7.1522]) / 4
    assert ends(positive["probability_interval"]) == pytest.approx(odds / (1 + odds), abs=1e-4)
    assert negative["probability"] == pytest.approx(1 / 33)


@pytest.mark.parametrize("price", [0, 0.5, 3])
def test_pauker_and_kassirer_s_formulas(price):
    benefit, harm, tpr, fpr = 33, 11, 0.9, 0.15
    scenario = bd.published(**RATES, pretest=0.1, miss_cost=benefit, needless_cost=harm, price=price)
    found = post_test(scenario)["thresholds"]
    test = (fpr * harm + price) / (fpr * harm + tpr * benefit)
    treat = ((1 - fpr) * harm - price) / ((1 - fpr) * harm + (1 - tpr) * benefit)
    assert (found["test_threshold"], found["treat_threshold"]) == pytest.approx((test, treat), rel=1e-12)
    assert found["worth_testing"] == (test < 0.1) == ("is not worth its price" not in str(bd.evaluate(scenario)))
    assert [each["action"] for each in found["stretches"]] == ["do not treat", None, "treat"]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ({"sensitivity": 1, "specificity": 1, "threshold": 0.2}, (0, 1)),
        ({"tp": 5, "fn": 0, "fp": 5, "tn": 5, "threshold": 0.2}, (1 / 9, 1)),
        ({"sensitivity": 0.3, "specificity": 0.7, "threshold": 0.2}, (None, None)),
        ({"sensitivity": 1, "specificity": 0, "threshold": 0.2}, (None, None)),
        ({**RATES, "miss_cost": 4, "needless_cost": 1, "price": 0.61}, (None, None)),
    ],
)
def test_perfect_useless_and_dear_tests(entries, expected):
    scenario = bd.published(**entries, pretest=0.3)
    found = post_test(scenario)["thresholds"]
    assert (found["test_threshold"], found["treat_threshold"]) == pytest.approx(expected)
    assert ("At no pre-test probability" in str(bd.evaluate(scenario))) == (expected[0] is None)


@pytest.mark.parametrize("seed", range(12))
def test_any_table_and_losses_agree_with_a_search(seed):
    random, positive, price = np.random.default_rng(seed), seed % 2, seed % 3 * 0.01
    likelihoods = random.dirichlet(np.full(2 + seed % 4, 1 + seed), 2)
    loss = np.array([[0, 1, 5, 9], [9, 3, 1, 0]]) + random.random((2, 4))
    table = {"kind": "table", "name": "t", "outcomes": list("vwxyz")[: 2 + seed % 4], "likelihoods": likelihoods}
    keys = {"classes": ["a", "b"], "priors": [0.4, 0.6], "features": [table], "actions": list("pqrs")}
    scenario = bd.Scenario(**keys, loss=loss, positive="ab"[positive], prices={"t": price})
    stretches = post_test(scenario)["thresholds"]["stretches"]
    for p in np.linspace(0.001, 0.999, 300):
        priors = np.array([1 - p, p] if positive else [p, 1 - p])
        saving = (priors @ loss).min() - ((priors[:, None] * likelihoods).T @ loss).min(axis=1).sum()
        (action,) = (each["action"] for each in stretches if each["low"] <= p < each["high"])
        assert action == (None if saving > price + 1e-12 else "pqrs"[(priors @ loss).argmin()])


def test_rules_that_do_not_weigh_costs_say_why_they_have_no_thresholds():
    scenario = bd.published(**RATES, **PATIENT)
    limited = replace(scenario, limits=[{"on": "misses", "of": "ill", "rate": 0.05}])
    for each in (youden(scenario), limited, replace(scenario, reject={"rule": "confidence", "level": 0.8})):
        found = post_test(each)
        assert "thresholds" not in found and found["why_no_thresholds"] in str(bd.evaluate(each))
        assert found["results"][0]["probability"] == pytest.approx(0.72)
    assert post_test(limited)["results"][1]["action"] == "treat"
    counted = replace(scenario, limits=[{"on": "action", "of": "treat", "count": 5}])
    assert "action" not in post_test(counted)["results"][0] and "72%" in str(bd.evaluate(counted))


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({**RATES, "pretest": 0.3}, "give your treatment threshold"),
        ({**RATES, "threshold": 0.2}, "give the pre-test probability"),
        (PATIENT, "or the four counts"),
        ({**PATIENT, "sensitivity": 90, "specificity": 0.8}, "type 90% or 0.9"),
        ({**RATES, **PATIENT, "pretest": "1"}, "type 1% or 0.01"),
        ({**RATES, **PATIENT, "threshold": "100%"}, "below 100%"),
        ({**RATES, **PATIENT, "ill": "1,250", "well": 9}, "could mean 1250 or 1.250"),
        ({**RATES, **PATIENT, "ill": 40}, "patients without the condition"),
        ({**RATES, **PATIENT, "price": 1}, "a price needs the two costs"),
        ({**RATES, **PATIENT, "tp": 1}, "give only one"),
        ({**PATIENT, "sensitivity": 0.1, "specificity": 0.15}, "rarer with the condition"),
        ({**PATIENT, "lr_positive": 0.1, "lr_negative": 6}, "swapped"),
        ({**PATIENT, "lr_positive": 6, "lr_negative": 2}, "the other has to make it less likely"),
        ({**PATIENT, "tp": 0, "fn": 0, "fp": 1, "tn": 1}, "both with and without"),
        ({**PATIENT, "tp": 0.9, "fn": 0.1, "fp": 1, "tn": 1}, "whole number"),
    ],
)
def test_a_bad_entry_is_explained(entries, message):
    with pytest.raises(bd.ScenarioError, match=message):
        bd.published(**entries)


def test_the_command_saves_what_the_function_makes(tmp_path, capsys):
    words, path = (
        ["published", "--sensitivity", "90%", "--specificity", ".85", "--pretest", "30%"],
        tmp_path / "a.bayesdec",
    )
    assert main(words) == 2 and "treatment threshold" in capsys.readouterr().err
    assert main([*words, "--threshold", "20%", "--json", "-o", str(path)]) == 0
    assert json.loads(capsys.readouterr().out)["post_test"]["thresholds"]["treat_threshold"] == pytest.approx(0.68)
    assert bd.load(path) == bd.published(**RATES, **PATIENT)
