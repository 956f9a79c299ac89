"""Runs the manual's commands and snippets, page by page, in a copy of the examples.

`sh` and `python` blocks are run, and each line of a `text` block must have been printed by then. A `console` block
installs, builds or benchmarks, which is too much for a test, so only its scripts are looked for.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import bayesdec_gui as bd
from bayesdec_gui.cli import main
from bayesdec_gui.cli.parsers import command_parsers

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text("utf-8"))


def run_commands(text):
    for line in text.replace("\\\n", " ").splitlines():
        program, *words = shlex.split(line, comments=True)
        assert program == "bayesdec"
        assert main(words) == (1 if line.endswith("# exits with 1") else 0), line


@pytest.mark.gui
@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.stem)
def test_a_page_works_as_written(page, qapp, tmp_path, monkeypatch, capsys):
    for folder in (tmp_path, tmp_path / "resources/examples"):
        shutil.copytree(ROOT / "resources/examples", folder, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names, printed = {}, []
    for kind, text in blocks(page):
        if kind == "sh":
            run_commands(text)
        elif kind == "python":
            exec(text, names)
        elif kind == "ipython":
            exec(re.sub(r"(?m)^%.*", "", text), names)
            assert names["window"].close()
            names.pop("window").deleteLater()
        elif kind == "json":
            Path("shown.bayesdec").write_text(text, "utf-8")
            assert bd.load("shown.bayesdec").classes
        elif kind == "text":
            printed += capsys.readouterr().out.splitlines()
            assert not set(text.splitlines()) - set(printed)
        elif kind == "console":
            assert all((ROOT / script).exists() for script in re.findall(r"[\w/]+\.py\b", text))
        else:
            assert kind in ("usage", "diagram")


def test_the_reference_has_every_command_and_flag_and_no_other():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    parsers = command_parsers()
    flags = {flag for parser in parsers.values() for flag in parser._option_string_actions if flag.startswith("--")}
    assert set(re.findall(r"(?m)^bayesdec ([a-z]+) ", page)) == set(parsers)
    assert set(re.findall(r"--[a-z][a-z-]*", page)) == flags - {"--help", "--output"}
    assert all(f"`{name}" in page for name in bd.__all__)


def test_every_picture_is_made_by_the_script_and_shown():
    shown = {
        name for page in PAGES for name in re.findall(r"!\[.*?\]\((?:docs/)?(.+?)\.png\)", page.read_text("utf-8"))
    }
    script = (ROOT / "docs/screenshot.py").read_text("utf-8")
    assert shown == {path.stem for path in (ROOT / "docs").glob("*.png")}
    assert all(f'"{name}"' in script for name in shown)
