"""What to expect of a rule that was chosen on data, on cases that it has not seen."""

from dataclasses import replace
from typing import NamedTuple, Self

from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.model.saved_rule import SavedFigures
from bayesdec_gui.rules.losses import Losses


class OnNewCases(NamedTuple):
    """Holds the figures from cross-validating the whole procedure: the fit, and the solving of any limits."""

    performance: Performance
    risk_interval: Interval | None

    @classmethod
    def restored(cls, saved: SavedFigures, losses: Losses) -> Self:
        """Return the figures that were saved with a rule."""
        performance = replace(Performance.restored(saved, losses), basis="held-out data")
        return cls(performance, saved.risk_interval and Interval(*saved.risk_interval))

    def saved(self) -> SavedFigures:
        """Return the figures as a file holds them."""
        interval = self.risk_interval
        return self.performance.saved().changed(risk_interval=interval and (float(interval.low), float(interval.high)))
