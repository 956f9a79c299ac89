"""Fixtures for every test. `pytest -m "not gui and not slow"` runs the fast tier, which never loads Qt."""

import gc
import os
import sys

import pytest
from hypothesis import settings

from bayesdec_gui.cli import main
from bayesdec_gui.util.effort import USUAL_EFFORT
from bayesdec_gui.util.heap import set_up_the_heap

if "BAYESDEC_STEPS" in os.environ:
    set_up_the_heap()  # as the program does, before any library has started a thread
os.environ["QT_QPA_PLATFORM"] = os.environ.get("BAYESDEC_TEST_PLATFORM", "offscreen")

pytest.register_assert_rewrite("wandering")
settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")


def runs_without_qt(config):
    return "not gui" in config.option.markexpr


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    if runs_without_qt(config):  # pytest-qt would load Qt as soon as it is configured
        config.pluginmanager.unregister(name="pytest-qt")


def pytest_ignore_collect(collection_path, config):
    return True if runs_without_qt(config) and collection_path == config.rootpath / "tests" / "gui" else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.path.parent == config.rootpath / "tests" / "gui" or "qapp" in getattr(item, "fixturenames", ()):
            item.add_marker("gui")


@pytest.fixture(autouse=True)
def only_new_objects_collected(monkeypatch):
    """Spares the garbage collector all that earlier tests left, which would cost 0.4 s for each closed window."""
    gc.collect()
    gc.freeze()
    for name in ("freeze", "unfreeze"):  # the program's start uses these only for speed, and would undo it
        monkeypatch.setattr(gc, name, lambda: None)


@pytest.fixture(scope="session")
def application_with_fonts(qapp):
    from bayesdec_gui.gui.app.fonts import find_fonts

    find_fonts(qapp)


@pytest.fixture(autouse=True)
def qt_only_if_marked(request):
    """Gives a `gui` test an application and settings of its own, and fails any other that loads Qt in the fast tier."""
    if request.node.get_closest_marker("gui"):
        from PySide6.QtCore import QSettings

        request.getfixturevalue("application_with_fonts")
        folder = request.getfixturevalue("tmp_path") / "settings"
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    had_qt = "PySide6" in sys.modules
    yield
    assert had_qt or "PySide6" not in sys.modules, "this test loads Qt, so mark it `gui`"


@pytest.fixture(autouse=True)
def fewer_refits(request):
    """Bootstraps a cut on 40 resamples, unless the test is marked `all_refits` because it looks at the interval."""
    usual = USUAL_EFFORT.refits
    if not request.node.get_closest_marker("all_refits"):
        object.__setattr__(USUAL_EFFORT, "refits", 40)
    yield
    object.__setattr__(USUAL_EFFORT, "refits", usual)


@pytest.fixture
def command(capsys):
    """Runs the command line in this process, and gives its exit code, output and error."""

    def run(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        return (code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def qapp_cls():
    """Has pytest-qt make the program's own kind of application."""
    from bayesdec_gui.gui.app.application import Application

    return Application
