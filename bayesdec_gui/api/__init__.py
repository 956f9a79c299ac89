"""The public functions. Import them from `bayesdec_gui`.

Each imports what it needs when it is called, so that `import bayesdec_gui` and the window's start stay quick.
"""

from bayesdec_gui.api.checking import adapt, backtest, compare
from bayesdec_gui.api.deciding import decide, evaluate, show
from bayesdec_gui.api.exporting import report, rule, table
from bayesdec_gui.api.fitting import fit, scores
from bayesdec_gui.api.learning import learn
from bayesdec_gui.api.publications import published
from bayesdec_gui.api.refitting import changes, refit
from bayesdec_gui.api.teaching import exercises, handout

__all__ = [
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
    "published",
    "refit",
    "report",
    "rule",
    "scores",
    "show",
    "table",
]
