"""Pipes that are not UTF-8, and files that another program holds open, as on Windows."""

import io
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

import bayesdec_gui as bd
from bayesdec_gui.cli import main
from bayesdec_gui.files.examples import example_file
from bayesdec_gui.util.atomic import write_atomically
from holding import held

EXAMPLE = example_file("cancer-screening")
CAUSE_AND_CURE = "it is open in another program, such as Excel. Close it there and try again"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    Path("d.csv").write_text("x,y\n0,A\n2,A\n4,B\n6,B\n")
    bd.save(bd.fit("d.csv", "y"), "s.bayesdec")
    return tmp_path


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


@pytest.mark.parametrize("words", [["evaluate", "−∞.bayesdec"], ["−∞", "x"]])
def test_messages_are_in_utf8_whatever_the_pipe(monkeypatch, words):
    monkeypatch.setattr(sys, "stderr", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252", "backslashreplace"))
    with suppress(SystemExit):
        main(words)
    pipe.flush()
    assert "−∞" in pipe.buffer.getvalue().decode("utf-8")


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows gives a pipe another encoding")
def test_a_real_pipe_gets_utf8():
    program = Path(__file__).parents[2] / "main.py"
    done = subprocess.run([sys.executable, program, "evaluate", "−∞.bayesdec"], capture_output=True, timeout=100)
    assert "−∞" in done.stderr.decode("utf-8")


def test_a_file_name_that_is_no_text_can_still_be_reported(command):
    code, _, said = command("evaluate", "\udcff.bayesdec")
    assert (code, "\\udcff.bayesdec" in said) == (2, True)


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["decide", "s.bayesdec", "d.csv", "-o", "décidé −.csv"], "décidé −.csv"),
        (["export", EXAMPLE, "-o", "r.xlsx"], "r.xlsx"),
        (["fit", "d.csv", "--label", "y", "-o", "t.bayesdec"], "t.bayesdec"),
        (["exercises", EXAMPLE, "--count", "1", "-o", "sheet.tex"], "sheet-key.tex"),
    ],
)
def test_a_held_output_is_explained_and_nothing_is_touched(folder, command, words, name):
    Path(name).write_text("old")
    before = contents(folder)
    with held(name):
        code, _, said = command(*words)
    assert (code, said.strip()) == (2, f"bayesdec: cannot write {name}: {CAUSE_AND_CURE}, or choose another name")
    assert contents(folder) == before
    assert command(*words)[0] == 0
    assert Path(name).read_bytes() != b"old"


def test_a_file_that_is_opened_while_it_is_being_written_is_explained(folder):
    before = contents(folder)
    with ExitStack() as excel, pytest.raises(bd.ScenarioError, match=CAUSE_AND_CURE):
        write_atomically("d.csv", (excel.enter_context(held("d.csv")) or b"new" for _ in range(1)))
    assert contents(folder) == before


def test_a_program_that_soon_lets_go_is_waited_for(folder, monkeypatch):
    with ExitStack() as scanner:
        scanner.enter_context(held("d.csv"))
        monkeypatch.setattr(time, "sleep", lambda _: scanner.close())
        write_atomically("d.csv", b"new")
    assert Path("d.csv").read_bytes() == b"new"


def test_a_lack_of_permission_is_not_blamed_on_another_program(folder, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(bd.ScenarioError, match=r"cannot write d\.csv: Access is denied$"):
        write_atomically("d.csv", b"new")


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows lets a program keep others from reading")
def test_a_held_input_is_read_if_it_is_shared_and_explained_if_not(folder):
    for name, read in (("d.csv", lambda: bd.fit("d.csv", "y")), ("s.bayesdec", lambda: bd.load("s.bayesdec"))):
        with held(name):
            assert read().classes == ("A", "B")
        with held(name, may_be_read=False), pytest.raises(bd.ScenarioError, match=CAUSE_AND_CURE):
            read()
