"""The public functions that tie the layers together. Import them from `bayesdec_gui`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.files.atomic import StrPath
from bayesdec_gui.files.results import results
from bayesdec_gui.words.answer import answer_blocks, impossible_text
from bayesdec_gui.words.document import as_text

if TYPE_CHECKING:
    from bayesdec_gui.gui.main_window import MainWindow


class Evaluation:
    """The answer to a scenario. `str()` gives it as readable text."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis

    def to_dict(self) -> dict[str, Any]:
        """What `bayesdec evaluate --json` prints."""
        return results(self._analysis)

    def __str__(self) -> str:
        return as_text(answer_blocks(self._analysis))


def evaluate(scenario: Scenario, at: Mapping[str, float | str | None] | None = None) -> Evaluation:
    """Solve the scenario. `at` takes the place of its observation, and what it leaves out is marginalised.

    Raises ScenarioError if the observation is impossible.
    """
    analysis = Analysis(scenario if at is None else replace(scenario, observation=at))
    if analysis.case.impossible:
        raise ScenarioError(impossible_text(analysis))
    return Evaluation(analysis)


def show(scenario: Scenario | StrPath | None = None) -> "MainWindow":
    """Open a window on a scenario or a file, and return it at once. `window.scenario` follows the edits.

    The window responds while Qt's event loop runs: use `%gui qt` in IPython, or `QApplication.exec()`.
    """
    from bayesdec_gui.gui.startup import open_window  # Qt loads only when a window is wanted

    return open_window(scenario)
