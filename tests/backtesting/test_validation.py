"""Validation and subgroups, against scikit-learn, SciPy and closed forms."""

import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

import bayesdec_gui as bd
from bayesdec_gui.api.checking import checked_analysis, grouping_of
from bayesdec_gui.catalogue.check_plots import CHECKS
from bayesdec_gui.catalogue.plots import charts, plots_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Curve
from bayesdec_gui.display.document import Grid, unfolded
from bayesdec_gui.files.curves import curves
from bayesdec_gui.topics.backtest.differences import auc_difference, rate_difference
from bayesdec_gui.topics.backtest.text import backtest_blocks
from bayesdec_gui.util.ranking import Ranking
from problems import normal, on_a_line

pytestmark = pytest.mark.filterwarnings("ignore:The true classes are taken from")

PRIOR = 0.2
CUT = 1 + np.log(4) / 2
KEYS = "auc", "brier_score", "calibration_slope", "calibration_intercept"
TYPED = replace(on_a_line(normal(0), normal(2), priors=[1 - PRIOR, PRIOR]), classes=("well", "ill"))


def cohort(size=300, share=PRIOR, ill_mean=2.0, seed=0):
    random = np.random.default_rng(seed)
    is_ill = random.random(size) < share
    return {
        "y": np.where(is_ill, "ill", "well"),
        "x": random.normal(ill_mean * is_ill).round(4),
        "sex": random.choice(["Female", "Male"], size),
        "date": random.choice(["2026-01-05", "2026-02-05", "2026-03-05"], size),
    }


def log_odds(rows):
    return special.logit(PRIOR) + 2 * rows["x"] - 2


def checked(scenario, on=None, by=None, vs=()):
    return checked_analysis(scenario, on, grouping_of(by, None), vs, False)


def curves_of(analysis, plot):
    marks = charts(analysis, Figure((plot,)))[plot].marks
    return {each.key.split(",")[0]: each for each in marks if isinstance(each, Curve)}


def width(interval):
    return interval["high"] - interval["low"]


def test_the_figures_are_those_of_the_usual_regressions_also_in_each_group():
    rows = cohort(share=0.35, ill_mean=1.2)
    whole = bd.backtest(TYPED, rows, by="sex").to_dict()
    for found, kept in [(whole, slice(None)), (whole["segments"]["Male"], rows["sex"] == "Male")]:
        y, z = rows["y"][kept] == "ill", log_odds(rows)[kept]
        fit = LogisticRegression(C=1e12, tol=1e-10).fit(z[:, None], y)
        intercept = optimize.brentq(lambda a, y=y, z=z: (y - special.expit(z + a)).sum(), -5, 5)
        expected = roc_auc_score(y, z), brier_score_loss(y, special.expit(z)), fit.coef_[0, 0], intercept
        assert [found[key] for key in KEYS] == pytest.approx(expected, rel=1e-5)
        design, variances = np.array([np.ones(len(z)), z]), fit.predict_proba(z[:, None]).prod(axis=1)
        error = np.sqrt(np.linalg.inv(design * variances @ design.T)[1, 1])
        assert width(found["calibration_slope_interval"]) == pytest.approx(2 * 1.959964 * error, rel=1e-4)
        called = rows["x"][kept] > CUT
        point = found["operating_points"][0]
        assert (point["sensitivity"], point["specificity"]) == pytest.approx((called[y].mean(), 1 - called[~y].mean()))


def test_a_cohort_s_predictive_value_has_the_interval_of_a_plain_proportion():
    rows = cohort()
    is_right = rows["y"][rows["x"] > CUT] == "ill"
    found = bd.backtest(TYPED, rows).to_dict()["operating_points"][0]["positive_predictive_value_interval"]
    expected = stats.binomtest(is_right.sum(), len(is_right)).proportion_ci(method="wilson")
    assert tuple(found.values()) == pytest.approx(tuple(expected))


def test_a_case_control_sample_is_calibrated_only_at_the_priors():
    rows = cohort(30_000, share=0.5)
    own = bd.backtest(TYPED, rows)
    assert own.to_dict()["calibration_intercept"] == pytest.approx(np.log(4), abs=0.06)
    assert "alone gives an intercept of 1.4" in str(own)
    found, y = bd.backtest(TYPED, rows, at_priors=True).to_dict(), rows["y"] == "ill"
    assert (found["calibration_intercept"], found["calibration_slope"]) == pytest.approx((0, 1), abs=0.04)
    weights = np.where(y, PRIOR / y.sum(), (1 - PRIOR) / (~y).sum())
    assert found["brier_score"] == pytest.approx(weights @ (y - special.expit(log_odds(rows))) ** 2)


