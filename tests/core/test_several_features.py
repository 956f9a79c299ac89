import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import gaussian_pair
from bayesdec_gui.files.examples import examples
from bayesdec_gui.topics.steps.text import steps_text
from problems import confidence, cost, gaussian, multivariate_normal, normal, on_a_line, with_features

EYE = np.eye(2)


def results(scenario, **observed):
    return bd.evaluate(scenario, at=observed).to_dict()


def line(name, *densities):
    return {"kind": "distribution", "name": name, "per_class": densities}


def table(name, *rows):
    return {"kind": "table", "name": name, "outcomes": list("abcd")[: len(rows[0])], "likelihoods": rows}


def random_covariance(rng, size):
    root = rng.normal(size=(size, size))
    return root @ root.T + 0.1 * np.eye(size)


def test_any_coordinates_of_a_mixture_are_marginalised():
    rng = np.random.default_rng(1)
    means, covariances = rng.normal(size=(3, 4)), [random_covariance(rng, 4) for _ in range(3)]
    mixture = {
        "family": "mixture",
        "weights": [0.3, 0.7],
        "components": [*map(multivariate_normal, means[1:], covariances[1:])],
    }
    x = np.where(rng.random((60, 4)) < 0.4, np.nan, rng.normal(size=(60, 4)))
    found = bd.decide(
        gaussian(multivariate_normal(means[0], covariances[0]), mixture), {f"x{i + 1}": x[:, i] for i in range(4)}
    )
    for case, posterior in zip(x, found.posteriors[:, 0], strict=True):
        seen = ~np.isnan(case)
        each = [
            stats.multivariate_normal(m[seen], c[np.ix_(seen, seen)]).pdf(case[seen]) if seen.any() else 1
            for m, c in zip(means, covariances, strict=True)
        ]
        assert posterior == pytest.approx(each[0] / np.dot(each, [1, 0.3, 0.7]), rel=1e-10)


def test_a_slice_with_the_others_held_agrees_with_the_full_posterior():
    rng = np.random.default_rng(2)
    normals = [multivariate_normal(rng.normal(size=3), random_covariance(rng, 3)) for _ in range(3)]
    scenario = gaussian(normals[0], {"family": "mixture", "weights": [0.5, 0.5], "components": normals[1:]})
    scenario = replace(scenario, features=[*scenario.features, line("z", normal(0), normal(1))])
    rule, x = Analysis(scenario).rule, np.linspace(-3, 3, 7)
    want = bd.decide(scenario, {"x1": x, "x2": [0.5] * 7, "x3": [1] * 7, "z": [2] * 7}).posteriors.T
    along = rule.holding({"x2": 0.5, "x3": 1.0, "z": 2.0}).along("x1")
    assert along.belief(x).posteriors == pytest.approx(want)
    for y, at, held in (("x3", 1.0, {"x2": 0.5, "z": 2.0}), ("z", 2.0, {"x2": 0.5, "x3": 1.0})):
        assert rule.holding(held).plane("x1", y).belief(x, np.full(7, at)).posteriors == pytest.approx(want)


@pytest.mark.parametrize(
    ("covariance", "message"),
    [
        ([[1, 0.5], [0.4, 1]], "not symmetric"),
        ([[1, 1], [1, 1]], "covariance of class “B” is singular"),
        ([[1, 0], [0, -1]], "variance of “x2”"),
        ([[1, 0]], "rows of the covariance"),
    ],
)
def test_an_impossible_covariance_is_refused(covariance, message):
    with pytest.raises(bd.ScenarioError, match=message):
        gaussian(multivariate_normal([0, 0], EYE), multivariate_normal([1, 1], covariance))


def test_many_tables_are_exact():
    tests = [table(f"t{i}", [0.7, 0.3], [0.3, 0.7]) for i in range(15)]
    found = results(with_features(tests, 2))["performance"]
    assert (found["method"], found["risk"]) == ("exact", pytest.approx(stats.binom.cdf(7, 15, 0.7), rel=1e-12))


def test_a_table_with_a_number_is_exact():
    scenario = with_features([table("t", [0.8, 0.2], [0.4, 0.6]), line("x", normal(-1), normal(1))], 2)
    cuts = np.log([2, 1 / 3]) / 2
    error = (np.dot([0.8, 0.2], stats.norm.sf(cuts + 1)) + np.dot([0.4, 0.6], stats.norm.cdf(cuts - 1))) / 2
    assert results(scenario)["performance"]["risk"] == pytest.approx(error, rel=1e-12)


def test_two_counts_are_exact():
    counts = [line(name, *({"family": "poisson", "rate": r} for r in (2, 4))) for name in "xy"]
    total = np.arange(100)  # their sum is sufficient
    error = np.minimum(stats.poisson.pmf(total, 4), stats.poisson.pmf(total, 8)).sum() / 2
    assert results(with_features(counts, 2))["performance"]["risk"] == pytest.approx(error, rel=1e-11)


