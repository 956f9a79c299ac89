"""`solve` gives a rule, and `assess` charges it the losses that are really incurred."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.evaluation.cases import DataCases, ModelCases
from bayesdec_gui.evaluation.evaluate import evaluate
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.data_spec import DataSpec
from bayesdec_gui.model.scenario import model_of
from bayesdec_gui.rules.adjustment import Prices
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule import unlimited_rule
from bayesdec_gui.util.deferred import Cache
from bayesdec_gui.util.optimize import Quadratic, minimize_by_newton
from problems import gaussian, multivariate_normal, normal, on_a_line

PAIR = on_a_line(normal(0), normal(2))
"""Its rule says B above x = 1."""


def rows_of_pair(x, labels, **more):
    rows = Dataset(columns={"x": np.array(x, float)}, labels=np.array(labels, np.int16), classes=("A", "B"), **more)
    spec = DataSpec(label="y", labels=("A", "B"), columns=("x",))
    return DataCases(Cache(), AlignedData.of(model_of(PAIR), spec, rows))


def test_a_price_steers_the_rule_but_is_never_charged():
    prices = Prices(np.array([5.0]), np.array([[0, 0], [5.0, 0]]))
    performance = evaluate(unlimited_rule(PAIR).adjusted(prices), ModelCases(Cache()))
    cut = 1 + np.log(1 / (1 + 5)) / 2
    assert performance.class_risks == pytest.approx([stats.norm.sf(cut), stats.norm.cdf(cut - 2)], rel=1e-12)
    assert performance.risk == pytest.approx(performance.class_risks.mean())


def test_a_rule_can_be_charged_other_losses_than_its_own():
    other = Losses.of(replace(PAIR, loss=[[0, 3], [7, 0]]))
    assert evaluate(unlimited_rule(PAIR), ModelCases(Cache()), other).risk == pytest.approx(
        5 * stats.norm.sf(1), rel=1e-12
    )


def test_a_weight_is_the_same_as_repeating_the_row():
    x, labels, weights = [0, 1.5, 0.5, 3, 0.2], [0, 0, 1, 1, 1], [3, 1, 2, 3, 0]
    weighted = rows_of_pair(x, labels, weights=np.array(weights, float))
    repeated = rows_of_pair(np.repeat(x, weights), np.repeat(labels, weights))
    for cases in (weighted, repeated):
        assert evaluate(unlimited_rule(PAIR), cases).class_risks == pytest.approx([1 / 4, 2 / 5])


def test_losses_are_summed_case_by_case():
    by_amount = Losses.of(replace(PAIR, loss=[[0, "amount"], ["amount", 0]], per_case={"amount": 1}))
    cases = rows_of_pair([0, 1.5, 0.5, 3], [0, 0, 1, 1], extras={"amount": np.array([1.0, 10, 200, 3000])})
    assert evaluate(unlimited_rule(PAIR), cases, by_amount).class_risks == pytest.approx([10 / 2, 200 / 2])


@pytest.mark.parametrize("accuracy", ["full", "fast"])
def test_each_accuracy_is_within_the_error_that_it_states(accuracy):
    # The third class is too far away to be confused, and only keeps the closed form for two from being used.
    means = ([0, 0, 0], [2 / np.sqrt(3)] * 3, [40, -40, 0])
    scenario = gaussian(*(multivariate_normal(mean, np.eye(3)) for mean in means))
    performance = evaluate(unlimited_rule(scenario), ModelCases(Cache()), accuracy=accuracy)
    assert abs(performance.risk - 2 / 3 * stats.norm.sf(1)) <= performance.risk_error + 1e-12
    assert performance.risk_error < 0.02


@pytest.mark.slow
def test_minimax_and_the_answer_agree_on_a_sampled_rule():
    scenario = gaussian(*(multivariate_normal([k, 0, k], np.eye(3) * (1 + k)) for k in range(3)))
    results = bd.evaluate(scenario, what_if=True).to_dict()
    class_risks = list(results["minimax"]["present_class_risks"].values())
    assert np.mean(class_risks) == pytest.approx(results["performance"]["risk"], rel=1e-12)


def test_newton_halves_steps_that_overshoot():
    def hyperbola(x):  # full steps diverge from anywhere beyond 1 of the minimum
        height = np.hypot(1, x[0] - 3)
        return Quadratic(height, (x - 3) / height, np.array([[height**-3]]))

    found = minimize_by_newton(hyperbola, np.array([20.0]), lambda _, step, __: abs(step[0]) < 1e-10, 100)
    assert (found.x[0], found.value) == pytest.approx((3, 1))
