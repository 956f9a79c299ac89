"""What is learnt from a set-up's cases. It does not depend on the rest of the scenario."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import special

from bayesdec_gui.core.fitting import conjugate, mcmc
from bayesdec_gui.core.fitting.bayesian_fits import tally
from bayesdec_gui.core.fitting.conjugate import Conjugate, Parameter
from bayesdec_gui.core.fitting.regression import Regression, regression_prior
from bayesdec_gui.core.model.learning_setup import Estimator, Learning, NamedPrior, default_prior, opposites
from bayesdec_gui.core.model.likelihoods.density import Density
from bayesdec_gui.core.util.arrays import Floats, Ints
from bayesdec_gui.core.util.checks import Row, ScenarioError
from bayesdec_gui.core.util.deferred import Deferred, Unavailable
from bayesdec_gui.core.util.numerals import tidy
from bayesdec_gui.core.util.progress import Progress

MOST_GROUPS = 50
_QUICK = 3000  # cases × weights for which a regression's plots fit in a frame


def columns_for(setup: Learning) -> list[str]:
    """Those that the model could be about, with the default first."""
    numbers = setup.numbers
    counts = [name for name, x in numbers.items() if ((x >= 0) & (x == np.round(x))).all()]
    if setup.model == "proportion":
        texts = [name for name in setup.columns if name not in (setup.label, *numbers)]
        few = [name for name in counts if len(np.unique(numbers[name])) <= (2 if setup.label else MOST_GROUPS)]
        return [*texts, *few, *filter(None, [setup.label])]
    if setup.model == "linear":
        return list(numbers)[::-1] if len(numbers) > 1 else []
    if setup.model == "logistic":
        return [setup.label] if setup.label and numbers else []
    return counts if setup.model == "poisson" else list(numbers)


_NEEDS = {
    "proportion": "a proportion needs a column of outcomes, such as 1 and 0",
    "poisson": "a Poisson rate needs a column of counts: whole numbers, 0 or more",
    "linear": "a line needs two columns of numbers, x and y",
    "logistic": "logistic regression needs a column of two classes, and at least one of numbers",
}


class BaseLesson:
    names: list[str]
    """Of the parameters."""

    def __init__(self, setup: Learning) -> None:
        self.setup, choices = setup, columns_for(setup)
        if not choices or setup.column not in (None, *choices):
            raise ScenarioError(_NEEDS.get(setup.model, "a normal class needs a column of numbers"))
        self.column = setup.column or choices[0]
        self.classes: tuple[str, ...] = ()
        self.labels: Ints = np.zeros(len(setup.cases), np.intp)
        if setup.label is not None and setup.model != "linear":
            self.classes, self.labels = setup.coded(setup.label, setup.classes)
        if len(self.classes) > MOST_GROUPS:
            raise ScenarioError(f"“{setup.label}” holds {len(self.classes):,} classes, and the most is {MOST_GROUPS}")

    @property
    def remarks(self) -> list[str]:
        """On whatever lies on an edge, or does not exist."""
        raise NotImplementedError

    def _known_sds(self, guesses: Sequence[float]) -> Row:
        """Until the user states them, what all the cases suggest."""
        sds = self.setup.sd or tuple(tidy(guess, 2) or 1.0 for guess in guesses)
        if len(sds) not in (1, len(guesses)):
            raise ScenarioError(f"there must be one known sd, or one for each class, but there are {len(sds)}")
        return sds * (len(guesses) // len(sds))

    def _if_guessed(self, sds: Row) -> list[str]:
        guess = " and ".join(f"{sd:g}" for sd in sds[:3])
        text = f"The known sd is only a guess, {guess}. State it, or the intervals may mislead."
        return [text] * (bool(sds) and not self.setup.sd)


def _with_an_opposite(seen: tuple[str, ...]) -> tuple[str, ...]:
    """A coin has two sides even if it has shown one, and a proportion is of the 1s."""
    return opposites(seen) or (seen if seen[1:] else (*seen, f"not {seen[0]}"))


class ConjugateLesson(BaseLesson):
    """A posterior for each class. Without classes there is one, for all the cases."""

    def __init__(self, setup: Learning) -> None:
        super().__init__(setup)
        self.outcomes: tuple[str, ...] = ()
        if setup.model == "proportion":
            stated = setup.outcomes
            if self.column == setup.label:
                stated, self.classes, self.labels = stated or self.classes, (), np.zeros_like(self.labels)
            seen = setup.coded(self.column, stated)[0]
            self.outcomes, codes = setup.coded(self.column, seen if stated[1:] else _with_an_opposite(seen))
            if len(self.outcomes) > MOST_GROUPS:
                raise ScenarioError(f"“{self.column}” has {len(seen):,} outcomes, and the most is {MOST_GROUPS}")
        self.values = codes.astype(float) if self.outcomes else setup.numbers[self.column]
        self.groups = self.classes or ("",)
        self.priors = conjugate.priors_by_class(setup.prior or default_prior(setup.model), len(self.groups))
        self.sds: Row = ()
        if setup.model == "normal-known-sd":
            every = (self.cases_of(k, len(self.values)) for k in range(len(self.groups)))
            self.sds = self._known_sds([float(x.std(ddof=1)) if len(x) > 1 else 1.0 for x in every])
        self.posteriors = [self.after(k, setup.used) for k in range(len(self.groups))]
        shown = 1 if len(self.outcomes) == 2 else len(self.posteriors[0].parameters)
        self._places = [(k, i) for k in range(len(self.groups)) for i in range(shown)]
        self.parameters = [self.posteriors[k].parameters[i] for k, i in self._places]
        self.names = [self._name(k, each) for (k, _), each in zip(self._places, self.parameters, strict=True)]

    def _name(self, k: int, parameter: Parameter) -> str:
        if not self.classes:
            return parameter.name
        return (
            f"{parameter.name[:-1]} | {self.groups[k]})" if self.outcomes else f"{parameter.name} of {self.groups[k]}"
        )

    @property
    def remarks(self) -> list[str]:
        owners: dict[str, list[str]] = {}
        for name, posterior in zip(self.groups, self.posteriors, strict=True):
            for remark in posterior.remarks:
                owners.setdefault(remark, []).append(f"“{name}”")
        found = [f"For {', '.join(names)}: " * (len(names) < len(self.groups)) + text for text, names in owners.items()]
        return found + self._if_guessed(self.sds)

    def prediction(self, k: int, how: Estimator) -> Density | list[float] | None:
        """For the class's next case: a distribution, or each outcome's probability."""
        try:
            return self.posteriors[k].point(how) if self.outcomes else self.posteriors[k].estimate(how)
        except ScenarioError:
            return None

    def cases_of(self, k: int, first: int) -> Floats:
        return self.values[:first][self.labels[:first] == k]

    def after(self, k: int, first: int) -> Conjugate:
        x, prior = self.cases_of(k, first), self.priors[k]
        match self.setup.model:
            case "proportion":
                return conjugate.Proportions(self.outcomes, tally(x, len(self.outcomes)), prior)
            case "poisson":
                return conjugate.Rate(x, prior)
            case "normal":
                return conjugate.MeanAndSd(x, prior)
        return conjugate.Mean(x, prior, self.sds[k])

    def class_of(self, position: int) -> int:
        return self._places[position][0]

    def history(self, position: int) -> Floats:
        """Rows of n, ML, MAP, the posterior mean and the interval's ends, as the cases come in."""
        return _history(self.setup.changed(first=None), *self._places[position])

    @property
    def log_evidence(self) -> float | None:
        """Of the cases in the order that they came, given their classes."""
        parts = [each.log_evidence for each in self.posteriors if each.log_evidence is not None]
        return sum(parts) if len(parts) == len(self.posteriors) else None

    @cached_property
    def shares(self) -> conjugate.Proportions:
        """Of the classes, under a flat prior."""
        counts = tally(self.labels[: self.setup.used].astype(float), len(self.classes))
        return conjugate.Proportions(self.classes, counts, "flat")


