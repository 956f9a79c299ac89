"""The quick routes for large models, each against a closed form or SciPy."""

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.model.likelihoods.bounded import Beta
from bayesdec_gui.model.likelihoods.continuous import Normal, StudentT
from bayesdec_gui.model.likelihoods.counts import Binomial, NegativeBinomial, Poisson
from bayesdec_gui.model.likelihoods.features import log_densities
from bayesdec_gui.model.likelihoods.positive import Gamma
from bayesdec_gui.model.likelihoods.quick_quantiles import many_quantiles
from bayesdec_gui.util.quasi_random import ShiftedSobol


def performance(features, classes=2, priors=None, **more):
    names = [f"c{k}" for k in range(classes)]
    scenario = bd.Scenario(
        classes=names,
        priors=priors or [1 / classes] * classes,
        features=features,
        actions=[f"say {name}" for name in names],
        loss=1 - np.eye(classes),
        **more,
    )
    return bd.evaluate(scenario).to_dict()["performance"]


def normals(name, *means):
    return {
        "kind": "distribution",
        "name": name,
        "per_class": [{"family": "normal", "mean": m, "sd": 1} for m in means],
    }


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Gamma(3, 2), stats.gamma(3, scale=2)),
        (Gamma(0.05, 1), stats.gamma(0.05)),
        (Beta(2, 0.9), stats.beta(2, 0.9)),
        (StudentT(df=3, location=1, scale=2), stats.t(3, 1, 2)),
    ],
)
def test_many_quantiles_have_the_right_probabilities(ours, theirs):
    scores = np.linspace(-5, 5, 3001)
    assert theirs.cdf(many_quantiles(ours, scores)) == pytest.approx(stats.norm.cdf(scores), abs=3e-8)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Poisson(3.0), stats.poisson(3)),
        (Poisson(1e7), stats.poisson(1e7)),
        (Binomial(40.0, 0.9), stats.binom(40, 0.9)),
        (Binomial(7.0, 1.0), stats.binom(7, 1)),
        (NegativeBinomial(100.0, 0.05), stats.nbinom(0.05, 0.05 / 100.05)),
    ],
)
def test_many_quantiles_of_counts_are_exact(ours, theirs):
    scores = np.linspace(-4.4, 4.4, 600)
    assert many_quantiles(ours, scores).tolist() == theirs.ppf(stats.norm.cdf(scores)).tolist()


def test_shifted_sobol_sets_are_evenly_spread_and_their_errors_uncorrelated():
    sets = np.array([[ShiftedSobol(2, [seed]).uniforms(number, 64) for number in (0, 1)] for seed in range(400)])
    assert (np.sort(np.floor(sets * 64)) == np.arange(64)).all()
    errors = ((sets**2).sum(axis=2) < 1).mean(axis=2) - np.pi / 4
    assert abs(errors.mean()) < 0.003
    assert abs(np.corrcoef(errors.T)[0, 1]) < 0.15


def test_many_normals_at_once():
    means, sds, x = np.arange(20.0), np.linspace(0.1, 3, 20), np.linspace(-50, 50, 11)
    found = log_densities(list(map(Normal, means.tolist(), sds.tolist())), x)
    assert found == pytest.approx(stats.norm.logpdf(x, means[:, None], sds[:, None]))


@pytest.mark.parametrize("count", [40, 1000])
def test_many_normal_features_err_as_their_total_distance_says(count):
    found = performance([normals(f"x{j}", 0, 0.1) for j in range(count)])
    assert abs(found["risk"] - stats.norm.cdf(-0.1 * count**0.5 / 2)) <= found["risk_error"] < 1e-3


def test_many_alike_tests_err_as_a_majority_vote():
    test = {"kind": "table", "outcomes": ["+", "-"], "likelihoods": [[0.6, 0.4], [0.4, 0.6]]}
    found = performance([test | {"name": f"t{j}"} for j in range(101)])
    assert abs(found["risk"] - stats.binom.cdf(50, 101, 0.6)) <= found["risk_error"] + 1e-12 < 1e-3


@pytest.mark.slow
@pytest.mark.parametrize(("side", "method"), [(5, "integration"), (9, "quasi-Monte Carlo")])
def test_a_grid_of_classes_errs_as_its_rows_and_columns_do(side, method):
    x, y = 3.0 * np.indices((side, side)).reshape(2, -1)
    found = performance([normals("x", *x), normals("y", *y)], side**2)
    right_along_one = 1 - 2 * stats.norm.cdf(-1.5) * (side - 1) / side
    assert found["method"] == method
    assert abs(found["risk"] - (1 - right_along_one**2)) <= found["risk_error"] + 1e-9 < 1e-3


def test_kept_draws_serve_other_priors():
    features = [normals(name, 0, 1) for name in "xyz"]
    for prior in (0.5, 0.1):
        found, distance, shift = performance(features, priors=[prior, 1 - prior]), 3**0.5, np.log(prior / (1 - prior))
        right = [prior, 1 - prior] @ stats.norm.cdf(-distance / 2 + np.array([-shift, shift]) / distance)
        assert abs(found["risk"] - right) <= found["risk_error"] < 1e-3


def confusion(found):
    return np.array([list(row.values()) for row in found["confusion"].values()])


def alike(count, first, second):
    return [{"kind": "distribution", "name": f"x{j}", "per_class": [first, second]} for j in range(count)]


def test_a_limit_holds_on_many_counts_whose_cases_share_their_ratios():
    features = alike(12, {"family": "poisson", "rate": 3}, {"family": "poisson", "rate": 4})
    for rate in (0.08, 0.075):
        found = performance(features, limits=[{"on": "misses", "of": "c1", "rate": rate}])
        # The rule is a cut on the total, which is Poisson with a mean of 48 in the second class.
        misses = stats.poisson.cdf(np.arange(60), 48)
        assert 2 * confusion(found)[1, 0] == pytest.approx(misses[misses <= rate][-1], abs=1e-9)


def test_ties_between_many_uniforms_go_to_the_first_action():
    found = performance(alike(12, *({"family": "uniform", "low": low, "high": low + 1} for low in (0, 0.05))))
    tied = 0.95**12 / 2
    assert np.abs(confusion(found) - [[0.5, 0], [tied, 0.5 - tied]]).max() <= found["probability_error"] < 2e-3


def test_ties_between_many_counts_go_to_the_first_action():
    coins = alike(40, *({"family": "binomial", "n": 1, "p": p} for p in (0.7, 0.3)))
    found = confusion(performance([*coins, normals("noise", 0, 0)]))
    assert [found[0, 1], found[1, 0]] == pytest.approx(
        [stats.binom.cdf(19, 40, 0.7) / 2, stats.binom.sf(19, 40, 0.3) / 2]
    )
