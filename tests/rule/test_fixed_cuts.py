"""The user's own cuts as the rule, against counts made here and closed forms."""

import csv
import json
import re
import runpy
import sqlite3
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of, performance_on
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.catalogue.tables import named_table
from bayesdec_gui.cli import main
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.charts.marks import Dot
from bayesdec_gui.display.document import Grid, as_text, unfolded
from bayesdec_gui.editing.edits.cuts import with_cut_moved, with_cuts_at, with_trial_in_use
from bayesdec_gui.editing.edits.limits import with_grey_zone, with_neyman_pearson
from bayesdec_gui.editing.edits.structure import blank, name_actions, name_classes, remove_action
from bayesdec_gui.topics.cut_offs.result import cut_offs
from bayesdec_gui.topics.cut_offs.text import cut_off_blocks
from bayesdec_gui.topics.methods.text import methods_blocks
from bayesdec_gui.topics.steps.text import steps_text


def cohort(seed=0, size=120, sign=1, decimals=1):
    rng = np.random.default_rng(seed)
    is_ill = np.arange(size) % 3 == 0
    marker = sign * np.round(rng.normal(1.5 * is_ill), decimals)
    return {"truth": np.where(is_ill, "ill", "well"), "marker": marker, "amount": rng.integers(1, 9, size) * 1.0}


def scored(rows=None, **options):
    return bd.scores(rows or cohort(), "truth", "marker", "ill", **options)


MOVED_CUTS = {
    "a limit": {"limits": [{"on": "misses", "of": "ill", "rate": 0.1}]},
    "the user": {"cuts": [0.15]},
    "nothing": {},
}


@pytest.mark.parametrize("gaps", [0, 20])
@pytest.mark.parametrize("moved_by", MOVED_CUTS)
def test_the_line_of_equal_loss_follows_the_losses_wherever_the_cut_is(moved_by, gaps):
    rows = cohort()
    rows["marker"][: 3 * gaps : 3] = np.nan  # so many of the 40 who are ill are not on the curve
    scenario = scored(rows, loss={"ill": [3, 0], "well": [0, 2]}, actions=["wait", "treat"], **MOVED_CUTS[moved_by])
    roc, cost = charts(Analysis(scenario), Figure(("roc", "cost-curve"))).values()
    (line,) = (each for each in roc.marks if each.key == "equal loss")
    first, last = 80 * 2 * line.x + (40 - gaps) * 3 * (1 - line.y)
    assert first == pytest.approx(last)
    (dot,) = (each for each in cost.marks if isinstance(each, Dot))
    assert dot.at.x == pytest.approx((40 - gaps) * 3 / ((40 - gaps) * 3 + 80 * 2)) and dot.at.y < cost.y_range[1]


@pytest.mark.parametrize("moved_by", MOVED_CUTS)
def test_the_worked_steps_reach_the_cut_on_a_score(moved_by):
    scenario = scored(**MOVED_CUTS[moved_by])
    text, (cut,) = steps_text(Analysis(scenario)), bd.evaluate(scenario).to_dict()["thresholds"]
    assert float(re.search(r"[≥>] (\S+) +say ill", text)[1].replace("−", "-")) == pytest.approx(cut["at"], abs=1e-3)
    assert ("The limits set" in text) == (moved_by == "a limit")
    assert ("best, limits aside" in as_text(unfolded(cut_off_blocks(Analysis(scenario))))) == (moved_by == "a limit")


def errors(rows, cut):
    return np.mean((rows["marker"] >= cut) != (rows["truth"] == "ill"))


def actions(scenario, values):
    return list(bd.decide(scenario, {"marker": values}).actions)


def test_a_cut_is_counted_as_it_is_on_its_rows_on_new_cases_and_on_a_second_cohort(tmp_path):
    bd.save(scenario := scored(cuts=0.2), tmp_path / "rule.bayesdec")
    found, best = bd.evaluate(scenario).to_dict(), bd.evaluate(scored()).to_dict()
    assert found["evaluation"]["risk"] == found["on_new_cases"]["risk"] == pytest.approx(errors(cohort(), 0.2))
    cost = found["fixed_cuts"]
    assert cost["excess_risk"] == pytest.approx(errors(cohort(), 0.2) - errors(cohort(), cost["best_at"][0]))
    assert cost["excess_risk_on_new_cases"] == pytest.approx(errors(cohort(), 0.2) - best["on_new_cases"]["risk"])
    tested = bd.backtest(bd.load(tmp_path / "rule.bayesdec"), cohort(1)).to_dict()
    assert tested.get("backtest", tested)["risk"] == pytest.approx(errors(cohort(1), 0.2))
    assert "The cut-off was set by hand" in as_text(methods_blocks(Analysis(scenario)))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"cuts": [1]}, ["say well", "say well", "say ill"]),
        ({"cuts": [1, 0]}, ["say well", "undecided", "say ill"]),
        ({"cuts": [0, 1], "actions": ["home", "treat"], "reject": 0.2}, ["home", "reject", "treat"]),
        ({"cuts": [0, 1], "actions": ["home", "test", "treat"]}, ["home", "test", "treat"]),
        ({"cuts": [0, 1], "actions": ["home", "test", "treat"], "lower": True}, ["treat", "test", "home"]),
        ({"cuts": [0], "lower": True}, ["say ill", "say well", "say well"]),
    ],
)
def test_actions_run_from_the_negative_end_and_a_value_at_a_cut_goes_above(options, expected):
    scenario = scored(cohort(sign=-1 if "lower" in options else 1), **options)
    assert actions(scenario, [-0.001, 0, 1]) == expected
    own = Analysis(scenario).losses.action_for_class[scenario.classes.index("ill")]
    assert scenario.actions[own] in ("say ill", "treat")  # so the losses run the same way


