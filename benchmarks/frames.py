"""Timing from an edit to the painted frame."""

import importlib.util
import math
import statistics
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QGraphicsView, QTableView, QTabWidget

import bayesdec_gui as bd
from bayesdec_gui.files.examples import examples
from floor import Floor

SIZE = (1400, 900)


def _plots_of(window):
    return next((view for view in window.findChildren(QGraphicsView) if view.isVisible()), window)


class Subject(QObject):
    """A window, and an edit to time in it."""

    def __init__(self, window, edit):
        super().__init__()
        self.window, self.edit, self.paints, self.times = window, edit, 0, []
        window.resize(*SIZE)
        window.show()
        plots = _plots_of(window)
        (window if plots is window else plots.viewport()).installEventFilter(self)

    def eventFilter(self, _, event):
        self.paints += event.type() == QEvent.Type.Paint
        return False

    def time_one(self, step):
        before, start = self.paints, time.perf_counter()
        self.edit(step)
        while self.paints == before:
            QApplication.processEvents()
        QApplication.processEvents()  # whatever the paint itself set off
        self.times.append(time.perf_counter() - start)

    @property
    def median(self):
        return statistics.median(self.times[len(self.times) // 10 :])


def _typing_into(model, centre, row=0):
    return lambda step: model.setData(model.index(row, 0), f"{centre * (0.8 + 0.01 * (step % 41)):.5f}")


def floor(classes, other=None):
    """The floor kept here, or the `Window(classes)` of another script."""
    if other is None:
        window = Floor(classes)
    else:
        spec = importlib.util.spec_from_file_location("other_floor", other)
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        window = module.Window(classes)
    return Subject(window, _typing_into(window.model, 1.0))


def in_matplotlib(classes):
    from peer import Peer

    window = Peer(Floor(classes))
    return Subject(window, window.edit)


def workbench(classes):
    """The floor's own problem, with a reject band."""
    toy, names = Floor(classes), [f"class {k + 1}" for k in range(classes)]
    per_class = [{"family": "normal", "mean": mean, "sd": toy.sd} for mean in toy.means]
    scenario = bd.Scenario(
        classes=names,
        priors=[1 / classes] * classes,
        features=[{"kind": "distribution", "name": "x", "per_class": per_class}],
        actions=[f"say {name}" for name in names],
        loss=[[float(i != j) for j in range(classes)] for i in range(classes)],
        reject={"rule": "cost", "costs": [0.3] * classes},
        observation={"x": 0.9},
    )
    return typing_a_prior(scenario)


def typing_a_prior(scenario):
    window = bd.show(scenario)
    return Subject(window, _typing_into(window.findChild(QTableView, "priors").model(), scenario.priors[0]))


def with_scores(scenario, workspace):
    """Typing the prior of fraud."""
    window = bd.show(scenario)
    window.findChild(QTabWidget).setCurrentIndex(workspace)
    return Subject(window, _typing_into(window.findChild(QTableView, "priors").model(), 0.005, row=1))


def dragged_mean():
    """The plane example, with the pointer holding the first class's centre."""
    window = bd.show(examples()["three-in-the-plane"])
    plots = _plots_of(window)

    def send(kind, x, y, button):
        place = QPointF(plots.mapFromScene(plots.panes[0].box.mapViewToScene(QPointF(x, y))))
        event = QMouseEvent(kind, place, place, button, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(plots.viewport(), event)

    def move(step):
        if not plots.dragging:
            send(QEvent.Type.MouseButtonPress, 0, 0, Qt.MouseButton.LeftButton)
        send(QEvent.Type.MouseMove, math.cos(step / 7), math.sin(step / 7), Qt.MouseButton.NoButton)

    return Subject(window, move)


def race(*subjects, rounds=12, edits=25):
    """Time the subjects in turns, so that a busy spell of the machine slows all alike."""
    for turn in range(rounds):
        for subject in subjects:
            subject.window.raise_()
            QApplication.processEvents()
            for step in range(turn * edits, (turn + 1) * edits):
                subject.time_one(step + 1)
    for subject in subjects:
        subject.window.hide()


def longest_pause(scenario, edits=5):
    """The longest time for which the event loop stands still after an edit, and the time until the rule is ready.

    Both are medians over some edits of the prior, each of which is followed until its rule is on the screen.
    """
    window = bd.show(scenario)
    controller, loop, figures = window._controller, QEventLoop(), []
    for step in range(edits + 1):  # the first also loads the libraries
        ticks = [time.perf_counter()]
        controller.apply("Edit", replace(scenario, priors=[0.995 - step / 5000, 0.005 + step / 5000]))
        while len(ticks) < 4 or controller.analysis.pending_rule is not None:
            QTimer.singleShot(1, loop.quit)
            loop.exec()
            ticks.append(time.perf_counter())
        figures.append((np.diff(ticks).max(), ticks[-1] - ticks[0]))
    controller.history.setClean()
    window.close()
    return np.median(figures[1:], axis=0)
