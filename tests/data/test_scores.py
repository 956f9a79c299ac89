import operator
import re
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

import bayesdec_gui as bd
from problems import binormal, confidence, cost, evaluated, scored

FRAUD = {"priors": [0.995, 0.005], "actions": ["approve", "review", "block"], "loss": [[0, 2, 10], [500, 2, 0]]}
OPERATORS = {"≥": operator.ge, ">": operator.gt, "≤": operator.le, "<": operator.lt}
LABELS, SCORES = binormal(2000)


def test_calibrated_fraud_scores_have_the_closed_form_cuts():
    found = evaluated(scored(LABELS, SCORES, calibration="none"), **FRAUD)
    odds = np.array([2 / 498, 8 / 2]) * 0.995 / 0.005
    assert [each["at"] for each in found["thresholds"]] == pytest.approx(odds / (1 + odds), rel=1e-12)
    assert odds / (1 + odds) == pytest.approx([0.4442, 0.99875], abs=1e-5)
    usual = 0.995 * 10 * np.mean(SCORES[LABELS == 0] > 0.5) + 0.005 * 500 * np.mean(SCORES[LABELS == 1] <= 0.5)
    assert found["evaluation"]["as_given"]["risk"] == pytest.approx(usual)


@pytest.mark.filterwarnings("ignore:Warning. the AUC")
@pytest.mark.parametrize("seed", range(25))
@pytest.mark.slow
def test_no_pair_of_cuts_costs_less(seed):
    random = np.random.default_rng(seed)
    labels = np.append([0, 1], random.integers(2, size=40))
    scores, prior = random.normal(labels).round(1), random.uniform(0.05, 0.95)
    loss = np.array([[0, random.uniform(0.1, 2), 3], [random.uniform(1, 9), random.uniform(0.1, 1), 0]])
    weights = np.array([1 - prior, prior])[labels] / np.bincount(labels)[labels]
    pairs = combinations_with_replacement([*np.unique(scores), np.inf], 2)
    least = min(weights @ loss[labels, np.digitize(scores, cuts)] for cuts in pairs)
    found = evaluated(
        scored(labels, scores, calibration="isotonic"), priors=[1 - prior, prior], actions=list("abc"), loss=loss
    )
    assert found["performance"]["risk"] == pytest.approx(least, rel=1e-12)


@pytest.mark.parametrize("calibration", ["isotonic", "logistic", "temperature", "none"])
@pytest.mark.parametrize("reject", [None, cost(0.2, 0.3), confidence(0.8)])
@pytest.mark.parametrize("digits", [1, 12])
@pytest.mark.slow
def test_the_rule_as_printed_gives_the_printed_counts_and_the_decisions(calibration, reject, digits):
    scores = SCORES.round(digits)
    scenario = replace(scored(LABELS, scores, calibration=calibration), reject=reject)
    answer, by_hand = bd.evaluate(scenario), np.full(len(scores), None)
    printed = re.sub(r"say \w+ = ", "say ", str(answer)).replace("leave undecided", "reject")  # the stored names
    for tests, action in re.findall(r"^  ([<>≤≥] .*?)  +(say \d|reject)", printed, re.MULTILINE):
        passes = [OPERATORS[sign](scores, float(cut)) for sign, cut in map(str.split, tests.split(" and "))]
        by_hand[np.all(passes, axis=0)] = action
    assert (by_hand == bd.decide(scenario, {"s": scores}).actions).all()
    for name, counts in answer.to_dict()["evaluation"]["counts"].items():
        assert counts == {action: np.sum((by_hand == action) & (int(name) == LABELS)) for action in counts}


def test_calibrations_against_scikit_learn():
    def posteriors(calibration):
        return bd.decide(scored(LABELS, SCORES**2, calibration=calibration), {"s": SCORES**2}).posteriors[:, 1]

    logits = special.logit(SCORES**2)[:, None]
    logistic = LogisticRegression(C=np.inf, tol=1e-12).fit(logits, LABELS).predict_proba(logits)[:, 1]
    assert posteriors("isotonic") == pytest.approx(IsotonicRegression().fit_transform(SCORES, LABELS), abs=1e-12)
    assert posteriors("logistic") == pytest.approx(logistic, abs=1e-6)


@pytest.mark.parametrize("calibration", ["isotonic", "logistic"])
def test_a_score_may_have_any_unit_and_run_downwards(calibration):
    marker = special.logit(SCORES)
    expected = bd.decide(scored(LABELS, marker, calibration=calibration), {"s": marker}).posteriors
    other = 5e8 - 1e6 * marker
    found = bd.decide(scored(LABELS, other, calibration=calibration, lower=True), {"s": other}).posteriors
    assert found == pytest.approx(expected, abs=1e-8)


