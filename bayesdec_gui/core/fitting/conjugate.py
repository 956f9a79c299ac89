"""Posteriors in closed form, each from one class's cases and a conjugate prior."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from scipy import special

from bayesdec_gui.core.model.learning_setup import Estimator, NamedPrior, Prior
from bayesdec_gui.core.model.likelihoods.continuous import LOG_ROOT_2PI, Normal, StudentT
from bayesdec_gui.core.model.likelihoods.counts import Binomial, NegativeBinomial, Poisson
from bayesdec_gui.core.model.likelihoods.density import Density
from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.arrays import Floats, log
from bayesdec_gui.core.util.checks import Domain, Row, ScenarioError

Function = Callable[[Floats], Floats]
TAILS = np.array([0.025, 0.975])
NONE = math.nan
"""An estimate that does not exist. A remark says why."""
NO_CASES = "With no cases there is no ML estimate."
IMPROPER = "The posterior is improper: this prior needs more cases, or an informative one in its place."
_WEIGHT = Domain("greater than 0 and at most 1e8", 0, 1e8, above_low=True)


@dataclass(frozen=True, eq=False)
class Parameter:
    """One unknown, with any others integrated out of its prior and posterior, and maximised out of its likelihood."""

    name: str
    ml: float
    map: float
    mean: float
    log_prior: Function
    log_likelihood: Function
    log_posterior: Function | None
    """Normalised, or None if that cannot be done."""
    quantiles: Function
    support: tuple[float, float] = (-math.inf, math.inf)
    fractions: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def interval(self) -> tuple[float, float] | None:
        """With 2.5% of the posterior beyond each end."""
        return None if self.log_posterior is None else tuple(self.quantiles(TAILS).tolist())


class Conjugate:
    hyperparameters: ClassVar[dict[str, Domain]]

    proper: bool
    log_evidence: float | None
    """None under an improper prior."""
    parameters: list[Parameter]
    remarks: list[str]
    formula: tuple[str, Row]
    """The posterior's family and its parameters."""

    def estimate(self, how: Estimator) -> Density:
        """The distribution of the next case. Raises ScenarioError if there is none."""
        raise NotImplementedError

    def draws(self, random: np.random.Generator, size: int) -> Floats:
        """Parameters × draws."""
        raise NotImplementedError

    @staticmethod
    def log_likelihood(draws: Floats, x: Floats) -> Floats:
        """Of each x under the draw that goes with it."""
        raise NotImplementedError

    def point(self, how: Estimator) -> list[float]:
        values = [{"ml": each.ml, "map": each.map, "predictive": each.mean}[how] for each in self.parameters]
        if not self.proper if how == "predictive" else any(map(math.isnan, values)):
            raise ScenarioError(" ".join(self.remarks))
        return values


def _checked(prior: Row, domains: Mapping[str, Domain]) -> Row:
    if len(prior) != len(domains):
        raise ScenarioError(f"the prior needs {len(domains)} numbers ({', '.join(domains)}), but has {len(prior)}")
    for value, (name, domain) in zip(prior, domains.items(), strict=True):
        domain.check(value, f"the prior's {name}")
    return prior