def test_a_weight_repeats_a_row_and_a_repeated_patient_adds_nothing():
    rows = cohort(120) | {"patient": np.arange(120)}
    thrice = {name: np.tile(values, 3) for name, values in rows.items()}
    weighted = bd.backtest(TYPED, rows | {"n": np.full(120, 3)}, weight="n").to_dict()
    repeated = bd.backtest(TYPED, {name: thrice[name] for name in "xy"}).to_dict()
    for key in KEYS:
        assert weighted[key] == pytest.approx(repeated[key])
        assert weighted[f"{key}_interval"] == pytest.approx(repeated[f"{key}_interval"])
    old = cohort(120, seed=1) | {"patient": np.arange(120) // 2}
    scenario = bd.scores(old, "y", "x", "ill", case="patient")
    once, again = (bd.backtest(scenario, each).to_dict() for each in (rows, thrice))
    for key in KEYS:
        assert width(again[f"{key}_interval"]) == pytest.approx(width(once[f"{key}_interval"]), rel=0.3)


def test_calibration_is_found_on_the_labelled_rows_alone():
    rows = cohort(ill_mean=1.5)
    is_known = (rows["x"] > 0.5) | (np.arange(300) % 3 == 0)
    found = bd.backtest(TYPED, rows | {"y": np.where(is_known, rows["y"], "")}).to_dict()
    known = bd.backtest(TYPED, {name: values[is_known] for name, values in rows.items()}).to_dict()
    assert [found[key] for key in KEYS[2:]] == pytest.approx([known[key] for key in KEYS[2:]])
    assert not set(KEYS) & set(bd.backtest(TYPED, {"x": rows["x"]}).to_dict())


def test_only_the_figures_that_the_cases_allow_are_given():
    apart = bd.backtest(TYPED, {"y": ["well", "well", "ill", "ill"], "x": [0, 0.5, 2, 3]})
    assert (apart.to_dict()["auc"], apart.to_dict()["calibration_slope"]) == (1, None)
    assert "the classes are separated" in str(apart)
    assert set(KEYS) & set(bd.backtest(TYPED, {"y": ["well"] * 2, "x": [0, 1]}).to_dict()) == {"brier_score"}
    three = on_a_line(normal(0), normal(2), normal(4))
    rows = {"y": list(three.classes) * 2, "x": [0, 1, 3, 1, 2, 5], "sex": list("FFFMMM")}
    found = bd.backtest(three, rows, by="sex").to_dict()
    errors = bd.decide(three, {"x": rows["x"]}).posteriors - np.tile(np.eye(3), (2, 1))
    assert found["brier_score"] == pytest.approx((errors**2).sum() / 6)
    assert "auc" not in found
    assert [each["class"] for each in found["differences"]] == list(three.classes)


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_the_derivation_s_figures_outlive_its_file(tmp_path, positive):
    old = cohort(150, seed=1)
    pl.DataFrame(old).write_csv(tmp_path / "old.csv")
    scenario = replace(bd.scores(tmp_path / "old.csv", "y", "x", "ill"), positive=positive)
    held_out = bd.evaluate(scenario).to_dict()["on_new_cases"]
    bd.save(scenario, tmp_path / "rule.bayesdec")
    (tmp_path / "old.csv").unlink()
    result = bd.backtest(bd.load(tmp_path / "rule.bayesdec"), cohort())
    found, auc = result.to_dict()["derivation"], roc_auc_score(old["y"] == "ill", old["x"])
    assert (found["auc"], found["brier_score"]) == pytest.approx((auc, held_out["brier_score"]))
    assert found["basis"] == "held-out data"
    curve = curves_of(result._analysis, "validation-roc")["Derivation"]
    is_positive, score = old["y"] == positive, old["x"] * (1 if positive == "ill" else -1)
    assert curve.y[curve.x == 0].max() == pytest.approx(
        (score[is_positive] > score[~is_positive].max()).mean(), abs=1e-3
    )
    assert len(json.loads((tmp_path / "rule.bayesdec").read_text("utf-8"))["rule"]["derivation"]["roc"][0]) <= 60


def test_under_the_user_s_own_cut_the_derivation_s_calibration_is_still_cross_validated():
    old = cohort(100, seed=1)
    fitted, cut = (bd.backtest(bd.scores(old, "y", "x", "ill", cuts=at), cohort()).to_dict() for at in (None, [1.0]))
    assert cut["derivation"] == fitted["derivation"]


def test_the_slope_leaves_out_certainties():
    scenario, rows = bd.scores(cohort(60, seed=1), "y", "x", "ill", calibration="isotonic"), cohort(ill_mean=1.0)
    stated = bd.decide(scenario, {"x": rows["x"]}).posteriors[:, scenario.classes.index("ill")]
    kept = (stated > 0) & (stated < 1)
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(special.logit(stated[kept])[:, None], rows["y"][kept] == "ill")
    result = bd.backtest(scenario, rows)
    assert result.to_dict()["calibration_slope"] == pytest.approx(fit.coef_[0, 0], rel=1e-4)
    assert f"a stated risk of 0 or 1: {(~kept).sum()}," in str(result)


def test_the_calibration_curve_follows_the_true_probabilities():
    curve = curves_of(checked(TYPED, cohort(8000, ill_mean=1.0)), "calibration")["observed"]
    is_common = curve.x < 0.6
    x = (special.logit(curve.x[is_common]) - special.logit(PRIOR) + 2) / 2
    assert curve.y[is_common] == pytest.approx(special.expit(special.logit(PRIOR) + x - 0.5), abs=0.04)


def test_rates_are_tested_exactly_where_counts_are_small():
    def tested(hits, sizes):
        return rate_difference(np.divide(hits, sizes), np.array(sizes, float))

    assert tested([14, 6], [21, 20]) == (
        pytest.approx(stats.fisher_exact([[14, 7], [6, 14]]).pvalue),
        "Fisher's exact test",
    )
    assert tested([0, 3, 1], [3, 3, 2]).p_value == pytest.approx(
        4 / 70
    )  # of 70 ways, 2 give each of 0, 3, 1 and 3, 0, 1
    expected = stats.chi2_contingency([[100, 120, 90], [100, 80, 110]]).pvalue
    assert tested([100, 120, 90], [200] * 3) == (pytest.approx(expected), "a chi-squared test")


def test_aucs_are_tested_by_delong_or_by_permutation():
    random = np.random.default_rng(0)
    groups = [(random.normal(size=60), random.normal(mean, size=40)) for mean in (0.5, 1.2)]
    wins = [positives[:, None] > negatives for negatives, positives in groups]
    variance = sum(each.mean(axis=k).var(ddof=1) / each.shape[1 - k] for each in wins for k in (0, 1))
    expected = 2 * stats.norm.sf(abs(wins[0].mean() - wins[1].mean()) / variance**0.5)
    assert auc_difference([Ranking.of(each, [None, None]) for each in groups]).p_value == pytest.approx(expected)
    negatives, positives = np.array([1.0, 2, 3, 5, 6, 8]), np.array([7.0, 9, 3, 4])

    def parted(ours, theirs):
        return [
            (negatives[list(ours)], positives[list(theirs)]),
            (np.delete(negatives, ours), np.delete(positives, theirs)),
        ]

    def gap(groups):
        return np.ptp([np.sign(ill[:, None] - well).mean() for well, ill in groups])

    seen = parted((0, 1, 2), (0, 1))
    gaps = [gap(parted(a, b)) for a in combinations(range(6), 3) for b in combinations(range(4), 2)]
    found = auc_difference([Ranking.of(each, [None, None]) for each in seen])
    assert found == (pytest.approx(np.mean(np.array(gaps) >= gap(seen) - 1e-9), abs=0.03), "a permutation test")


def test_each_kind_of_section_leads_with_its_own_table_and_plot(tmp_path):
    pl.DataFrame(cohort(100, seed=1) | {"other": np.arange(100.0)}).write_csv(tmp_path / "old.csv")
    scenario, new = bd.scores(tmp_path / "old.csv", "y", "x", "ill"), cohort(100)
    for analysis, plot, tables in [
        (checked(scenario, new), "calibration", ["validation"]),
        (checked(scenario, by="sex"), "forest", ["groups"]),
        (checked(scenario, new, "sex"), "forest", ["groups", "validation"]),
        (checked(scenario, new, "date"), "loss-by-group", ["groups", "validation"]),
    ]:
        assert plots_for(analysis, CHECKS)[0] == plot
        assert [
            each.name for each in unfolded(backtest_blocks(analysis)) if isinstance(each, Grid) and each.name
        ] == tables
    assert plots_for(checked(scenario, vs="other"), CHECKS)[0] == "compared-roc"


@pytest.mark.parametrize(("by", "is_joined"), [("sex", False), ("date", True)])
def test_only_periods_are_joined_by_a_line(by, is_joined):
    rows = cohort()
    drawn = charts(checked(TYPED, rows, by), Figure(("loss-by-group",)))
    assert any(isinstance(each, Curve) and np.ptp(each.y) > 0 for each in drawn["loss-by-group"].marks) == is_joined
    exported = {each["name"]: each for each in curves(drawn)["plots"][0]["series"]}["incurred"]
    is_wrong = (rows["x"] > CUT) != (rows["y"] == "ill")
    assert exported["y"] == pytest.approx([is_wrong[rows[by] == each].mean() for each in np.unique(rows[by])])


def test_a_group_whose_only_class_has_a_prior_of_0_gets_no_brier_score():
    rule = replace(on_a_line(normal(0), normal(2)), priors=[1, 0])
    rows = {"y": list(np.repeat(rule.classes, 3)), "x": [0, 1, 2, 1, 2, 3], "site": list("aaabbb")}
    groups = bd.backtest(rule, rows, label="y", by="site", at_priors=True).to_dict()["segments"]
    assert groups["a"]["brier_score"] == 0 and "brier_score" not in groups["b"]