def turned(angle, long, short, units=(1, 1)):
    turn = np.diag(units) @ [[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]
    return turn @ np.diag([long**2, short**2]) @ turn.T


@pytest.mark.parametrize(
    ("angle", "short", "units"), [(0, 1, (1, 1)), (1.5708, 1, (1, 1)), (0.7, 1e-4, (1, 1)), (2.2, 0.02, (1e9, 1e-7))]
)
def test_a_shared_covariance_with_a_thin_reject_band_matches_its_line(angle, short, units):
    covariance = turned(angle, 1, short, units)
    gap = np.multiply(units, [-math.sin(angle), math.cos(angle)]) * 2 * short
    changes = {"priors": [0.3, 0.7], "loss": [[0, 50], [1, 0]], "reject": confidence(0.505)}
    plane = results(gaussian(multivariate_normal([0, 0], covariance), multivariate_normal(gap, covariance), **changes))[
        "performance"
    ]
    along = results(on_a_line(normal(0), normal(2), **changes))["performance"]
    assert (plane["method"], plane["risk"]) == ("integration", pytest.approx(along["risk"], abs=1e-5))
    for name, row in along["confusion"].items():
        assert plane["confusion"][name] == pytest.approx(row, abs=1e-5)


@pytest.mark.parametrize("short", [0.3, 3e-3, 1e-4])
@pytest.mark.parametrize("angle", [0, 0.5])
def test_two_thin_ellipses_that_cross(short, angle):
    scenario = gaussian(*(multivariate_normal([3, 4], turned(angle + more, 1, short)) for more in (0, math.pi / 2)))
    assert results(scenario)["performance"]["risk"] == pytest.approx(2 / math.pi * math.atan(short), abs=2e-6)


@pytest.mark.parametrize("sd", [0.5, 1e-2])
def test_a_small_class_inside_a_large_one(sd):
    radius_squared = -4 * math.log(sd) / (sd**-2 - 1)
    error = (stats.chi2.cdf(radius_squared, 2) + stats.chi2.sf(radius_squared / sd**2, 2)) / 2
    found = results(gaussian(multivariate_normal([0, 0], EYE), multivariate_normal([0, 0], sd**2 * EYE)))["performance"]
    assert found["risk"] == pytest.approx(error, abs=2e-6)


def test_two_independent_families_in_the_plane():
    waits = [line(name, *({"family": "exponential", "rate": rate} for rate in (1, 3))) for name in "xy"]
    cut = math.log(3)  # on their sum, which is gamma
    error = (stats.gamma.cdf(cut, 2) + stats.gamma.sf(3 * cut, 2)) / 2
    assert results(with_features(waits, 2))["performance"]["risk"] == pytest.approx(error, abs=1e-5)


def test_a_plane_with_a_table():
    features = [
        line("x", normal(0), normal(1.2)),
        line("y", normal(0), normal(1.6)),
        table("t", [0.8, 0.2], [0.4, 0.6]),
    ]
    same = [line("x", normal(0), normal(2)), features[2]]
    risks = [results(with_features(each, 2, reject=cost(0.2, 0.2)))["performance"]["risk"] for each in (features, same)]
    assert risks[0] == pytest.approx(risks[1], abs=1e-5)


@pytest.mark.slow
def test_eight_dimensions_are_sampled_within_the_stated_error():
    scenario = gaussian(multivariate_normal([0] * 8, np.eye(8)), multivariate_normal([0] * 8, 4 * np.eye(8)))
    evaluation = bd.evaluate(scenario)
    found = evaluation.to_dict()["performance"]
    assert abs(found["risk"] - 0.090013) < found["risk_error"] < 5e-4
    assert "quasi-Monte Carlo" in str(evaluation)
    assert results(scenario)["performance"] == found


@pytest.mark.slow
def test_sampling_mixed_kinds():
    waits = [line(name, *({"family": "gamma", "shape": 1, "scale": s} for s in (1, 0.5))) for name in "xyz"]
    humps = {"family": "mixture", "weights": [0.5, 0.5], "components": [normal(0), normal(5)]}
    features = [*waits, line("noise", humps, humps), table("t", [0.8, 0.2], [0.4, 0.6])]
    cuts = np.log([4, 24])
    error = (np.dot([0.8, 0.2], stats.gamma.cdf(cuts, 3)) + np.dot([0.4, 0.6], stats.gamma.sf(2 * cuts, 3))) / 2
    found = results(with_features(features, 2))["performance"]
    assert abs(found["risk"] - error) < found["risk_error"]


def test_duda_hart_and_storks_example():
    found = results(examples()["parabola"])
    (boundary,) = found["boundaries"]
    assert (boundary["kind"], boundary["equation"]) == ("parabola", "x2 = 3.514 − 1.125·x1 + 0.1875·x1²")
    separation = [found["separation"][key] for key in ("least_error", "bhattacharyya_bound", "mahalanobis_distance")]
    assert separation == pytest.approx([0.002073, 0.008191, 8 / math.sqrt(2)], abs=1e-6)


@pytest.mark.parametrize(
    ("mean", "variances", "kind"),
    [
        ([1, 1], [1, 1], "line"),
        ([0, 1], [2, 1], "parabola"),
        ([1, 0], [2, 1], "pair of lines"),
        ([1, 0], [2, 3], "ellipse"),
        ([1, 0], [2, 0.5], "hyperbola"),
        ([0, 0], [2, 0.5], "pair of lines"),
        ([0, 0], [1, 1], None),
    ],
)
@pytest.mark.parametrize("mapping", [EYE, np.array([[3e6, 1e6], [-2e-5, 4e-5]])])
def test_the_kind_and_equation_of_a_boundary(mean, variances, kind, mapping):
    normals = [([0, 0], mapping @ mapping.T), (mapping @ mean, mapping @ np.diag(variances) @ mapping.T)]
    pair = gaussian_pair(Analysis(gaussian(*itertools.starmap(multivariate_normal, normals))))
    boundary = pair.boundary(0.0)
    assert boundary.kind == (kind or "none")
    x = np.array([0.3, -1.1])
    log_ratio = stats.norm.logpdf(x).sum() - stats.norm.logpdf(x, mean, np.sqrt(variances)).sum()
    x = mapping @ x
    assert x @ boundary.quadratic @ x + boundary.linear @ x + boundary.constant == pytest.approx(log_ratio)


def test_the_chernoff_bound_by_quadrature():
    def bound(s):
        def overlap(mean, sd):
            return integrate.quad(lambda x: stats.norm.pdf(x) ** s * stats.norm.pdf(x, mean, sd) ** (1 - s), -25, 25)[0]

        return 0.3**s * 0.7 ** (1 - s) * overlap(1, 2) * overlap(2, 0.8)

    scenario = gaussian(
        multivariate_normal([0, 0], EYE),
        multivariate_normal([1, 2], np.diag([4, 0.64])),
        priors=[0.3, 0.7],
        loss=[[0, 9], [1, 0]],
    )
    found = results(scenario)["separation"]
    best = optimize.minimize_scalar(bound, bounds=(0, 1), options={"xatol": 1e-4}).fun
    assert (found["chernoff_bound"], found["bhattacharyya_bound"]) == pytest.approx((best, bound(0.5)), rel=1e-6)
    assert found["least_error"] == results(replace(scenario, loss=1 - EYE))["performance"]["risk"] < best


def test_the_steps_follow_one_test_after_another():
    text = steps_text(Analysis(examples()["two-tests"]))
    after_both = special.expit(math.log(0.05 / 0.95 * 8 * 45))
    assert "P(ill | rapid) = (0.05 × 0.8) / 0.135 = 0.2963" in text
    assert f"P(ill | rapid, lab) = (0.2963 × 0.9) / 0.2807 = {after_both:.4f}" in text


def test_no_features_decides_on_the_priors():
    assert results(with_features([], 2, priors=[0.3, 0.7]))["performance"]["risk"] == pytest.approx(0.3)


def test_sampling_finds_a_rare_class_that_is_costly_to_miss():
    pair = multivariate_normal([0, 0, 0], np.eye(3)), multivariate_normal([5, 0, 0], np.eye(3))
    found = results(gaussian(*pair, priors=[1 - 1e-8, 1e-8], loss=[[0, 1], [1e8, 0]]))["performance"]
    assert abs(found["risk"] - 2 * stats.norm.sf(2.5)) < found["risk_error"] < 1e-3


@pytest.mark.parametrize("reject", [None, cost(0.3, 0.3, 0.3), confidence(0.5)])
@pytest.mark.parametrize("far", [0, 1e3, 1e9])
@pytest.mark.parametrize("priors", [[0.25, 0.25, 0.5], [0.5, 0.5, 0]])
def test_many_cases_at_once_get_what_each_gets_alone(reject, far, priors):
    normals = [
        multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]]),
        multivariate_normal([2, 2], [[1, 0.5], [0.5, 1]]),
        multivariate_normal([far, 1], 1e-2 * EYE),
    ]
    features = [
        {"kind": "gaussian", "names": ["u", "v"], "per_class": normals},
        line("w", normal(5e8), normal(5e8 + 2), normal(5e8, 3)),
        {"kind": "table", "name": "t", "outcomes": ["a", "b"], "likelihoods": [[0.5, 0.5], [0.5, 0.5], [0, 1]]},
    ]
    scenario = with_features(features, 3, priors=priors, reject=reject)
    rows = list(itertools.product([1, 0.03, far, None], [1, -40], [5e8 + 1, 5e8 - 0.7], ["a", "b"]))
    together = bd.decide(scenario, dict(zip("uvwt", zip(*rows, strict=True), strict=True)))
    for row, posteriors, action in zip(rows, together.posteriors, together.actions, strict=True):
        alone = Analysis(replace(scenario, observation=dict(zip("uvwt", row, strict=True)))).case
        assert action == (None if alone.impossible else alone.policy.actions[alone.action])
        assert alone.impossible or posteriors == pytest.approx(alone.posteriors, rel=1e-10, abs=1e-200)
