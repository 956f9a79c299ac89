import numpy as np
import pytest

import bayesdec_gui as bd
from bayesdec_gui.gui.plotting import painting


def pixels(widget):
    image = widget.grab().toImage()
    return np.frombuffer(bytes(image.constBits()), np.uint8).reshape(image.height(), -1, 4).astype(int)


@pytest.mark.parametrize("gap", [0.2, 4])
def test_leaving_out_covered_curves_does_not_change_the_picture(open_app, monkeypatch, gap):
    names = [f"c{k}" for k in range(20)]
    per_class = [{"family": "normal", "mean": gap * k, "sd": 1} for k in range(20)]
    app = open_app(
        bd.Scenario(
            classes=names,
            priors=[0.05] * 20,
            features=[{"kind": "distribution", "name": "x", "per_class": per_class}],
            actions=names,
            loss=1 - np.eye(20),
            observation={"x": 1},
        )
    )
    quick = pixels(app.plots)
    monkeypatch.setattr(painting, "without_hidden_parts", lambda marks, _: marks)
    # The soft edge of a line that is painted many times over is darker, so only strong differences count.
    differs = np.abs(quick - pixels(app.plots)).max(axis=2) > 128
    assert differs.mean() < 0.004
