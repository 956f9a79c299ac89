"""A logistic regression as the source of two classes' posteriors."""

import functools
from collections.abc import Sequence
from typing import Self

import numpy as np

from bayesdec_gui.model.expressions import any_of, are_missing, build, dot, operation, total
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.likelihoods.features import Classifier, Columns, Value, Variable
from bayesdec_gui.model.program import Program
from bayesdec_gui.util import checks, special
from bayesdec_gui.util.arrays import Floats, log_sum
from bayesdec_gui.util.checks import Matrix, Row, ScenarioError
from bayesdec_gui.util.numerals import round_significant, rounded_outwards

_CHUNK_SIZE = 2**16  # about how many log odds, draws × cases, are held in memory at once
_MAX_INPUT = 1e150  # inputs are clipped to this, so that a product with a weight stays finite
_MAX_EXPONENT = 700  # exp() overflows or underflows a little beyond this
_PLOT_MARGIN = 0.15  # on each side, as a share of an input's range

Outcomes = tuple[tuple[str, ...], ...]


class LogisticModel(Classifier, frozen=True, tag="logistic", cache_hash=True, omit_defaults=True):
    """Gives two classes' posteriors by logistic regression: P(first class|x) = 1 / (1 + exp(−w₀ − w·x))."""

    weights: Matrix
    """Rows of an intercept w₀ and then a slope for each of `terms`.

    One row is a point estimate. Several are draws from the weights' posterior, and the P(C|x) that they give are
    averaged.
    """
    spans: tuple[tuple[float, float], ...]
    """The range of each input to plot, as (low, high)."""
    means: Row = ()
    """The value at which a plot fixes each input that is not observed. If empty, it is the middle of the span."""
    outcomes: Outcomes = ()
    """The categories of each input, which are none for a number. It is empty if all the inputs are numbers.

    Each category but the first has an indicator, and a slope. In `spans` and `means`, a category is its position.
    """

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(map(Variable, self.names, self.outcomes or [()] * len(self.names)))

    @property
    def terms(self) -> list[str]:
        """What each slope multiplies: a number, by its name, or an indicator such as "smoker = yes"."""
        return [
            term
            for each in self.variables
            for term in ([f"{each.name} = {outcome}" for outcome in each.outcomes[1:]] or [each.name])
        ]

    @property
    def default_inputs(self) -> dict[str, Value]:
        """The value at which a plot fixes each input that is not observed, by name."""
        values = self.means or [round_significant(sum(span) / 2, 4) for span in self.spans]
        return {
            each.name: each.outcomes[int(min(max(value, 0), len(each.outcomes) - 1))] if each.outcomes else value
            for each, value in zip(self.variables, values, strict=True)
        }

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
        checks.check_count(self.outcomes or self.names, self.names, "outcomes of the logistic model", "name")
        for each in self.variables:
            if len(each.outcomes) == 1:
                raise ScenarioError(f"“{each.name}” needs at least two outcomes in a logistic model, or none")
            if each.outcomes:
                checks.check_limit(len(each.outcomes), "outcomes")
                checks.check_names(each.outcomes, f"outcomes of “{each.name}”")
        _checked_weights(self)  # called here for its checks
        return self._with_checked_priors(classes, "the logistic model")

    @property
    def draws(self) -> Floats:
        """The weights as an array of draws × (1 + terms), with the intercepts in the first column."""
        return _checked_weights(self)

    def log_likelihood(self, columns: Columns) -> Floats:
        x = np.array(np.broadcast_arrays(*(columns[name] for name in self.names))).reshape(len(self.names), -1)
        is_incomplete = np.isnan(x).any(axis=0)
        unknown_outcomes = [x[j] >= len(outcomes) for j, outcomes in enumerate(self.outcomes) if outcomes]
        x = with_indicators(np.nan_to_num(x).clip(-_MAX_INPUT, _MAX_INPUT), self.outcomes)
        draws = self.draws
        intercepts, slopes = draws[:, :1], draws[:, 1:]
        log_posteriors = np.empty((2, x.shape[1]))
        step = _CHUNK_SIZE // len(draws) + 1
        for start in range(0, x.shape[1], step):
            chunk = slice(start, start + step)
            log_posteriors[:, chunk] = _log_mean_posteriors(intercepts + slopes @ x[:, chunk])
        logs = np.where(is_incomplete, 0.0, log_posteriors - np.log(self.priors)[:, None])
        for is_unknown in unknown_outcomes:
            logs[:, is_unknown] = -np.inf
        return logs

    def expression(self, program: Program) -> list[Tree]:
        values = [program.inputs[name] for name in self.names]
        terms: list[Tree] = [1.0]
        for variable, x in zip(self.variables, values, strict=True):
            terms += [build("1 if x == i else 0", x=x, i=i) for i in range(1, len(variable.outcomes))] or [x]
            if variable.outcomes:
                program.give_no_action_if(build("x == unknown", x=x, unknown=len(variable.outcomes)))
        is_incomplete = any_of(are_missing(values))
        draws = [program.let("log_odds", operation("if", is_incomplete, 0.0, dot(row, terms))) for row in self.weights]
        logs = []
        for sign, extreme, prior in zip(("z", "-z"), ("max", "min"), self.priors, strict=True):
            # min(z, 0) is the log of the sigmoid of z, but for a term that the classes share.
            log = build(f"min({sign}, 0)", z=program.let("extreme", operation(extreme, *draws)))
            if len(draws) > 1:  # each sigmoid is divided by about the largest, so that their sum cannot underflow
                top, side = program.let("top_odds", log), [build(sign, z=z) for z in draws]
                unit = program.let("unit", operation("exp", log))
                sigmoids = (
                    build("0 if top - z > 600 else 1 / (unit + exp(top - z))", z=z, top=top, unit=unit) for z in side
                )
                log = build("top + ln(sigmoids)", top=top, sigmoids=total(sigmoids))
            logs.append(build("0 if incomplete else log - ln(prior)", incomplete=is_incomplete, log=log, prior=prior))
        return logs