def with_gaps():
    rows = cohort()
    rows["marker"][::9] = np.nan  # all of these are ill
    return rows


MODELS = {
    "typed": lambda: replace(blank(), features=[{**blank().to_dict()["features"][0], "name": "marker"}]),
    "lda": lambda: bd.fit(cohort(), "truth", "marker", model="lda"),
    "logistic": lambda: bd.fit(cohort(), "truth", "marker", model="logistic"),
    "gaps": lambda: scored(with_gaps()),
    "amounts": lambda: scored(loss={"ill": ["amount", 0], "well": [0, 1]}, actions=["home", "treat"]),
    "limits": lambda: scored(limits=[{"on": "misses", "of": "ill", "rate": 0.3}]),
}


@pytest.mark.parametrize("name", MODELS)
def test_any_model_of_one_number_keeps_its_cuts_when_saved_and_exported(name, tmp_path):
    best = MODELS[name]()
    bd.save(scenario := with_cuts_at(best, [-0.5, 2]), tmp_path / "rule.bayesdec")
    loaded, (low, middle, high) = bd.load(tmp_path / "rule.bayesdec"), scenario.fixed_cuts.actions
    values = [-0.6, -0.5, 1.9, 2.0, None]
    decided = list(bd.decide(loaded, {"marker": values, "amount": [3.0] * 5}).actions)
    assert decided[:4] == [low, middle, middle, high]
    assert decided[4] == high or name != "gaps"
    at_the_cut = Analysis(replace(scenario, observation={"marker": 2}))
    assert at_the_cut.policy.actions[at_the_cut.case.action] == high
    bd.rule(loaded, tmp_path / "rule.sql", dialect="sqlite")
    with sqlite3.connect(":memory:") as database:
        database.execute("create table cases (marker real, amount real)")
        database.executemany("insert into cases values (?, 3)", [(each,) for each in values])
        query = f"select {(tmp_path / 'rule.sql').read_text('utf-8')} from cases"
        assert [action for (action,) in database.execute(query)] == decided
    database.close()
    assert with_cuts_at(scenario, []) == best or name == "limits"


@pytest.mark.parametrize(
    "per_class",
    [
        [{"family": "uniform", "low": 0, "high": 1.5}, {"family": "uniform", "low": 2, "high": 4}],
        [{"family": "binomial", "n": 4, "p": 0.2}, {"family": "binomial", "n": 4, "p": 0.7}],
    ],
)
def test_exported_code_gives_no_action_where_the_model_rules_a_value_out(per_class, tmp_path):
    typed = replace(blank(), features=[{"kind": "distribution", "name": "marker", "per_class": per_class}])
    bd.rule(scenario := with_cuts_at(typed, [1]), tmp_path / "rule.py")
    values, exported = [-1, 0, 1, 4, 5], runpy.run_path(str(tmp_path / "rule.py"))["decide"]
    assert [exported(x) for x in values] == actions(scenario, values) == [None, "say A", "say B", "say B", None]


def test_a_typed_model_has_the_risk_of_the_closed_form():
    found = bd.evaluate(with_cuts_at(blank(), [0.25])).to_dict()["fixed_cuts"]
    assert found["risk"] == pytest.approx((stats.norm.sf(0.25) + stats.norm.cdf(0.25, 2)) / 2)
    assert found["best_risk"] == pytest.approx(stats.norm.sf(1))


def test_limits_are_checked_and_move_nothing():
    rows = cohort()
    with pytest.warns(UserWarning, match="your cuts break the limit"):
        found = bd.evaluate(scored(cuts=1.5, limits=[{"on": "misses", "of": "ill", "rate": 0.2}])).to_dict()
    (limit,) = found["limits"]
    assert limit["reached"] == pytest.approx(np.mean(rows["marker"][rows["truth"] == "ill"] < 1.5))
    assert not limit["met"] and "confidence" not in limit
    assert [each["at"] for each in found["thresholds"]] == [1.5]


def test_a_case_needs_no_group_for_a_limit_that_is_only_checked():
    limit = {"on": "misses", "of": "ill", "rate": 0.9, "in_each": "sex"}
    scenario = scored(cohort() | {"sex": ["F", "M"] * 60}, cuts=0.2, limits=[limit])
    assert actions(scenario, [0.1, 0.2]) == ["say well", "say ill"]


