"""BayesDec, a workbench for Bayesian decisions.

`__all__` is the whole public API. Every submodule is private, and may change in any release.
"""

from bayesdec_gui.api import decide, evaluate, fit, learn, scores, show
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.io.scenario_file import load, save

__all__ = ["Scenario", "ScenarioError", "decide", "evaluate", "fit", "learn", "load", "save", "scores", "show"]