def with_indicators(inputs: Floats, outcomes: Outcomes) -> Floats:
    """Turn inputs × cases into terms × cases, with a row of 0s and 1s for each category but an input's first."""
    if not outcomes:
        return inputs
    pairs = zip(inputs, outcomes, strict=True)
    return np.vstack([x == np.arange(1, len(names))[:, None] if names else x for x, names in pairs], dtype=float)


def _log_mean_posteriors(log_odds: Floats) -> Floats:
    """Return the log of the posteriors averaged over the draws, as 2 classes × cases.

    `log_odds` are those of the first class, as draws × cases.
    """
    if len(log_odds) == 1:
        return special.log_expit(np.vstack([log_odds, -log_odds]))
    if np.abs(log_odds).max() < _MAX_EXPONENT:  # nothing underflows, and one exponential serves both classes
        odds = np.exp(log_odds)
        p_second = 1 / (1 + odds)
        return np.log([(odds * p_second).mean(axis=0), p_second.mean(axis=0)])
    return np.array([log_sum(special.log_expit(side * log_odds)) for side in (1, -1)]) - np.log(len(log_odds))


@functools.lru_cache(maxsize=16)
def _checked_weights(model: LogisticModel) -> Floats:
    """Return the model's weights as an array, or raise ScenarioError if their shape or a value is invalid."""
    if {len(row) for row in model.weights} != {len(model.terms) + 1}:
        raise ScenarioError(
            "each row of a logistic model's weights needs an intercept, and a slope for each name, or for "
            "each of its outcomes but the first"
        )
    weights = np.array(model.weights)
    invalid = weights[~(np.abs(weights) <= checks.LARGEST)]  # negated so as to catch NaN too
    if len(invalid):
        checks.REAL.check(invalid[0], "each weight of a logistic model")
    return weights


def spans_of(inputs: Floats) -> tuple[tuple[float, float], ...]:
    """Return the range to plot, as (low, high) with a margin, for each column of an array of cases × inputs."""
    low, high = (inputs.min(axis=0), inputs.max(axis=0)) if len(inputs) else np.zeros((2, inputs.shape[1]))
    margin = np.where(high > low, _PLOT_MARGIN * (high - low), np.maximum(np.abs(low), 1))
    return tuple(map(rounded_outwards, (low - margin).tolist(), (high + margin).tolist()))
