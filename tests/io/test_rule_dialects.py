"""`decide`, the Python rule and the SQL give awkward values the same action.

To try a server too, set BAYESDEC_TEST_POSTGRES or BAYESDEC_TEST_MYSQL to a client command that reads SQL from its
input and prints bare rows, such as "psql -At scratch" or "mariadb -Nr scratch".
"""

import math
import os
import runpy
import shlex
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

import bayesdec_gui as bd
from bayesdec_gui.files.formats import DIALECTS

ACTIONS = ["it's \\ low", "élevé", "refer"]
NAME = 'the "x` 1'


def table(outcomes):
    feature = {"kind": "table", "name": NAME, "outcomes": outcomes, "likelihoods": [[0.9, 0.1], [0.1, 0.9]]}
    return bd.Scenario(
        classes=["A", "B"], priors=[0.5, 0.5], features=[feature], actions=ACTIONS, loss=[[0, 1, 9], [1, 0, 9]]
    )


def number(x, **reading):
    fitted = bd.fit({NAME: x, "y": list("AABB")}, "y", **reading)
    return replace(fitted, actions=ACTIONS, loss=[[0, 1, 9], [1, 0, 9]])


# Each case is a scenario, a column's type, its values, and the position of the action that each must get.
CASES = {
    "NaN and NULL": (number([0, 2, 4, 6]), "DOUBLE", [2.9, 3.1, math.nan, None], [0, 1, 2, 2]),
    "numbers as text": (number([0, 2, 4, 6]), "TEXT", ["2.9", "10", "NA", "", "NaN"], [0, 1, 2, 2, 2]),
    "Booleans as numbers": (number([-1, 1, 0, 2]), "BOOLEAN", [False, True, None], [0, 1, 2]),
    "Booleans as text": (number([-1, 1, 0, 2]), "TEXT", ["false", "TRUE"], [0, 1]),
    "Booleans as words": (table(["FALSE", "TRUE"]), "BOOLEAN", [False, True, None], [0, 1, 2]),
    "Booleans as digits": (table(["0", "1"]), "BOOLEAN", [False, True, None], [0, 1, 2]),
    "digits as words": (table(["False", "True"]), "INT", [0, 1, 2, None], [0, 1, None, 2]),
    "floats as outcomes": (table(["1", "2"]), "DOUBLE", [1.0, 2.0, 2.5, math.nan, None], [0, 1, None, 2, 2]),
    "spellings": (
        table(["Été", "ete"]),
        "TEXT",
        ["Été", "été", " ETE ", "x", "", "N/A", None],
        [0, 0, 1, None, 2, 2, 2],
    ),
    "outcomes that differ in case": (table(["a", "A"]), "TEXT", ["a", "A"], [0, 1]),
}
SERVERS = {name: os.environ.get(f"BAYESDEC_TEST_{name.upper()}") for name in ("postgres", "mysql")}
DATABASES = [("sqlite", "sqlite"), ("sqlite", None), ("duckdb", "duckdb"), ("duckdb", None)]
DATABASES += [(name, name) for name, client in SERVERS.items() if client]


@pytest.fixture
def rule(command, tmp_path):
    def export(scenario, kind, dialect=None):
        bd.save(scenario, file := tmp_path / "s.bayesdec")
        flags = ("--dialect", dialect) if dialect else ()
        out = tmp_path / f"rule.{kind}"
        assert command("rule", file, "-o", out, "--if-unobserved", "refer", *flags)[0] == 0
        return out

    return export


def actions_in(database, expression, kind, values):
    """Returns what the expression gives for a column of this type that holds these values."""

    def literal(value):
        if value is None or (value != value and database in ("sqlite", "mysql")):  # these two store no NaN
            return exp.Null()
        return exp.Literal.string("NaN") if value != value else exp.convert(value)

    column = exp.Identifier(this=NAME, quoted=True).sql(database)
    rows = ", ".join(f"({i}, {literal(value).sql(database)})" for i, value in enumerate(values))
    statements = [
        f"CREATE TEMPORARY TABLE cases (i INT, {column} {exp.DataType.build(kind).sql(database)})",
        f"INSERT INTO cases VALUES {rows}",
        f"SELECT COALESCE({expression}, 'none') FROM cases ORDER BY i",
    ]
    if database in SERVERS:
        done = subprocess.run(
            shlex.split(SERVERS[database]), input=";\n".join(statements), capture_output=True, text=True
        )
        assert not done.stderr
        return done.stdout.splitlines()[-len(values) :]
    with closing((sqlite3 if database == "sqlite" else duckdb).connect(":memory:")) as connection:
        return [action for (action,) in [connection.execute(each).fetchall() for each in statements][-1]]


@pytest.mark.parametrize("name", CASES)
def test_decide_and_the_python_rule_agree(name, rule):
    scenario, _, values, positions = CASES[name]
    values, wanted = (
        [*values, pd.NA, np.float32("nan")],
        [None if k is None else ACTIONS[k] for k in (*positions, 2, 2)],
    )
    assert list(bd.decide(scenario, {NAME: values}, if_unobserved="refer").actions) == wanted
    assert list(map(runpy.run_path(rule(scenario, "py"))["decide"], values)) == wanted


@pytest.mark.parametrize(("database", "dialect"), DATABASES)
@pytest.mark.parametrize("name", CASES)
def test_the_sql_agrees(name, database, dialect, rule):
    scenario, kind, values, positions = CASES[name]
    found = actions_in(database, rule(scenario, "sql", dialect).read_text("utf-8"), kind, values)
    assert found == ["none" if k is None else ACTIONS[k] for k in positions]


@pytest.mark.parametrize(("database", "dialect"), DATABASES)
def test_a_missing_code_of_the_data_is_missing_in_every_form(database, dialect, rule, tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n0,A\n2,A\n-999,A\n4,B\n6,B\n")
    fitted = bd.fit(tmp_path / "d.csv", "y", missing=["-999"])
    scenario = replace(number([0, 2, 4, 6]), data=fitted.data.changed(names=(NAME,)))
    wanted = ["refer", ACTIONS[0]]
    assert list(bd.decide(scenario, {NAME: [-999.0, 1]}, if_unobserved="refer").actions) == wanted
    assert list(map(runpy.run_path(rule(scenario, "py"))["decide"], [-999.0, 1])) == wanted
    assert actions_in(database, rule(scenario, "sql", dialect).read_text("utf-8"), "DOUBLE", [-999.0, 1]) == wanted


@pytest.mark.parametrize(("database", "dialect"), [each for each in DATABASES if each[0] in ("sqlite", "mysql")])
def test_a_database_that_casts_any_text_gives_a_word_no_action(database, dialect, rule):
    expression = rule(number([0, 2, 4, 6]), "sql", dialect).read_text("utf-8")
    assert actions_in(database, expression, "TEXT", ["unknown", "12%", "-1e3"]) == ["none", "none", ACTIONS[0]]


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("name", ["NaN and NULL", "spellings"])
def test_every_dialect_reads_names_as_columns_and_actions_as_text(name, dialect, rule):
    tree = sqlglot.parse_one(f"SELECT {rule(CASES[name][0], 'sql', dialect).read_text('utf-8')}", read=dialect)
    assert {each.name for each in tree.find_all(exp.Column)} - {"Latin1_General_BIN2"} == {NAME}
    assert set(ACTIONS) <= {each.name for each in tree.find_all(exp.Literal, exp.National)}
