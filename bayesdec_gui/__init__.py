"""BayesDec, a workbench for Bayesian decisions.

`__all__` is the whole public API. Every submodule is private, and may change in any release.
"""

from bayesdec_gui.api import evaluate, show
from bayesdec_gui.core.cases import decide
from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.files.scenario_file import load, save

__all__ = ["Scenario", "ScenarioError", "decide", "evaluate", "load", "save", "show"]
