"""Says how the examples are presented: in which group, with which line and with which picture."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from bayesdec_gui.files.examples import example_file

PICTURE_SIZE = 88, 56
"""The width and the height at which a picture is shown. `docs/example_pictures.py` draws it with more dots."""


class Example(NamedTuple):
    """Describes an example without loading its scenario."""

    name: str
    """Its key in `examples()`."""
    plot: str
    """The plot that its picture shows."""
    line: str
    """What it teaches."""

    @property
    def title(self) -> str:
        """The scenario's title, up to any colon or bracket."""
        return re.split(r":| \(", json.loads(example_file(self.name).read_bytes())["title"])[0]

    def picture(self, is_dark: bool) -> Path:
        """Return the path of the picture for a theme."""
        return example_file(self.name).parent / "pictures" / f"{self.name}-{'dark' if is_dark else 'light'}.png"


GALLERY = {
    "Two classes, one observation": (
        Example("cancer-screening", "joint", "Unequal losses move the cut"),
        Example("vehicle", "joint", "Bayes’ formula, step by step"),
        Example("minimum-error", "joint", "Cut where the curves cross"),
        Example("confidence", "posterior", "Two bands of doubt"),
        Example("mammography", "posterior", "Why most positives are false"),
        Example("discharge-test-treat", "risk", "Three actions for two classes"),
    ),
    "More classes or features": (
        Example("three-classes", "risk", "Gains instead of losses"),
        Example("credit", "plane", "Lend, refuse or refer"),
        Example("parabola", "plane", "A curved boundary"),
        Example("three-in-the-plane", "plane", "Gaussians to drag and turn"),
        Example("two-tests", "belief", "Belief after each result"),
    ),
    "From simulated data": (
        Example("fraud", "scores", "Real costs, and a limit on reviews"),
        Example("marker", "scores", "Two cuts from a clinical study"),
        Example("birds", "plane", "A classifier from measurements"),
    ),
    "What a test is worth": (
        Example("oil-wildcatter", "joint", "Drill now, or pay for a survey?"),
        Example("pathway", "plan", "Who needs the costly scan?"),
    ),
    "Learning from a few cases": (
        Example("coin", "learn-parameter", "ML, MAP and the whole posterior"),
        Example("five-patients", "learn-prediction", "ML and MAP decide differently"),
        Example("separable", "learn-data", "Where ML has no answer"),
        Example("slope", "learn-fans", "Which prior is “uninformative”?"),
        Example("estimate", "learn-loss", "Mean, median, quantile or MAP"),
    ),
}
"""The examples, by the heading of their group."""
