"""Every result section gives words, JSON and plots for the scenarios that it applies to."""

import functools
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bayesdec_gui as bd
from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.answer import detail_blocks, glance_blocks
from bayesdec_gui.catalogue.plots import CURVES, PLOTS, charts, plots_for
from bayesdec_gui.catalogue.result_section import Request
from bayesdec_gui.catalogue.sections import SECTIONS, questions_for, results, sections_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import Heading, as_text, unfolded
from bayesdec_gui.editing.edits.repeats import with_repeats
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.examples import examples
from bayesdec_gui.topics.evaluate.text.details import evaluation_blocks
from bayesdec_gui.util.deferred import Pending
from problems import checked_fraud, normal, on_a_line


@functools.cache
def analyses():
    limit = {"on": "misses", "of": "B", "rate": 0.1}
    pair = on_a_line(normal(0), normal(2), observation={"x": 0.5}, trial_threshold=0.2)
    three = on_a_line(normal(0), normal(2), normal(4), observation={"x": 0.5})
    limited = on_a_line(normal(0), normal(2), limits=[limit])
    fitted = bd.fit({"y": list("aaababbb"), "x": [1.0, 2.5, 3, 4, 5.5, 6, 7, 9]}, "y", model="logistic")
    return [
        analysis_with_data(each)
        for each in (pair, three, limited, with_repeats(pair, 0, 3), examples()["coin"], examples()["pathway"], fitted)
    ] + [checked_fraud(), analysis_with_data(examples()["mammography"])]


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.key)
def test_a_section_has_content_in_each_of_its_formats(section):
    for kind in section.formats:
        request = Request(kind, what_if=True, figure=Figure(()))
        if kind == "window":
            analysis = next(each for each in analyses() if section.question in questions_for(each))
        else:
            analysis = next(each for each in analyses() if section in sections_for(each, request))
        assert set(section.plots(analysis)) <= set(PLOTS)
        if kind == "json":
            json.dumps(section.to_json(analysis), allow_nan=False)
        elif (section.key, kind) != ("inputs", "text"):  # as text it describes only data, and these have none
            assert len(as_text(section.blocks(analysis, request)).split()) > 5


def test_no_section_overwrites_the_json_keys_of_another():
    for analysis in analyses():
        what_if = analysis.data is None  # on rows, it solves the limits again for a minute and adds no other key
        keys = [key for each in sections_for(analysis, Request("json", what_if)) for key in each.to_json(analysis)]
        assert sorted(keys) == sorted(results(analysis, what_if=what_if))


def test_the_text_the_json_and_the_report_cover_the_same_topics():
    for section in SECTIONS:
        if "json" in section.formats:
            assert {"text", "report"} <= set(section.formats)


def write_payments(path, seed):
    random = np.random.default_rng(seed)
    is_fraud = random.random(200) < 0.3
    columns = {"y": np.where(is_fraud, "fraud", "good"), "score": random.normal(2 * is_fraud)}
    pd.DataFrame(columns | {"amount": random.lognormal(1, 1, 200)}).round(6).to_csv(path, index=False)


def reopened(folder, rows, **decision):
    """The analysis of a saved fit, after its file of rows was "kept", "replaced" or "deleted"."""
    write_payments(path := folder / "rows.csv", seed=0)
    bd.save(replace(bd.fit(path, "y", "score", **decision), trial_threshold=1.0), folder / "rule.bayesdec")
    if rows == "replaced":
        write_payments(path, seed=1)
    elif rows == "deleted":
        path.unlink()
    return analysis_with_data(bd.load(folder / "rule.bayesdec"))


def in_the_report(analysis, key):
    return next(each for each in SECTIONS if each.key == key).blocks(analysis, Request("report"))


@pytest.mark.parametrize(
    ("rows", "cases"), [("kept", "the data that chose the rule"), ("replaced", "the data"), ("deleted", "the model")]
)
def test_every_table_and_curve_of_an_evaluation_names_its_cases(tmp_path, rows, cases):
    analysis = reopened(tmp_path, rows)
    report, page = in_the_report(analysis, "performance"), evaluation_blocks(analysis)
    assert report[0].text.startswith(f"On {cases if rows == 'replaced' else 'new cases'}, this rule's")
    assert report[rows != "replaced"].text.startswith(f"On {cases.replace('the rule', 'it')}, ")
    named = {"kept": ["On new cases"], "replaced": ["On the data"], "deleted": ["On new cases", "On the model"]}
    assert [name for name, _ in page[1].rows[:-1]] == named[rows]
    for blocks in (page, report):
        headings = [each.text for each in unfolded(blocks) if isinstance(each, Heading)]
        assert len(headings) >= 3
        # Where only some of the evidence's figures are cross-validated, their own rows say so.
        assert all(each.endswith((cases, "if the model holds", "new cases", "the evidence is")) for each in headings)
        assert ("the probabilities, cross-validated" in as_text(blocks)) == (rows == "kept")
    curves = charts(analysis, Figure(tuple(plots_for(analysis, [*CURVES, "cut"]))))
    assert len(curves) >= 6
    assert all(each.caption[-1].endswith(f"On {cases}.") for each in curves.values())
    assert f"on {cases}" in as_text(detail_blocks(analysis)[:-2])  # under the user's threshold
    assert ("derived from other cases" in as_text(in_the_report(analysis, "methods"))) == (rows == "replaced")


def test_without_its_rows_a_rule_tells_its_saved_figures_from_the_models(tmp_path):
    analysis = reopened(tmp_path, "deleted", loss={"fraud": [0, "amount"], "good": [2, 0]})
    answer, evaluation = (" ".join(as_text(each(analysis)).split()) for each in (glance_blocks, evaluation_blocks))
    saved = analysis.scenario.rule.on_new_cases
    risk = f"{np.dot(saved.priors, saved.class_risks):.3g}"
    assert f"Expected loss {risk}" in answer.partition("On new cases")[2]
    assert f"Expected loss On new cases {risk}" in evaluation
    assert "On the model, it is" in evaluation
    assert "These take every case at amount =" in evaluation


@pytest.mark.parametrize("rows", ["kept", "replaced", "deleted"])
def test_the_rates_of_limits_name_their_cases(tmp_path, rows):
    analysis = reopened(tmp_path, rows, limits=[{"on": "misses", "of": "fraud", "rate": 0.1}])
    where = "On" if rows == "kept" else "As saved with the rule, on"
    cases = (
        "On these rows, which the limits were not" if rows == "replaced" else f"{where} the data that chose the rule."
    )
    assert cases in as_text(in_the_report(analysis, "limits"))


def test_a_cut_that_loses_nothing_in_words_has_no_excess_in_the_json():
    scenario = on_a_line(normal(0), normal(2), trial_threshold=1 + 1e-7)
    evaluation = bd.evaluate(scenario, what_if=True)
    assert "It loses nothing" in " ".join(str(evaluation).split())
    assert evaluation.to_dict()["trial"]["excess_risk"] == 0


def test_evaluate_shows_what_is_ready_while_the_cross_validation_is_to_come(tmp_path):
    done, waiting = reopened(tmp_path, "kept"), []
    analysis = Analysis(done.scenario, done.rows, schedule=lambda deferred: waiting.append(deferred) or Pending())
    on_new_cases, constant = evaluation_blocks(analysis)[1].rows
    assert constant == evaluation_blocks(done)[1].rows[1]
    assert on_new_cases == ("On new cases", "…")
    for deferred in waiting:
        deferred.compute()
    assert evaluation_blocks(analysis)[1] == evaluation_blocks(done)[1]