def priors_by_class(prior: Prior, classes: int) -> Sequence[NamedPrior | Row]:
    if isinstance(prior, str):
        if prior not in ("flat", "jeffreys"):
            raise ScenarioError(f"the prior “{prior}” is for regression; choose flat or jeffreys, or give numbers")
        return [prior] * classes
    if len(prior) not in (1, classes):
        raise ScenarioError(f"the prior needs one row, or one for each of {classes} classes, but has {len(prior)}")
    return prior * (classes // len(prior))


def _ratio(top: float, bottom: float) -> float:
    return float(top / bottom) if bottom > 0 else NONE


def _ratios(fractions: Mapping[str, tuple[float, float]]) -> tuple[float, float, float]:
    return _ratio(*fractions["ml"]), _ratio(*fractions["map"]), _ratio(*fractions["mean"])


def _log_beta(a: float, b: float) -> Function:
    return lambda p: special.xlogy(a - 1, p) + special.xlog1py(b - 1, -p) - special.betaln(a, b)


class Proportions(Conjugate):
    """Dirichlet, which for two outcomes is Beta."""

    def __init__(self, outcomes: Sequence[str], counts: Floats, prior: NamedPrior | Row) -> None:
        if isinstance(prior, str):
            prior = (1.0 if prior == "flat" else 0.5,) * len(outcomes)
        self.prior = _checked(prior, {f"weight of “{name}”": _WEIGHT for name in outcomes})
        self.counts, before = counts, np.array(prior)
        self.weights = after = before + counts
        self.proper, self.formula = True, ("Beta" if len(outcomes) == 2 else "Dirichlet", tuple(after.tolist()))
        gained = special.gammaln(after) - special.gammaln(before)
        self.log_evidence = float(gained.sum() - special.gammaln(after.sum()) + special.gammaln(before.sum()))
        peak = np.maximum(after - 1, 0)
        if not peak.any() and np.count_nonzero(after == 1) == 1:
            peak = (after == 1).astype(float)
        self.parameters = [self._parameter(name, i, peak) for i, name in enumerate(outcomes)]
        self.remarks = self._remarks(outcomes, peak)

    def _parameter(self, name: str, i: int, peak: Floats) -> Parameter:
        (hits, n), (a, total) = (self.counts[i], self.counts.sum()), (self.weights[i], self.weights.sum())
        fractions = {"ml": (hits, n), "map": (peak[i], peak.sum()), "mean": (a, total)}
        return Parameter(
            f"P({name})",
            *_ratios(fractions),
            log_prior=_log_beta(self.prior[i], sum(self.prior) - self.prior[i]),
            log_likelihood=_log_beta(hits + 1, n - hits + 1),
            log_posterior=_log_beta(a, total - a),
            quantiles=lambda q: special.betaincinv(a, total - a, q),
            support=(0.0, 1.0),
            fractions=fractions,
        )

    def _remarks(self, outcomes: Sequence[str], peak: Floats) -> list[str]:
        remarks = [NO_CASES] * (not self.counts.any())
        if self.counts.any() and not self.counts.all():
            remarks.append(f"ML lies on the edge: it calls “{outcomes[int(self.counts.argmin())]}” impossible.")
        if not peak.any():
            shape = "flat" if (self.weights == 1).all() else "infinite at more than one edge"
            remarks.append(f"There is no MAP estimate: the posterior is {shape}, and has no single mode.")
        elif not peak.all():
            pole = ", where its density is infinite" * bool(self.weights.min() < 1)
            remarks.append(f"The posterior's mode lies on the edge, at P({outcomes[int(peak.argmin())]}) = 0{pole}.")
        return remarks

    def draws(self, random: np.random.Generator, size: int) -> Floats:
        return random.dirichlet(self.weights, size).T

    @staticmethod
    def log_likelihood(draws: Floats, x: Floats) -> Floats:
        return log(draws[x.astype(np.intp), np.arange(len(x))])


def _log_gamma(shape: float, rate: float) -> Function:
    constant = shape * math.log(rate) - special.gammaln(shape) if rate else 0.0
    return lambda x: special.xlogy(shape - 1, x) - rate * x + constant


class Rate(Conjugate):
    """Of a Poisson, with a Gamma prior."""

    hyperparameters: ClassVar = {"shape": _WEIGHT, "rate": checks.NON_NEGATIVE}

    def __init__(self, x: Floats, prior: NamedPrior | Row) -> None:
        for value in x[(x < 0) | (x > 1e9) | (x != np.round(x))][:1]:
            raise ScenarioError(f"a Poisson needs counts that are whole and from 0 to 1e9, and one is {value:.15g}")
        self.prior = (1.0 if prior == "flat" else 0.5, 0.0) if isinstance(prior, str) else prior
        (a, b), n, total = _checked(self.prior, self.hyperparameters), len(x), float(x.sum())
        shape, rate = self._posterior = a + total, b + n
        self.proper, self.formula = rate > 0, ("Gamma", self._posterior)
        self.log_evidence = None
        if b > 0:
            before, after = (special.gammaln(s) - s * math.log(r) for s, r in ((a, b), (shape, rate)))
            self.log_evidence = float(after - before - special.gammaln(x + 1).sum())
        fractions = {"ml": (total, float(n)), "map": (max(shape - 1, 0), rate), "mean": (shape, rate)}
        self.parameters = [
            Parameter(
                "rate",
                *_ratios(fractions),
                log_prior=_log_gamma(a, b),
                log_likelihood=_log_gamma(total + 1, n),
                log_posterior=_log_gamma(shape, rate) if self.proper else None,
                quantiles=lambda q: special.gammaincinv(shape, q) / rate,
                support=(0.0, math.inf),
                fractions=fractions,
            )
        ]
        self.remarks = [NO_CASES] * (not n) + [IMPROPER] * (not self.proper)
        self.remarks += ["ML lies on the edge: it calls any count above 0 impossible."] * (n > 0 and not total)
        self.remarks += ["The posterior's mode lies on the edge, at a rate of 0."] * (self.proper and shape <= 1)

    def estimate(self, how: Estimator) -> Density:
        (rate,) = self.point(how)
        if how == "predictive":
            return NegativeBinomial(rate, min(self._posterior[0], 1e9))
        return Poisson(rate) if rate else Binomial(1.0, 0.0)  # always 0, which no Poisson is

    def draws(self, random: np.random.Generator, size: int) -> Floats:
        return random.gamma(self._posterior[0], 1 / self._posterior[1], (1, size))

    @staticmethod
    def log_likelihood(draws: Floats, x: Floats) -> Floats:
        whole = np.maximum(x, 0)
        return np.where(x >= 0, special.xlogy(whole, draws[0]) - draws[0] - special.gammaln(whole + 1), -np.inf)


def _moments(x: Floats) -> tuple[int, float, float]:
    """The count, the mean and the sum of squared deviations, which is exactly 0 for equal values."""
    if not len(x):
        return 0, 0.0, 0.0
    offsets = x - x[0]
    return len(x), float(x[0] + offsets.mean()), float(((offsets - offsets.mean()) ** 2).sum())


def _of_density(density: Density) -> Function:
    return lambda q: density.quantiles(special.ndtri(q))


class _NormalClass(Conjugate):
    @staticmethod
    def log_likelihood(draws: Floats, x: Floats) -> Floats:
        return -0.5 * ((x - draws[0]) / draws[1]) ** 2 - np.log(draws[1]) - LOG_ROOT_2PI


class Mean(_NormalClass):
    """Of a normal whose sd is known. A flat prior is also Jeffreys's."""

    hyperparameters: ClassVar = {"mean": checks.REAL, "sd of the mean": checks.POSITIVE}

    def __init__(self, x: Floats, prior: NamedPrior | Row, sd: float) -> None:
        (n, centre, scatter), self._sd = _moments(x), sd
        before = None if isinstance(prior, str) else Normal(*_checked(prior, self.hyperparameters))
        weight = 0.0 if before is None else (sd / before.sd) ** 2  # in cases
        self.proper, self.log_evidence = n + weight > 0, None
        mean = centre + _ratio(weight, n + weight) * (0.0 if before is None else before.mean - centre)
        after = self._posterior = Normal(mean, sd / math.sqrt(n + weight)) if self.proper else Normal(0.0, 1.0)
        self.formula = "Normal", (after.mean, after.sd)
        if before is not None:
            misfit = (scatter + n * weight / (n + weight) * (centre - before.mean) ** 2) / sd**2
            self.log_evidence = math.log(after.sd / before.sd) - n * (math.log(sd) + LOG_ROOT_2PI) - misfit / 2
        self.parameters = [
            Parameter(
                "mean",
                centre if n else NONE,
                mean,
                mean,
                log_prior=np.zeros_like if before is None else before.log_density,
                log_likelihood=lambda m: -n * ((m - centre) / sd) ** 2 / 2,
                log_posterior=after.log_density if self.proper else None,
                quantiles=_of_density(after),
            )
        ]
        self.remarks = [NO_CASES] * (not n) + [IMPROPER] * (not self.proper)

    def estimate(self, how: Estimator) -> Density:
        return Normal(self.point(how)[0], math.hypot(self._sd, self._posterior.sd * (how == "predictive")))

    def draws(self, random: np.random.Generator, size: int) -> Floats:
        return np.array([random.normal(self._posterior.mean, self._posterior.sd, size), np.full(size, self._sd)])


def _log_sd(freedom: float, scatter: float) -> Function:
    """The density of an sd whose square is scatter / χ², if that is proper."""
    proper = freedom > 0 and scatter > 0
    constant = math.log(2) + freedom / 2 * math.log(scatter / 2) - special.gammaln(freedom / 2) if proper else 0.0
    return lambda sd: constant - (freedom + 1) * np.log(sd) - scatter / (2 * sd * sd)


class MeanAndSd(_NormalClass):
    """Normal-inverse-χ². The flat prior is flat in the mean and the variance, and Jeffreys's is 1 / variance."""

    hyperparameters: ClassVar = {"mean": checks.REAL, "mean's cases": _WEIGHT, "sd": checks.POSITIVE}
    hyperparameters |= {"sd's cases": _WEIGHT}

    def __init__(self, x: Floats, prior: NamedPrior | Row) -> None:
        n, centre, own = _moments(x)
        vague = centre, 0.0, 0.0, -3.0 if prior == "flat" else -1.0
        m, k, s, v = vague if isinstance(prior, str) else _checked(prior, self.hyperparameters)
        cases, freedom = k + n, v + n
        mean = centre + _ratio(k, cases) * (m - centre)
        scatter = v * s * s + own + (n * k / cases * (centre - m) ** 2 if cases else 0.0)
        self._posterior = mean, cases, freedom, scatter
        self.proper, self.log_evidence = freedom > 0 and scatter > 0, None
        sd = math.sqrt(scatter / freedom) if self.proper else NONE
        self.formula = "Normal-inverse-χ²", (mean, cases, sd, freedom)
        if k:
            before, after = (
                special.gammaln(f / 2) - f / 2 * math.log(ss) - math.log(c) / 2
                for f, ss, c in ((v, v * s * s, k), (freedom, scatter, cases))
            )
            self.log_evidence = float(after - before - n * math.log(math.pi) / 2)
        marginal = StudentT(freedom, mean, sd / math.sqrt(cases)) if self.proper else Normal(0.0, 1.0)
        has_mean = self.proper and freedom > 1
        self.parameters = [
            Parameter(
                "mean",
                centre if n else NONE,
                mean,
                mean if has_mean else NONE,
                log_prior=StudentT(v, m, s / math.sqrt(k)).log_density if k else np.zeros_like,
                log_likelihood=lambda at: -n / 2 * log(own + n * (at - centre) ** 2) if n else np.zeros_like(at),
                log_posterior=marginal.log_density if self.proper else None,
                quantiles=_of_density(marginal),
            ),
            Parameter(
                "sd",
                math.sqrt(own / n) if own else NONE,
                math.sqrt(scatter / (freedom + 3)) if scatter else NONE,
                math.sqrt(scatter / 2) / special.poch((freedom - 1) / 2, 0.5) if has_mean else NONE,
                log_prior=_log_sd(v if k else v + 1, v * s * s),
                log_likelihood=_log_sd(n - 1, own),
                log_posterior=_log_sd(freedom, scatter) if self.proper else None,
                quantiles=lambda q: np.sqrt(scatter / special.chdtri(freedom, q)),
                support=(0.0, math.inf),
            ),
        ]
        self.remarks = [NO_CASES] * (not n) + [IMPROPER] * (not self.proper)
        if n and not own:
            nor = ", and no MAP estimate under this prior" * (not scatter)
            self.remarks.insert(0, f"The likelihood grows without limit as the sd nears 0: there is no ML sd{nor}.")
        self.remarks += ["The posterior's tails are too heavy for it to have a mean."] * (self.proper and not has_mean)

    def estimate(self, how: Estimator) -> Density:
        values, (mean, cases, freedom, scatter) = self.point(how), self._posterior
        if how == "predictive":
            return StudentT(freedom, mean, math.sqrt(scatter / freedom * (1 + 1 / cases)))
        return Normal(*values)

    def draws(self, random: np.random.Generator, size: int) -> Floats:
        mean, cases, freedom, scatter = self._posterior
        sd = np.sqrt(scatter / np.maximum(random.chisquare(freedom, size), 1e-100))
        return np.array([random.normal(mean, sd / math.sqrt(cases)), sd])
