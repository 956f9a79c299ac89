import json
from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parent / "cases").glob("*/*.bayesdec"))


def assert_contains(got, want, **tolerance):
    if isinstance(want, dict):
        for key, value in want.items():
            assert_contains(got[key], value, **tolerance)
    else:
        assert got == (pytest.approx(want, **tolerance) if isinstance(want, float) else want)


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_reference_case(path, command):
    want = json.loads(path.with_suffix(".expected.json").read_text(encoding="utf-8"))
    code, out, err = command("evaluate", path, "--json")
    if "refused" in want:
        assert (code, out, err.count("\n")) == (2, "", 1)
        assert any(word in err.replace(str(path), "").lower() for word in want["refused"])
        return
    got = json.loads(out)
    assert_contains(
        got, {key: want[key] for key in want.keys() & {"observation", "value_of_information"}}, rel=1e-9, abs=1e-14
    )
    closeness = {"abs": 1e-5} if path.parent.name == "plane" else {"rel": 1e-6, "abs": 1e-9}
    assert_contains(got, {key: want[key] for key in want.keys() & {"performance"}}, **closeness)
    wanted = [region for region in want.get("regions", []) if region["probability"] >= 1e-12]
    found = [region for region in got.get("regions", []) if region["probability"] >= 1e-12]
    assert [region["action"] for region in found] == [region["action"] for region in wanted]
    assert [each["probability"] for each in found] == pytest.approx([each["probability"] for each in wanted], abs=1e-7)
    # Where the last region ends depends on the negligible regions beyond it, which are not compared.
    for mine, theirs in zip(found[:-1], wanted[:-1], strict=True):
        assert mine["to"] == pytest.approx(theirs["to"], rel=1e-9, abs=1e-12)
