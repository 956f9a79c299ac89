"""BayesDec, a workbench for Bayesian decisions.

`__all__` is the whole public API. Every submodule is private, and may change in any release.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

__all__ = [
    "BayesDecisionClassifier",
    "Scenario",
    "ScenarioError",
    "adapt",
    "backtest",
    "changes",
    "compare",
    "decide",
    "evaluate",
    "exercises",
    "fit",
    "handout",
    "learn",
    "load",
    "published",
    "refit",
    "report",
    "rule",
    "save",
    "scores",
    "show",
    "table",
]

if TYPE_CHECKING:
    from bayesdec_gui.api import (
        adapt,
        backtest,
        changes,
        compare,
        decide,
        evaluate,
        exercises,
        fit,
        handout,
        learn,
        published,
        refit,
        report,
        rule,
        scores,
        show,
        table,
    )
    from bayesdec_gui.api.classifier import BayesDecisionClassifier
    from bayesdec_gui.files.scenario_file import load, save
    from bayesdec_gui.model.scenario import Scenario
    from bayesdec_gui.util.checks import ScenarioError
else:
    # The names load on first use, so that the command line is ready for Ctrl+C before NumPy and SciPy are imported.
    _MODULES = {
        "BayesDecisionClassifier": "api.classifier",
        "Scenario": "model.scenario",
        "ScenarioError": "util.checks",
        "load": "files.scenario_file",
        "save": "files.scenario_file",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(_import_module(f"{__name__}.{_MODULES.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return __all__
