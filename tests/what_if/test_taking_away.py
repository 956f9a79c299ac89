import json
import operator
import runpy
import sqlite3
from dataclasses import replace
from html.parser import HTMLParser
from itertools import product

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

import bayesdec_gui as bd
from bayesdec_gui.files.examples import examples
from problems import binormal, cost, normal, on_a_line, random_scenario, scored, with_features, with_table

ODD = ["it's", 'say "no"', "'); DROP TABLE cases; --", 'back\\slash """']
TABLE = {"kind": "table", "name": ODD[1], "outcomes": ODD, "likelihoods": [[0.7, 0.2, 0.1, 0], [0.1, 0.2, 0.7, 0]]}
NUMBER = {"kind": "distribution", "name": ODD[2], "per_class": [normal(0), normal(2, 2)]}
RULES = {name: examples()[name] for name in ("cancer-screening", "vehicle", "two-tests", "marker", "coin")}
RULES |= {f"random {seed}": random_scenario(seed) for seed in range(10)}
RULES["quotes"] = with_features([TABLE, NUMBER], 2, actions=ODD[2:], reject=cost(0.2, 0.2))
RULES["edges"] = on_a_line(*({"family": "uniform", "low": a, "high": b} for a, b in ((0, 1), (1, 1.5), (2, 4))))
RULES["counts"] = on_a_line({"family": "binomial", "n": 6, "p": 0.2}, {"family": "binomial", "n": 9, "p": 0.6})
RULES["probabilities"] = scored(*binormal(200), calibration="logistic")
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def values_to_try(name, rule):
    conditions = [row["when"][name] for row in rule["rules"]]
    if rule["features"][name] == "outcome":
        return [*{each for each in conditions if each}, ODD[3], "unheard of", None]
    cuts = np.unique([end for each in conditions if each for end in each.values() if abs(end) < 1e4])
    near = np.concatenate([cuts, cuts - 1e-7 * (1 + abs(cuts)), cuts + 1e-7 * (1 + abs(cuts))])
    return [*near.tolist(), *np.arange(-2, 12, 0.5).tolist(), None]


def by_json(rule, case):
    def holds(name, condition):
        value = case[name]
        if not isinstance(condition, dict) or value is None:
            return value == condition
        whole = rule["features"][name] == "number" or value.is_integer()
        return whole and all(OPERATORS[sign](value, end) for sign, end in condition.items())

    actions = [row["action"] for row in rule["rules"] if all(holds(*each) for each in row["when"].items())]
    assert len(actions) <= 1
    return next(iter(actions), None)


@pytest.mark.parametrize("name", RULES)
def test_the_exported_rules_decide_as_decide_does(name, command, tmp_path):
    bd.save(scenario := RULES[name], file := tmp_path / "s.bayesdec")
    assert [command("rule", file, "-o", tmp_path / f"rule.{kind}")[0] for kind in ("json", "py", "sql")] == [0] * 3
    rule, function = json.loads((tmp_path / "rule.json").read_bytes()), runpy.run_path(tmp_path / "rule.py")["decide"]
    names = list(rule["features"])
    cases = list(product(*(values_to_try(each, rule) for each in names)))
    wanted = (
        list(bd.decide(scenario, dict(zip(names, zip(*cases, strict=True), strict=True))).actions)
        if names
        else ["say 1"]
    )
    assert [function(*case) for case in cases] == wanted
    assert [by_json(rule, dict(zip(names, case, strict=True))) for case in cases] == wanted
    columns = ", ".join(["1", *('? AS "{}"'.format(each.replace('"', '""')) for each in names)])
    query, base = (
        f"SELECT {(tmp_path / 'rule.sql').read_text('utf-8')} FROM (SELECT {columns})",
        sqlite3.connect(":memory:"),
    )
    assert [base.execute(query, case).fetchone()[0] for case in cases] == wanted
    base.close()


def test_a_rule_in_the_plane_is_refused_as_json(command, tmp_path):
    bd.save(examples()["credit"], file := tmp_path / "s.bayesdec")
    code, _, error = command("rule", file, "-o", tmp_path / "rule.json")
    assert (code, "2 numbers" in error, "Write Python or SQL" in error) == (2, True, True)


@pytest.fixture
def hostile(tmp_path):
    scenario = on_a_line(normal(0), normal(2), classes=["<script>a</script>", "=1+1"], actions=["{=2}", "http://x.y"])
    scenario = replace(scenario, title="<b>&", notes="<img src=x>", observation={"x": 0.5}, trial_threshold=0.2)
    bd.save(scenario, tmp_path / "s.bayesdec")
    return tmp_path / "s.bayesdec"


class Page(HTMLParser):
    tags, text = (), ""

    def handle_starttag(self, tag, attributes):
        self.tags += ((tag, dict(attributes)),)

    def handle_data(self, data):
        self.text += data


@pytest.mark.gui
def test_the_html_report_stands_alone_and_keeps_text_as_text(hostile, command):
    assert command("report", hostile, "-o", hostile.with_suffix(".html"))[0] == 0
    (page := Page()).feed(hostile.with_suffix(".html").read_text("utf-8"))
    assert not {"script", "b", "link"} & {tag for tag, _ in page.tags}
    assert all(each["href"].startswith("#") for tag, each in page.tags if tag == "a")
    assert {each["src"][:19] for tag, each in page.tags if tag == "img"} == {"data:image/svg+xml;"}
    assert sum(tag == "figure" for tag, _ in page.tags) == 5
    for text in (
        "<script>a</script>",
        "<img src=x>",
        "<b>&",
        "below 1",
        "0.1587",
        "Exact",
        "2.718",
        "minimax",
        "Worked steps",
    ):
        assert text in page.text


@pytest.mark.gui
def test_the_pdf_report_has_pages_and_figures(hostile, command):
    assert command("report", hostile, "-o", hostile.with_suffix(".pdf"))[0] == 0
    content = hostile.with_suffix(".pdf").read_bytes()
    assert b"/Subtype /Image" not in content  # the figures are vectors
    assert content.count(b"/Type /Page\n") > 2
    assert 4 <= content.count(b"/Type /Page\n") <= 9


def test_the_workbook_holds_numbers_and_plain_text(hostile, command):
    assert command("export", hostile, "-o", hostile.with_suffix(".xlsx"))[0] == 0
    book = CalamineWorkbook.from_path(hostile.with_suffix(".xlsx"))
    assert {"Inputs", "Regions", "Flips", "Minimax", "Value of information"} <= set(book.sheet_names)
    header, _, second = book.get_sheet_by_name("Confusion").to_python()
    assert header == ["true class", "{=2}", "http://x.y"]
    assert second == ["=1+1", pytest.approx(0.0793276), pytest.approx(0.4206724)]


def test_the_function_takes_whole_floats_as_outcomes(command, tmp_path):
    bd.save(with_table([[0.9, 0.1], [0.2, 0.8]], ("0", "1")), file := tmp_path / "s.bayesdec")
    command("rule", file, "-o", tmp_path / "rule.py")
    assert list(map(runpy.run_path(tmp_path / "rule.py")["decide"], (0.0, 1, np.nan))) == ["say A", "say B", "say A"]
