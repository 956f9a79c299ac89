"""The confusion matrix of two normal classes in the plane, against closed forms and the general integration."""

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.evaluation.performance.integration import integrate
from bayesdec_gui.evaluation.performance.two_gaussians import of_two_gaussians
from bayesdec_gui.util.progress import ignore_progress


def plane_of(means, covariances, **keys):
    per_class = [
        {"mean": list(map(float, mean)), "covariance": np.asarray(covariance, float).tolist()}
        for mean, covariance in zip(means, covariances, strict=True)
    ]
    feature = {"kind": "gaussian", "names": ["x", "y"], "per_class": per_class}
    keys = {"priors": [0.5, 0.5], "actions": ["a", "b"], "loss": [[0, 1], [1, 0]]} | keys
    analysis = Analysis(bd.Scenario(classes=["A", "B"], features=[feature], **keys))
    return analysis.rule.holding({}).plane("x", "y"), analysis.losses


@pytest.mark.parametrize("distance", [0.1, 2, 12])
def test_a_shared_covariance_gives_the_normal_tail(distance):
    covariance = np.array([[4.0, 1.5], [1.5, 1.0]])
    gap = np.linalg.cholesky(covariance) @ [0.6, 0.8] * distance
    found = of_two_gaussians(*plane_of([[3, 4], np.add(gap, [3, 4])], [covariance] * 2)).confusion
    assert [found[0, 1], found[1, 0]] == pytest.approx([stats.norm.sf(distance / 2) / 2] * 2, rel=1e-7, abs=0)


def test_a_circle_gives_the_chi_squared_tail():
    squared_radius = 8 / 3 * np.log(4)
    found = of_two_gaussians(*plane_of([[1, 1]] * 2, [np.eye(2), 4 * np.eye(2)])).confusion
    wanted = [stats.chi2.sf(squared_radius, 2), stats.chi2.cdf(squared_radius / 4, 2)]
    assert [2 * found[0, 1], 2 * found[1, 0]] == pytest.approx(wanted, rel=1e-9)


def test_an_action_that_is_never_worse_gets_every_case():
    found = of_two_gaussians(*plane_of([[0, 0], [1, 2]], [np.eye(2), 2 * np.eye(2)], loss=[[1, 0], [2, 0]]))
    assert found.confusion == pytest.approx(np.array([[0, 0.5], [0, 0.5]]))


def random_plane(seed):
    random = np.random.default_rng(seed)
    factors, units = random.normal(size=(2, 2, 2)), 10 ** random.uniform(-3, 3, 2)
    covariances = [(each @ each.T + 0.05 * np.eye(2)) * np.outer(units, units) for each in factors]
    reject = [None, {"rule": "cost", "costs": [0.2, 0.3]}, {"rule": "confidence", "level": 0.85}][seed % 3]
    prior, loss = random.uniform(0.02, 0.98), [[0, random.uniform(0.5, 5)], [random.uniform(0.5, 5), 0]]
    means = random.normal(size=(2, 2)) * units * random.choice([0.3, 1, 4])
    return plane_of(means, covariances, priors=[prior, 1 - prior], loss=loss, reject=reject)


@pytest.mark.parametrize("seed", range(6))
def test_random_classes_agree_with_the_general_integration(seed):
    plane, losses = random_plane(seed)
    found, wanted = of_two_gaussians(plane, losses), integrate(plane, losses, ignore_progress)
    assert np.abs(found.confusion - wanted.confusion).max() <= found.error + wanted.error
    assert found.confusion == pytest.approx(wanted.confusion, rel=1e-3, abs=1e-11)
