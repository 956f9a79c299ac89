"""The short cuts for many classes along a line, held against Bayes' formula written out."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Curve
from bayesdec_gui.rules import policy
from problems import confidence, normal

CLASSES = 60


def in_a_row(seed):
    """Normal classes in no order, some far apart, under zero-one or random losses and each kind of reject option."""
    rng, names = np.random.default_rng(seed), [f"c{k}" for k in range(CLASSES)]
    means = rng.permutation(rng.uniform(1, 25 if seed == 3 else 4, CLASSES).cumsum())
    sds, loss = rng.uniform(0.7, 1.3, CLASSES), 1 - np.eye(CLASSES)
    scenario = bd.Scenario(
        classes=names,
        priors=rng.dirichlet(np.full(CLASSES, 3.0)),
        features=[{"kind": "distribution", "name": "x", "per_class": list(map(normal, means, sds))}],
        actions=names,
        loss=loss * rng.uniform(0.5, 3, loss.shape) if seed % 2 else loss,
        reject=[{"rule": "cost", "costs": [0.3] * CLASSES}, None, confidence(0.7), None][seed],
    )
    return scenario, stats.norm(means[:, None], sds[:, None])


def posteriors(scenario, normals, x):
    return special.softmax(np.log(scenario.priors)[:, None] + normals.logpdf(x), axis=0)


def best_actions(scenario, normals, x):
    chances = posteriors(scenario, normals, x)
    risks = np.array(scenario.loss).T @ chances
    if scenario.reject is None:
        return risks.argmin(axis=0)
    # Under zero-one losses, a cost of 0.3 and a confidence of 0.7 reject the same cases.
    return np.where(chances.max(axis=0) < 0.7, CLASSES, risks.argmin(axis=0))


@pytest.mark.parametrize("seed", range(4))
def test_regions_and_their_masses(seed):
    scenario, normals = in_a_row(seed)
    line = Analysis(scenario).line
    cuts, actions = np.array([each.at for each in line.thresholds]), np.array([each.action for each in line.regions])
    x = np.concatenate([np.linspace(*line.central_range, 3000), cuts - 1e-8, cuts + 1e-8])
    assert len(cuts) > 40 and (actions[cuts.searchsorted(x)] == best_actions(scenario, normals, x)).all()
    masses = np.array(scenario.priors)[:, None] * np.diff(normals.cdf([-np.inf, *cuts, np.inf]))
    np.testing.assert_allclose(np.array([each.joint for each in line.regions]).T, masses, atol=1e-15)


@pytest.mark.parametrize("seed", range(4))
def test_leaving_out_unlikely_classes_changes_no_gap(seed, monkeypatch):
    line = Analysis(in_a_row(seed)[0]).line
    belief = line.belief(line.scan)
    chosen, gaps = line.policy.choices_and_gaps(belief)
    monkeypatch.setattr(policy, "rows_above", lambda *_: slice(None))
    assert (chosen == line.policy.choose(belief)).all()
    np.testing.assert_allclose(gaps, line.policy.gaps(belief), rtol=1e-13, atol=1e-12)


def test_curves_after_an_edit_are_true_and_as_if_drawn_afresh():
    (before, normals), figure = in_a_row(1), Figure(("joint", "posterior", "risk"))
    charts(first := Analysis(before), figure)
    scenario = replace(before, priors=before.priors[::-1])
    edited, fresh = charts(Analysis(scenario, previous=first), figure), charts(Analysis(scenario), figure)

    def truth(name, x):
        if name == "joint":
            return np.array(scenario.priors)[:, None] * normals.pdf(x)
        chances = posteriors(scenario, normals, x)
        return chances if name == "posterior" else np.array(scenario.loss).T @ chances

    for name, chart in edited.items():
        curves, others = ([m for m in each.marks if isinstance(m, Curve) and m.key] for each in (chart, fresh[name]))
        x, y = curves[0].x, np.array([each.y for each in curves])
        assert np.array_equal(x, others[0].x)
        np.testing.assert_allclose(y, truth(name, x), rtol=1e-9, atol=1e-250)
        # Halfway along, each chord is within a pixel of its curve, on a plot of 2000 × 400.
        across, up = 2000 / np.ptp(chart.x_range), 400 / np.ptp(chart.y_range)
        error = up * np.abs((y[:, 1:] + y[:, :-1]) / 2 - truth(name, (x[1:] + x[:-1]) / 2))
        assert (error / np.hypot(1, up * np.diff(y) / (across * np.diff(x)))).max() < 1
