"""The sampler and the other quick routes of `evaluate`, each against a plain method or SciPy."""

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.stats import qmc

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.evaluation.performance import integration, sampling
from bayesdec_gui.evaluation.performance.envelope import Envelope
from bayesdec_gui.evaluation.performance.methods import method_for
from bayesdec_gui.evaluation.performance.sampler import sampler_of
from bayesdec_gui.evaluation.performance.tallying import Tally
from bayesdec_gui.model.likelihoods.counts import Binomial, NegativeBinomial, Poisson
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.util import quasi_random
from bayesdec_gui.util.games import bounds_on_value
from bayesdec_gui.util.progress import ignore_progress
from problems import confidence, cost, gaussian, normal, on_a_line, random_scenario, with_features


@pytest.fixture
def few_points(monkeypatch):
    monkeypatch.setattr(sampling, "_POINTS", 2**11)


def sampled(scenario):
    rule = Analysis(scenario).rule
    return sampling.by_sampling(rule.model, rule.policy, rule.policy.losses, ignore_progress)


def random_normals(seed, classes, size=2, spread=8):
    random = np.random.default_rng(seed)
    roots = np.eye(size) + 0.3 * random.normal(size=(classes, size, size))
    return [{"mean": random.uniform(0, spread, size), "covariance": root @ root.T} for root in roots]


def test_sobol_digits_are_scipys():
    theirs = qmc.Sobol(40, scramble=False).random(256) * 2**quasi_random.SOBOL_BITS
    assert sorted(quasi_random.sobol_digits(40, 256).T.tolist()) == sorted(theirs.tolist())
    assert (quasi_random._directions(40) == quasi_random._directions_from_points(40)).all()


@pytest.mark.parametrize(
    "scenario",
    [
        *map(random_scenario, (1, 4)),
        on_a_line(*({"family": "gamma", "shape": shape, "scale": 1} for shape in (0.02, 0.3))),
        on_a_line(*({"family": "beta", "a": 0.5, "b": b} for b in (0.4, 2))),
        on_a_line(*({"family": "student_t", "df": df, "location": 1, "scale": 1} for df in (0.3, 2))),
        on_a_line(*({"family": "negative_binomial", "mean": mean, "shape": 0.05} for mean in (3000, 30))),
        on_a_line({"family": "formula", "density": "abs(x - 1) * exp(-x)", "low": 0}, normal(1)),
    ],
)
def test_sampling_one_number_agrees_with_its_exact_thresholds(scenario, few_points):
    found = sampled(scenario)
    assert (np.abs(found.confusion - Analysis(scenario).rule.axis.confusion) <= 1.5 * found.cell_errors).all()
    assert found.error < 2e-3


def test_sampling_mixtures_of_gaussians_agrees_with_integration(few_points):
    a, b, c, d = random_normals(0, 4, spread=4)
    classes = [{"family": "mixture", "weights": [0.3, 0.7], "components": pair} for pair in ((a, b), (c, d))]
    feature = {"kind": "gaussian", "names": ["x", "y"], "per_class": classes}
    rule = Analysis(scenario := with_features([feature], 2)).rule
    found, integrated = sampled(scenario), method_for(rule).run(rule.policy.losses, ignore_progress)
    assert np.abs(found.confusion - integrated.confusion).max() <= found.error < 2e-3


def beside_a_stranger(mean, sd):
    """Two normals 2 apart, and a third that is all but never taken for them, in three correlated variables."""
    mixing = np.array([[1, 0.5, 0.2], [0, 1, 0.7], [0, 0, 1]])
    return gaussian(
        *(
            {"mean": mixing @ [m, 0, 0], "covariance": mixing @ np.diag([s * s, 1, 1]) @ mixing.T}
            for m, s in ((0, 1), (2, 1), (mean, sd))
        )
    )


@pytest.mark.parametrize(("mean", "sd"), [(0, 1e8), (0, 1e20), (1e20, 1e10)])
def test_a_class_on_another_scale_leaves_the_errors_of_the_rest_alone(mean, sd, few_points):
    found = sampled(beside_a_stranger(mean, sd))
    assert 1 - np.trace(found.confusion) == pytest.approx(2 / 3 * stats.norm.cdf(-1), abs=5e-4)


