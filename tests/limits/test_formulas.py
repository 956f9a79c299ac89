"""Losses that are formulas of constants and of each case's own columns."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

import bayesdec_gui as bd
from bayesdec_gui.editing.cell_input import apply_entries
from bayesdec_gui.editing.edits import losses, names, structure
from bayesdec_gui.editing.sheets.decision import LossSheet
from bayesdec_gui.model import formulas

PROBABILITY = {"kind": "scores", "names": ["p"], "priors": [0.5, 0.5], "scale": "probability"}


def fraud(**changes):
    given = {"classes": ["good", "fraud"], "priors": [0.5, 0.5], "features": [PROBABILITY], "actions": ["pass", "flag"]}
    return bd.Scenario(**given | {"loss": [[0, 5], ["amount", 0]], "per_case": {"amount": 100}} | changes)


def payments(size=600, seed=0):
    random = np.random.default_rng(seed)
    is_fraud = random.random(size) < 0.2
    score = 1 / (1 + np.exp(1.5 - 2 * is_fraud - random.normal(size=size)))
    return {"y": np.where(is_fraud, "fraud", "good"), "p": score, "amount": random.lognormal(3, 1.2, size).round(2)}


def fitted(rows, **options):
    table = {"good": [0, "fee", 10], "fraud": ["amount", "fee", 0]}
    decision = {"actions": ["pass", "check", "block"], "loss": table, "constants": {"fee": 3}}
    return bd.scores(rows, "y", "p", "fraud", **decision | options)


def incurred(rows, actions):
    is_fraud = rows["y"] == "fraud"
    return np.select([actions == "check", actions == "pass"], [3, is_fraud * rows["amount"]], 10 * ~is_fraud)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2 * 3", 7),
        ("-x^2", -9),
        ("2^x^2", 512),
        ("2^-1", 0.5),
        ("x - 1 - 1", 1),
        ("12 / x / 2", 2),
        ("min(x, 2) + MAX(x, 1, 5)", 7),
        ("[loan amount] × 2% − 1", 1),
        ("lambda * 1e-1 + größe", 4.5),
        ("max(1,2)", 2),
    ],
)
def test_a_formula_has_the_value_that_arithmetic_gives(text, value):
    assert formulas.value_of(text, {"x": 3, "loan amount": 100, "lambda": 5, "größe": 4}) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("amount +", "is not a number or a formula"),
        ("(amount", "brackets do not match"),
        ("loan amount", "is not a number or a formula"),
        ("", "is not a number or a formula"),
        ("amout", "“amout” has no value"),
        ("1 / (amount - 100)", "no finite value at amount = 100"),
        ("min(1 / 0, 2)", "no finite value"),
        ("(0 - 8) ^ 0.5", "no finite value"),
        ("9 ^ 9 ^ 9 ^ 9", "no finite value"),
        ("0,5 * amount", "comma outside min, max or if"),
        ("min(1,500, amount)", "may be part of a number"),
        ("tanh(amount)", "“tanh” is not a function"),
        ("__import__('os')", "because of its “'”"),
        ("amount.real", "because of its “.”"),
        ("amount if amount else 0", "is not a number or a formula"),
        ("(" * 300 + "1" + ")" * 300, "nested too deeply"),
        ("-" * 900 + "1", "nest"),
        ("1+" * 600 + "1", "at most 1,000 characters"),
    ],
)
def test_a_bad_formula_is_refused_at_its_cell(text, cause):
    with pytest.raises(bd.ScenarioError, match="the loss in row “fraud”, column “pass”") as refusal:
        fraud(loss=[[0, 5], [text, 0]])
    assert cause in str(refusal.value)


def test_each_row_is_decided_at_its_own_losses():
    decisions = bd.decide(fraud(), {"p": [0.1, 0.1, 0.6], "amount": [200, 20, 4]})
    assert list(decisions.actions) == ["flag", "pass", "flag"]
    assert decisions.risks == pytest.approx(np.array([[20, 4.5], [2, 4.5], [2.4, 2]]))


def test_a_tie_goes_to_the_earlier_action_as_with_fixed_losses():
    assert list(bd.decide(fraud(), {"p": [0.1, 0.5], "amount": [45, 5]}).actions) == ["pass", "pass"]


def test_a_row_without_its_value_is_reported_and_gets_no_action(command, tmp_path):
    with pytest.warns(UserWarning, match="“amount” is missing or gives no finite loss: 1 of 3"):
        decisions = bd.decide(fraud(), {"p": [0.1, 0.1, None], "amount": [200, None, 1]})
    assert list(decisions.actions) == ["flag", None, "pass"]
    assert decisions.posteriors[1] == pytest.approx([0.9, 0.1])
    bd.save(fraud(), file := tmp_path / "s.bayesdec")
    (tmp_path / "new.csv").write_text("p,amount\n0.1,200\n0.1,\n")
    status, out, _ = command("decide", file, tmp_path / "new.csv", "-o", tmp_path / "out.csv")
    assert status == 0 and "(loss unknown): 1. The first is row 3" in out
    with pytest.raises(bd.ScenarioError, match="each case's “amount”, and no column is called that"):
        bd.decide(fraud(), {"p": [0.1]})


def test_an_observation_sets_a_per_case_value(command, tmp_path):
    bd.save(fraud(), file := tmp_path / "s.bayesdec")
    assert json.loads(file.read_text("utf-8"))["version"] == 3 and bd.load(file) == fraud()
    for amount, action in ((20, "pass"), (500, "flag")):
        found = json.loads(command("evaluate", file, "--at", "p=0.1", "--at", f"amount={amount}", "--json")[1])
        assert found["observation"]["action"] == action
        assert found["observation"]["risks"]["pass"] == pytest.approx(amount / 10)
        assert found["thresholds"][0]["at"] == pytest.approx(5 / (5 + amount))


def test_every_figure_on_data_sums_the_losses_row_by_row():
    rows = payments()
    scenario = replace(fitted(rows), trial_threshold=0.3)
    found, decisions = bd.evaluate(scenario).to_dict(), bd.decide(scenario, rows)
    own = incurred(rows, decisions.actions)
    assert found["performance"]["risk"] == found["evaluation"]["risk"] == pytest.approx(own.mean())
    is_fraud, likeliest = rows["y"] == "fraud", np.where(decisions.posteriors[:, 1] > 0.5 + 1e-12, "block", "pass")
    assert found["evaluation"]["likeliest_class_risk"] == pytest.approx(incurred(rows, likeliest).mean())
    as_given = np.where(rows["p"] > 0.5, "block", "pass")
    assert found["evaluation"]["as_given"]["risk"] == pytest.approx(incurred(rows, as_given).mean())
    cut = incurred(rows, np.where(rows["p"] > 0.3, "block", "pass")).mean()
    assert found["trial"]["risk"] == pytest.approx(cut)
    error = math.sqrt(sum(own[kind].var() * kind.sum() for kind in (is_fraud, ~is_fraud))) / len(own)
    interval = found["evaluation"]["risk_interval"]
    assert interval["high"] - interval["low"] == pytest.approx(2 * 1.96 * error, rel=0.1)
    dear_check = bd.evaluate(replace(scenario, constants={"fee": 99})).to_dict()["evaluation"]["best_constant"]
    assert dear_check["risk"] == pytest.approx(min((is_fraud * rows["amount"]).mean(), 10 * (~is_fraud).mean()))


def test_rows_without_the_value_are_left_out_of_the_figures_and_still_cross_validated():
    rows = payments()
    rows["amount"][:7] = np.nan
    found = bd.evaluate(fitted(rows)).to_dict()
    assert (found["data"]["rows"], found["data"]["left_out"]) == (593, 7)
    assert found["evaluation"]["basis"] == "training data" and "cross_validated" in found["evaluation"]


def test_a_formula_can_be_added_to_a_scenario_that_was_fitted_in_memory():
    rows = payments()
    plain = bd.scores(rows, "y", "p", "fraud")
    changed = replace(plain, actions=["pass", "block"], loss=[[0, 10], ["amount", 0]], per_case={"amount": 1})
    expected = incurred(rows, bd.decide(changed, rows).actions).mean()
    assert bd.evaluate(changed).to_dict()["performance"]["risk"] == pytest.approx(expected)


def test_a_constant_is_in_the_tornado():
    scenario = fraud(loss=[[0, "2 * fee"], ["amount", 0]], constants={"fee": 2.5}, observation={"p": 0.1})
    flips = {each["input"]: each for each in bd.evaluate(scenario, what_if=True).to_dict()["flips"]}
    assert flips["value of fee"]["above"]["at"] == pytest.approx(10 / 0.9 / 2)
    assert flips["value of amount"]["below"]["at"] == pytest.approx(45)


def test_typing_a_name_defines_it_and_overwriting_it_drops_it():
    def typed(scenario, text):
        return apply_entries(lambda each: LossSheet(each, {"Amount": 40.0}), scenario, {(1, 0): text}, False)

    scenario = typed(structure.blank(), "=amount / (1 - share)")
    assert (dict(scenario.per_case), dict(scenario.constants)) == ({"amount": 40}, {"share": 0.5})
    assert typed(scenario, "1") == structure.blank()
    for text in ("1,250", "1/0", "inf", "1O"):
        with pytest.raises(bd.ScenarioError):
            typed(scenario, text)


def test_formulas_survive_the_other_edits():
    scenario = fraud(loss=[[0, "fee + 1"], ["amount", "-fee"]], constants={"fee": 2})
    scenario = losses.with_reject_cost(scenario, "amount / 10")
    as_utility = losses.in_terms_of(scenario, utility=True)
    assert as_utility.utility == ((0, "-(fee + 1)"), ("-amount", "fee"))
    assert losses.in_terms_of(as_utility, utility=False) == scenario
    cases = {"p": [0.01, 0.2, 0.9], "amount": [5, 20, 300]}
    assert bd.decide(as_utility, cases).risks == pytest.approx(bd.decide(scenario, cases).risks)
    renamed = names.renamed(scenario, ["call fee", "sum"])
    assert renamed.loss == ((0, "[call fee] + 1"), ("sum", "-[call fee]")) and renamed.reject.costs[0] == "sum / 10"
    assert structure.remove_action(structure.add_action(scenario), 2) == scenario


def test_the_reject_option_can_be_renamed(tmp_path):
    scenario = fraud(reject={"rule": "cost", "costs": [1, 1], "name": "refer"}, actions=["accept", "reject"])
    assert list(bd.decide(scenario, {"p": [0.3, 0.99], "amount": [50, 50]}).actions) == ["refer", "reject"]
    with pytest.raises(bd.ScenarioError, match="“refer” is reserved"):
        replace(scenario, actions=["refer", "b"])
