"""Lessons: the estimates and the posterior that a learning set-up's cases give.

A lesson depends only on its set-up (the cases, the model and the prior), and not on the rest of the scenario.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bayesdec_gui.fitting import conjugate, mcmc
from bayesdec_gui.fitting.bayesian_fits import count_codes
from bayesdec_gui.fitting.conjugate import ConjugatePosterior, Parameter
from bayesdec_gui.fitting.regression import Regression, regression_prior
from bayesdec_gui.model.learning_setup import Estimator, Learning, NamedPrior, default_prior, yes_no_pair
from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.checks import Row, ScenarioError
from bayesdec_gui.util.deferred import Deferred
from bayesdec_gui.util.numerals import round_significant
from bayesdec_gui.util.progress import Progress, with_progress
from bayesdec_gui.util.words import join_words

MOST_GROUPS = 50
_MOST_QUICK_SIZE = 3000  # cases × weights up to which a regression's plots are computed within one screen frame


def columns_for(setup: Learning) -> list[str]:
    """Return the columns that the set-up's model can learn about, with the default first."""
    if setup.is_stated:
        return []
    numbers = setup.numbers
    counts = [name for name, x in numbers.items() if ((x >= 0) & (x == np.round(x))).all()]
    if setup.model == "proportion":
        texts = [name for name in setup.columns if name not in (setup.label, *numbers)]
        most_outcomes = 2 if setup.label else MOST_GROUPS
        categorical = [name for name in counts if len(np.unique(numbers[name])) <= most_outcomes]
        return [*texts, *categorical, *filter(None, [setup.label])]
    if setup.model == "linear":
        return list(numbers)[::-1] if len(numbers) > 1 else []
    if setup.model == "logistic":
        return [setup.label] if setup.label and numbers else []
    return counts if setup.model == "poisson" else list(numbers)


_MODEL_REQUIREMENTS = {
    "proportion": "a proportion needs a column of outcomes, such as 1 and 0",
    "poisson": "a Poisson rate needs a column of counts: whole numbers, 0 or more",
    "linear": "a line needs two columns of numbers, x and y",
    "logistic": "logistic regression needs a column of two classes, and at least one of numbers",
}


