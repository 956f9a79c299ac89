"""Limits and formulas where they meet other features."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import headline
from bayesdec_gui.editing.edits import names
from bayesdec_gui.editing.edits.limits import with_grey_zone
from bayesdec_gui.evaluation.evaluate import evaluate
from bayesdec_gui.files.code.export import RuleWriter
from bayesdec_gui.files.rule_store import rule_of
from bayesdec_gui.model import formulas
from bayesdec_gui.topics.limits.text import why_unmet

random = np.random.default_rng(0)
Y = (random.random(120) < 0.4).astype(int)
ROWS = {"y": Y, "s": random.normal(1.3 * Y), "amount": random.lognormal(3, 1, len(Y)).round(2) + 1}


def scored(**decision):
    return bd.scores(ROWS, "y", "s", positive=1, actions=["pass", "block"], **decision)


def limit(on, of, rate, **more):
    return {"on": on, "of": of, "rate": rate, **more}


def test_what_if_keeps_the_limits_on_a_table_of_many_outcomes():
    def table(name, row):
        return {"kind": "table", "name": name, "outcomes": list("abcde"), "likelihoods": [row, row[::-1]]}

    scenario = bd.Scenario(
        classes=["good", "bad"],
        priors=[0.9, 0.1],
        features=[table("u", [0.4, 0.25, 0.2, 0.1, 0.05]), table("v", [0.3, 0.27, 0.2, 0.13, 0.1])],
        actions=["pass", "block"],
        loss=[[0, 1], [1, 0]],
        limits=[limit("misses", "bad", 0.1)],
    )
    analysis = Analysis(scenario)
    for variant in (scenario, replace(scenario, priors=[0.8, 0.2])):
        assert evaluate(analysis.rule_for(variant), analysis.cases.headline).conditional[1, 0] <= 0.1 + 1e-9


@pytest.mark.slow
@pytest.mark.parametrize("limits", [[], [limit("misses", 1, 0.05)]])
def test_a_sweep_passes_over_values_at_which_a_row_has_no_loss(limits):
    scenario = scored(loss=[[0, 3], ["(amount - k) ^ 0.5", 0]], constants={"k": 0.5}, limits=limits)
    assert bd.evaluate(scenario, what_if=True).to_dict()["performance"]["risk"] > 0


def test_limits_can_change_the_order_of_the_actions():
    limits = [limit(on, 1, 0.1, confidence="none") for on in ("misses", "false_positives")]
    scenario = scored(loss=[[0, 1], [1, 0]], reject={"rule": "cost", "costs": [1.5, 0.2]}, limits=limits)
    labels, loss, risks = Y[np.argsort(ROWS["s"])], np.array([[0, 1, 1.5], [1, 0, 0.2]]), []
    for order in (each for each in permutations(range(3)) if each.index(0) < each.index(1)):
        for low, high in zip(*np.triu_indices(len(Y) + 1), strict=True):
            actions = np.repeat(order, [low, high - low, len(Y) - high])
            if np.mean(actions[labels == 1] == 0) <= 0.1 and np.mean(actions[labels == 0] == 1) <= 0.1:
                risks.append(loss[labels, actions].mean())
    assert headline(Analysis(scenario)).get().risk == pytest.approx(min(risks))


@pytest.mark.parametrize("text", ["max(a, ^2)", "min(a, **b)", "min(3, 1e200 * 1e200)"])
def test_a_formula_with_a_stray_power_or_an_overflow_is_refused(text):
    with pytest.raises(bd.ScenarioError):
        formulas.value_of(text, {"a": 1, "b": 1})


def test_a_column_is_found_in_any_letter_case():
    exact, other = (scored(loss=[[0, 20], [name, 0]]) for name in ("amount", "Amount"))
    assert other == exact
    assert headline(Analysis(names.renamed(exact, ["AMOUNT"]))).get().risk == headline(Analysis(exact)).get().risk
    with pytest.raises(bd.ScenarioError, match="not a finite number"):
        names.renamed(exact, ["inf"])


def test_an_array_of_the_wrong_width_is_refused_in_words():
    with pytest.raises(bd.ScenarioError, match="name every action"):
        bd.scores(ROWS, "y", "s", positive=1, loss=np.array([[0, 1, 8], [100, 1, 0]]))


def test_the_grey_zone_keeps_what_the_user_has_set():
    limits = [limit("action", "review", 0.3), limit("false_positives", 0, 0.2, confidence=0.95)]
    before = scored(
        loss=[[0, 1], [1, 0]], reject={"rule": "cost", "costs": [0.2, 0.2], "name": "review"}, limits=limits
    )
    after = with_grey_zone(before)
    assert after.reject == before.reject and after.limits[:2] == before.limits
    assert [(each.on, each.of, each.rate) for each in after.limits[2:]] == [("false_positives", "1", 0.1)]
    named = with_grey_zone(scored(utility=[[0, -20], ["-amount", 0]]))
    assert named.actions == ("pass", "block") and named.utility == (
        (0, "-(1 / class_prior)"),
        ("-(1 / class_prior)", 0),
    )


def test_a_search_that_is_no_proof_does_not_claim_one():
    counts = [{"family": "poisson", "rate": rate} for rate in (2, 6)]
    scenario = bd.Scenario(
        classes=["a", "b"],
        priors=[0.5, 0.5],
        features=[{"kind": "distribution", "name": "x", "per_class": counts}],
        actions=["p", "q"],
        loss=[[0, 1], [1, 0]],
        limits=[limit("action", "q", 0.45), limit("action", "p", 0.57)],
    )
    assert "no rule was found that" in why_unmet(Analysis(scenario))


@pytest.mark.parametrize("formula", ["1.1 ^ amount", "0.5 ^ amount + 30", "0.02 * amount", "min(amount, 50)"])
def test_exported_python_agrees_with_decide_at_extreme_amounts(formula):
    scenario, module = scored(loss=[[0, 20], [formula, 0]]), {}
    exec(RuleWriter(rule_of(scenario)).content("py"), module)
    amounts = [0.0, 3.0, 9000.0, 1e200, np.inf, np.nan]
    expected = bd.decide(scenario, {"s": [1.0] * len(amounts), "amount": amounts}).actions.tolist()
    assert [module["decide"](1.0, each) for each in amounts] == expected


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_limits_that_two_cuts_meet_are_met_with_per_case_losses_at_no_more_cost(seed):
    actions = np.searchsorted(np.sort(np.random.default_rng(seed).uniform(-0.3, 1.6, 2)), ROWS["s"])
    rates = np.mean(actions == 1), np.mean(actions[Y == 1] == 0), np.mean(actions[Y == 0] == 2)
    limits = list(map(limit, ["action", "misses", "false_positives"], ["check", 1, 1], np.array(rates) + 1e-9))
    limits = [each | {"confidence": "none"} for each in limits]
    decision = {"actions": ["pass", "check", "block"], "loss": [[0, 2, 10], ["amount", 2, 0]], "limits": limits}
    scenario, module = bd.scores(ROWS, "y", "s", positive=1, **decision), {}

    def cost(chosen):
        return np.mean(np.choose(chosen, [Y * ROWS["amount"], 2, 10 * (1 - Y)]))

    decided = bd.decide(scenario, ROWS).actions.tolist()
    own_cost = cost([scenario.actions.index(each) for each in decided])
    assert own_cost <= cost(actions) + 1e-9 and headline(Analysis(scenario)).get().risk == pytest.approx(own_cost)
    exec(RuleWriter(rule_of(scenario)).content("py"), module)
    assert list(map(module["decide"], ROWS["s"], ROWS["amount"])) == decided


def test_a_limit_on_a_class_with_a_prior_of_0_is_not_called_met():
    scenario = scored(priors=[1, 0], loss=[[0, 1], [4, 0]], limits=[limit("misses", 1, 0.2)])
    assert "prior of 0" in why_unmet(Analysis(scenario))
    assert not bd.evaluate(scenario).to_dict()["limits"][0]["met"]


def test_a_word_among_the_amounts_is_named_with_its_row(tmp_path):
    lines = [f"{y},{s},{amount}" for y, s, amount in zip(*ROWS.values(), strict=True)]
    (tmp_path / "a.csv").write_text("\n".join(["y,s,amount", *lines, "1,0.5,refund"]))
    with pytest.raises(bd.ScenarioError, match=r"row 122.*refund"):
        bd.scores(tmp_path / "a.csv", "y", "s", positive=1, loss=[[0, 20], ["amount", 0]])
