"""The regions of a line, held against a quadrature of the densities and against `decide`."""

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.model.scenario import variables
from problems import COUNTS, DENSITIES, OTHER_DENSITIES, cuts, normal, random_density, with_features

CONTINUOUS = sorted({*DENSITIES, *OTHER_DENSITIES})
REPEATABLE = ["normal", "lognormal", "exponential", "rayleigh", "poisson"]
KINDS = [*CONTINUOUS, *COUNTS, "mixture", "gumbel", "flat at 0", "flat inside", *(f"{n} repeated" for n in REPEATABLE)]


def formula(density, low=None, high=None):
    return {"family": "formula", "density": density, "low": low, "high": high}


def pair(first, second, repeats=1, priors=(0.4, 0.6)):
    feature = {"kind": "distribution", "name": "x", "per_class": [first, second], "repeats": repeats}
    return with_features([feature], 2, priors=priors)


def member(rng, kind):
    """The three typed shapes fall so fast that their logarithms lose every digit, or reach the floor."""
    match kind:
        case "mixture":
            parts = [random_density(rng, str(each)) for each in rng.choice(DENSITIES, 2)]
            return {"family": "mixture", "weights": [0.7, 0.3], "components": parts}
        case "gumbel":
            z = f"({rng.choice([1, 1, -1, 2])} * (x - {rng.uniform(0, 3):.2f}))"
            return formula(f"exp(-{z} - exp(-{z}))")
        case "flat at 0":
            return formula(f"x^{rng.uniform(0, 4):.2f} * exp(-{rng.choice([1, 1, 2])} / x)", 0, 1)
        case "flat inside":
            return formula(f"exp({rng.uniform(-2, 2):.2f} * x - 1 / x^2)", -1, 2)
    return random_density(rng, kind)


def random_pair(rng, kind):
    share, name = rng.uniform(0.1, 0.9), kind.removesuffix(" repeated")
    rival = name if name != kind or rng.random() < 0.6 else str(rng.choice(COUNTS if name in COUNTS else CONTINUOUS))
    repeats = 1 if name == kind else int(rng.integers(2, 40))
    scenario = pair(member(rng, name), member(rng, rival), repeats, (share, 1 - share))
    return scenario if len(variables(scenario)) == 1 else random_pair(rng, kind)  # a sample with no statistic


def quadrature(densities):
    """Points and weights: every count, or Gauss's two points between close quantiles, edges and corners."""
    parts = [part for each in densities for _, part in each.parts]
    knots = np.concatenate([part.quantiles(np.linspace(-6, 6, 601)) for part in parts])
    if densities[0].counts:
        return (x := np.arange(knots.max() + 1)), np.ones(len(x))
    knots = np.union1d(knots, [at for part in parts for at in (*part.support, *part.kinks) if np.isfinite(at)])
    knots = np.interp(np.arange(4 * len(knots) - 3) / 4, np.arange(len(knots)), knots)
    middles, halves = (knots[1:] + knots[:-1]) / 2, np.diff(knots) / 2
    return np.append(middles - halves / 3**0.5, middles + halves / 3**0.5), np.tile(halves, 2)


def check_regions(scenario):
    line = Analysis(scenario).line
    x, weights = quadrature(line.densities)
    logs = np.log(scenario.priors)[:, None] + [each.log_density(x) for each in line.densities]
    risk = sum(region.joint[1 - region.action] for region in line.regions)
    assert risk == pytest.approx(np.exp(logs.min(axis=0).clip(max=600)) @ weights, rel=1e-3, abs=1e-7)
    with np.errstate(invalid="ignore"):
        x = x[(np.abs(logs[0] - logs[1]) > 1e-3) & (logs.max(axis=0) > -1e6)][::7]
    inside = [(x > region.low) & (x < region.high) for region in line.regions]
    found = np.select(inside, [region.action for region in line.regions], -1)
    decided = bd.decide(scenario, {variables(scenario)[0].name: x[found >= 0]}).actions
    assert [scenario.actions[each] for each in found[found >= 0]] == list(decided)
    assert np.isin(x[found < 0], [(region.low, region.high) for region in line.regions]).all()


@pytest.mark.parametrize("kind", KINDS)
def test_regions_have_the_least_risk_and_follow_decide(kind):
    rng = np.random.default_rng(list(kind.encode()))
    for _ in range(2):
        check_regions(random_pair(rng, kind))


GUMBELS = formula("exp(-x - exp(-x))"), formula("exp(-(x - 1) - exp(-(x - 1)))")


@pytest.mark.parametrize("flip", [1, -1])
def test_a_threshold_is_kept_and_none_is_made_where_log_densities_lose_their_digits(flip):
    priors = (0.4, 0.6)[::flip]
    assert cuts(pair(*GUMBELS[::flip], priors=priors)) == pytest.approx([np.log((np.e - 1) / (1 + np.log(1.5)))])
    x = np.linspace(1e-3, 1, 20_001)
    ratio = np.trapezoid(x**2 * np.exp(-1 / x), x) / np.trapezoid(np.exp(-1 / x), x)
    flat = formula("exp(-1/x)", 0, 1), formula("x^2 * exp(-1/x)", 0, 1)
    assert cuts(pair(*flat[::flip], priors=priors)) == pytest.approx([np.sqrt(ratio / 1.5)])


@pytest.mark.parametrize("at", [-0.02, 0.02])
def test_a_threshold_is_exact_between_a_clear_point_and_a_lost_one(at):
    shapes = [formula(f"exp({slope} * x - 1 / x^2)", -1, 2) for slope in (-0.13, -0.87)]
    x = np.linspace(-1, 2, 20_000)
    first, second = (np.trapezoid(np.exp(slope * x - 1 / x**2), x) for slope in (-0.13, -0.87))
    odds = first / second * np.exp(-0.74 * at)
    assert cuts(pair(*shapes, priors=(odds / (1 + odds), 1 / (1 + odds)))) == pytest.approx([at], abs=1e-6)


@pytest.mark.parametrize("n", [7, 10])
def test_repeated_normals_of_unequal_spread_have_their_one_threshold(n):
    # The log likelihood ratio is 3/8 · Σ(x + 1/3)² − n (1/6 + ln 2).
    cut = (n * (1 / 6 + np.log(2)) - np.log(1.5)) * 8 / 3
    error = 0.4 * stats.ncx2.sf(cut, n, n / 9) + 0.6 * stats.ncx2.cdf(cut / 4, n, 4 * n / 9)
    scenario = pair(normal(0), {"family": "normal", "mean": 1, "sd": 2}, n)
    assert cuts(scenario) == pytest.approx([cut / n])
    assert bd.evaluate(scenario).to_dict()["performance"]["risk"] == pytest.approx(error)


def test_exported_code_follows_decide_between_two_gumbels(tmp_path):
    scenario, x = pair(*GUMBELS), [-30.0, -5.0, -1.0, 0.1, 0.3, 40.0]
    bd.rule(scenario, path := tmp_path / "rule.py")
    exec(path.read_text("utf-8"), module := {})
    assert [module["decide"](x=each) for each in x] == list(bd.decide(scenario, {"x": x}).actions)
