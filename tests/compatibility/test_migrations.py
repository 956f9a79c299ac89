"""What version 3 makes of the keys that it no longer has, or reads in another way."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import bayesdec_gui as bd
from problems import normal, on_a_line

PAIR = on_a_line(normal(0), normal(2))
MISSES = {"on": "misses", "of": "B", "rate": 0.05}


@pytest.fixture
def loaded(tmp_path):
    def load(version, scenario=PAIR, **keys):
        Path(tmp_path, "old").write_text(
            json.dumps({"format": "bayesdec", "version": version, **scenario.to_dict(), **keys})
        )
        return bd.load(tmp_path / "old")

    return load


def cuts(scenario):
    return [each["at"] for each in bd.evaluate(scenario).to_dict()["thresholds"]]


def test_a_priced_cap_becomes_a_solved_limit_that_an_edit_solves_again(loaded):
    scenario = loaded(1, cap=MISSES | {"price": 5})
    cut = 1 + np.log(1 / (1 + 5)) / 2
    assert cuts(scenario) == pytest.approx([cut])
    assert bd.evaluate(scenario).to_dict()["limits"][0]["reached"] == pytest.approx(stats.norm.cdf(cut - 2))
    assert cuts(replace(scenario, priors=[0.6, 0.4])) == pytest.approx([2 + stats.norm.ppf(0.05)], abs=1e-5)


@pytest.mark.parametrize("cap", [MISSES, MISSES | {"of": "gone", "price": 5}])
def test_a_cap_that_changed_no_decision_becomes_a_note(loaded, cap):
    scenario = loaded(1, cap=cap, notes="Mine.")
    assert scenario.notes.startswith("Mine.\nThis scenario had a cap of 5% on misses of")
    assert replace(scenario, notes="") == PAIR


def test_a_cap_beside_limits_keeps_its_price_in_a_formula_and_a_utility(loaded):
    gains = replace(PAIR, loss=None, utility=[[0, -1], ["-miss", 0]], constants={"miss": 1})
    scenario = loaded(2, gains, cap=MISSES | {"price": 5}, limits=[MISSES | {"rate": 1}])
    assert cuts(scenario) == pytest.approx([1 + np.log(1 / (1 + 5)) / 2])


def test_a_limit_with_no_confidence_is_said_to_have_none(loaded):
    limits = loaded(2, limits=[MISSES, MISSES | {"confidence": 0.9}]).to_dict()["limits"]
    assert [each["confidence"] for each in limits] == ["none", 0.9]


@pytest.mark.parametrize(
    ("version", "cap", "words"), [(1, MISSES | {"rate": 2}, "cap.rate"), (3, MISSES, "unknown key")]
)
def test_a_bad_cap_and_one_in_a_new_file_are_refused(loaded, version, cap, words):
    with pytest.raises(bd.ScenarioError, match=words):
        loaded(version, cap=cap)
