"""A scenario's rows are explicit: they take part in copies and equality, and no call changes them."""

import copy
import pickle
from dataclasses import dataclass, field, fields, replace

import numpy as np
import pytest

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.fitting.refitting import with_new_fit
from bayesdec_gui.model.dependencies import Affects, affects, first_stage_changed
from problems import cost, normal, on_a_line

LABELS, SCORES = [0, 0, 0, 1, 1, 1], [1.0, 2.0, 5.0, 3.0, 4.0, 6.0]
BIRDS = {"y": list("aaaabbbb"), "x": [1.0, 2.0, 3.0, 6.0, 4.0, 5.0, 7.0, 9.0]}


def auc(scenario):
    return bd.evaluate(scenario).to_dict()["evaluation"]["auc"]


def write_scores(path, scores):
    path.write_text("y,s\n" + "".join(f"{y},{s}\n" for y, s in zip(LABELS, scores, strict=True)))
    return path


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
@pytest.mark.parametrize(
    ("make", "pairs_in_order"),
    [(lambda: bd.scores({"y": LABELS, "s": SCORES}, "y", "s", 1), 7 / 9), (lambda: bd.fit(BIRDS, "y"), None)],
)
def test_a_copy_keeps_the_rows_and_the_results(copier, make, pairs_in_order):
    scenario = make()
    results = bd.evaluate(scenario).to_dict()  # fills the caches, which must not get in the way
    twin = copier(scenario)
    assert twin == scenario
    assert hash(twin) == hash(scenario)
    assert bd.evaluate(twin).to_dict() == results
    assert results["evaluation"]["basis"] == "training data"
    if pairs_in_order is not None:
        assert auc(twin) == pytest.approx(pairs_in_order)


def test_scenarios_with_the_same_fit_but_other_rows_differ():
    one, same, other = (
        bd.fit({"y": list("aaaabbbb"), "x": [*x, 4.0, 5.0, 7.0, 9.0]}, "y")
        for x in ([-1.0, 1.0, -1.0, 1.0], [-1.0, 1.0, -1.0, 1.0], [1.0, 1.0, -1.0, -1.0])
    )
    assert one.to_dict() == other.to_dict()
    assert one == same != other


def test_changing_the_callers_array_afterwards_changes_nothing():
    scores = np.array(SCORES)
    scenario = bd.scores({"y": LABELS, "s": scores}, "y", "s", 1)
    scores[:] = scores[::-1]
    assert auc(scenario) == pytest.approx(7 / 9)


def test_equal_scenarios_give_equal_results_after_their_file_changes(tmp_path):
    bd.save(bd.scores(write_scores(tmp_path / "s.csv", SCORES), "y", "s", 1), tmp_path / "s.bayesdec")
    before = bd.load(tmp_path / "s.bayesdec")
    assert auc(before) == pytest.approx(7 / 9)
    write_scores(tmp_path / "s.csv", [1.25, 2.25, 3.25, 4.25, 5.25, 6.25])
    after = bd.load(tmp_path / "s.bayesdec")
    assert before == after
    assert auc(before) == auc(after) == 1


def test_a_fresh_fit_outlives_its_file(tmp_path):
    scenario = bd.scores(write_scores(tmp_path / "s.csv", SCORES), "y", "s", 1)
    (tmp_path / "s.csv").unlink()
    assert auc(scenario) == pytest.approx(7 / 9)


def test_evaluating_leaves_its_argument_alone(tmp_path):
    bd.save(bd.scores(write_scores(tmp_path / "s.csv", SCORES), "y", "s", 1), tmp_path / "s.bayesdec")
    scenario = bd.load(tmp_path / "s.bayesdec")
    before = [getattr(scenario, each.name) for each in fields(scenario)]
    auc(scenario)
    assert all(getattr(scenario, each.name) is value for each, value in zip(fields(scenario), before, strict=True))


def test_a_field_that_declares_nothing_affects_everything():
    @dataclass
    class Problem:
        title: str = field(default="", metadata=affects(Affects.DISPLAY))
        forgotten: int = 0

    assert first_stage_changed(Problem(), Problem()) is None
    assert first_stage_changed(Problem(), Problem(title="new")) == Affects.DISPLAY
    assert first_stage_changed(Problem(), Problem(title="new", forgotten=1)) == Affects.MODEL


@pytest.mark.parametrize(
    ("changes", "keeps_model", "keeps_rule"),
    [
        ({"title": "new", "observation": {"x": 1}, "trial_threshold": 0.3}, True, True),
        ({"loss": [[0, 2], [1, 0]]}, True, False),
        ({"reject": cost(0.2, 0.2)}, True, False),
        ({"priors": [0.3, 0.7]}, True, False),
        ({"features": on_a_line(normal(0), normal(3)).features}, False, False),
    ],
)
def test_an_edit_keeps_just_the_caches_that_it_cannot_have_changed(changes, keeps_model, keeps_rule):
    before = Analysis(on_a_line(normal(0), normal(2)))
    after = Analysis(replace(before.scenario, **changes), previous=before)
    assert (after.model_cache is before.model_cache) == keeps_model
    assert (after.rule_cache is before.rule_cache) == keeps_rule
    assert after.cache is not before.cache


def test_refit_keeps_every_field_that_was_not_fitted():
    own = {
        "title": "Birds",
        "notes": "My notes.",
        "priors": (0.2, 0.8),
        "prior_cases": 70,
        "prior_origin": {"kind": "typed"},
        "actions": ("ring", "release", "weigh"),
        "loss": None,
        "utility": ((0, "-x", -1), (-2, 0, "-fee")),
        "constants": {"fee": 1},
        "per_case": {"x": 4.5},
        "limits": [{"on": "action", "of": "weigh", "rate": 0.5}],
        "reject": cost(0.4, 0.5),
        "observation": {"x": 4.5},
        "groups": {},
        "trial_threshold": 3.5,
        "learning": {"model": "proportion", "columns": ["x"], "cases": [[1], [0]]},
        "prices": {"x": 0.1},
        "fixed_cuts": None,  # which cannot go with limits
        "interval_width": 0.1,
        "sections": [{"by": "site"}],
        "pin": on_a_line(normal(0), normal(2)).to_dict(),
    }
    from_the_fit = {"classes", "features", "data", "positive", "rule", "_rows"}
    assert {each.name for each in fields(bd.Scenario)} == own.keys() | from_the_fit | {"_checked", "_samples"}
    old = replace(bd.fit(BIRDS, "y", model="qda"), **own)
    fit = bd.fit(BIRDS | {"x": np.multiply(BIRDS["x"], 2)}, "y", model="qda")
    new = with_new_fit(old, fit)
    assert {name: getattr(new, name) for name in own} == {name: getattr(old, name) for name in own}
    assert {name: getattr(new, name) for name in from_the_fit} == {name: getattr(fit, name) for name in from_the_fit}