def many_classes(count, **changes):
    per_class = random_normals(1, count // 2, size=3) * 2  # each has a twin, with which it ties everywhere
    feature = {"kind": "gaussian", "names": list("xyz"), "per_class": per_class}
    return with_features([feature], count, classes=[f"c{k}" for k in range(count)], **changes)


@pytest.mark.parametrize(
    "scenario",
    [
        many_classes(44),
        many_classes(6, reject=confidence(0.5), priors=[0.2, 0.1, 0.1, 0.2, 0.3, 0.1]),
        many_classes(4, reject=cost(0.5, 0.5, 0.5, 0.5)),
        gaussian(*random_normals(2, 3, size=4, spread=1e5), priors=[1e-40, 0.5, 0.5]),
        gaussian(*random_normals(3, 12, size=6, spread=2), loss=1e9 - np.eye(12)),
    ],
)
def test_single_precision_gives_each_draw_the_policys_own_action(scenario):
    rule = Analysis(scenario).rule
    sampler, tally = (
        sampler_of(rule.model.features, len(scenario.classes)),
        Tally(rule.policy, np.array(scenario.priors)),
    )
    repeat = sampler.repeat(sampler.layout(np.full(sampler.classes + sampler.tilts, 64)), 1)
    actions = np.concatenate([tally.actions(repeat, each) for each in repeat.weighed()])
    logs = repeat.log_likelihoods(np.arange(len(actions)))
    assert (actions == rule.policy.choose(bayes_update(rule.model.log_priors[:, None], logs))).all()


def test_the_likeliest_class_is_tallied_alike_alone_and_beside_another_rule(few_points, monkeypatch):
    monkeypatch.setattr("bayesdec_gui.evaluation.performance.sampler._LEAST_POINTS", 16)
    alone = sampled(many_classes(44))
    sampled(many_classes(44, loss=np.random.default_rng(0).random((44, 44))))
    assert (sampled(many_classes(44)).confusion == alone.confusion).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_envelope_has_the_regions_that_a_search_finds(seed):
    random, per_class = np.random.default_rng(seed), random_normals(seed, 9)
    if seed == 0:  # straight boundaries, which meet four at a time
        per_class = [{"mean": [k // 3 + k % 3, k // 3 - k % 3], "covariance": np.eye(2)} for k in range(9)]
    stakes = random.uniform(1, 3, (9, 1)) if seed else 1
    plane = Analysis(gaussian(*per_class, loss=stakes * (1 - np.eye(9)))).rule.holding({}).plane("x1", "x2")
    x, terms = random.uniform(-3, 11, 20), [each for (each,) in plane.terms]
    traced, (searched,) = Envelope.of(plane).segments(x), integration._scanned_segments(plane, terms, x)

    def shares(found, term):
        lift = term.y_shift(x[found.line])
        return np.bincount(9 * found.line + found.action, term.y_density.mass(found.low - lift, found.high - lift), 180)

    for term in terms:
        assert shares(traced, term) == pytest.approx(shares(searched, term), abs=1e-9)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Poisson(0.2), stats.poisson(0.2)),
        (Poisson(270.0), stats.poisson(270)),
        (Poisson(3e4), stats.poisson(3e4)),
        (Binomial(500.0, 0.99), stats.binom(500, 0.99)),
        (Binomial(6.0, 0.0), stats.binom(6, 0)),
        (NegativeBinomial(900.0, 0.4), stats.nbinom(0.4, 0.4 / 900.4)),
    ],
)
def test_a_few_quantiles_of_counts_are_exact(ours, theirs):
    scores = np.linspace(-5, 5, 40)
    assert ours.quantiles(scores).tolist() == theirs.ppf(stats.norm.cdf(scores)).tolist()


def test_rough_quantiles_span_a_narrow_count_whose_guessed_total_is_1_by_chance():
    rate, scores = 1010047.9244, np.array([-6.0, 0.0, 6.0])
    assert Poisson(rate).rough_quantiles(scores) == pytest.approx(rate + scores * rate**0.5, abs=10)


def test_a_games_bounds_meet_at_the_value_of_its_linear_program():
    for rows, columns in ((3, 1), (3, 29), (12, 5), (40, 29)):
        table = np.random.default_rng(rows).uniform(-1, 1, (rows, columns))
        best = optimize.linprog(-np.ones(rows), table.T + 2, np.ones(columns))
        assert bounds_on_value(table) == pytest.approx([-1 / best.fun - 2] * 2, abs=1e-9)
