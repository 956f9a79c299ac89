"""No command writes over an input or a file of another kind, and an interrupted one leaves nothing behind."""

import os
import subprocess
import sys

import pytest
import xlsxwriter

import bayesdec_gui as bd
from bayesdec_gui.files.examples import examples
from systems import make_link

DATA = "x,y\n0,A\n2,A\n4,B\n6,B\n"
# It signals itself once it has begun to write, since Windows sends Ctrl+C only to all programs in a console at once.
INTERRUPTED = """
import glob, signal, sys, threading, time
from bayesdec_gui.cli import main

def interrupt():
    while not glob.glob(".bayesdec-*"):
        time.sleep(0.01)
    signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, daemon=True).start()
sys.exit(main())
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("d.csv", "other.csv", "new.csv", "misnamed.bayesdec"):
        (tmp_path / name).write_text(DATA)
    (tmp_path / "survey.csv").write_bytes(b"id,Q1: age,Q2: score\r\n1,31,4\r\n2,44,5\r\n")
    (tmp_path / "mine.py").write_text("import this\nprint(1)\n")
    (tmp_path / "mine.json").write_text('{\n  "data": [1, 2],\n  "performance": 3\n}\n')
    with xlsxwriter.Workbook("mine.xlsx") as book:
        book.add_worksheet().write_row(0, 0, ["x", "y"])
    for name in ("s.bayesdec", "t.bayesdec", "s.json"):
        bd.save(bd.fit("d.csv", "y"), name)
    os.link("new.csv", "hard.csv")
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"fit d.csv --label y -o {name}"
            for name in ("other.csv", "absent/../d.csv", "mine.py", "misnamed.bayesdec")
        ),
        "scores d.csv --label y --score x --positive B -o mine.xlsx",
        *(f"decide s.bayesdec new.csv -o {name}" for name in ("absent/../new.csv", "hard.csv", "soft.csv", "./d.csv")),
        *(f"decide s.bayesdec new.csv -o {name}" for name in ("other.csv", "t.bayesdec", "s.bayesdec")),
        *(
            f"export s.bayesdec -o {name}"
            for name in ("other.csv", "survey.csv", "mine.xlsx", "s.json", "mine.json", "x/../d.csv")
        ),
        *(f"rule s.bayesdec -o {name}" for name in ("mine.py", "s.json")),
    ],
)
def test_nothing_is_written_over(line, folder, command):
    if "soft.csv" in line:
        make_link(folder / "soft.csv", "new.csv")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    code, _, said = command(*line.split())
    assert (code, "cannot write" in said) == (2, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_saving_from_python_is_as_careful(folder):
    with pytest.raises(bd.ScenarioError, match="other than a scenario"):
        bd.save(bd.load("s.bayesdec"), "other.csv")


@pytest.mark.parametrize(
    "line",
    [
        "fit d.csv --label y -o t.bayesdec",
        "decide s.bayesdec new.csv -o out.csv",
        *(f"export s.bayesdec -o out.{kind}" for kind in ("csv", "json", "xlsx")),
        *(
            f"export s.bayesdec --plot {plot} -o out.{kind}"
            for plot in ("roc", "posterior")
            for kind in ("csv", "json")
        ),
        *(f"rule s.bayesdec -o out.{kind}" for kind in ("py", "sql", "json")),
    ],
)
def test_a_command_may_replace_its_own_earlier_output(line, folder, command):
    assert [command(*line.split())[0] for _ in range(2)] == [0, 0]


@pytest.mark.slow
@pytest.mark.parametrize("name", examples())
def test_every_example_s_results_may_be_exported_again(name, folder, command):
    bd.save(examples()[name], "t.bayesdec")
    assert [command("export", "t.bayesdec", "-o", "out.json")[0] for _ in range(2)] == [0, 0]


@pytest.mark.slow
def test_ctrl_c_ends_with_one_line_and_no_file(folder):
    (folder / "big.csv").write_text("x\n" + "2.5\n" * 8_000_000)
    before = set(folder.iterdir())
    words = [sys.executable, "-c", INTERRUPTED, "decide", "s.bayesdec", "big.csv", "-o", "out.csv"]
    done = subprocess.run(words, stderr=subprocess.PIPE, text=True)
    assert (done.stderr, done.returncode) == ("bayesdec: interrupted\n", 130)
    assert set(folder.iterdir()) == before
