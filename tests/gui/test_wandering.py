import ctypes
import gc
import os
import sys
import traceback
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from bayesdec_gui.files.examples import examples
from bayesdec_gui.util.effort import Effort
from wandering import Wanderer

STEPS, SEED = int(os.environ.get("BAYESDEC_STEPS", 120)), int(os.environ.get("BAYESDEC_SEED", 0))
IS_LONG = STEPS >= 2000

# Fewer repeats of the same work, since only the window is on trial here.
LESS_EFFORT = Effort(
    refits=40,
    recounts=200,
    posterior_rules=100,
    sweep_values=9,
    sampled_sweep_values=3,
    limit_rates=6,
    map_values=(5, 3),
    search_stride=4,
    search_tolerance=1e-4,
    background_delay=0.0,
    poll_milliseconds=3,
)


class Footprint(NamedTuple):
    resident: float
    own: float
    """What is resident, less the pages of libraries and fonts, which the system drops and fetches as it likes."""
    in_use: float
    blocks: int
    objects: int
    widgets: int

    def __str__(self):
        return (
            "{:.0f} MB resident, {:.0f} MB without files, {:.1f} MB in use from malloc, "
            "{:,} small blocks, {:,} objects, {} widgets"
        ).format(*self)


class MallocInfo(ctypes.Structure):
    _fields_ = (("_", ctypes.c_size_t * 4), ("mapped", ctypes.c_size_t), ("__", ctypes.c_size_t * 2))
    _fields_ += (("in_heaps", ctypes.c_size_t), ("___", ctypes.c_size_t * 2))


def footprint(wanderer):
    """Measured on Linux, on one scenario and after a pause."""
    wanderer.controller.open(examples()["cancer-screening"])
    wanderer.app.workspace("Decide")
    wanderer.check()
    gc.collect()
    objects, pause = len(gc.get_objects()), wanderer.controller.findChild(QTimer, "tidying")
    wanderer.controller.changed.emit()
    wanderer.app.wait_until(lambda: not pause.isActive())
    resident, shared = (int(each) * 4096 / 1e6 for each in Path("/proc/self/statm").read_text().split()[1:3])
    heap = ctypes.CFUNCTYPE(MallocInfo)(("mallinfo2", ctypes.CDLL(None)))()
    in_use, widgets = (heap.mapped + heap.in_heaps) / 1e6, len(QApplication.allWidgets())
    return Footprint(resident, resident - shared, in_use, sys.getallocatedblocks(), objects, widgets)


def whereabouts(wanderer, step):
    return f"Step {step}, after {list(wanderer.log)}, in {wanderer.tabs.title}: {wanderer.app.scenario.to_dict()}"


def take_a_long_walk(wanderer, qtbot):
    """Checks every tenth step, which saves a third of the time, and goes on after a fault."""
    faults, readings = [], []
    for step in range(1, STEPS + 1):
        with qtbot.captureExceptions() as errors:
            try:
                wanderer.step(is_checked=step % 10 == 0)
                assert not wanderer.user.read
            except Exception:
                errors.append(sys.exc_info())
        if errors:
            faults.append(step)
            print(whereabouts(wanderer, step), *traceback.format_exception(errors[0][1]), sep="\n", flush=True)
            wanderer.user.read = ()
            wanderer.controller.open(examples()["cancer-screening"])
        if step % 1000 == 0 and sys.platform == "linux":
            readings.append(footprint(wanderer))
            print(f"{step:,} steps: {readings[-1]}", flush=True)
    assert not faults
    if readings:
        later = readings[len(readings) // 2 :]  # by when every library, font and layout has been used
        assert later[-1].in_use - later[0].in_use < 5
        # A scenario larger than any before it leaves Python more pages, once. A drift would show at every reading.
        rises = sorted(after.own - before.own for before, after in pairwise(later))
        assert sum(rises[:-1]) < 5


@pytest.mark.filterwarnings("error")
def test_the_window_always_shows_a_fresh_evaluation(open_app, user, tmp_path, qtbot):
    wanderer = Wanderer(open_app(effort=LESS_EFFORT), user, tmp_path, SEED)
    if IS_LONG:
        take_a_long_walk(wanderer, qtbot)
        return
    for step in range(1, STEPS + 1):
        try:
            wanderer.step()
        except Exception as error:
            error.add_note(whereabouts(wanderer, step))
            raise
    assert not user.read
