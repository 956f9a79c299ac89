"""Rare errors in several features, against closed forms and numerical convolution."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline

pytestmark = pytest.mark.slow


def feature(name, *per_class):
    return {"kind": "distribution", "name": name, "per_class": per_class}


def normals(size, distance):
    per_class = [{"family": "normal", "mean": mean, "sd": 1} for mean in (distance / size**0.5, 0)]
    return [feature(f"x{i}", *per_class) for i in range(size)]


def scenario(features, **changes):
    given = {"classes": ["ill", "well"], "priors": [0.5, 0.5], "actions": ["say ill", "say well"], "positive": "ill"}
    return bd.Scenario(**given | {"features": features, "loss": [[0, 1], [1, 0]]} | changes)


def check_errors(problem, misses, false_alarms):
    performance = headline(Analysis(problem)).get()
    found, expected = performance.conditional[[0, 1], [1, 0]], [misses, false_alarms]
    assert found == pytest.approx(expected, rel=0.02, abs=0)
    assert (
        np.abs(found - expected) <= 1.5 * (performance.cell_errors / performance.priors[:, None])[[0, 1], [1, 0]]
    ).all()


def test_minimax_of_three_normals():
    found = bd.evaluate(scenario(normals(3, 9), loss=[[0, 5], [1, 0]]), what_if=True).to_dict()["minimax"]
    assert found["risk"] == pytest.approx(7.49134e-6, rel=0.01) and not found["needs_lottery"]
    assert found["priors"]["ill"] == pytest.approx(0.482526, abs=0.005)


def test_the_predictive_value_at_a_prior_of_one_in_a_million():
    answer = bd.evaluate(scenario(normals(3, 9), priors=[1e-6, 1 - 1e-6], loss=[[0, 1e6], [1, 0]]))
    (point,) = answer.to_dict()["operating_points"]
    assert abs(point["positive_predictive_value"] - 0.227392) < point["positive_predictive_value_error"] < 0.004
    assert "± is the sampling error" in str(answer)


@pytest.mark.parametrize(
    ("size", "distance", "prior"), [(2, 12, 0.5), (3, 12, 0.5), (10, 12, 0.5), (2, 2, 4e-5), (4, 2, 4e-5)]
)
def test_normal_errors_down_to_one_in_a_billion(size, distance, prior):
    shift = np.log((1 - prior) / prior) / distance
    problem = scenario(normals(size, distance), priors=[prior, 1 - prior])
    check_errors(problem, stats.norm.cdf(shift - distance / 2), stats.norm.sf(shift + distance / 2))


def test_gammas_and_counts():
    # With a shared shape or family, the sum is sufficient, and has a known distribution.
    gammas = [feature(f"x{i}", *({"family": "gamma", "shape": 6, "scale": s} for s in (12, 1))) for i in range(3)]
    cut = 18 * np.log(12) / (1 - 1 / 12)
    check_errors(scenario(gammas), stats.gamma.cdf(cut, 18, scale=12), stats.gamma.sf(cut, 18))
    counts = [feature(f"x{i}", *({"family": "poisson", "rate": rate} for rate in (48, 32))) for i in range(5)]
    cut = 80 / np.log(1.5) + 4
    check_errors(scenario(counts, loss=[[0, 1], [1.5**4, 0]]), stats.poisson.cdf(cut, 240), stats.poisson.sf(cut, 160))


def test_a_gaussian_with_unequal_spreads_beside_a_table():
    per_class = [{"mean": [0] * 6, "covariance": (variance * np.eye(6)).tolist()} for variance in (400, 1)]
    table = {"kind": "table", "name": "t", "outcomes": ["+", "-"], "likelihoods": [[0.8, 0.2], [0.3, 0.7]]}
    cuts = (6 * np.log(400) - 2 * np.log([0.8 / 0.3, 0.2 / 0.7])) / (1 - 1 / 400)
    problem = scenario([{"kind": "gaussian", "names": list("abcdef"), "per_class": per_class}, table])
    check_errors(problem, stats.chi2.cdf(cuts / 400, 6) @ [0.8, 0.2], stats.chi2.sf(cuts, 6) @ [0.3, 0.7])


@pytest.mark.parametrize(("distance", "rate"), [(9, 1e-8), (11.7, 1e-9)])
def test_a_limit_on_a_very_rare_error(distance, rate):
    problem = replace(scenario(normals(3, distance)), limits=[{"on": "misses", "of": "ill", "rate": rate}])
    check = bd.evaluate(problem).to_dict()
    assert check["limits"][0]["met"] and check["limits"][0]["reached"] == pytest.approx(rate, rel=0.02, abs=0)
    assert 2 * check["performance"]["confusion"]["well"]["say ill"] == pytest.approx(
        stats.norm.sf(distance + stats.norm.ppf(rate)), rel=0.03, abs=0
    )


def test_draws_that_land_on_a_pole_keep_their_weight():
    shapes, random = [(0.5, 0.3), (2, 2)], np.random.default_rng(0)
    features = [feature(f"x{i}", *({"family": "beta", "a": a, "b": b} for a, b in shapes)) for i in range(3)]
    errors = []
    for k, own in enumerate(shapes):
        x = random.beta(*own, (3, 400_000)).clip(1e-15, 1 - 1e-15)
        log_ratio = (stats.beta.logpdf(x, *shapes[0]) - stats.beta.logpdf(x, *shapes[1])).sum(axis=0)
        errors.append(np.mean((log_ratio > 0) == k))
    assert headline(Analysis(scenario(features))).get().risk == pytest.approx(np.mean(errors), abs=0.001)