def three_classes():
    random = np.random.default_rng(5)
    labels = random.choice(3, 900, p=[0.6, 0.3, 0.1])
    return labels, 3 * random.normal(np.eye(3)[labels] * 1.5)


@pytest.mark.parametrize("form", [np.asarray, special.softmax, special.log_softmax])
def test_columns_are_matched_by_name_and_corrected_to_the_priors(form):
    labels, logits = three_classes()
    values = logits if form is np.asarray else form(logits, axis=1)
    columns = {name: values[:, "abc".index(name)] for name in "cab"}
    scenario = bd.scores({"y": np.array(list("abc"))[labels], **columns}, "y", calibration="none")
    order = ["abc".index(name) for name in scenario.classes]
    expected = special.softmax(logits - np.log(np.bincount(labels)), axis=1)[:, order]
    assert bd.decide(replace(scenario, priors=[1 / 3] * 3), columns).posteriors == pytest.approx(expected, abs=1e-12)


def test_temperature_and_bias_against_a_direct_search():
    labels, logits = three_classes()

    def logs(theta):
        return special.log_softmax(theta[0] * logits + [0, *theta[1:]], axis=1)

    best = optimize.minimize(lambda theta: -logs(theta)[np.arange(900), labels].mean(), [1, 0, 0], tol=1e-10).x
    columns = {str(k): logits[:, k] for k in range(3)}
    scenario = bd.scores({"y": labels, **columns}, "y", calibration="temperature")
    assert bd.decide(scenario, columns).posteriors == pytest.approx(np.exp(logs(best)), abs=1e-5)


def test_a_score_off_its_scale_is_impossible_and_a_missing_one_leaves_the_priors():
    found = bd.decide(scored(LABELS, SCORES, calibration="none"), {"s": [1.5, None]})
    assert (found.actions[0], found.posteriors[1].tolist()) == (None, [0.5, 0.5])


@pytest.mark.all_refits
def test_both_edges_of_the_reject_band_have_seeded_intervals():
    one, other = (evaluated(scored(LABELS, SCORES), reject=cost(0.2, 0.2))["thresholds"] for _ in range(2))
    assert one == other
    assert [
        each["interval"]["low"] < at < each["interval"]["high"] for each, at in zip(one, (0.2, 0.8), strict=True)
    ] == [True] * 2


def test_a_score_may_be_infinite_but_a_measurement_may_not():
    cases = {"s": [-np.inf, np.inf]}
    logits = scored(LABELS, special.logit(SCORES), scale="logit", calibration="none")
    assert bd.decide(logits, cases).actions.tolist() == ["say 0", "say 1"]
    assert bd.decide(bd.fit({"y": LABELS, "s": SCORES}, "y", model="qda"), cases).actions.tolist() == [None, None]


@pytest.mark.all_refits
def test_the_interval_of_a_cut_in_the_tail_reaches_past_the_most_extreme_case():
    labels, scores = binormal(400)
    cut = evaluated(scored(labels, scores), priors=[0.98, 0.02])["thresholds"][-1]
    assert cut["interval"]["low"] < 0.98 < (cut["interval"]["high"] or 1)
    assert (cut["interval"]["high"] or 1) > np.median(scores[scores > scores[labels == 0].max()])


def test_a_class_without_cases_leaves_the_odds_of_the_others_alone():
    scenario = bd.scores({"y": list("aaac"), "a": [0.3] * 4, "b": [0.1] * 4, "c": [0.6] * 4}, "y")
    assert bd.decide(scenario, {"a": [0.3], "b": [0.1], "c": [0.6]}).posteriors[0] == pytest.approx([1 / 3, 0, 2 / 3])


def test_percentages_are_not_taken_for_logits():
    with pytest.raises(bd.ScenarioError, match="percentages"):
        bd.scores({"y": list("abc"), "a": [50, 20, 20], "b": [30, 50, 30], "c": [20, 30, 50]}, "y")


def test_a_few_rounded_zeros_do_not_flatten_a_calibration():
    scores = np.where(np.arange(len(SCORES)) < 10, 0, SCORES.round(3))
    assert scored(LABELS, scores, calibration="logistic").features[0].calibration.slope > 0.85


def test_the_likelihood_ratio_of_a_cut_is_the_positive_classs():
    (cut,) = evaluated(scored(LABELS, SCORES), priors=[0.9, 0.1])["thresholds"]
    assert (cut["likelihood_ratio"], cut["likelihood_ratio_of"]) == (pytest.approx(9), "1")
