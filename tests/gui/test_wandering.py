import gc
import os
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from bayesdec_gui.files.examples import examples
from bayesdec_gui.model.formulas import parse
from bayesdec_gui.util.effort import Effort
from wandering import Wanderer

# Fewer repeats of the same work, since only the window is on trial here.
LESS_EFFORT = Effort(
    refits=40,
    recounts=200,
    posterior_rules=100,
    sweep_values=9,
    sampled_sweep_values=3,
    map_values=(5, 3),
    search_stride=4,
    search_tolerance=1e-4,
    background_delay=0.0,
    poll_milliseconds=3,
)


def footprint(wanderer):
    """Measured on one scenario, before and after emptying the caches that have a fixed size, which fill slowly."""
    wanderer.controller.open(examples()["cancer-screening"])
    wanderer.app.settle()
    wanderer.check()
    gc.collect()
    with_caches = len(gc.get_objects())
    for each in gc.get_objects():
        if type(each) is type(parse) and each.cache_info().maxsize:
            each.cache_clear()
    gc.collect()
    megabytes = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6
    objects = f"{len(gc.get_objects()):,} objects ({with_caches:,} with caches)"
    return f"{megabytes:.0f} MB, {objects}, {len(QApplication.allWidgets())} widgets"


@pytest.mark.filterwarnings("error")
def test_the_window_always_shows_a_fresh_evaluation(open_app, user, tmp_path):
    wanderer = Wanderer(open_app(effort=LESS_EFFORT), user, tmp_path, int(os.environ.get("BAYESDEC_SEED", 0)))
    for step in range(1, int(os.environ.get("BAYESDEC_STEPS", 120)) + 1):
        try:
            wanderer.step()
        except Exception as error:
            error.add_note(
                f"Step {step}, after {wanderer.log[-6:]}, in {wanderer.tabs.title}: {wanderer.app.scenario.to_dict()}"
            )
            raise
        if step % 2000 == 0:
            print(f"{step:,} steps: {footprint(wanderer)}", flush=True)
    assert not user.read
