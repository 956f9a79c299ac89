import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of
from bayesdec_gui.util.progress import Cancelled
from problems import binormal, cost, evaluated, normal, on_a_line, plotted, scored, with_table

PAIR = on_a_line(normal(0), normal(2), priors=[0.8, 0.2])


@pytest.mark.parametrize("sd", [1, 3])
def test_the_auc_of_two_normals(sd):
    found = evaluated(on_a_line(normal(0), normal(2, sd)))["performance"]["auc"]
    assert found == pytest.approx(stats.norm.cdf(2 / np.hypot(1, sd)), abs=1e-7)


def test_the_curves_of_two_normals():
    def rates(log_ratio):
        return stats.norm.sf(1 + log_ratio / 2), stats.norm.sf(log_ratio / 2 - 1)

    x, y = plotted(PAIR, "roc", "ROC")
    assert y == pytest.approx(stats.norm.sf(stats.norm.isf(x) - 2), abs=1e-3)
    recall, precision = plotted(PAIR, "precision-recall", "B")
    assert precision == pytest.approx(recall / (recall + 4 * stats.norm.sf(stats.norm.isf(recall) + 2)), abs=2e-3)
    weight, least = (each[1:-1] for each in plotted(PAIR, "cost-curve", "best threshold"))
    false, true = rates(np.log((1 - weight) / weight))
    assert least == pytest.approx(weight * (1 - true) + (1 - weight) * false, abs=1e-4)
    t, benefit = plotted(PAIR, "decision-curve", "above the threshold")
    false, true = rates(np.log(4 * t / (1 - t)))
    assert benefit == pytest.approx(0.2 * true - 0.8 * false * t / (1 - t), abs=1e-5)


def test_the_error_reject_curve_passes_through_chows_rule():
    scenario, half = on_a_line(normal(0), normal(2), reject=cost(0.2, 0.2)), np.log(4) / 2
    rejected, wrong = stats.norm.cdf(1 + half) - stats.norm.cdf(1 - half), stats.norm.sf(1 + half)
    assert np.interp(rejected, *plotted(scenario, "error-reject", "as the")) == pytest.approx(wrong, abs=1e-4)


def test_the_figures_of_a_diagnostic_test():
    found = evaluated(with_table([[0.9, 0.1], [0.2, 0.8]], priors=[0.25, 0.75]))
    (point,) = found["operating_points"]
    assert list(point.values())[2:] == pytest.approx([0.9, 0.8, 0.6, 0.96, 4.5, 0.125])
    assert found["evaluation"]["brier_score"] == pytest.approx(0.375 * 0.6 * 0.4 + 0.625 * 0.04 * 0.96)
    assert (found["evaluation"]["auc"], found["evaluation"]["best_constant"]["risk"]) == pytest.approx((0.85, 0.25))


def test_data_figures_against_scikit_learn_and_delongs_definition():
    labels, scores = binormal(300)
    scores = scores.round(1)
    found = evaluated(scored(labels, scores))["evaluation"]
    wins = (np.sign(scores[labels == 1, None] - scores[labels == 0]) + 1) / 2
    reach = stats.norm.isf(0.025) * np.sqrt((wins.mean(0).var(ddof=1) + wins.mean(1).var(ddof=1)) / 150)
    assert list(found["auc_interval"].values()) == pytest.approx([wins.mean() - reach, wins.mean() + reach])
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(labels, scores))
    assert found["as_given"]["brier_score"] == pytest.approx(metrics.brier_score_loss(labels, scores))


def test_predictive_values_and_the_risk_interval_follow_the_priors():
    labels, scores = binormal(4000)
    found = evaluated(scored(labels, scores, calibration="none"), priors=[0.92, 0.08])
    false, true = (np.mean(scores[labels == k] > 0.92) for k in (0, 1))
    assert found["operating_points"][0]["positive_predictive_value"] == pytest.approx(true / (true + 11.5 * false))
    error = np.sqrt((0.92**2 * false * (1 - false) + 0.08**2 * true * (1 - true)) / 2000)
    low, high = found["evaluation"]["risk_interval"].values()
    assert high - low == pytest.approx(2 * 1.96 * error, rel=0.1)


def test_a_perfect_score_on_few_cases_claims_no_certainty():
    answer = bd.evaluate(scored([0] * 10 + [1] * 10, range(20)))
    # Jeffreys' posterior for each class's error rate, after none in ten.
    risks = stats.beta(0.5, 10.5).rvs((2, 100_000), random_state=0).mean(axis=0)
    expected = {"low": 0, "high": np.quantile(risks, 0.975)}
    assert answer.to_dict()["evaluation"]["risk_interval"] == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize("result", ["on_new_cases", "cut_intervals"])
def test_work_that_was_cancelled_can_be_done_again(result):
    def cancel_midway(share):
        if share > 0.3:
            raise Cancelled

    later, fresh = (getattr(evaluator_of(Analysis(scored(*binormal(100)))), result) for _ in range(2))
    with pytest.raises(Cancelled):
        later.get(cancel_midway)
    again, expected = later.get(), fresh.get()
    if result == "on_new_cases":
        again, expected = again.performance.confusion, expected.performance.confusion
    np.testing.assert_equal(again, expected)
