"""The answer, the summary and exported numbers stay true for detached rules, groups, limits and users' own names."""

import functools
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.inputs import ScenarioInput
from bayesdec_gui.catalogue.answer import glance_blocks
from bayesdec_gui.catalogue.plots import charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.cures import with_flags
from bayesdec_gui.display.document import Figures, Grid, Strip, as_text
from bayesdec_gui.files.curves import curves
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.handout.page import handout_page
from bayesdec_gui.files.paper import at_size
from bayesdec_gui.files.rule_store import detached
from bayesdec_gui.model.terms import is_published_test
from bayesdec_gui.topics.summary.text import brief_performance_blocks

DECISION = {"actions": ["Approve", "Reject"], "loss": {"bad": [3, 0], "good": [0, 6]}}


@functools.cache
def loans():
    random, is_bad = np.random.default_rng(0), np.arange(120) < 50
    return pl.DataFrame(
        {
            "y": np.where(is_bad, "bad", "good"),
            "Posterior": random.normal(1.6 * is_bad).round(2),
            "region": random.choice(["north", "south"], 120),
            "flag": np.where(random.random(120) < 0.2 + 0.6 * is_bad, "up", "down"),
        }
    )


@functools.cache
def lending():
    return bd.scores(loans(), "y", "Posterior", "bad", **DECISION)


def only(kind, blocks):
    (found,) = (each for each in blocks if isinstance(each, kind))
    return found


def test_a_plot_keeps_the_user_s_names_even_if_they_are_the_textbook_s_words():
    chart = charts(analysis_with_data(lending()), Figure(("risk",)))["risk"]
    assert chart.x_label == "Posterior"
    assert {"Approve", "Reject"} <= {each.key for each in chart.marks}


def test_detaching_the_data_changes_none_of_the_three_figures():
    before, after = (only(Figures, glance_blocks(analysis_with_data(x))) for x in (lending(), detached(lending())))
    assert [each.name for each in after.figures] == ["sensitivity", "specificity", "expected loss"]
    assert after == before


def test_a_detached_fit_to_one_category_is_no_published_test():
    fitted = bd.fit(loans().select("y", "flag"), "y", positive="bad", model="naive", **DECISION)
    assert not is_published_test(detached(fitted))


def test_the_handout_of_a_detached_rule_leaves_out_the_typed_case():
    scenario = replace(detached(lending()), observation={"Posterior": 0.4321})
    page = handout_page(
        analysis_with_data(scenario), vary=["prior of bad"], svg=lambda shown, *_: [[]] * len(shown)
    ).decode()
    assert "Approve" in page
    assert "0.4321" not in page


def test_a_rule_in_groups_says_what_a_missing_score_gets_and_names_the_reject_option_plainly():
    score = pl.when(pl.int_range(120) % 6 > 0).then(pl.col("Posterior"))
    limit = {"on": "misses", "of": "bad", "rate": 0.02, "in_each": "region", "confidence": "none"}
    scenario = bd.scores(loans().with_columns(score), "y", "Posterior", "bad", limits=[limit], reject=1.2, **DECISION)
    strip = only(Strip, glance_blocks(analysis_with_data(scenario)))
    table = only(Grid, strip.in_words)
    gaps = pl.DataFrame({"Posterior": pl.Series([None] * 3, dtype=float), "region": ["north", "south", "new"]})
    with pytest.warns(UserWarning, match="new or blank"):
        decided = [name.replace("reject", "undecided (reject)") for name in bd.decide(scenario, gaps).actions]
    assert [row[-1] for row in table.rows] == decided
    assert table.header[-1] == "if missing"
    assert "undecided (reject)" in table.header
    assert all(name in strip.note for name in decided)


def test_the_summary_s_single_action_is_said_to_ignore_the_limits():
    limited = replace(lending(), limits=[{"on": "misses", "of": "bad", "rate": 0.1, "confidence": "none"}])
    assert "Limits aside, the best single action, “Approve”" in as_text(
        brief_performance_blocks(analysis_with_data(limited))
    )


@pytest.mark.parametrize("kind_of_number", [float, np.float64])
def test_the_tornado_s_exported_ranges_are_the_true_changes(kind_of_number, monkeypatch):
    """At even priors, calling “A” costs 4 × 0.5 and “B” 5 × 0.5, so 4 may rise by 25% and 5 fall by 20%."""
    scale = ScenarioInput.scale.fget
    monkeypatch.setattr(ScenarioInput, "scale", property(lambda self: kind_of_number(scale(self))))
    scenario = bd.Scenario(
        classes=["A", "B"], priors=[0.5, 0.5], features=[], actions=["a", "b"], loss=[[0, 5], [4, 0]]
    )
    (plot,) = curves(charts(Analysis(scenario), Figure(("tornado",))))["plots"]
    ranges = {each["name"]: each["x"] for each in plot["series"]}
    assert ranges["region: loss of a for B = 4: b"] == [pytest.approx(25), None]
    assert ranges["region: loss of b for A = 5: a"] == [pytest.approx(-20), None]


def test_a_wrong_size_names_its_flag():
    with pytest.raises(bd.ScenarioError) as refusal:
        at_size(Figure(("risk",)), "big")
    assert "(--size)" in with_flags(str(refusal.value))
