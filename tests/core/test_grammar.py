"""Formulas as students write them, and as exported code works them out."""

import json
import math
import runpy
import sqlite3
from pathlib import Path

import duckdb
import pytest

import bayesdec_gui as bd
from bayesdec_gui.display.notation.latex import latex
from bayesdec_gui.display.notation.plain import plain
from bayesdec_gui.model import formulas

X = 0.3
TYPED_DENSITIES = Path(__file__).parents[1] / "compatibility" / "version-3" / "typed-densities.bayesdec"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2x", 2 * X),
        ("2 − 2x", 2 - 2 * X),
        ("3x²", 3 * X**2),
        ("6x(1-x)", 6 * X * (1 - X)),
        ("x^2(1-x)", X**2 * (1 - X)),
        ("(1-x)(1+x)", 1 - X**2),
        ("e^-x", math.exp(-X)),
        ("e⁻ˣ", math.exp(-X)),
        ("xe^{-x²/2}", X * math.exp(-(X**2) / 2)),
        ("x^2e^-x", X**2 * math.exp(-X)),
        ("e^-x sin(x)", math.exp(-X) * math.sin(X)),
        ("½exp(-|x - 1|)", math.exp(X - 1) / 2),
        ("2|x - |x - 1||", 0.8),
        ("ln|x - 1|", math.log(0.7)),
        ("(π/2) sin(πx)", math.pi / 2 * math.sin(math.pi * X)),
        ("1/√(2π) * COS(pi x)", math.cos(math.pi * X) / math.sqrt(2 * math.pi)),
        ("1/√x", X**-0.5),
        ("x⁻¹", 1 / X),
        ("if(0 <= x < 1, 0.75, 0.25)", 0.75),
        ("if(0.5 ≤ x ≤ 1, 1, if(x = 0.3 or x > 2, 2, 3))", 2),
        ("if(x > 1 and ln(x - 1) < 0, sqrt(x - 1), 4)", 4),
    ],
)
def test_a_formula_is_read_as_a_book_means_it(text, value):
    assert formulas.evaluate(formulas.parse(text, ["x"], only_names=True), {"x": X}) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("1/2x", "put * before “x”"),
        ("1/x^2(1-x)", "two ways"),
        ("e^-2x", "exponent in brackets"),
        ("e^-x^2/2", "exponent in brackets"),
        ("√2π", "under the root"),
        ("sin x", "sin(x)"),
        ("sin²(x)", "sin(x)^2"),
        ("log(x)", "write ln"),
        ("|x", "do not pair up"),
        ("2x if x < 1", "if(x < 1, 0.75, 0.25)"),
        ("(x < 1) * 2", "if(a < b, then, else)"),
        ("if(x < 1, 2)", "two values"),
        ("if(x, 1, 2)", "start with a condition"),
        ("a x", "unknown name “a”"),
    ],
)
def test_a_doubtful_formula_is_refused_with_its_cure(text, cure):
    with pytest.raises(bd.ScenarioError) as refusal:
        formulas.parse(text, ["x"], only_names=True)
    assert cure in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "value"),
    [("sqrt(2)", 2**0.5), ("1/3", 1 / 3), ("pi/2", math.pi / 2), ("1/√2", 0.5**0.5), ("1-0.3", 0.7), ("10^-3", 0.001)],
)
def test_a_number_may_be_arithmetic(text, value):
    assert formulas.typed_number(text) == pytest.approx(value, rel=1e-15)


@pytest.mark.parametrize("text", ["2e", "20-80", "(5)", "ln(0)", "sqrt(x)", "1,250*2"])
def test_a_mistyped_number_is_not_taken_for_arithmetic(text):
    with pytest.raises(bd.ScenarioError):
        formulas.typed_number(text)


def test_the_command_line_takes_arithmetic(command):
    found = json.loads(command("evaluate", TYPED_DENSITIES, "--at", "x=pi/8", "--json")[1])
    x = math.pi / 8
    joint = [0.5 * 0.75, 0.25 * x**2 * math.exp(-x) / 2, 0.25 * x * math.exp(-(x**2) / 2)]
    assert found["observation"]["posteriors"]["a"] == pytest.approx(joint[0] / sum(joint))


def with_loss(text, **names):
    scores = {"kind": "scores", "names": ["p"], "priors": [0.5, 0.5], "scale": "probability"}
    problem = {"classes": ["a", "b"], "priors": [0.5, 0.5], "features": [scores], "actions": ["pass", "flag"]}
    return bd.Scenario(**problem, loss=[[0, 1], [text, 0]], **names)


@pytest.mark.parametrize("name", ["pi", "π", "e", "exp", "if", "and", "m²", "πr"])
def test_a_defined_name_keeps_its_meaning(name):
    for kind in ("constants", "per_case"):
        scenario = with_loss(f"{name}^2 + 2 * {name}", **{kind: {name: 5}})
        assert bd.decide(scenario, {"p": [0.5], name: [5]}).risks[0, 0] == pytest.approx(17.5)


def test_a_renamed_factor_does_not_run_into_its_neighbour():
    assert formulas.value_of(formulas.renamed("2x(1 + x²)", {"x": "e1"}), {"e1": 3}) == 60


def test_a_formula_is_printed_as_text_and_latex():
    tree = formulas.parse("sin(πx) + e")
    assert (plain(tree), latex(tree)) == ("sin(π × x) + e", r"\sin(\pi \times \text{x}) + e")


@pytest.mark.parametrize(
    "text",
    [
        "if(v > 0, ln(v), sqrt(-v - 1)) + cos(pi v)",
        "if(v > 0 and ln(v) < 1 or v < -2, exp(v), |sin(v)| / (v - 3))",
        "if(ln(v) < 1, 2, e^v)",
    ],
)
def test_exported_code_decides_as_the_program_does(text, tmp_path):
    scenario = with_loss(text, per_case={"v": 2})
    rows = [(p, v) for p in (0.1, 0.45, 0.9) for v in (-900.0, -3.0, -0.5, 0.0, 0.4, 2.0, 3.0, 7.0, 900.0)]
    with pytest.warns(UserWarning, match="no finite loss"):
        expected = list(bd.decide(scenario, dict(zip("pv", zip(*rows, strict=True), strict=True))).actions)
    bd.rule(scenario, tmp_path / "rule.py")
    module = runpy.run_path(tmp_path / "rule.py")
    assert [module["decide"](*row) for row in rows] == expected
    for dialect, database in (("sqlite", sqlite3.connect(":memory:")), ("duckdb", duckdb.connect())):
        database.execute("CREATE TABLE t (p DOUBLE, v DOUBLE)")
        database.executemany("INSERT INTO t VALUES (?, ?)", rows)
        bd.rule(scenario, file := tmp_path / f"{dialect}.sql", dialect=dialect)
        query = f"SELECT {file.read_text('utf-8')} FROM t ORDER BY p, v"
        assert [action for (action,) in database.execute(query).fetchall()] == expected
        database.close()
