"""What a lesson shows while its sampler is still to run."""

from dataclasses import replace

import pytest

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.document import as_text
from bayesdec_gui.files.examples import examples
from bayesdec_gui.topics.learn.candidates import scenario_using
from bayesdec_gui.topics.learn.result import learning_results
from bayesdec_gui.topics.learn.text.results import warning_blocks
from bayesdec_gui.util.deferred import WORKING, Pending


def waiting(message):
    scenario = examples()["separable"]
    unsampled = scenario.learning.changed(seed=987)  # lessons are shared between tests, with their draws
    return Analysis(replace(scenario, learning=unsampled), schedule=lambda _: Pending(message))


@pytest.mark.parametrize(("message", "is_a_warning"), [(WORKING, False), ("You stopped it.", True)])
def test_only_a_sampler_that_has_stopped_is_warned_of(message, is_a_warning):
    assert (message in as_text(warning_blocks(waiting(message)))) == is_a_warning


def test_map_can_be_used_before_the_bayesian_estimate():
    analysis = waiting(WORKING)
    estimates = learning_results(analysis)["estimates"]
    assert [each["mean"] for each in estimates] == [None] * len(estimates)
    (weights,) = scenario_using(analysis, "map").features[0].weights
    assert list(map(abs, weights)) == pytest.approx([abs(each["map"]) for each in estimates])
    with pytest.raises(Pending):
        scenario_using(analysis, "predictive")