@pytest.mark.parametrize("cuts", [[0.5], [0.5, 1.5]])
def test_a_preset_that_names_a_rule_takes_the_place_of_the_cuts(cuts):
    half_zone = stats.norm.isf(0.1) - 1

    def thresholds(preset):
        return [each.at for each in Analysis(preset(with_cuts_at(blank(), cuts))).line.thresholds]

    assert thresholds(with_neyman_pearson) == pytest.approx([stats.norm.isf(0.05)], abs=1e-4)
    assert thresholds(with_grey_zone) == pytest.approx([1 - half_zone, 1 + half_zone], abs=1e-4)


def test_cuts_follow_names_and_a_refit_and_are_never_lost_with_an_action():
    scenario = name_classes(scored(cuts=0.2), tuple(name.upper() for name in scored().classes))
    assert scenario.fixed_cuts.actions == ("say WELL", "say ILL")
    assert set(name_actions(scenario, ("a", "b")).fixed_cuts.actions) == {"a", "b"}
    refitted = bd.refit(scored(cuts=0.2), cohort(1))
    assert getattr(refitted, "scenario", refitted).fixed_cuts.at == (0.2,)
    with pytest.raises(bd.ScenarioError, match="go back to the best rule"):
        remove_action(scenario, 0)


def test_a_tried_cut_replaces_the_nearest_and_a_grey_zone_leaves_nothing_behind():
    two = with_trial_in_use(replace(with_cuts_at(blank(), [0, 2]), trial_threshold=1.5))
    assert two.fixed_cuts.at == (0, 1.5) and two.trial_threshold is None
    assert with_cut_moved(two, 0, None) == with_cuts_at(blank(), [1.5])


@pytest.mark.parametrize("flags", [["--cuts", "1,1"], ["--cuts", "x"], ["--cuts", "0,1,2"], ["--cuts", ""]])
def test_the_command_takes_cuts_and_refuses_bad_ones(flags, tmp_path, capsys):
    rows = cohort()
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([list(rows), *zip(*rows.values(), strict=True)])
    command = ["scores", str(tmp_path / "rows.csv"), "--label", "truth", "--score", "marker", "--positive", "ill"]
    command += ["-o", str(tmp_path / "rule.bayesdec")]
    assert main([*command, *flags]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    if flags[1] == "x":
        assert main([*command, "--cuts", "0.2"]) == 0
        stated = json.loads((tmp_path / "rule.bayesdec").read_text("utf-8"))["fixed_cuts"]
        assert stated == {"at": [0.2], "actions": ["say well", "say ill"]}


@pytest.mark.parametrize("name", [*MODELS, "lower"])
def test_a_row_of_the_table_is_what_its_cut_gives_as_the_rule(name):
    scenario = scored(cohort(sign=-1), lower=True) if name == "lower" else replace(MODELS[name](), limits=())
    found = cut_offs(Analysis(scenario)).get()
    for row in (0, len(found) // 2, len(found) - 1):
        analysis = Analysis(with_cuts_at(scenario, [found.at(row)]))
        evaluator = evaluator_of(analysis)
        performance, own = performance_on(analysis, evaluator.cases).get(), analysis.losses.action_for_class
        right = [performance.conditional[k, own[k]] for k in (evaluator.positive, 1 - evaluator.positive)]
        assert [found.sensitivity[row], found.specificity[row]] == pytest.approx(right)
        assert found.risks[row] == pytest.approx(performance.risk)


def test_a_long_table_is_thinned_around_its_marks_and_whole_for_export():
    rows = cohort(size=900, decimals=6)
    analysis = Analysis(scored(rows, cuts=0.2))
    (table,) = (each for each in unfolded(cut_off_blocks(analysis)) if isinstance(each, Grid))
    assert len(table.rows) < 120 and len(named_table(analysis, "cut-offs").rows) == len(set(rows["marker"])) - 1
    marks = {str(row[-1]): float(str(row[0])) for row in table.rows}
    assert marks["in use"] == 0.2
    assert errors(rows, marks["best"]) == min(errors(rows, cut) for cut in rows["marker"])


def test_a_grey_zone_costs_what_tossing_a_coin_would():
    rows = {"y": [0, 0, 0, 1, 1, 1], "x": [1.0, 2, 4, 3, 5, 6]}
    scenario = bd.scores(rows, "y", "x", 1, loss=[[0, 1], [6, 0]], cuts=[2.5, 4.5])
    assert scenario.to_dict()["reject"]["costs"] == [0.5, 3]


def test_at_the_cases_own_prevalence_a_predictive_value_has_the_interval_of_its_count():
    rows = {"y": [0] * 9 + [1] * 6, "x": [*range(9), 3, 6, 7, 8, 9, 10]}
    (point,) = bd.evaluate(bd.scores(rows, "y", "x", 1, cuts=6.5)).to_dict()["operating_points"]
    low, high = stats.binomtest(4, 6).proportion_ci(method="wilson")
    assert point["positive_predictive_value_interval"] == pytest.approx({"low": low, "high": high})


def test_a_cut_that_was_set_by_hand_is_not_said_to_be_made_from_its_rows():
    with pytest.warns(UserWarning, match="own rows, so they are no independent validation"):
        bd.backtest(scored(cohort(), cuts=0.2), cohort())