@functools.lru_cache(maxsize=8)
def _history(setup: Learning, k: int, i: int) -> Floats:
    lesson, total, rows = ConjugateLesson(setup), len(setup.cases), []
    for first in np.unique(np.round([*np.linspace(0, total, 50), *np.geomspace(1, max(total, 1), 30).clip(0, total)])):
        each = lesson.after(k, int(first)).parameters[i]
        rows.append((first, each.ml, each.map, each.mean, *(each.interval or (np.nan, np.nan))))
    return np.array(rows).T


class RegressionLesson(BaseLesson):
    def __init__(self, setup: Learning) -> None:
        super().__init__(setup)
        self.input_names = tuple(name for name in setup.numbers if name != self.column)
        self.inputs = np.column_stack([setup.numbers[name] for name in self.input_names])
        self.is_a_line = setup.model == "linear" and len(self.input_names) == 1
        self.names = ["intercept", *(["slope"] if self.is_a_line else (f"slope of {n}" for n in self.input_names))]
        self.prior: NamedPrior = regression_prior(setup.prior, self.is_a_line)
        if setup.model == "linear":
            self.y = setup.numbers[self.column]
            noise = self._known_sds([0.0 if setup.sd else self._residual_sd()])[0]
        elif len(self.classes) == 2:
            self.y, noise = (self.labels == 0).astype(float), None
        else:
            raise ScenarioError(f"logistic regression needs two classes, and “{setup.label}” has {len(self.classes)}")
        self.regression = Regression(self.inputs[: setup.used], self.y[: setup.used], noise, self.prior, setup.width)
        self.is_small = setup.used * len(self.names) <= _QUICK
        self.chains: Deferred[mcmc.Chains] | None = None
        """None if the posterior is improper."""
        if not isinstance(self.regression.map, Unavailable):
            self.chains = Deferred(functools.partial(mcmc.sample_posterior, self.regression, setup.steps, setup.seed))

    @property
    def remarks(self) -> list[str]:
        ml, peak = self.regression.ml, self.regression.map
        found = [each.reason for each in (ml, peak) if isinstance(each, Unavailable)]
        if len(found) == 1 and isinstance(ml, Unavailable) and self.setup.used:
            found = [f"{ml.reason} MAP has one, because the prior holds the weights back."]
        if self.prior in ("ridge", "gaussian") and self.setup.width < self.slope_size / 30:
            found.append(f"This prior is very narrow for these units, in which a slope is about {self.slope_size:g}.")
        return found + self._if_guessed(self.sds)

    @property
    def sds(self) -> Row:
        return () if self.regression.noise is None else (self.regression.noise,)

    @cached_property
    def slope_size(self) -> float:
        """The power of ten nearest to a slope at which the narrowest input matters."""
        spreads = [sd for sd in self.inputs.std(axis=0).tolist() if sd] if len(self.y) else []
        rise = float(self.y.std()) if spreads and not self.classes else 1.0
        return 10.0 ** min(max(round(math.log10((rise or 1.0) / min(spreads, default=1.0))), -90), 90)

    @property
    def widths(self) -> tuple[float, float]:
        """From a prior that crushes the slopes to one that leaves them alone."""
        return self.slope_size / 100, self.slope_size * 1000

    def _residual_sd(self) -> float:
        weights, freedom = Regression(self.inputs, self.y, 1.0, "flat", 1.0).ml, len(self.y) - len(self.names)
        if isinstance(weights, Unavailable) or freedom < 1:
            return 1.0
        sd = float(np.linalg.norm(self.y - weights[0] - self.inputs @ weights[1:]) / np.sqrt(freedom))
        return sd if sd > 1e-9 * np.ptp(self.y) else float(np.ptp(self.y)) / 10

    @property
    def path(self) -> Deferred[tuple[Floats, Floats]]:
        return _path(self.setup.changed(width=1.0, prior="gaussian" if self.prior == "gaussian" else "ridge"))

    def exact_interval(self) -> Floats:
        """Ends × weights, for a conjugate posterior."""
        sds = np.linalg.norm(self.regression.root, axis=1)
        return special.ndtri(conjugate.TAILS)[:, None] * sds + np.asarray(self.regression.map)

    def slope_posteriors(self) -> tuple[Floats, Floats] | None:
        """Slopes, and by quadrature their densities under priors that are flat in slope and in angle."""
        if isinstance(self.regression.ml, Unavailable):
            return None
        precision, pull = self.regression.slope_evidence
        wide = pull / precision + np.linspace(-9, 9, 1201) / np.sqrt(precision)
        slopes = np.union1d(wide, np.tan(np.linspace(np.arctan(wide[0]), np.arctan(wide[-1]), 601)[1:-1]))
        heights = np.exp(-precision * (slopes - pull / precision) ** 2 / 2) / [np.ones_like(slopes), 1 + slopes**2]
        return slopes, heights / np.trapezoid(heights, slopes)[:, None]


@functools.lru_cache(maxsize=8)
def _path(setup: Learning) -> Deferred[tuple[Floats, Floats]]:
    """The prior's widths, and the MAP weights at each."""
    lesson = RegressionLesson(setup)
    widths = np.geomspace(*lesson.widths, 36)

    def work(progress: Progress) -> tuple[Floats, Floats]:
        weights = np.full((len(widths), len(lesson.names)), np.nan)
        for i, width in enumerate(widths):
            progress(i / len(widths))
            if not isinstance(peak := replace(lesson.regression, width=width).map, str):
                weights[i] = peak
        return widths, weights

    return Deferred(work, lesson.is_small)


@functools.lru_cache(maxsize=8)
def lesson_of(setup: Learning) -> ConjugateLesson | RegressionLesson:
    """Raises ScenarioError if the cases or the prior do not suit the model."""
    return RegressionLesson(setup) if setup.is_regression else ConjugateLesson(setup)
