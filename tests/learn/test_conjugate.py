"""Against closed forms, scipy.stats and quadrature."""

import math

import numpy as np
import pytest
from scipy import integrate, special, stats

import bayesdec_gui as bd

TOSSES = [1, 1, 1, 0, 1, 0, 0, 1, 1]
HEIGHTS = np.array([7.1, 6.4, 7.9, 6.9, 5.7])


def comparison(cases, model, **setup):
    found = bd.learn(cases, model, **setup).to_dict()
    next_case = {each["estimate"]: each for each in found["predictions"]}
    return found["learning"], found["estimates"], next_case


def points(row):
    return row["ml"], row["map"], row["mean"]


def ends(row):
    return row["interval"]["low"], row["interval"]["high"]


def test_the_coin():
    about, (flat,), next_case = comparison(TOSSES, "proportion")
    assert points(flat) == pytest.approx((6 / 9, 6 / 9, 7 / 11))
    assert math.exp(about["log_evidence"]) == pytest.approx(1 / 840)
    assert next_case["ml"]["probabilities"] == pytest.approx({"1": 6 / 9, "0": 3 / 9})
    assert points(comparison(TOSSES, "proportion", prior=[2, 2])[1][0]) == pytest.approx((6 / 9, 7 / 11, 8 / 13))
    assert points(comparison(TOSSES, "proportion", prior="jeffreys")[1][0]) == pytest.approx((6 / 9, 5.5 / 8, 0.65))


@pytest.mark.parametrize(("source", "is_skewed"), [(stats.norm, False), (stats.expon, True)])
def test_a_normal_model_warns_of_skewed_values(source, is_skewed):
    values = source.ppf(np.arange(0.5, 60) / 60).tolist()
    assert ("too skewed" in str(bd.learn(values, "normal"))) == is_skewed


def test_140_of_250():
    assert ends(comparison([1] * 140 + [0] * 110, "proportion")[1][0]) == pytest.approx((0.497956, 0.620196), abs=5e-7)


def test_a_dirichlet():
    about, rows, _ = comparison(list("aabbbcb"), "proportion", prior=[2, 3, 4])
    after = np.array([4, 7, 5])
    assert [row["map"] for row in rows] == pytest.approx((after - 1) / 13)
    assert [ends(row) for row in rows] == [pytest.approx(stats.beta(a, 16 - a).interval(0.95)) for a in after]
    orders = math.factorial(7) / math.factorial(2) / math.factorial(4)
    assert about["log_evidence"] == pytest.approx(
        stats.dirichlet_multinomial([2, 3, 4], 7).logpmf([2, 4, 1]) - math.log(orders)
    )


@pytest.mark.parametrize(
    ("setup", "remark", "mode"),
    [
        ({"first": 3}, "mode lies on the edge", 1),
        ({"first": 3, "prior": "jeffreys"}, "density is infinite", 1),
        ({"first": 0}, "is flat", None),
        ({"first": 0, "prior": "jeffreys"}, "more than one edge", None),
    ],
)
def test_a_mode_on_the_edge_or_none_is_said(setup, remark, mode):
    about, (row,), _ = comparison(TOSSES, "proportion", **setup)
    assert remark in about["remarks"]
    assert row["map"] == mode


def test_a_mean_with_known_sd():
    about, (row,), next_case = comparison(HEIGHTS, "normal-known-sd", sd=2, prior=[5, 1.5])
    variance = 1 / (5 / 4 + 1 / 2.25)
    mean = variance * (HEIGHTS.sum() / 4 + 5 / 2.25)
    assert points(row) == pytest.approx((HEIGHTS.mean(), mean, mean))
    assert ends(row) == pytest.approx(stats.norm(mean, variance**0.5).interval(0.95))
    assert next_case["predictive"]["sd"] == pytest.approx((4 + variance) ** 0.5)
    assert about["log_evidence"] == pytest.approx(
        stats.multivariate_normal([5] * 5, 4 * np.eye(5) + 2.25).logpdf(HEIGHTS)
    )


