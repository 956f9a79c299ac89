"""Every example and saved file still decides, and is still measured, as the second release recorded."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import bayesdec_gui as bd
from bayesdec_gui.files.examples import example_files

HERE = Path(__file__).parent
RECORDS = sorted(HERE.glob("release-2-results/*.json"))
# The sampler's chains differ between versions of NumPy.
SAMPLED = r"/estimates/\d+/(sampling|mean|interval)|/learnt_"
# The figures that CHANGELOG.md lists as changed, each with the files that show it.
CHANGED = {
    "/(cap|trial_rates|cut_in_use)/": ".",
    # Two normal classes in the plane are integrated more closely, so the bounds on the error are smaller.
    "/performance/(confusion|probability|risk)_error": "credit|parabola|1-gaussian",
    # The folds no longer depend on the order of the rows.
    "/(evaluation|limits/.)/cross_validated": ".",
    # A calibration agrees with its own rows by construction, and DeLong's interval is too short for few cases.
    "/evaluation/calibration_error": "fraud|marker|scores-|formulas-and|as-cuts",
    "/evaluation/auc_interval": "fitted|logistic|scores-|separable|on-a-fit|formulas-and|as-cuts",
    # Where there are two losses, the risk has the interval of the rate that it is.
    "/evaluation/risk_interval": "birds|fitted|logistic|scores-",
    # At the cases' own prevalence, a predictive value has the interval of its count.
    "/(operating_points|class_rates)/./.*predictive_value_interval": (
        "birds|separable|fitted|logistic|scores-|formulas-and|as-cuts|on-a-fit"
    ),
    # A rate that mixes classes at the priors has Korn and Graubard's interval.
    "/limits/0/reached_interval": "fraud",
    # A cap's price is no longer part of a case's risks, unless it stood beside limits and so went into the losses.
    "/observation/risks": "everything",
    "/(limits/0/extra_risk|performance/risk|evaluation/.*risk|value_of_information)": "cap-beside-a-limit",
    # Limits no longer move the performance from the model to the rows.
    "/performance": "limits-on-a-fit|limits-on-outcomes",
    # No figure is given for the rule without its limits.
    "/(value_of_information|uncertainty)": "fraud|limit|logistic-with-categories|everything",
}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def scenario_of(record):
    folder, name = re.fullmatch(r"(examples|version-\d)-(.*)", record.stem).groups()
    return bd.load((example_files()[0].parent if folder == "examples" else HERE / folder) / f"{name}.bayesdec")


def numbers_in(value, above=""):
    if not isinstance(value, dict | list):
        return {above: value} if type(value) in (int, float) else {}
    children = value.items() if isinstance(value, dict) else enumerate(value)
    return {path: each for key, child in children for path, each in numbers_in(child, f"{above}/{key}").items()}


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: path.stem)
def test_it_decides_as_it_did_before_and_after_it_is_saved_again(record, tmp_path):
    recorded, scenario = json.loads(record.read_bytes()), scenario_of(record)
    bd.save(scenario, tmp_path / "again.bayesdec")
    again = bd.load(tmp_path / "again.bayesdec")
    assert again == scenario
    for each in (scenario, again) if recorded["cases"] else ():
        decisions = bd.decide(each, recorded["cases"])
        assert decisions.actions.tolist() == recorded["actions"]
        np.testing.assert_allclose(decisions.posteriors[:20, 0], np.array(recorded["posteriors"], float), 1e-6, 1e-300)


SAVED_AGAIN = [each for each in sorted(HERE.glob("version-3/*.bayesdec")) if (HERE / "version-2" / each.name).exists()]


@pytest.mark.parametrize("path", SAVED_AGAIN, ids=lambda path: path.stem)
def test_a_version_3_file_decides_by_its_saved_rule_with_no_data_beside_it(path, tmp_path):
    recorded = json.loads((HERE / "release-2-results" / f"version-2-{path.stem}.json").read_bytes())
    assert bd.decide(bd.load(path), recorded["cases"]).actions.tolist() == recorded["actions"]
    bd.rule(bd.load(path), tmp_path / "rule.py")
    assert json.loads(path.read_bytes())["rule"]["digest"] in (tmp_path / "rule.py").read_text("utf-8")


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: path.stem)
@pytest.mark.slow
@pytest.mark.all_refits
def test_it_gives_the_numbers_that_it_did(record):
    skipped = "|".join([SAMPLED, *(keys for keys, files in CHANGED.items() if re.search(files, record.stem))])
    recorded = {key: x for key, x in json.loads(record.read_bytes())["numbers"].items() if not re.match(skipped, key)}
    found = numbers_in(bd.evaluate(scenario_of(record)).to_dict())
    assert {key: found.get(key) for key in recorded} == pytest.approx(recorded, rel=1e-4, abs=1e-7)
