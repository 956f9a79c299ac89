"""An estimate changes what it is about and nothing else, also after the scenario is edited."""

import pytest

import bayesdec_gui as bd
from bayesdec_gui.editing.edits import features, structure
from bayesdec_gui.files.examples import examples
from problems import with_table


def used(scenario, **setup):
    return bd.learn(scenario, **setup).scenario("predictive")


def test_other_variables_and_their_observations_stay():
    before = examples()["credit"]
    after = used(before)
    assert [each.label for each in after.features] == ["income", "savings"]
    assert after.observation == before.observation
    assert after.features[1].per_class[0].covariance == ((81,),)


def test_renaming_classes_or_outcomes_changes_no_estimate():
    names = ("positive", "negative")
    before = used(with_table([[0.8, 0.2], [0.3, 0.7]], names, classes=list(names)))
    after = used(features.name_outcomes(structure.name_classes(before, ("ill", "negative")), 0, ("high", "low")))
    assert (after.classes, after.features[0].outcomes) == (("ill", "negative"), ("high", "low"))
    assert after.features[0].likelihoods == before.features[0].likelihoods


def test_a_removed_class_stays_removed():
    before = structure.remove_class(used(examples()["three-classes"]), 1)
    after = used(before)
    assert (after.classes, after.loss, after.features) == (before.classes, before.loss, before.features)
    assert after.priors == pytest.approx(before.priors)
