"""What a release saved, printed or offered still holds. The files of each version are never rewritten."""

import json
import re
import runpy
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest

import bayesdec_gui as bd
from bayesdec_gui.cli.parsers import command_parsers
from bayesdec_gui.files.examples import examples, manual_folder
from bayesdec_gui.files.scenario_file import schema
from bayesdec_gui.model.likelihoods.families import FAMILIES
from bayesdec_gui.model.likelihoods.kinds import KINDS

HERE = Path(__file__).parent
FILES = sorted(HERE.glob("version-1/*.bayesdec"))
SURFACES = {n: json.loads((HERE / f"version-{n}" / "surface.json").read_bytes()) for n in (1, 2, 3)}
SURFACE = SURFACES[1]
PUBLISHED = json.loads((manual_folder() / "scenario.schema.json").read_bytes())
VALIDATOR = jsonschema.Draft202012Validator(PUBLISHED)


# CHANGELOG.md names these breaks, each with its upgrade step.
MOVED_TO_TRIAL, REMOVED = r"^/(trial_rates|cut_in_use)", r"/cap\b"


def promised_keys(listed):
    return {re.sub(MOVED_TO_TRIAL, "/trial", key) for key in listed.split("|") if not re.match(REMOVED, key)}


def assert_opens_whole(path, tmp_path):
    saved, scenario = json.loads(path.read_bytes()), bd.load(path)
    bd.save(scenario, tmp_path / "again")
    again = json.loads((tmp_path / "again").read_bytes())
    VALIDATOR.validate(again)
    saved.get("data", {}).pop("path", None)
    for section in saved.get("sections", ()):  # their paths, too, lead from the file's new place
        for each in (section.get("on", {}), *section.get("vs", ())):
            each.pop("path", None)
    if cap := saved.pop("cap", None):  # test_migrations.py says what becomes of it
        assert saved.pop("notes", "") in again["notes"] and f"{cap['rate']:.0%}" in again["notes"]
        saved |= {"loss": again["loss"]} if "limits" in saved else {}
    assert holds(again, saved | {"version": 3})
    return saved, scenario


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return len(whole) == len(part) and all(map(holds, whole, part)) if isinstance(part, list) else whole == part


def key_paths(value, above=""):
    children = (
        value.items() if isinstance(value, dict) else [("*", each) for each in value] if isinstance(value, list) else []
    )
    return {above} - {""} | {path for key, child in children for path in key_paths(child, f"{above}/{key}")}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_version_1_file_opens_whole_and_gives_the_same_keys(path, tmp_path):
    _, scenario = assert_opens_whole(path, tmp_path)
    if path.stem == "everything":  # its cap became a limit, under which minimax makes no claim
        scenario = replace(scenario, limits=())
    results = bd.evaluate(scenario, what_if=path.stem == "everything").to_dict()
    assert promised_keys(SURFACE["keys"][path.stem]) <= key_paths(results)
    assert "unavailable" not in results.get("data", {})


def test_the_files_hold_every_kind_and_family():
    text = "".join(path.read_text("utf-8") for path in HERE.glob("**/*.bayesdec"))
    assert all(f'"kind": "{kind}"' in text for kind in KINDS)
    assert all(f'"family": "{family}"' in text for family in FAMILIES)


@pytest.mark.parametrize("path", sorted(HERE.glob("version-3/*.bayesdec")), ids=lambda path: path.stem)
def test_a_version_3_file_opens_whole_and_decides_as_it_did(path, tmp_path):
    _, scenario = assert_opens_whole(path, tmp_path)
    if recorded := json.loads((HERE / "version-3" / "decisions.json").read_bytes()).get(path.stem):
        assert bd.decide(scenario, recorded["cases"]).actions.tolist() == recorded["actions"]


def test_the_published_schema_is_current_and_refuses_a_wrong_shape():
    assert json.loads(json.dumps(schema())) == PUBLISHED
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(FILES[0].read_bytes()) | {"version": 3, "priors": ["half"]}, PUBLISHED)


@pytest.mark.parametrize("surface", SURFACES.values(), ids=SURFACES)
def test_no_name_command_or_flag_is_gone(surface):
    assert set(surface["names"]) <= set(bd.__all__)
    for command, flags in surface["flags"].items():
        assert set(flags.split()) <= set(command_parsers()[command]._option_string_actions)


@pytest.mark.gui
def test_learnt_parameters_keep_the_names_that_the_first_release_gave_them():
    found = json.dumps(bd.evaluate(examples()["five-patients"]).to_dict())
    assert all(f'"parameter": "{name} of {of}"' in found for name in ("mean", "sd") for of in ("cancer", "healthy"))


@pytest.mark.gui
def test_a_program_for_the_first_release_still_runs(qapp, tmp_path):
    program = HERE / "release_1_program.py"
    assert all(f"bd.{name}" in program.read_text("utf-8") for name in SURFACE["names"])
    runpy.run_path(program)["main"](tmp_path).deleteLater()


@pytest.mark.gui
@pytest.mark.parametrize("release", [2, 3])
def test_a_program_for_a_later_release_still_runs_and_gets_the_same_keys(qapp, tmp_path, release):
    program, surface = HERE / f"release_{release}_program.py", SURFACES[release]
    new_names = {*surface["names"]} - {*SURFACES[release - 1]["names"]}
    assert all(f"bd.{name}" in program.read_text("utf-8") for name in new_names)
    for name, results in runpy.run_path(program)["main"](tmp_path).items():
        assert promised_keys(surface["keys"][name]) <= key_paths(results)


@pytest.mark.parametrize("path", sorted(HERE.glob("version-2/*.bayesdec")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_version_2_file_opens_whole_and_meets_its_limits(path, tmp_path):
    saved, scenario = assert_opens_whole(path, tmp_path)
    limits = bd.evaluate(scenario).to_dict().get("limits", [])
    assert [each["met"] for each in limits] == [True] * len(saved.get("limits", []))
