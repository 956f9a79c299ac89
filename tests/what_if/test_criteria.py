from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline
from bayesdec_gui.analysis.variants import by_risk_alone
from bayesdec_gui.display.document import as_text
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.examples import examples
from bayesdec_gui.topics.minimax import result as criterion
from bayesdec_gui.topics.threshold.text import cut_blocks
from problems import (
    cost,
    evaluated,
    normal,
    on_a_line,
    random_scenario,
    with_table,
)

PAIR = on_a_line(normal(-1), normal(1))


def minimax(scenario):
    return bd.evaluate(scenario, what_if=True).to_dict()["minimax"]


def test_minimax_of_two_laplace_classes():
    classes = ({"family": "laplace", "location": 0, "scale": scale} for scale in (1, 0.5))
    found = minimax(on_a_line(*classes, loss=[[0, 1], [2, 0]]))
    assert (found["priors"]["A"], found["risk"]) == pytest.approx((2 / 3, 0.5))
    assert not found["needs_lottery"]


def test_minimax_of_three_classes_equalises_their_errors():
    cut = optimize.brentq(lambda c: stats.norm.cdf(c - 2) - 2 * stats.norm.sf(c), 0, 2)
    found = minimax(on_a_line(normal(-2), normal(0), normal(2)))
    assert found["risk"] == pytest.approx(stats.norm.cdf(cut - 2), abs=1e-6)
    assert found["priors"]["B"] / found["priors"]["C"] == pytest.approx(np.exp(2 * cut - 2), abs=0.01)


def test_minimax_of_a_table_needs_a_lottery():
    found = minimax(with_table([[0.9, 0.1], [0.3, 0.7]]))
    assert (found["priors"]["A"], found["risk"], found["needs_lottery"]) == pytest.approx((0.25, 0.25, True))


def test_the_cut_in_use_implies_a_cost_ratio():
    found = evaluated(PAIR, trial_threshold=-0.5)["trial"]
    assert found["implied_cost_ratio"] == pytest.approx({"low": np.e, "high": np.e})
    assert found["excess_risk"] == pytest.approx((stats.norm.sf(0.5) + stats.norm.sf(1.5)) / 2 - stats.norm.sf(1))


def test_the_value_of_a_second_test_against_enumeration():
    scenario = examples()["two-tests"]
    first, second = scenario.features
    found = evaluated(scenario, observation={first.name: first.outcomes[0]})["value_of_information"]
    belief, loss = (
        np.array(scenario.priors) * np.array(first.likelihoods)[:, 0],
        np.column_stack([scenario.loss, scenario.reject.costs]),
    )
    belief /= belief.sum()
    value = (belief @ loss).min() - ((belief * np.array(second.likelihoods).T) @ loss).min(axis=1).sum()
    assert value > 0
    assert found["given_observation"]["features"] == pytest.approx({second.name: value})
    assert found["observe_next"] == second.name


def test_a_test_is_not_taken_above_its_value():
    oil = examples()["oil-wildcatter"]
    assert evaluated(oil)["value_of_information"]["net_of_price"] == pytest.approx({"seismic": 2.5})
    assert evaluated(oil, prices={"seismic": 13})["value_of_information"]["observe_next"] is None


@pytest.mark.parametrize("seed", [59, 88, 141])
def test_the_minimax_rule_has_the_worst_case_that_is_stated(seed):
    scenario = by_risk_alone(random_scenario(seed))
    found = criterion.minimax(Analysis(scenario)).get()
    joint = headline(Analysis(replace(scenario, priors=found.priors_or_action))).get()
    assert ((joint.confusion * joint.losses.matrix).sum(axis=1) / found.priors_or_action).max() == pytest.approx(
        found.figures.risk, abs=3e-3
    )


def test_a_constant_can_be_the_minimax_rule_and_an_unused_loss_hides_no_lottery():
    assert minimax(with_table([[0.9, 0.1], [0.2, 0.8]], reject=cost(0.15, 0.15)))["single_rule_risk"] == 0.15
    rows = [[0.6, 0.3, 0.1], [0.2, 0.7, 0.1], [0.1, 0.2, 0.7]]
    wide = with_table(rows, list("abc"), actions=list("wxyz"), loss=np.column_stack([1 - np.eye(3), [1000] * 3]))
    assert minimax(wide)["needs_lottery"]


@pytest.mark.parametrize(("sd", "words"), [(1, "This cut is right"), (3, "no ratio makes it the best")])
def test_a_cut_is_called_right_only_if_it_can_be(sd, words):
    assert words in as_text(cut_blocks(Analysis(on_a_line(normal(0), normal(1, sd), trial_threshold=-1.741))))


def test_an_unknown_value_gives_no_advice():
    assert "The plan leaves out" in str(bd.evaluate(examples()["vehicle"], at={}, what_if=True))


def test_on_data_no_prior_is_worse_than_the_least_favourable():
    analysis = analysis_with_data(examples()["marker"])
    found = criterion.minimax(analysis).get()
    assert criterion.risk_by_prior(analysis, found, 1).get()[1].max() == pytest.approx(found.figures.risk)
