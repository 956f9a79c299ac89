"""The public names are documented, their examples run, and importing them stays light."""

import doctest
import inspect
import pkgutil
import subprocess
import sys

import pytest

import bayesdec_gui as bd
from bayesdec_gui.api.results.answers import Evaluation, Lesson
from bayesdec_gui.api.results.base import Picture, Result
from bayesdec_gui.api.results.changes import ChangesResult
from bayesdec_gui.api.results.checks import BacktestResult, ComparisonResult
from bayesdec_gui.rules.batch import Decisions

RESULTS = Decisions, Evaluation, Lesson, BacktestResult, ChangesResult, ComparisonResult, Result, Picture
PUBLIC = {name: getattr(bd, name) for name in bd.__all__} | {each.__name__: each for each in RESULTS}
METHODS = {
    f"{name}.{member}": function
    for name, each in PUBLIC.items()
    if inspect.isclass(each)
    for member, function in vars(each).items()
    if inspect.isfunction(function) and not member.startswith("_")
}
DOCUMENTED = {name: each for name, each in (PUBLIC | METHODS).items() if name != "Result"}
NEEDS_QT = "show", "handout", "report", "Picture.save"


@pytest.mark.parametrize("name", [pytest.param(n, marks=pytest.mark.gui) if n in NEEDS_QT else n for n in DOCUMENTED])
def test_the_example_in_the_docstring_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(DOCUMENTED[name]), {}, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted
    assert not failed


@pytest.mark.parametrize("name", [n for n, each in DOCUMENTED.items() if inspect.isfunction(each) or n == "Scenario"])
def test_the_docstring_lists_every_parameter_and_the_result(name):
    text, signature = inspect.getdoc(DOCUMENTED[name]), inspect.signature(DOCUMENTED[name])
    headings = [line.split(" : ")[0] for line in text.splitlines() if not line.startswith(" ")]
    listed = {word.strip("* ") for heading in headings for word in heading.split(",")}
    assert {each for each in signature.parameters if each != "self" and not each.startswith("_")} <= listed
    assert "Returns" in listed or signature.return_annotation in (None, "None")


def test_importing_the_package_loads_no_heavy_library_and_no_results():
    program = "import sys, bayesdec_gui; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    unwanted = (
        "PySide6",
        "sklearn",
        "polars",
        "scipy.stats",
        "scipy.optimize",
        "bayesdec_gui.topics",
        "bayesdec_gui.evaluation",
    )
    assert not [name for name in loaded if name.startswith(unwanted)]


def test_no_package_hides_a_public_name():
    assert not {each.name for each in pkgutil.iter_modules(bd.__path__)} & set(bd.__all__)