class BaseLesson:
    """Holds what every lesson has: the set-up, the column that is learnt about, and the class of each case."""

    names: list[str]
    """The names of the parameters that are estimated."""
    chains: Deferred[mcmc.Chains] | None = None
    """The MCMC draws from a regression's posterior. Conjugate lessons and improper posteriors have none."""

    def __init__(self, setup: Learning) -> None:
        self.setup, choices = setup, columns_for(setup)
        if not choices or setup.column not in (None, *choices):
            raise ScenarioError(_MODEL_REQUIREMENTS.get(setup.model, "a normal needs a column of numbers"))
        self.column = setup.column or choices[0]
        self.classes: tuple[str, ...] = ()
        self.labels: Ints = np.zeros(len(setup.cases), np.intp)
        """Each case's position in `classes`, or 0 if there are no classes."""
        if setup.label is not None and setup.model != "linear":
            self.classes, self.labels = setup.encode_column(setup.label, setup.classes)
        if len(self.classes) > MOST_GROUPS:
            raise ScenarioError(f"“{setup.label}” holds {len(self.classes):,} classes, and the most is {MOST_GROUPS}")

    @property
    def remarks(self) -> list[str]:
        """Sentences that warn of an estimate that is extreme or does not exist, or of a doubtful setting."""
        raise NotImplementedError

    @property
    def is_exact(self) -> bool:
        """Whether the posterior's means and intervals are in closed form."""
        return True

    @property
    def main_parameter(self) -> int:
        """The position of the parameter that people ask about first, which in a regression is a slope."""
        return 1 if self.setup.is_regression else 0

    def _known_sds(self, guesses: Sequence[float]) -> Row:
        """Return a known sd for each guess: those that the user stated, or else the guesses to two digits."""
        sds = self.setup.sd or tuple(round_significant(guess, 2) or 1.0 for guess in guesses)
        if len(sds) not in (1, len(guesses)):
            raise ScenarioError(f"there must be one known sd, or one for each class, but there are {len(sds)}")
        return sds * (len(guesses) // len(sds))

    def _guessed_sd_remarks(self, sds: Row) -> list[str]:
        """Return a warning if the model takes some sds as known, but the user has not stated them."""
        if not sds or self.setup.sd:
            return []
        guess = join_words([f"{sd:g}" for sd in sds])
        return [f"The known sd is only a guess, {guess}, so the intervals may mislead."]


def _is_clearly_skewed(x: Floats) -> bool:
    """Return whether the skewness is above 1, and over three times the standard error that it has under a normal."""
    if len(x) < 3 or not x.std():
        return False
    skewness = (((x - x.mean()) / x.std()) ** 3).mean()
    return bool(abs(skewness) > max(1, 3 * np.sqrt(6 / len(x))))


def _with_opposite_outcome(seen: tuple[str, ...]) -> tuple[str, ...]:
    """Return at least two outcomes, since a coin has two sides even if it has shown only one.

    A familiar pair, such as 1 and 0, is put in its usual order, so that the proportion is that of the 1s.
    """
    if pair := yes_no_pair(seen):
        return pair
    return seen if len(seen) > 1 else (*seen, f"not {seen[0]}")


class ConjugateLesson(BaseLesson):
    """Holds a closed-form posterior for each class, or one for all the cases if they have no classes."""

    def __init__(self, setup: Learning) -> None:
        super().__init__(setup)
        self.outcomes: tuple[str, ...] = ()
        """The outcomes whose proportions are learnt. Empty for the other models."""
        if setup.model == "proportion":
            stated = setup.outcomes
            if self.column == setup.label:
                stated, self.classes, self.labels = stated or self.classes, (), np.zeros_like(self.labels)
            seen = setup.encode_column(self.column, stated)[0]
            self.outcomes, codes = setup.encode_column(
                self.column, seen if len(stated) > 1 else _with_opposite_outcome(seen)
            )
            if len(self.outcomes) > MOST_GROUPS:
                raise ScenarioError(f"“{self.column}” has {len(seen):,} outcomes, and the most is {MOST_GROUPS}")
        self.values = codes.astype(float) if self.outcomes else setup.numbers[self.column]
        """Each case's value in the learnt column, or for a proportion its position in `outcomes`."""
        self.groups = self.classes or ("",)
        """The name that goes with each posterior: the classes, or one empty name if there are none."""
        self.priors = conjugate.priors_by_class(setup.prior or default_prior(setup.model), len(self.groups))
        self.sds: Row = ()
        if setup.model == "normal-known-sd":
            by_class = (self.class_values(k, len(self.values)) for k in range(len(self.groups)))
            self.sds = self._known_sds([float(x.std(ddof=1)) if len(x) > 1 else 1.0 for x in by_class])
        self.posteriors = [self.posterior_after(k, setup.cases_used) for k in range(len(self.groups))]
        # Of two proportions only the first is shown, since the second is 1 minus it.
        n_shown = 1 if len(self.outcomes) == 2 else len(self.posteriors[0].parameters)
        self._class_and_parameter = [(k, i) for k in range(len(self.groups)) for i in range(n_shown)]
        self.parameters = [self.posteriors[k].parameters[i] for k, i in self._class_and_parameter]
        self.names = [
            self._parameter_name(k, each)
            for (k, _), each in zip(self._class_and_parameter, self.parameters, strict=True)
        ]

    def _parameter_name(self, k: int, parameter: Parameter) -> str:
        if not self.classes:
            return parameter.name
        if self.outcomes:  # "P(heads)" becomes "P(heads | class)"
            return f"{parameter.name[:-1]} | {self.groups[k]})"
        return f"{parameter.name} of {self.groups[k]}"  # programs look these up in the JSON, and give them to --of

    @property
    def remarks(self) -> list[str]:
        classes_by_remark: dict[str, list[str]] = {}
        for name, posterior in zip(self.groups, self.posteriors, strict=True):
            for remark in posterior.remarks:
                classes_by_remark.setdefault(remark, []).append(f"“{name}”")
        remarks = [
            f"For {', '.join(names)}: {text}" if len(names) < len(self.groups) else text
            for text, names in classes_by_remark.items()
        ]
        if self.setup.model in ("normal", "normal-known-sd") and any(
            _is_clearly_skewed(self.class_values(k, self.setup.cases_used)) for k in range(len(self.groups))
        ):
            remarks.append("These values are too skewed for a normal model, so its intervals may mislead.")
        return remarks + self._guessed_sd_remarks(self.sds)

    def prediction(self, k: int, how: Estimator) -> Density | list[float] | None:
        """Predict the next case of class `k`, as a distribution or as each outcome's probability.

        Returns None if that estimate does not exist.
        """
        try:
            return self.posteriors[k].point_estimates(how) if self.outcomes else self.posteriors[k].estimate(how)
        except ScenarioError:
            return None

    def class_values(self, k: int, n_cases: int) -> Floats:
        """Return the values of class `k` among the first `n_cases` cases."""
        return self.values[:n_cases][self.labels[:n_cases] == k]

    def posterior_after(self, k: int, n_cases: int) -> ConjugatePosterior:
        """Return the posterior of class `k` once the first `n_cases` cases, of any class, have been seen."""
        x, prior = self.class_values(k, n_cases), self.priors[k]
        match self.setup.model:
            case "proportion":
                return conjugate.Proportions(self.outcomes, count_codes(x, len(self.outcomes)), prior)
            case "poisson":
                return conjugate.PoissonRate(x, prior)
            case "normal":
                return conjugate.NormalMeanAndSd(x, prior)
        return conjugate.NormalMean(x, prior, self.sds[k])

    def class_of(self, position: int) -> int:
        """Return the class of the parameter at this position in `parameters`."""
        return self._class_and_parameter[position][0]

    def history(self, position: int) -> Floats:
        """Trace the estimates of the parameter at this position as the cases come in.

        The six rows are the number of cases, ML, MAP, the posterior mean, and the two ends of the 95% credible
        interval. NaN stands for an estimate that does not exist.
        """
        return _history(self.setup.changed(first=None), *self._class_and_parameter[position])

    @property
    def log_evidence(self) -> float | None:
        """The log marginal likelihood of the cases in this order, given their classes. None if a prior is improper."""
        parts = [each.log_evidence for each in self.posteriors if each.log_evidence is not None]
        return sum(parts) if len(parts) == len(self.posteriors) else None

    @cached_property
    def class_shares(self) -> conjugate.Proportions:
        """The posterior for how often each class occurs, under a flat prior."""
        counts = count_codes(self.labels[: self.setup.cases_used].astype(float), len(self.classes))
        return conjugate.Proportions(self.classes, counts, "flat")


@functools.lru_cache(maxsize=8)
def _history(setup: Learning, k: int, i: int) -> Floats:
    """Compute `ConjugateLesson.history` for parameter `i` of class `k`."""
    lesson, total = ConjugateLesson(setup), len(setup.cases)
    # Geometric steps add detail at the start, where the estimates move most.
    sizes = [*np.linspace(0, total, 50), *np.geomspace(1, max(total, 1), 30).clip(0, total)]
    rows = []
    for n_cases in np.unique(np.round(sizes)):
        parameter = lesson.posterior_after(k, int(n_cases)).parameters[i]
        interval = parameter.interval or (np.nan, np.nan)
        rows.append((n_cases, parameter.ml, parameter.map, parameter.mean, *interval))
    return np.array(rows).T


class RegressionLesson(BaseLesson):
    """Holds a linear or logistic regression, whose weights are the intercept and then a slope for each input."""

    def __init__(self, setup: Learning) -> None:
        super().__init__(setup)
        self.input_names = tuple(name for name in setup.numbers if name != self.column)
        self.inputs = np.column_stack([setup.numbers[name] for name in self.input_names])
        self.is_a_line = setup.model == "linear" and len(self.input_names) == 1
        """Whether this is linear regression on a single input."""
        slope_names = ["slope"] if self.is_a_line else [f"slope of {name}" for name in self.input_names]
        self.names = ["intercept", *slope_names]
        self.prior: NamedPrior = regression_prior(setup.prior, self.is_a_line)
        if setup.model == "linear":
            self.y = setup.numbers[self.column]
            noise = self._known_sds([0.0 if setup.sd else self._residual_sd()])[0]
        elif len(self.classes) == 2:
            self.y, noise = (self.labels == 0).astype(float), None
        else:
            raise ScenarioError(f"logistic regression needs two classes, and “{setup.label}” has {len(self.classes)}")
        self.regression = Regression(
            self.inputs[: setup.cases_used], self.y[: setup.cases_used], noise, self.prior, setup.width
        )
        if setup.model == "linear" and not setup.sd:
            self.regression = self.regression.with_learnt_noise() or self.regression
        self.is_small = setup.cases_used * len(self.names) <= _MOST_QUICK_SIZE
        """Whether the regression is quick enough to solve again at every move of a slider."""
        if self.regression.map is not None:
            self.chains = Deferred(functools.partial(mcmc.sample_posterior, self.regression, setup.steps, setup.seed))

    @property
    def remarks(self) -> list[str]:
        regression = self.regression
        remarks = [regression.why_no_ml] if regression.ml is None else []
        if regression.map is None:
            remarks.append(regression.why_no_map)
        elif remarks and self.setup.cases_used:
            remarks[0] += " MAP has one, because the prior holds the weights back."
        if self.prior in ("ridge", "gaussian") and self.setup.width < (slope := self.typical_slope) / 30:
            remarks.append(f"This prior is very narrow for these units, in which a slope is about {slope:g}.")
        if self.is_noise_guessed:
            remarks.append(
                f"These cases are too few, or fit too exactly, to show the noise. Its sd is guessed as "
                f"{self.sds[0]:g}, so the intervals may mislead."
            )
        return remarks

    @property
    def is_exact(self) -> bool:
        return self.regression.is_conjugate

    def weight_draws(self, chains: mcmc.Chains | None, size: int) -> Floats | None:
        """Draw the weights from their posterior, as draws × weights. Only one that is not exact needs `chains`.

        Returns None if the posterior is improper, or is still to be sampled.
        """
        if self.is_exact and self.regression.map is not None:
            return self.regression.exact_posterior.draws(self.setup.seed, size)
        return None if chains is None else chains.draws(size)

    def logs_over(self, pair: list[int], x: Floats, y: Floats, progress: Progress) -> tuple[Floats, Floats]:
        """Return the log prior and the log-likelihood on a grid over two weights, with the others at MAP."""
        points = np.tile(self.regression.weights("map"), (len(x) * len(y), 1))
        points[:, pair] = np.column_stack([each.ravel() for each in np.meshgrid(x, y)])
        chunks = with_progress(np.array_split(points, 1 + self.setup.cases_used // 100), progress)
        return self.regression.log_prior(points), np.concatenate(list(map(self.regression.log_likelihood, chunks)))

    @property
    def is_noise_guessed(self) -> bool:
        """Whether a linear regression's noise is neither stated nor can be learnt from its cases."""
        return bool(self.sds) and not (self.setup.sd or self.regression.learns_noise)

    @property
    def sds(self) -> Row:
        """The sd of a linear regression's noise, known or at its MAP, as a row of one. Empty for a logistic one."""
        return () if self.regression.noise is None else (self.regression.noise,)

    @cached_property
    def typical_slope(self) -> float:
        """The scale of a slope in these units, to the nearest power of ten.

        At this slope, one sd of the least spread input moves y by one sd, or the log odds by 1.
        """
        input_sds = [sd for sd in self.inputs.std(axis=0).tolist() if sd] if len(self.y) else []
        rise = float(self.y.std()) if input_sds and not self.classes else 1.0
        exponent = round(math.log10((rise or 1.0) / min(input_sds, default=1.0)))
        return 10.0 ** min(max(exponent, -90), 90)  # bounded, so that a width's square stays finite

    @property
    def widths(self) -> tuple[float, float]:
        """The range of the prior's width, from one that shrinks the slopes to nearly 0 to one that has no effect."""
        return self.typical_slope / 100, self.typical_slope * 1000

    def _residual_sd(self) -> float:
        """Estimate the noise's sd from the residuals of least squares, with a fallback if those say nothing."""
        weights = Regression(self.inputs, self.y, 1.0, "flat", 1.0).ml
        degrees_of_freedom = len(self.y) - len(self.names)
        if weights is None or degrees_of_freedom < 1:
            return 1.0
        sd = float(np.linalg.norm(self.y - weights[0] - self.inputs @ weights[1:]) / np.sqrt(degrees_of_freedom))
        return sd if sd > 1e-9 * np.ptp(self.y) else float(np.ptp(self.y)) / 10

    @property
    def ridge_path(self) -> Deferred[tuple[Floats, Floats]]:
        """A range of prior widths, and the MAP weights at each, as widths × weights."""
        return _ridge_path(self.setup.changed(width=1.0, prior="gaussian" if self.prior == "gaussian" else "ridge"))

    def slope_posteriors(self) -> tuple[Floats, Floats] | None:
        """Return a grid of a line's slopes and two posterior densities on it, or None if there is no ML slope.

        The first row of densities is under a prior that is flat in the slope, and the second under one that is flat
        in the angle. Each is normalised by the trapezoid rule.
        """
        if self.regression.ml is None:
            return None
        precision, linear_term = self.regression.slope_likelihood_terms
        ml_slope = linear_term / precision
        sds = np.sinh(np.linspace(-6, 6, 1201)) if self.regression.learns_noise else np.linspace(-9, 9, 1201)
        even_in_slope = ml_slope + sds / np.sqrt(precision)
        angles = np.linspace(np.arctan(even_in_slope[0]), np.arctan(even_in_slope[-1]), 601)[1:-1]
        slopes = np.union1d(even_in_slope, np.tan(angles))
        likelihood = np.exp(-precision * (slopes - ml_slope) ** 2 / 2)
        if self.regression.learns_noise:  # a Student t, once the noise is integrated out
            cases = len(self.regression.y)
            scatter = cases * (self.regression.residual_sd(self.regression.ml) / self.sds[0]) ** 2
            likelihood = (1 + precision * (slopes - ml_slope) ** 2 / scatter) ** ((1 - cases) / 2)
        heights = np.array([likelihood, likelihood / (1 + slopes**2)])
        return slopes, heights / np.trapezoid(heights, slopes)[:, None]


@functools.lru_cache(maxsize=8)
def _ridge_path(setup: Learning) -> Deferred[tuple[Floats, Floats]]:
    """Compute `RegressionLesson.ridge_path`. The set-up's own width plays no part."""
    lesson = RegressionLesson(setup)
    widths = np.geomspace(*lesson.widths, 36)

    def work(progress: Progress) -> tuple[Floats, Floats]:
        weights = np.full((len(widths), len(lesson.names)), np.nan)
        for i, width in enumerate(widths):
            progress(i / len(widths))
            regression = replace(lesson.regression, width=width)
            if regression.learns_noise:
                regression = regression.with_learnt_noise() or regression
            if (peak := regression.map) is not None:
                weights[i] = peak
        return widths, weights

    return Deferred(work, lesson.is_small and not lesson.regression.learns_noise)


Lesson = ConjugateLesson | RegressionLesson


@functools.lru_cache(maxsize=8)
def lesson_of(setup: Learning) -> Lesson:
    """Return the lesson for a set-up, or raise ScenarioError if the cases or the prior do not suit the model."""
    if setup.is_stated:
        raise ScenarioError("the distribution is stated, so nothing is learnt from cases")
    return RegressionLesson(setup) if setup.is_regression else ConjugateLesson(setup)
