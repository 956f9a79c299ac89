from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, stats

import bayesdec_gui as bd
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.what_if import caps
from bayesdec_gui.core.what_if import minimax as criterion
from bayesdec_gui.core.what_if.variants import by_risk_alone
from bayesdec_gui.io.data import analysis_with_data
from bayesdec_gui.io.examples import examples
from bayesdec_gui.text.document import as_text
from bayesdec_gui.text.what_if.criteria import cut_blocks
from problems import (
    binormal,
    confidence,
    cost,
    evaluated,
    gaussian,
    multivariate_normal,
    normal,
    on_a_line,
    random_scenario,
    scored,
    with_table,
)

PAIR = on_a_line(normal(-1), normal(1))


def minimax(scenario):
    return bd.evaluate(scenario, what_if=True).to_dict()["minimax"]


def capped(scenario, on, of, rate):
    found = evaluated(scenario, cap={"on": on, "of": of, "rate": rate})
    return found["cap"], [each["at"] for each in found["cap"].get("thresholds", ())]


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


def test_neyman_pearson():
    found, cuts = capped(PAIR, "misses", "B", 0.09)
    assert cuts == pytest.approx([-0.340755], abs=5e-7)
    assert found["extra_risk"] == pytest.approx((0.09 + stats.norm.sf(cuts[0] + 1)) / 2 - stats.norm.sf(1))
    assert (found["price"], found["jumps"]) == pytest.approx((np.exp(-2 * cuts[0]) - 1, False))
    assert capped(PAIR, "false_positives", "B", 0.01)[1] == pytest.approx([stats.norm.isf(0.01) - 1])
    gains = replace(PAIR, loss=None, utility=np.eye(2))
    assert capped(gains, "misses", "B", 0.09)[1] == pytest.approx(cuts)


@pytest.mark.parametrize("rule", [cost(0.2, 0.2), confidence(0.9)])
def test_a_cap_on_the_reject_rate(rule):
    half = optimize.brentq(lambda h: stats.norm.cdf(1 + h) - stats.norm.cdf(1 - h) - 0.02, 0, 1)
    assert capped(replace(PAIR, reject=rule), "action", "reject", 0.02)[1] == pytest.approx([-half, half])


def test_a_cap_that_is_slack_impossible_or_jumped_over():
    assert capped(PAIR, "misses", "B", 0.5)[0]["extra_risk"] == 0
    assert not capped(PAIR, "misses", "B", 0)[0]["met"]
    assert "not one of" in capped(PAIR, "action", "reject", 0.1)[0]["unavailable"]
    found, _ = capped(with_table([[0.6, 0.3, 0.1], [0.05, 0.15, 0.8]], list("abc")), "misses", "B", 0.1)
    assert (found["jumps"], found["reached_rate"], found["price"]) == pytest.approx((True, 0.05, 1.1))


def test_a_cap_in_the_plane_and_on_data():
    plane = gaussian(multivariate_normal([-1, 0], np.eye(2)), multivariate_normal([1, 0], np.eye(2)))
    found, _ = capped(plane, "misses", "B", 0.09)
    assert found["sampled"]
    assert found["price"] == pytest.approx(np.exp(2 * 0.340755) - 1, abs=0.02)
    labels, scores = binormal(4000)
    found, (cut,) = capped(scored(labels, scores), "misses", "1", 0.05)
    assert found["reached_rate"] == pytest.approx((scores[labels == 1] < cut).mean())
    assert 0.03 < found["reached_rate"] <= 0.05


def test_the_cut_in_use_implies_a_cost_ratio():
    found = evaluated(PAIR, trial_threshold=-0.5)["cut_in_use"]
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
    joint = Analysis(replace(scenario, priors=found.rule)).performance
    assert ((joint.confusion * joint.losses.matrix).sum(axis=1) / found.rule).max() == pytest.approx(
        found.risk, abs=3e-3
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


def test_a_plain_cut_is_offered_where_no_price_reaches_it():
    labels, scores = binormal(60, 1.0)
    scenario = replace(scored(labels, scores), cap={"on": "misses", "of": "1", "rate": 0.1})
    wrong = [((scores >= cut) != labels).mean() for cut in scores if (scores[labels == 1] < cut).mean() <= 0.1]
    (row,) = [line for line in str(bd.evaluate(scenario)).splitlines() if "plain cut" in line]
    assert float(row.split()[-1]) == pytest.approx(min(wrong), abs=1e-4)


def test_on_data_no_prior_is_worse_than_the_least_favourable():
    analysis = analysis_with_data(examples()["marker"])
    found = criterion.minimax(analysis).get()
    assert criterion.risk_by_prior(analysis, found, 1).get()[1].max() == pytest.approx(found.risk)


def test_an_adopted_cap_moves_the_rule_and_is_judged_at_the_real_losses():
    wanted = replace(PAIR, cap={"on": "misses", "of": "B", "rate": 0.09}, observation={"x": 0})
    analysis = Analysis(wanted)
    priced = caps.with_cap_adopted(analysis, caps.solve_cap(analysis, wanted.cap).get())
    found, risk = bd.evaluate(priced, what_if=True).to_dict(), (0.09 + stats.norm.sf(1 - 0.340755)) / 2
    assert priced.loss == PAIR.loss
    assert list(bd.decide(priced, {"x": [-0.341, -0.34]}).actions) == ["say A", "say B"]
    assert [found[key]["risk"] for key in ("cap", "performance", "evaluation")] == pytest.approx([risk] * 3, abs=1e-6)
    assert [found["cap"]["present_rate"], found["minimax"]["risk"]] == pytest.approx([stats.norm.sf(1)] * 2)
    # At x = 0 the posteriors are even, so a miss with its price must cost what a false positive does.
    (miss,) = (
        each for each in found["flips"] if (each["table"], each.get("row"), each.get("column")) == ("loss", 1, 0)
    )
    assert miss["below"]["at"] == pytest.approx(1 - priced.cap.price)
    assert "over the cap" not in str(bd.evaluate(priced))
    assert "over the cap" in str(bd.evaluate(replace(priced, priors=[0.7, 0.3])))