def test_jeffreys_prior_on_a_normal_gives_students_intervals():
    _, (mean, sd), next_case = comparison(HEIGHTS, "normal", prior="jeffreys")
    assert ends(mean) == pytest.approx(tuple(stats.ttest_1samp(HEIGHTS, 0).confidence_interval()))
    assert ends(sd) == pytest.approx(np.sqrt(5 * HEIGHTS.var() / stats.chi2(4).ppf([0.975, 0.025])))
    assert (next_case["predictive"]["df"], next_case["predictive"]["scale"]) == pytest.approx(
        (4, HEIGHTS.std(ddof=1) * 1.2**0.5)
    )
    flat = comparison(HEIGHTS, "normal", prior="flat")[1][1]
    assert (flat["ml"], flat["map"]) == pytest.approx([HEIGHTS.std()] * 2)


def test_an_informative_prior_on_a_normal_against_quadrature():
    about, (mean, sd), next_case = comparison(HEIGHTS, "normal", prior=[6, 2, 1, 6])
    m, v = np.meshgrid(np.linspace(0, 13, 521), np.geomspace(0.05, 200, 1500))
    joint = stats.invgamma(3, scale=3).pdf(v) * stats.norm(6, np.sqrt(v / 2)).pdf(m)
    joint *= np.prod([stats.norm(m, np.sqrt(v)).pdf(x) for x in HEIGHTS], axis=0)

    def total(values):
        return integrate.simpson(integrate.simpson(joint * values, x=m[0]), x=v[:, 0])

    assert about["log_evidence"] == pytest.approx(math.log(total(1)), abs=1e-5)
    assert (mean["mean"], sd["mean"]) == pytest.approx((total(m) / total(1), total(v**0.5) / total(1)), rel=1e-5)
    assert (mean["map"], sd["map"]) == pytest.approx((m.flat[joint.argmax()], v.flat[joint.argmax()] ** 0.5), rel=3e-3)
    density = stats.t(*(next_case["predictive"][key] for key in ("df", "location", "scale"))).pdf(8)
    assert density == pytest.approx(total(stats.norm(m, v**0.5).pdf(8)) / total(1), rel=1e-5)


def test_a_poisson_rate():
    about, (row,), next_case = comparison([5, 3, 6], "poisson", prior=[2, 1])
    assert points(row) == pytest.approx((14 / 3, 15 / 4, 4))
    assert ends(row) == pytest.approx(stats.gamma(16, scale=1 / 4).interval(0.95))
    evidence = stats.gamma(2).expect(lambda rate: stats.poisson.pmf([5, 3, 6], rate).prod())
    assert about["log_evidence"] == pytest.approx(math.log(evidence))
    assert next_case["predictive"] == {"estimate": "predictive", "family": "negative_binomial", "mean": 4, "shape": 16}


def test_the_credible_band_and_the_chance_that_the_action_is_best():
    """With known and equal sds, the threshold is the midpoint of two normal means, and so is normal itself."""
    cases = {"class": ["a"] * 5 + ["b"] * 5, "x": [*HEIGHTS, *(HEIGHTS + 6)]}
    lesson = bd.learn(cases, "normal-known-sd", label="class", sd=1, keep_priors=True)
    found = bd.evaluate(lesson.scenario("ml"), at={"x": 10}).to_dict()
    middle = stats.norm(HEIGHTS.mean() + 3, 0.1**0.5)
    assert [each["at"] for each in found["learnt_thresholds"]] == pytest.approx([middle.mean()] * 3)
    assert ends(found["learnt_thresholds"][2]) == pytest.approx(middle.interval(0.95), abs=0.06)
    bayes = found["learnt_decisions"][2]
    assert bayes["action"] == "say b"
    assert bayes["probability_best"] == pytest.approx(middle.cdf(10), abs=3 * bayes["standard_error"])


def test_the_chance_that_the_coin_favours_one():
    bayes = bd.learn(TOSSES).to_dict()["learnt_decisions"][2]
    assert bayes["probability_best"] == pytest.approx(special.betaincc(7, 4, 0.5), abs=3 * bayes["standard_error"])


def test_fit_reaches_the_same_estimators():
    cases = {"y": list("aaabb"), "colour": list("rrggg")}
    tables = [bd.fit(cases, "y", estimate=how, prior=[2, 2]).features[0].likelihoods for how in ("map", "predictive")]
    assert np.array(tables)[:, :, 0] == pytest.approx(np.array([[2 / 5, 3 / 4], [3 / 7, 4 / 6]]))
