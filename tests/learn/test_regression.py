"""Against scikit-learn, a conjugate posterior and quadrature."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

import bayesdec_gui as bd
from bayesdec_gui.files.examples import examples

RANDOM = np.random.default_rng(3)
X = RANDOM.normal([5, -200], [1, 30], (25, 2))
Y = X @ [1.5, 0.02] + RANDOM.normal(0, 0.5, 25)
LABELS = np.where(RANDOM.random(25) < special.expit(X[:, 0] - 5), "yes", "no")
INPUTS = {"u": X[:, 0], "v": X[:, 1]}


def column(found, key):
    return np.array([row[key] for row in found["estimates"]])


def weights(model):
    return np.append(model.intercept_, model.coef_)


def assert_sampled_within_its_error(found, means):
    assert found["learning"]["converged"]
    for row, mean in zip(column(found, "sampling"), means, strict=True):
        assert row["mean"] == pytest.approx(mean, abs=3 * row["monte_carlo_error"])
        assert row["effective_sample_size"] > 2000


@pytest.mark.parametrize("width", [0.05, 1, 1e4])
def test_map_is_ridge(width):
    found = bd.learn({**INPUTS, "y": Y}, "linear", sd=0.5, width=width, steps=30).to_dict()
    assert column(found, "map") == pytest.approx(weights(Ridge((0.5 / width) ** 2).fit(X, Y)))
    assert column(found, "ml") == pytest.approx(weights(LinearRegression().fit(X, Y)))


@pytest.mark.parametrize("width", [0.05, 1, 1e4])
def test_map_is_penalised_logistic_regression(width):
    cases = {**INPUTS, "y": LABELS}
    found = bd.learn(cases, "logistic", label="y", classes=["yes", "no"], width=width, steps=30).to_dict()
    for key, c in (("map", width**2), ("ml", np.inf)):
        peer = LogisticRegression(C=c, solver="newton-cholesky", tol=1e-12).fit(X, LABELS)
        assert column(found, key) == pytest.approx(weights(peer), rel=1e-6)


def test_the_sampler_finds_a_conjugate_posterior():
    found = bd.learn({**INPUTS, "y": Y}, "linear", sd=0.5, prior="gaussian", width=2).to_dict()
    design = np.column_stack([np.ones(25), X])
    assert_sampled_within_its_error(found, np.linalg.solve(design.T @ design + np.eye(3) / 16, design.T @ Y))


def test_the_sampler_finds_a_two_weight_quadrature_on_separable_cases():
    x, sign = np.array([-1.5, -0.4, 0.3, 1.0, 2.0]), np.array([-1, -1, 1, 1, 1])
    lesson = bd.learn({"x": x, "y": sign}, "logistic", label="y", classes=["1", "-1"], prior="gaussian", width=3)
    grid = np.array(np.meshgrid(*[np.linspace(-18, 18, 361)] * 2)).reshape(2, -1)
    mass = special.expit(sign[:, None] * (grid[0] + x[:, None] * grid[1])).prod(0) * np.exp(-(grid**2).sum(0) / 18)
    found, mass = lesson.to_dict(), mass / mass.sum()
    assert_sampled_within_its_error(found, grid @ mass)
    assert "no finite answer" in found["learning"]["remarks"]
    assert list(column(found, "ml")) == [None, None]
    predicted = bd.decide(lesson.scenario("predictive"), {"x": [0.5]}).posteriors[0, 0]
    assert predicted == pytest.approx(special.expit(grid[0] + 0.5 * grid[1]) @ mass, abs=0.01)
    with pytest.raises(bd.ScenarioError, match="separable"):
        lesson.scenario("ml")


def test_a_prior_flat_in_the_angle_against_quadrature():
    setup = examples()["slope"].learning
    (x, y), found = np.array(setup.cases).T, bd.learn(examples()["slope"], prior="angle").to_dict()
    slopes = np.tan(np.linspace(-1.5, 1.5, 30001))  # even in the angle
    likelihood = np.exp(-((y - y.mean() - slopes[:, None] * (x - x.mean())) ** 2).sum(axis=1) / 2)
    slope = slopes @ likelihood / likelihood.sum()
    assert_sampled_within_its_error(found, [y.mean() - slope * x.mean(), slope])
    assert found["estimates"][1]["map"] == pytest.approx(slopes[(likelihood / (1 + slopes**2)).argmax()], abs=1e-3)


def test_a_short_chain_warns_and_is_not_used():
    one, again, other = (bd.learn(examples()["separable"], steps=30, seed=seed) for seed in (1, 1, 2))
    assert one.to_dict() == again.to_dict() != other.to_dict()
    assert "has not converged" in str(one)
    with pytest.raises(bd.ScenarioError, match="not converged"):
        one.scenario("predictive")


def test_a_logistic_model_is_saved_and_decides_under_new_priors_and_losses(tmp_path):
    fitted = bd.fit({**INPUTS, "y": LABELS}, "y", model="logistic", estimate="map", width=2)
    changed = replace(fitted, priors=[0.9, 0.1], loss=[[0, 1], [9, 0]], reject={"rule": "cost", "costs": [0.6, 0.6]})
    bd.save(changed, tmp_path / "model.bayesdec")
    decided = bd.decide(bd.load(tmp_path / "model.bayesdec"), INPUTS)
    peer = LogisticRegression(C=4, solver="newton-cholesky", tol=1e-12).fit(X, LABELS)
    p = special.expit(peer.decision_function(X) - special.logit((LABELS == "yes").mean()) + special.logit(0.1))
    assert decided.posteriors[:, 1] == pytest.approx(p, rel=1e-6)
    best = np.argmin([9 * p, 1 - p, np.full(25, 0.6)], axis=0)
    assert list(decided.actions) == [("say no", "say yes", "reject")[i] for i in best]


@pytest.mark.parametrize("far", [7, 1e8, 1e10])
def test_neither_the_order_of_the_cases_nor_a_far_one_changes_the_fit(far):
    x, y = np.array([1, 2, 3, 4, 5, 6, far]), np.array([0, 0, 1, 0, 1, 1, 1])
    near = x < 100
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(x[near, None], y[near])
    for step in (1, -1):
        found = bd.learn({"x": x[::step], "y": y[::step]}, "logistic", label="y", steps=30).to_dict()
        assert found["learning"]["log_odds_of"] == "1"
        assert column(found, "ml") == pytest.approx(weights(peer), rel=1e-6)


def test_a_guessed_sd_and_a_crushing_prior_are_said():
    remarks = bd.learn({"x": X[:, 0], "y": 5e4 * Y}, "linear", steps=30).to_dict()["learning"]["remarks"]
    assert (
        "guessed as" in bd.learn({"x": [1, 2, 3], "y": [1, 3, 4]}, "linear", steps=30).to_dict()["learning"]["remarks"]
    )
    assert "very narrow" in remarks


POINTS = {"x": [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "y": [1.2, 1.9, 3.4, 3.7, 5.6, 5.9]}


def test_with_its_noise_learnt_a_flat_prior_gives_the_intervals_of_least_squares():
    found, peer = bd.learn(POINTS, "linear", prior="flat", steps=30).to_dict(), stats.linregress(**POINTS)
    interval = found["estimates"][1]["interval"]
    assert (interval["low"], interval["high"]) == pytest.approx(stats.t.interval(0.95, 4, peer.slope, peer.stderr))
    squares = np.sum((np.array(POINTS["y"]) - peer.intercept - peer.slope * np.array(POINTS["x"])) ** 2)
    noise = found["learning"]["noise_sd"]
    assert noise["ml"] == noise["map"] == pytest.approx(np.sqrt(squares / 6))
    ends = np.sqrt(squares / stats.chi2.ppf([0.975, 0.025], 4))
    assert list(noise["interval"].values()) == pytest.approx(ends, rel=1e-3)


@pytest.mark.parametrize("width", [0.1, 0.3, 2])
def test_a_ridge_with_learnt_noise_matches_the_slope_s_density_on_a_grid(width):
    x, y = (np.array(each) - np.mean(each) for each in POINTS.values())
    slopes = np.linspace(-8, 10, 400_001)
    squares, log_prior = ((y - slopes[:, None] * x) ** 2).sum(axis=1), -((slopes / width) ** 2) / 2
    density = np.exp(log_prior) * squares ** (-5 / 2)  # with the intercept and the noise integrated out
    found = bd.learn(POINTS, "linear", width=width, steps=30).to_dict()["estimates"][1]
    assert found["mean"] == pytest.approx(density @ slopes / density.sum(), abs=1e-5)
    ends = np.interp([0.025, 0.975], density.cumsum() / density.sum(), slopes)
    assert list(found["interval"].values()) == pytest.approx(ends, abs=1e-4)
    assert found["map"] == pytest.approx(slopes[np.argmax(log_prior - 3 * np.log(squares))], abs=1e-4)
