"""A lesson leads with its posterior, starts on all of the rows, and says nothing of a decision that it lacks."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.lesson import is_only_a_lesson
from bayesdec_gui.catalogue.sections import questions_for
from bayesdec_gui.display.document import as_text
from bayesdec_gui.editing.edits.structure import blank
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.examples import examples
from bayesdec_gui.topics.learn.estimates import setup_in
from bayesdec_gui.topics.learn.setup_edits import SAMPLES
from bayesdec_gui.topics.learn.text.posterior import posterior_blocks
from bayesdec_gui.topics.learn.text.results import origin_text
from bayesdec_gui.topics.steps.text import steps_text


def formula(setup, subject=None):
    return as_text(posterior_blocks(Analysis(replace(blank(), learning=setup)), subject))


@pytest.mark.parametrize(
    ("model", "cases", "more", "expected"),
    [
        ("proportion", "aab", {"prior": [[2, 3]]}, "Beta(2 + 2, 3 + 1) = Beta(4, 4)"),
        ("proportion", "aabc", {}, "Dirichlet(1 + 2, 1 + 1, 1 + 1) = Dirichlet(3, 2, 2)"),
        ("proportion", "aabcdef", {}, "Beta(1 + 2, 5 + 5) = Beta(3, 10)"),
        ("poisson", [3, 4], {"prior": [[2, 1]]}, "Gamma(2 + 7, 1 + 2) = Gamma(9, 3)"),
        ("normal-known-sd", [1, 2, 4, 5], {"sd": [3]}, "= N(3, 1.5²)"),
        ("normal-known-sd", [4, 5, 6], {"sd": [2], "prior": [[1, 2]]}, "= N(4, 1²)"),
        ("normal", [1, 3], {}, "(2, 1²)"),
        ("normal", [1, 3, 5], {}, "Inverse-χ²(2, 2²)"),
        ("stated", [], {"truth": {"family": "normal", "mean": 100, "sd": 20}}, "N(100, 20²)"),
    ],
)
def test_the_posterior_is_the_textbooks(model, cases, more, expected):
    assert expected in formula({"model": model, "cases": [[each] for each in cases], **more})


def test_a_slope_with_unknown_noise_has_the_t_of_least_squares():
    setup = SAMPLES["linear"].changed(prior="flat")
    fit = stats.linregress(*np.array(setup.cases).T)
    df, mean, scale = re.search(r"= t\D*?([\d₀-₉]+)\D*?\((\S+), (\S+)²\)", formula(setup, "slope")).groups()
    assert df in ("3", "₃")
    assert (float(mean), float(scale)) == pytest.approx((fit.slope, fit.stderr), rel=1e-3)


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_a_posterior_of_no_family_is_likelihood_times_prior(model):
    assert re.search(r"constant × .* × exp\(−slope² / \(2 × 3²\)\)", formula(SAMPLES[model].changed(width=3.0)))


def test_an_improper_posterior_has_no_formula():
    assert not formula({"model": "normal", "cases": [[1]]}).strip()


@pytest.mark.parametrize("name", ["coin", "slope", "estimate"])
def test_a_scenario_that_is_only_a_lesson_speaks_of_no_action(name):
    scenario = examples()[name]
    assert "say " not in steps_text(Analysis(scenario)) + str(bd.evaluate(scenario))
    assert not is_only_a_lesson(replace(scenario, loss=((0, 2), (1, 0))))


@pytest.mark.parametrize(("name", "rows", "said"), [("birds", 300, "all 300"), ("fraud", 10_000, "only 10,000 of")])
def test_learn_starts_on_all_of_the_rows_or_says_that_it_does_not(name, rows, said):
    start = analysis_with_data(examples()[name])
    assert len(setup_in(start).cases) == rows
    edited = analysis_with_data(replace(start.scenario, learning=setup_in(start).changed(prior="flat")))
    assert said in origin_text(start) == origin_text(edited)


def test_with_nothing_observed_no_step_or_question_is_about_one_decision():
    analysis = Analysis(examples()["minimum-error"])
    assert "Decision" not in steps_text(analysis)
    assert {"sensitivity", "map"}.isdisjoint(each.key for each in questions_for(analysis).values())
    assert "Decision before any observation" in steps_text(Analysis(examples()["oil-wildcatter"]))
