"""A logistic regression as the source of the classes' posteriors."""

import math
from collections.abc import Sequence
from typing import Literal, Self

import msgspec
import numpy as np

from bayesdec_gui.model.expressions import all_of, any_of, are_missing, build, dot, operation, total
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.likelihoods.features import Columns, Regression, Value, Variable
from bayesdec_gui.model.likelihoods.joint_inputs import JointInputs, gap_flag
from bayesdec_gui.model.likelihoods.softmax_average import log_mean_softmax, log_mean_softmax_trees
from bayesdec_gui.model.program import Program
from bayesdec_gui.util import checks, special
from bayesdec_gui.util.arrays import Bools, Floats, log_sum
from bayesdec_gui.util.checks import Matrix, Row, ScenarioError
from bayesdec_gui.util.numerals import round_significant, rounded_outwards
from bayesdec_gui.util.remembering import remembered

_CHUNK_SIZE = 2**16  # about how many log odds, draws × cases, are held in memory at once
_MAX_INPUT = 1e150  # inputs are clipped to this, so that a product with a weight stays finite
_MAX_EXPONENT = 700  # exp() overflows or underflows a little beyond this
_PLOT_MARGIN = 0.15  # on each side, as a share of an input's range

Outcomes = tuple[tuple[str, ...], ...]
ErrorMethod = Literal["wald", "robust", "penalised"]


