"""Any input gives a result or a ScenarioError."""

import copy
import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayesdec_gui as bd
from bayesdec_gui.editing.cell_input import paste_text
from bayesdec_gui.editing.sheets.decision import LossSheet, PriorSheet
from bayesdec_gui.editing.sheets.likelihood import likelihood_sheet
from bayesdec_gui.files.examples import examples
from bayesdec_gui.files.scenario_file import parse
from bayesdec_gui.topics.learn.typed_cases import parse_cases
from bayesdec_gui.util.numerals import parse_number
from problems import gaussian, multivariate_normal, normal, on_a_line, with_features, with_table

SAVED = Path(__file__).parents[1] / "compatibility" / "version-1"
DOCUMENTS = [json.loads(path.read_bytes()) for path in sorted(SAVED.glob("*.bayesdec"))]
WORDS = [
    "0",
    "1",
    "0.5",
    "-2",
    "1e400",
    "1e-320",
    "3%",
    "1/0",
    "1,250",
    "",
    " ",
    "a",
    "cancer",
    "reject",
    "normal",
    "mixture",
    "poisson",
    '"',
    "\0",
    "#",
    "×",
    "of",
]
NUMERALS = st.text("0123456789.,eE+-−/%$ '", max_size=12) | st.text(max_size=6)
CELLS = st.sampled_from(WORDS) | NUMERALS
BLOCKS = st.lists(st.lists(CELLS, max_size=4).map("\t".join), max_size=5).map("\n".join)
ODD = st.sampled_from(
    [
        None,
        True,
        0,
        -1,
        2,
        0.5,
        1e-300,
        1e99,
        1e308,
        10**400,
        np.nan,
        np.inf,
        "",
        "x",
        "\ud800",
        "\0",
        [],
        {},
        [[]],
        [0],
        ["x"],
    ]
)


@given(NUMERALS, st.booleans())
@pytest.mark.slow
def test_the_cell_parser(text, comma):
    with suppress(bd.ScenarioError):
        assert np.isfinite(parse_number(text, comma))


@given(BLOCKS | st.lists(CELLS).map(" ".join))
def test_typed_cases(text):
    with suppress(bd.ScenarioError):
        columns, cases = parse_cases(text)
        assert all(len(case) == len(columns) for case in cases)


@given(BLOCKS, st.sampled_from(list(examples().values())), st.integers(0, 2), st.integers(0, 9))
def test_pasting(text, scenario, table, place):
    sheet_of = (PriorSheet, LossSheet, lambda each: likelihood_sheet(each, 0))[table if scenario.features else 0]
    cell = place % len(sheet_of(scenario).rows), place % len(sheet_of(scenario).columns)
    with suppress(bd.ScenarioError):
        assert sum(paste_text(sheet_of, scenario, text, [cell], False).priors) == pytest.approx(1)


@given(st.sampled_from(DOCUMENTS), st.data())
@pytest.mark.slow
def test_the_scenario_reader(document, data):
    document = node = copy.deepcopy(document)
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 5))):
            break
        node = node[key]
    if data.draw(st.integers(0, 5)):
        node[key] = data.draw(ODD)
    else:
        del node[key]
    with suppress(bd.ScenarioError):
        assert json.dumps(bd.evaluate(parse(json.dumps(document).encode(), SAVED)).to_dict(), allow_nan=False)


def nested(depth):
    return {"family": "mixture", "weights": [1], "components": [nested(depth - 1)]} if depth else normal(0)


@pytest.mark.parametrize(
    ("build", "limit"),
    [
        (lambda: on_a_line(*[normal(0)] * 201, classes=list(map(str, range(201)))), "200 classes"),
        (lambda: with_features([], 2, actions=list(map(str, range(501)))), "500 actions"),
        (lambda: with_table([[1] * 1001] * 2, list(map(str, range(1001)))), "1,000 outcomes"),
        (lambda: gaussian(*[multivariate_normal([0] * 201, [[1]])] * 2), "200 variables"),
        (lambda: on_a_line(normal(0), nested(9)), "8 mixtures"),
        (lambda: on_a_line(normal(0), nested(300)), "40 levels"),
        (
            lambda: paste_text(
                PriorSheet, examples()["coin"], "".join(f"c{i}\t1\n" for i in range(900)), [(0, 0)], False
            ),
            "200 classes",
        ),
    ],
)
def test_limits(build, limit):
    with pytest.raises(bd.ScenarioError, match=f"at most {limit}"):
        build()


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(10**9)
    with pytest.raises(bd.ScenarioError, match="at most 200 megabytes"):
        bd.load(tmp_path / "huge")
