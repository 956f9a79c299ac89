import gc
import os
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from bayesdec_gui.core.evaluation import resampling
from bayesdec_gui.core.learn import compare_estimates
from bayesdec_gui.core.what_if import sensitivity, sweeps
from bayesdec_gui.gui.state import background, tasks
from wandering import Wanderer


def footprint():
    gc.collect()
    megabytes = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6
    return f"{megabytes:.0f} MB, {len(gc.get_objects()):,} objects, {len(QApplication.allWidgets())} widgets"


@pytest.mark.filterwarnings("error")
def test_the_window_always_shows_a_fresh_evaluation(open_app, user, tmp_path, monkeypatch):
    monkeypatch.setattr(background, "_PAUSE", 0.0)
    monkeypatch.setattr(tasks, "_POLL_MILLISECONDS", 3)
    # Fewer repeats of the same work, since only the window is on trial here.
    monkeypatch.setattr(compare_estimates, "RULES", 100)
    monkeypatch.setattr(compare_estimates, "_RULES_AT_ONCE", 100)
    monkeypatch.setattr(resampling, "REFITS", 40)
    monkeypatch.setattr(resampling, "_RECOUNTS", 200)
    monkeypatch.setattr(sweeps, "_VALUES", 9)
    monkeypatch.setattr(sweeps, "_SAMPLED_VALUES", 3)
    monkeypatch.setattr(sweeps, "_MAP", (5, 3))
    monkeypatch.setattr(sensitivity, "_RUNGS", sensitivity._RUNGS[::4])
    monkeypatch.setattr(sensitivity, "_CLOSE", 1e-4)
    wanderer = Wanderer(open_app(), user, tmp_path, int(os.environ.get("BAYESDEC_SEED", 0)))
    for step in range(1, int(os.environ.get("BAYESDEC_STEPS", 120)) + 1):
        try:
            wanderer.step()
        except Exception as error:
            error.add_note(
                f"Step {step}, after {wanderer.log[-6:]}, in {wanderer.tabs.title}: {wanderer.app.scenario.to_dict()}"
            )
            raise
        if step % 2000 == 0:
            print(f"{step:,} steps: {footprint()}", flush=True)
    assert not user.read