class WeightErrors(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Holds how well a fit knew its weights, so that their intervals need no rows."""

    method: ErrorMethod
    """The inverse of the information, the sandwich estimator, or the posterior's sd with the penalty as a prior."""
    standard_errors: Matrix = ()
    """One for each weight, or none if the weights were too many."""


class LogisticModel(Regression, frozen=True, tag="logistic", cache_hash=True, omit_defaults=True):
    """Gives the posteriors by logistic regression: each class's log odds against the last class are w₀ + w·x."""

    weights: Matrix
    """Rows of an intercept w₀ and then a slope for each of `terms`.

    There is a row for each class but the last. Two classes may instead have several draws from the weights' posterior,
    and the P(C|x) that those give are averaged.
    """
    spans: tuple[tuple[float, float], ...]
    """The range of each input to plot, as (low, high)."""
    means: Row = ()
    """The typical value of each input. If empty, it is the middle of the span."""
    outcomes: Outcomes = ()
    """The categories of each input, which are none for a number. It is empty if all the inputs are numbers.

    Each category but the first has an indicator, and a slope. In `spans` and `means`, a category is its position.
    """

    inputs: JointInputs | None = None
    """How the terms vary together, by which the posterior is averaged over any that are missing or of a new category.

    Without it, the model counts only if every input is observed, and a new category is impossible.
    """
    log_floors: Row = ()
    """For each input, 0 if it enters as it is, or else the floor f with which it enters as log₂ max(x, f).

    It is empty if no input enters as a logarithm.
    """
    errors: WeightErrors | None = None
    """The standard errors of the weights, for as long as those are as they were fitted."""

    @property
    def logged(self) -> dict[str, float]:
        """The floor of each input that enters as a logarithm, by name."""
        return {name: floor for name, floor in zip(self.names, self.log_floors, strict=False) if floor}

    def corners_of(self, name: str) -> Row:
        return (self.logged[name],) if name in self.logged else ()

    @property
    def variables(self) -> tuple[Variable, ...]:
        pairs = zip(self.names, self.outcomes or [()] * len(self.names), strict=True)
        return tuple(Variable(name, each, new_is_missing=bool(each) and not self.needs_all) for name, each in pairs)

    @property
    def needs_all(self) -> bool:
        return self.inputs is None

    def span_of(self, name: str) -> tuple[float, float]:
        return self.spans[self.names.index(name)]

    @property
    def is_sampled(self) -> bool:
        """Whether the rows of weights are draws from their posterior."""
        return len(self.weights) >= len(self.priors)

    @property
    def terms(self) -> list[str]:
        """What each slope multiplies: a number's name, "log₂ dose", or an indicator such as "smoker = yes"."""
        numbers = {name: f"log₂ {name}" for name in self.logged}
        return [
            term
            for each in self.variables
            for term in (
                [f"{each.name} = {outcome}" for outcome in each.outcomes[1:]] or [numbers.get(each.name, each.name)]
            )
        ]

    @property
    def default_inputs(self) -> dict[str, Value]:
        """The typical value of each input by name, at which a plot fixes it if the model needs them all."""
        values = self.means or [round_significant(sum(span) / 2, 4) for span in self.spans]
        return {
            each.name: each.outcomes[int(min(max(value, 0), len(each.outcomes) - 1))] if each.outcomes else value
            for each, value in zip(self.variables, values, strict=True)
        }

    def checked(self, classes: Sequence[str]) -> Self:
        checks.check_names(self.names, "names of a logistic model")
        if len(classes) != 2 and len(self.weights) != len(classes) - 1:
            raise ScenarioError(
                f"a logistic model of {len(classes)} classes needs a row of weights for each class but the last"
            )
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
        checks.check_count(self.log_floors or self.names, self.names, "log_floors of the logistic model", "name")
        for each, floor in zip(self.variables, self.log_floors, strict=False):
            checks.NON_NEGATIVE.check(floor, f"the floor of “{each.name}”")
            if floor and each.outcomes:
                raise ScenarioError(f"“{each.name}” holds categories, which have no logarithm")
        _checked_weights(self)  # called here for its checks
        if self.errors is not None and (errors := self.errors.standard_errors):
            if list(map(len, errors)) != list(map(len, self.weights)):
                raise ScenarioError("a logistic model needs a standard error for each weight, or no key “errors”")
            for row in errors:
                for error in row:
                    checks.POSITIVE.check(error, "each standard error of a logistic model")
        if self.inputs is not None:
            self.inputs.check(self.terms)
        return self._with_checked_priors(classes, "the logistic model")

    def without_class(self, position: int) -> Self:
        if len(self.priors) == 2:
            return super().without_class(position)
        rows = np.delete(np.vstack([self.draws, np.zeros(self.draws.shape[1])]), position, axis=0)
        priors = np.delete(self.priors, position)
        weights = tuple(map(tuple, (rows[:-1] - rows[-1]).tolist()))
        shares = tuple((priors / priors.sum()).tolist())
        return msgspec.structs.replace(self, priors=shares, weights=weights, errors=None)

    @property
    def draws(self) -> Floats:
        """The weights as an array of rows × (1 + terms), with the intercepts in the first column."""
        return _checked_weights(self)

    @property
    def _slopes_by_class(self) -> Floats:
        """Each class's slopes, averaged over any draws. Those of the last class are 0."""
        slopes = self.draws[:, 1:].mean(axis=0, keepdims=True) if self.is_sampled else self.draws[:, 1:]
        return np.vstack([slopes, np.zeros(slopes.shape[1])])

    def completed(self, terms: Floats) -> tuple[Floats, Floats]:
        """Return terms × cases with each NaN replaced by its mean given the rest, and the doubt that this leaves.

        That is the variance of each class's log odds against each other class, as classes × classes × cases.
        """
        assert self.inputs is not None
        filled, covariances = self.inputs.completed(terms, are_indicators(self.outcomes, len(terms)))
        return filled, self.inputs.variances(self._slopes_by_class, np.isnan(terms), covariances)

    def log_likelihood(self, columns: Columns) -> Floats:
        x = np.array(np.broadcast_arrays(*(columns[name] for name in self.names))).reshape(len(self.names), -1)
        x, is_new = with_logarithms(x.clip(-_MAX_INPUT, _MAX_INPUT), self.log_floors), np.zeros(x.shape, bool)
        for j, outcomes in enumerate(self.outcomes):
            is_new[j] = x[j] >= len(outcomes) if outcomes else False
        gaps = np.isnan(x) | is_new
        x[gaps] = np.nan
        has_gap, draws, classes = gaps.any(axis=0), self.draws, len(self.priors)
        logs, log_priors = np.zeros((classes, x.shape[1])), np.log(self.priors)[:, None]
        complete, step = np.flatnonzero(~has_gap), _CHUNK_SIZE // len(draws) + 1
        for start in range(0, len(complete), step):
            chunk = complete[start : start + step] if len(complete) < x.shape[1] else slice(start, start + step)
            log_odds = draws[:, :1] + draws[:, 1:] @ with_indicators(x[:, chunk], self.outcomes)
            logs[:, chunk] = (_log_mean_posteriors if classes == 2 else _log_softmax)(log_odds) - log_priors
        if self.needs_all:
            logs[:, is_new.any(axis=0)] = -np.inf
            return logs
        partial = np.flatnonzero(has_gap & ~gaps.all(axis=0))
        step = 4 * _CHUNK_SIZE // (len(draws) + classes * (classes + draws.shape[1])) + 1
        for start in range(0, len(partial), step):
            rows = partial[start : start + step]
            logs[:, rows] = self._log_posteriors_with_gaps(with_indicators(x[:, rows], self.outcomes)) - log_priors
        return logs

    def _log_posteriors_with_gaps(self, terms: Floats) -> Floats:
        """Return the log posteriors, averaged over the missing terms, as classes × cases."""
        filled, variances = self.completed(terms)
        log_odds = self.draws[:, :1] + self.draws[:, 1:] @ filled
        if len(self.priors) == 2:
            return _log_mean_posteriors(averaged_log_odds(log_odds, variances[0, 1]))
        log_odds = np.vstack([log_odds, np.zeros(terms.shape[1])])
        # A class's posterior is 1 / Σ (the odds of each class to it), and this averages each of those odds on its own.
        by_pairs = -log_sum(averaged_log_odds(log_odds[:, None] - log_odds, variances))
        logs = log_mean_softmax(log_odds, variances, by_pairs)
        return logs - log_sum(logs)

    def expression(self, program: Program) -> list[Tree]:
        values = [program.inputs[name] for name in self.names]
        terms, gaps, variances = list[Tree](), list[Tree](), dict[tuple[int, int], Tree]()
        for variable, x in zip(self.variables, values, strict=True):
            floor = self.logged.get(variable.name)
            # The logarithm gets no name, since a named value is worked out even where its input is missing.
            number = build("ln(max(x, floor)) / ln(2)", x=x, floor=floor) if floor else x
            terms += [build("1 if x == i else 0", x=x, i=i) for i in range(1, len(variable.outcomes))] or [number]
            gaps += are_missing([x]) * (len(terms) - len(gaps))
            if variable.outcomes and self.needs_all:
                program.give_no_action_if(build("x == unknown", x=x, unknown=len(variable.outcomes)))
        is_left_out = (any_of if self.needs_all else all_of)(are_missing(values))
        if self.inputs is not None and len(values) > 1:
            is_indicator = are_indicators(self.outcomes, len(terms))
            terms, variances = self.inputs.expression(program, terms, gaps, is_indicator, self._slopes_by_class)
        rows = [
            program.let("log_odds", operation("if", is_left_out, 0.0, dot(row, [1.0, *terms]))) for row in self.weights
        ]
        if len(self.priors) == 2:
            draws = [program.let("averaged", _averaged_tree(z, variances.get((0, 1), 0.0))) for z in rows]
            logs = _mean_posterior_trees(program, draws)
        else:
            logs = _softmax_trees([*rows, 0.0], variances)
            if variances:
                has_gap = operation(">", gap_flag(program, gaps), 0.0)
                logs = log_mean_softmax_trees(program, has_gap, [*rows, 0.0], variances, logs)
        return [
            build("0 if left_out else log - ln(prior)", left_out=is_left_out, log=log, prior=prior)
            for log, prior in zip(logs, self.priors, strict=True)
        ]


def averaged_log_odds(mean: Floats, variance: Floats) -> Floats:
    """Return the log odds of the mean of a sigmoid, when its argument is normal.

    This is MacKay's approximation, mean / √(1 + π variance / 8), which is within 0.02 of the probability. Far out it is
    too cautious, and gives way to mean ∓ variance / 2, a bound that the true value approaches there.
    """
    return np.clip(mean / np.sqrt(1 + math.pi / 8 * variance), mean - variance / 2, mean + variance / 2)


def _averaged_tree(mean: Tree, variance: Tree) -> Tree:
    """Return `averaged_log_odds` as a tree."""
    if variance == 0:
        return mean
    return build("min(max(z / sqrt(1 + pi / 8 * v), z - v / 2), z + v / 2)", z=mean, v=variance)


def _softmax_trees(log_odds: Sequence[Tree], variances: dict[tuple[int, int], Tree]) -> list[Tree]:
    """Return the log posteriors of more than two classes as trees, but for a term that they share."""

    def against(k: int, other: int) -> Tree:
        difference = operation("-", log_odds[other], log_odds[k])
        return 0.0 if k == other else _averaged_tree(difference, variances.get((min(k, other), max(k, other)), 0.0))

    classes = range(len(log_odds))
    return [operation("negate", operation("log_sum", *(against(k, other) for other in classes))) for k in classes]


def _mean_posterior_trees(program: Program, draws: Sequence[Tree]) -> list[Tree]:
    """Return `_log_mean_posteriors` as a tree for each of the two classes, but for a term that they share."""
    logs = []
    for sign, extreme in (("z", "max"), ("-z", "min")):
        # min(z, 0) is the log of the sigmoid of z, but for a term that the classes share.
        log = build(f"min({sign}, 0)", z=program.let("extreme", operation(extreme, *draws)))
        if len(draws) > 1:  # each sigmoid is divided by about the largest, so that their sum cannot underflow
            top, side = program.let("top_odds", log), [build(sign, z=z) for z in draws]
            unit = program.let("unit", operation("exp", log))
            sigmoids = (
                build("0 if top - z > 600 else 1 / (unit + exp(top - z))", z=z, top=top, unit=unit) for z in side
            )
            log = build("top + ln(sigmoids)", top=top, sigmoids=total(sigmoids))
        logs.append(log)
    return logs


def with_logarithms(inputs: Floats, floors: Row) -> Floats:
    """Return inputs × cases with each input that has a floor as its logarithm to base 2. A gap stays a gap."""
    if not floors:
        return inputs
    return np.array([np.log2(np.maximum(x, floor)) if floor else x for x, floor in zip(inputs, floors, strict=True)])


def with_indicators(inputs: Floats, outcomes: Outcomes) -> Floats:
    """Turn inputs × cases into terms × cases, with a row of 0s and 1s for each category but an input's first.

    The indicators of a missing category are NaN.
    """
    if not outcomes:
        return inputs
    pairs = zip(inputs, outcomes, strict=True)
    return np.vstack([(x == np.arange(1, len(names))[:, None]) + 0 * x if names else x for x, names in pairs])


def are_indicators(outcomes: Outcomes, terms: int) -> Bools:
    """Mark which of a model's terms are the indicators of categories."""
    if not outcomes:
        return np.zeros(terms, bool)
    return np.array([bool(names) for names in outcomes for _ in names[1:] or [0]])


def _log_softmax(log_odds: Floats) -> Floats:
    """Return the log posteriors as classes × cases, from the log odds of each class but the last against that one."""
    logs = np.vstack([log_odds, np.zeros(log_odds.shape[1])])
    logs -= logs.max(axis=0)
    return logs - log_sum(logs)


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


@remembered(16)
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
    low, high = (
        np.nan_to_num([np.fmin.reduce(inputs), np.fmax.reduce(inputs)])
        if len(inputs)
        else np.zeros((2, inputs.shape[1]))
    )
    margin = np.where(high > low, _PLOT_MARGIN * (high - low), np.maximum(np.abs(low), 1))
    return tuple(map(rounded_outwards, (low - margin).tolist(), (high + margin).tolist()))
