"""Plans of tests, against brute force and integration."""

import runpy
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import integrate, stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.topics.plans.result import best_plan
from bayesdec_gui.topics.plans.tree import strategy_results


def table(name, *rows):
    return {"kind": "table", "name": name, "outcomes": list("+-?")[: len(rows[0])], "likelihoods": rows}


def binary(name, ill, well):
    return table(name, [ill, 1 - ill], [well, 1 - well])


def scenario(features, prices, **changes):
    given = {"classes": ["ill", "well"], "priors": [0.25, 0.75], "actions": ["treat", "wait"], "loss": [[0, 1], [1, 0]]}
    return bd.Scenario(**given | {"features": features, "prices": prices} | changes)


def strategy(problem):
    return strategy_results(Analysis(problem))["strategy"]


TWO_TESTS = scenario([binary("A", 27 / 43, 15 / 74), binary("B", 0.9, 0.1)], {"A": 0.01, "B": 0.16})


def test_two_tests_pay_where_neither_does_alone():
    found = bd.evaluate(TWO_TESTS, what_if=True).to_dict()["strategy"]
    assert found["risk"] == pytest.approx(0.183364, abs=1e-6)
    assert min(found["each_alone"].values()) > found["no_test"] == pytest.approx(0.25)
    assert (found["plan"]["observe"], found["plan"]["then"]["-"]) == ("A", {"action": "wait"})
    assert strategy(replace(TWO_TESTS, observation={"A": "+"}))["plan"]["observe"] == "B"


@pytest.mark.parametrize("seed", range(12))
def test_tables_against_plain_recursion(seed):
    random = np.random.default_rng(seed)
    rows = {name: random.dirichlet(np.full(2 + i % 2, 0.6), 3) for i, name in enumerate("abcd")}
    prices, priors, loss = (
        dict(zip(rows, random.uniform(0, 0.15, 4), strict=True)),
        random.dirichlet([3] * 3),
        random.uniform(-2, 5, (3, 3)),
    )

    def least(joint, left):
        ways = [prices[n] * joint.sum() + sum(least(joint * p, left - {n}) for p in rows[n].T) for n in left]
        return min([*(joint @ loss), *ways])

    def follow(plan, joint):
        if "action" in plan:
            return joint @ loss[:, "xyz".index(plan["action"])]
        steps = zip(plan["then"].values(), rows[plan["observe"]].T, strict=True)
        return prices[plan["observe"]] * joint.sum() + sum(follow(step, joint * p) for step, p in steps)

    features = [table(name, *each) for name, each in rows.items()]
    found = strategy(scenario(features, prices, classes=list("pqr"), priors=priors, actions=list("xyz"), loss=loss))
    assert found["risk"] == pytest.approx(least(priors, set(rows)), abs=1e-12) == follow(found["plan"], priors)
    joints = (priors * np.prod(each, axis=0) for each in product(*(each.T for each in rows.values())))
    assert found["all_tests"] == pytest.approx(sum(prices.values()) + sum(min(each @ loss) for each in joints))


def number(name, distance):
    return {
        "kind": "distribution",
        "name": name,
        "per_class": [{"family": "normal", "mean": m, "sd": 1} for m in (distance, 0)],
    }


def test_a_number_gives_the_ranges_that_lead_on(command, tmp_path):
    problem = scenario([number("x", 1.5), binary("B", 0.9, 0.1)], {"x": 0.001, "B": 0.16})

    def least(x):
        joint = [0.25, 0.75] * stats.norm.pdf(x, [1.5, 0])
        return min(joint.min(), 0.16 * joint.sum() + sum((joint * p).min() for p in ([0.9, 0.1], [0.1, 0.9])))

    found, expected = strategy(problem), 0.001 + integrate.quad(least, -8, 10, limit=400)[0]
    assert 0 <= found["risk"] - expected < max(found["risk_error"], 1e-6) < 1e-4
    low, middle, high = found["plan"]["then"].values()
    assert (low["action"], middle["observe"], high["action"]) == ("wait", "B", "treat")
    bd.save(problem, tmp_path / "a.bayesdec")
    assert command("rule", tmp_path / "a.bayesdec", "--plan", "-o", tmp_path / "plan.py")[0] == 0
    next_step = runpy.run_path(tmp_path / "plan.py")["next_step"]
    results = {}, {"x": -3}, {"x": middle["from"]}, {"x": middle["from"], "B": "+"}, {"x": middle["to"]}
    assert [next_step(each)[1] for each in results] == ["x", "wait", "B", "treat", "treat"]


@pytest.mark.slow
def test_correlated_numbers_are_not_taken_as_independent():
    per_class = [{"mean": mean, "covariance": [[1, 0.8], [0.8, 1]]} for mean in ([1.5, 0], [0, 0])]
    found = strategy(
        scenario([{"kind": "gaussian", "names": ["u", "v"], "per_class": per_class}], {}, priors=[0.5, 0.5])
    )
    least = stats.norm.sf(1.5 / 0.6 / 2)
    assert found["all_tests"] == pytest.approx(least, abs=0.004)
    assert found["risk"] == pytest.approx(least, abs=found["risk_error"]) and found["risk_error"] < 0.01


@pytest.mark.slow
def test_many_tests_are_planned_fewer_steps_ahead_and_that_is_said():
    tests = [binary(f"t{i}", 0.8, 0.2 + i / 100) for i in range(20)]
    assert best_plan(Analysis(scenario(tests[:8], {}))).get().figures.most_tests is None
    assert "too many combinations" in str(bd.evaluate(scenario(tests, {"t0": 0.01})))


@pytest.mark.slow
def test_weak_tests_beyond_the_size_of_the_search_do_not_spoil_the_plan():
    strong = [binary(f"t{i}", 0.8, 0.2 + i / 100) for i in range(10)]
    prices = {f"t{i}": 0.002 for i in range(10)}
    more = scenario([binary("w1", 0.52, 0.5), *strong, binary("w2", 0.51, 0.5)], prices | {"w1": 0.001, "w2": 0.001})
    assert strategy(more)["risk"] == pytest.approx(strategy(scenario(strong, prices))["risk"])
    assert "leaves out “w1” and “w2”" in str(bd.evaluate(more))


@pytest.mark.slow
def test_a_plan_of_free_numbers_comes_near_the_bayes_risk_when_errors_are_rare():
    found = strategy(
        scenario([number(name, d) for name, d in zip("abcd", (5, 5, 2, 1), strict=True)], {}, priors=[0.5, 0.5])
    )
    least = stats.norm.sf(np.sqrt(55) / 2)
    assert least < found["risk"] < 1.5 * least < min(found["each_alone"].values())
