"""A logistic regression as the source of two classes' posteriors."""

import functools
from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import special

from bayesdec_gui.core.model.likelihoods.features import Classifier, Columns
from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.arrays import Floats, log_sum
from bayesdec_gui.core.util.checks import Matrix, Row, ScenarioError
from bayesdec_gui.core.util.numerals import tidy

_AT_ONCE = 2**16


class LogisticModel(Classifier, frozen=True, tag="logistic", cache_hash=True):
    weights: Matrix
    """The first class's log odds: an intercept, then a slope for each name. Several rows' posteriors are averaged."""
    spans: tuple[tuple[float, float], ...]
    """The stretch of each input to plot."""
    means: Row = ()
    """Where a plot holds an input that is not observed; by default in the middle of its span."""

    @property
    def typical(self) -> dict[str, float]:
        return dict(zip(self.names, self.means or [tidy(sum(span) / 2, 4) for span in self.spans], strict=True))

    def checked(self, classes: Sequence[str]) -> Self:
        checks.check_names(self.names, "names of a logistic model")
        if len(classes) != 2:
            raise ScenarioError(f"a logistic model is for two classes, not {len(classes)}")
        checks.check_count(self.spans, self.names, "spans of the logistic model", "name")
        for name, (low, high) in zip(self.names, self.spans, strict=True):
            if not -checks.LARGEST <= low < high <= checks.LARGEST:
                raise ScenarioError(f"the span of “{name}” must go from a lower number to a higher one")
        checks.check_count(self.means or self.names, self.names, "means of the logistic model", "name")
        for mean in self.means:
            checks.REAL.check(mean, "each mean of a logistic model")
        _as_array(self)
        return self._with_checked_priors(classes, "the logistic model")

    @property
    def draws(self) -> Floats:
        return _as_array(self)

    def log_likelihood(self, columns: Columns) -> Floats:
        x = np.array(np.broadcast_arrays(*(columns[name] for name in self.names))).reshape(len(self.names), -1)
        lacking, draws = np.isnan(x).any(axis=0), self.draws
        x, logs, step = np.nan_to_num(x).clip(-1e150, 1e150), np.empty((2, x.shape[1])), _AT_ONCE // len(draws) + 1
        for start in range(0, x.shape[1], step):
            logs[:, start : start + step] = _averaged(draws[:, :1] + draws[:, 1:] @ x[:, start : start + step])
        return np.where(lacking, 0.0, logs - np.log(self.priors)[:, None])


def _averaged(log_odds: Floats) -> Floats:
    """The log of each class's mean posterior, from draws × cases."""
    if len(log_odds) == 1:
        return special.log_expit(np.vstack([log_odds, -log_odds]))
    if np.abs(log_odds).max() < 700:  # nothing underflows, and one exponential serves both classes
        odds = np.exp(log_odds)
        second = 1 / (1 + odds)
        return np.log([(odds * second).mean(axis=0), second.mean(axis=0)])
    return np.array([log_sum(special.log_expit(side * log_odds)) for side in (1, -1)]) - np.log(len(log_odds))


@functools.lru_cache(maxsize=16)
def _as_array(model: LogisticModel) -> Floats:
    if {len(row) for row in model.weights} != {len(model.names) + 1}:
        raise ScenarioError("each row of a logistic model's weights needs an intercept, and a slope for each name")
    weights = np.array(model.weights)
    for weight in weights[~(np.abs(weights) <= checks.LARGEST)][:1]:
        checks.REAL.check(weight, "each weight of a logistic model")
    return weights


def spans_of(inputs: Floats) -> tuple[tuple[float, float], ...]:
    """The range of each column of cases × inputs, with a margin."""
    low, high = (inputs.min(axis=0), inputs.max(axis=0)) if len(inputs) else np.zeros((2, inputs.shape[1]))
    margin = np.where(high > low, 0.15 * (high - low), np.maximum(np.abs(low), 1))
    return tuple(zip((low - margin).tolist(), (high + margin).tolist(), strict=True))
