import gc
import platform
import subprocess
import sys
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QApplication

import bayesdec_gui as bd
from bayesdec_gui.display.document import Grid, Paragraph
from bayesdec_gui.files.examples import examples
from bayesdec_gui.gui.app import tidying
from bayesdec_gui.gui.app.tabs import PAGES
from bayesdec_gui.gui.widgets.icons import icon
from bayesdec_gui.gui.widgets.reader import ResultsBrowser
from bayesdec_gui.gui.widgets.theme import DARK, LIGHT
from bayesdec_gui.util import heap
from bayesdec_gui.util.effort import Effort
from bayesdec_gui.util.remembering import remembered
from problems import binormal


def tables(count):
    return [Paragraph("Counts"), Grid(["name", "count"], [["a", "1"], ["b", "2"]])] * count


def test_a_pane_frees_its_old_tables_but_keeps_its_place_and_margin(qtbot, monkeypatch):
    monkeypatch.setattr("bayesdec_gui.gui.widgets.reader._REWRITES_BEFORE_CLEARING", 2)
    qtbot.addWidget(reader := ResultsBrowser("Results"))
    reader.document().setDocumentMargin(9)
    reader.show()
    reader.display(tables(20))
    QApplication.processEvents()
    formats, bar = len(reader.document().allFormats()), reader.verticalScrollBar()
    for count, position in ((21, 400), (22, 400), (20, 0)):
        bar.setValue(position)
        reader.display(tables(count))
        QApplication.processEvents()
        assert bar.value() == position
    assert len(reader.document().allFormats()) <= formats
    assert reader.document().rootFrame().frameFormat().leftMargin() == 9


def test_hidden_pages_let_go_of_a_scenario_when_another_is_opened(open_app, tmp_path):
    np.savetxt(file := tmp_path / "scores.csv", np.column_stack(binormal(60)), "%.4g", ",", header="y,s", comments="")
    app = open_app(effort=Effort(refits=10, recounts=20, sampled_sweep_values=3, sweep_values=3, background_delay=0))
    controller = app.window._controller
    controller.open(bd.scores(file, "y", "s", 1))
    for title in PAGES:
        app.workspace(title)
    app.menu("Present")
    app.menu("Present")
    references = [weakref.ref(each) for each in (controller.analysis, controller.analysis.rows)]
    controller.open(examples()["cancer-screening"])
    app.settle()
    gc.collect()
    assert [each() for each in references] == [None, None]


def test_results_are_remembered_across_edits_and_forgotten_with_the_scenario(open_app):
    calls, app = [], open_app()
    work = remembered(4)(calls.append)
    for text in ("0.1", "0.2"):
        work("the same")
        app.table("priors").model().paste(text, [(0, 0)])
    assert len(calls) == 1
    app.window._controller.open(examples()["vehicle"])
    work("the same")
    assert len(calls) == 2


def test_an_icon_is_drawn_once_for_each_theme(qapp):
    first, second, dark = (icon("open", theme, QSize(19, 16)).cacheKey() for theme in (LIGHT, LIGHT, DARK))
    assert first == second != dark


def test_free_memory_is_released_once_after_a_run_of_edits(open_app, monkeypatch):
    releases = []
    monkeypatch.setattr(tidying, "release_free_memory", lambda: releases.append(True))
    app = open_app()
    for text in ("0.1", "0.2"):
        app.table("priors").model().paste(text, [(0, 0)])
    assert not releases
    (pause := app.window.findChild(QTimer, "tidying")).setInterval(0)
    app.wait_until(lambda: not pause.isActive())
    assert releases == [True]


WORK_ON_A_THREAD = """
import runpy, sys, threading
heap = runpy.run_path(sys.argv[1])

def megabytes():
    return int(open("/proc/self/statm").read().split()[1]) * 4096 / 1e6

def work():
    bytearray(30_000_000)  # after which malloc takes anything smaller from a heap
    arrays = [bytearray(1_000_000) for _ in range(40)]
    kept.append(arrays[20])

heap["set_up_the_heap"]()
kept, before = [], megabytes()
(thread := threading.Thread(target=work)).start()
thread.join()
heap["release_free_memory"]()
print(megabytes() - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other C libraries hand memory back unasked")
def test_what_a_worker_has_freed_goes_back_to_the_system():
    assert float(subprocess.check_output([sys.executable, "-c", WORK_ON_A_THREAD, heap.__file__])) < 5
