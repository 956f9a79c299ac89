"""Every result section gives words, JSON and plots for the scenarios that it applies to."""

import functools
import json

import pytest

from bayesdec_gui.catalogue.plots import PLOTS
from bayesdec_gui.catalogue.sections import SECTIONS, Request, questions_for, results, sections_for
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import as_text
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.examples import examples
from problems import checked_fraud, normal, on_a_line


@functools.cache
def analyses():
    limit = {"on": "misses", "of": "B", "rate": 0.1}
    pair = on_a_line(normal(0), normal(2), observation={"x": 0.5}, trial_threshold=0.2)
    three = on_a_line(normal(0), normal(2), normal(4), observation={"x": 0.5})
    limited = on_a_line(normal(0), normal(2), limits=[limit])
    return [analysis_with_data(each) for each in (pair, three, limited, examples()["coin"], examples()["pathway"])] + [
        checked_fraud()
    ]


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
        keys = [key for each in sections_for(analysis, Request("json", True)) for key in each.to_json(analysis)]
        assert sorted(keys) == sorted(results(analysis, what_if=True))


def test_the_text_the_json_and_the_report_cover_the_same_topics():
    for section in SECTIONS:
        if "json" in section.formats:
            assert {"text", "report"} <= set(section.formats)
