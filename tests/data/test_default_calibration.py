"""The default calibration is smooth, rising and never certain, and is skipped for more classes if it does not help."""

import numpy as np
import pytest
from scipy import special, stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.util.ranking import SortedValues

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TRANSFORMS = {"logit": lambda z: z, "lognormal": np.exp, "probability": special.expit, "far from 0": lambda z: 1e9 + z}


def study(size, seed, shift=1.5):
    y = np.repeat([0, 1], size)
    return y, np.random.default_rng(seed).normal(shift * y)


def posteriors(scenario, x):
    return bd.decide(scenario, {"x": x}).posteriors[:, 1]


@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_it_finds_the_true_likelihood_ratio_on_any_scale(transform):
    y, z = study(20_000, 0)
    grid = np.linspace(-1.5, 3, 19)
    found = special.logit(posteriors(bd.scores({"y": y, "x": transform(z)}, "y", "x", 1), transform(grid)))
    assert found == pytest.approx(1.5 * grid - 1.5**2 / 2, abs=0.15)


def test_the_scores_are_sorted_once_from_the_table_to_the_cuts(monkeypatch):
    sizes, sort = [], SortedValues.of
    monkeypatch.setattr(SortedValues, "of", lambda values, *rest: sizes.append(len(values)) or sort(values, *rest))
    y, x = study(500, 0)
    assert Analysis(bd.scores({"y": y, "x": x}, "y", "x", 1)).line.thresholds
    assert sizes == [500, 500]


@pytest.mark.parametrize("centre", [-6, 6])
def test_the_posteriors_of_many_cases_add_up_to_the_count_of_the_rare_class(centre):
    """A logistic regression's do so exactly. Straight pieces through too few knots would all lie to one side of it."""
    random = np.random.default_rng(0)
    x = special.expit(random.normal(centre, 2.2, 200_000))
    y = 1 * (random.random(len(x)) < x)
    found = posteriors(bd.scores({"y": y, "x": x}, "y", "x", 1), x)
    assert abs(found.sum() - y.sum()) < 0.5 * np.bincount(y).min() ** 0.5


@pytest.mark.parametrize("seed", range(40))
def test_it_rises_is_never_certain_and_has_exact_cuts(seed):
    random = np.random.default_rng(seed)
    y, z = study(random.choice([1, 3, 40, 500]), seed, shift=random.choice([-1, 0, 1.5, 20]))
    x = list(TRANSFORMS.values())[seed % 4](z.round(random.choice([0, 1, 9]))) * (sign := -1 if seed % 5 == 0 else 1)
    scenario = bd.scores({"y": y, "x": x}, "y", "x", 1, lower=sign < 0, loss=[[0, 1], [random.uniform(0.5, 2), 0]])
    p = posteriors(scenario, sign * np.sort([-1e90, 1e90, *(sign * x)]))
    assert (np.diff(p) >= 0).all() and p[0] > 1e-6 and p[-1] < 1 - 1e-6
    for cut in bd.evaluate(scenario).to_dict().get("thresholds", []):
        risks = bd.decide(scenario, {"x": [cut["at"]]}).risks[0]
        assert risks[0] == pytest.approx(risks[1], rel=1e-5)


def test_from_few_cases_it_costs_little_more_than_the_bayes_risk():
    priors, loss, grid = np.array([0.92, 0.08]), np.array([[0, 1, 5], [20, 1, 0]]), np.linspace(-6, 8, 701)
    costs = loss.T @ (priors[:, None] * stats.norm.pdf(grid, [[0], [1.5]]))
    ratios = []
    for seed in range(30):
        y, z = study(40, seed)
        scenario = bd.scores({"y": y, "x": np.exp(z)}, "y", "x", 1, priors=priors, loss=loss, actions=list("abc"))
        actions = bd.decide(scenario, {"x": np.exp(grid)}).risks.argmin(axis=1)
        ratios.append(costs[actions, np.arange(len(grid))].sum() / costs.min(axis=0).sum())
    assert np.mean(ratios) < 1.034


def test_a_huge_payment_with_a_low_score_is_not_approved_on_the_word_of_few_cases():
    y, z = study(40, 0, shift=4)
    rows = {"y": y, "x": special.expit(z - 2), "amount": np.full(80, 100.0)}
    decision = {"priors": [0.995, 0.005], "actions": ["approve", "review"], "loss": [[0, 2], ["amount", 2]]}
    scenario = bd.scores(rows, "y", "x", 1, **decision)
    assert bd.decide(scenario, {"x": [0, 0], "amount": [100, 5e6]}).actions.tolist() == ["approve", "review"]


@pytest.mark.parametrize(("temperature", "size", "method"), [(3, 600, "temperature"), (1, 120, None)])
def test_more_classes_are_calibrated_if_that_helps(temperature, size, method):
    random = np.random.default_rng(0)
    y = np.arange(size) % 6
    logits = 2 * random.normal(2 * np.eye(6)[y])  # the true log-likelihoods, but for a shared term
    scenario = bd.scores({"y": y, **{str(k): temperature * logits[:, k] for k in range(6)}}, "y")
    calibration = scenario.to_dict()["features"][0].get("calibration", {})
    assert calibration.get("method") == method and "cross-validated log loss" in scenario.notes
    assert calibration.get("temperature", 1) == pytest.approx(temperature, rel=0.15)


def test_weighted_rows_choose_a_calibration_as_repeated_ones_do():
    random = np.random.default_rng(0)
    y, counts = np.arange(30) % 3, random.integers(1, 9, 30)
    rows = {"y": y, **{str(k): 6 * random.normal(y == k) for k in range(3)}}
    order = random.permutation(np.repeat(np.arange(30), counts))
    repeated = bd.scores({name: each[order] for name, each in rows.items()}, "y")
    assert "log loss" in repeated.notes and repeated.notes in bd.scores(rows | {"n": counts}, "y", weight="n").notes


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_probability_of_zero_is_calibrated_alike_as_a_logarithm():
    y = np.arange(300) % 3
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], 300) + 0.3 * np.eye(3)[y]
    shares[::7, 0] = 0
    shares /= shares.sum(axis=1, keepdims=True)
    posteriors = []
    for values in (shares, special.xlogy(1, shares)):
        cases = {str(k): values[:, k] for k in range(3)}
        posteriors.append(bd.decide(bd.scores({"y": y, **cases}, "y"), cases).posteriors)
    assert posteriors[0].min() > 0 and posteriors[1] == pytest.approx(posteriors[0], abs=1e-6)
