import json
import os
import tracemalloc

import pytest

import bayesdec_gui as bd
from bayesdec_gui.files.examples import examples
from problems import normal, on_a_line, random_scenario
from systems import make_link

GOOD = {"format": "bayesdec", "version": 1, **on_a_line(normal(0), normal(2)).to_dict()}


def with_densities(*densities):
    return {"features": [{"kind": "distribution", "name": "x", "per_class": densities}]}


@pytest.mark.parametrize("seed", range(20))
def test_saving_and_loading_is_exact(seed, tmp_path):
    bd.save(random_scenario(seed), tmp_path / "s.bayesdec")
    assert bd.load(tmp_path / "s.bayesdec") == random_scenario(seed)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(encoding, tmp_path):
    (path := tmp_path / "s").write_text(json.dumps(GOOD | {"title": "Größe"}, ensure_ascii=False), encoding)
    assert bd.load(path).title == "Größe"


def test_rounded_priors_are_rescaled(tmp_path):
    (path := tmp_path / "s").write_text(json.dumps(GOOD | {"priors": [0.49, 0.49]}))
    assert bd.load(path).priors == (0.5, 0.5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"priors": [0.5, "half"]}, r"priors\[1\]"),
        ({"priors": [1.5, -0.5]}, "0 or more"),
        ({"loss": [[0, float("nan")], [1, 0]]}, "row “A”, column “say B”"),
        ({"utility": [[0, 1], [1, 0]]}, "either loss or utility"),
        ({"actions": ["a", "reject"]}, "reserved"),
        ({"classes": ["a", " "]}, "name 2 is empty"),
        ({"actions": None}, "“actions” is missing"),
        ({"prior": 1}, "did you mean “priors”"),
        ({"version": True}, "version"),
        ({"reject": {"rule": "confidence", "level": 70}}, "between 0 and 1"),
        ({"reject": {"rule": "cost", "costs": [1]}}, "reject costs"),
        ({"observation": {"y": 1}}, "no feature is called “y”"),
        ({"observation": {"x": True}}, "not a number"),
        (with_densities(normal(0), {"family": "gauss"}), r"per_class\[1\].family.*normal, lognormal"),
        (with_densities(normal(0), {**normal(0), "var": 1}), r"per_class\[1\].*var"),
        (with_densities(normal(0), {"family": "poisson", "rate": 1}), "don't mix"),
        (with_densities(normal(0), normal(1e9, 1e-9)), "“B” is too narrow"),
        (with_densities(normal(0), {"family": "uniform", "low": 2, "high": 1}), "less than high"),
        (with_densities(), "one per class"),
    ],
)
def test_a_refusal_names_the_cause_and_the_place(change, message, tmp_path):
    (path := tmp_path / "s").write_text(json.dumps(GOOD | change))
    with pytest.raises(bd.ScenarioError, match=message):
        bd.load(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{\n"a": 1,}', "line 2"),
        (b'{"a": 1, "a": 2}', "twice"),
        (b"[]", "not a scenario"),
        (b'{\n"title": "\xe9"}', "line 2 is not UTF-8"),
        (b"[" * 100_000, "nested"),
    ],
    ids=range(5),
)
def test_files_that_are_no_scenario(content, message, tmp_path):
    (path := tmp_path / "s").write_bytes(content)
    with pytest.raises(bd.ScenarioError, match=message):
        bd.load(path)


def test_a_failed_save_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    (path := tmp_path / "s.bayesdec").write_text("old")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(bd.ScenarioError, match="No space left"):
        bd.save(random_scenario(0), path)
    assert (path.read_text("utf-8"), list(tmp_path.iterdir())) == ("old", [path])


def test_a_small_file_is_read_in_little_memory(tmp_path):
    bd.save(random_scenario(0), tmp_path / "s")
    bd.load(tmp_path / "s")  # which imports all that it needs
    tracemalloc.start()
    try:
        bd.load(tmp_path / "s")
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    make_link(link := tmp_path / "link", real)
    mode = real.stat().st_mode
    bd.save(random_scenario(0), link)
    assert (link.is_symlink(), real.stat().st_mode, bd.load(real)) == (True, mode, random_scenario(0))


@pytest.mark.parametrize("kind", ["folder", "device", "circular link"])
def test_only_a_plain_file_is_replaced(tmp_path, kind):
    path = tmp_path / "s"
    if kind == "folder":
        path.mkdir()
    elif kind == "circular link":
        make_link(path, path)
    elif os.name == "posix":
        os.mkfifo(path)
    else:
        path = tmp_path / "nul"  # a device in every folder
    with pytest.raises(bd.ScenarioError, match="cannot write"):
        bd.save(examples()["coin"], path)
