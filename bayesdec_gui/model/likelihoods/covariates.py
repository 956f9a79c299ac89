"""A score that is calibrated together with other columns, each of which adds its own effect to the log odds."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import msgspec
import numpy as np

from bayesdec_gui.model.expressions import all_of, are_missing, build, by_step, straight_pieces, total
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.likelihoods.features import Columns, Regression, Variable
from bayesdec_gui.model.program import Program
from bayesdec_gui.util import checks, special
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import Row, ScenarioError

_LOG_ODDS = checks.Domain("a number from −700 to 700", -700, 700)


class Effect(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, dict=True):
    """Holds what one column adds to the log odds, against a case of which that column tells nothing.

    A number's effect is straight between its `knots`, and level beyond them. A category has `outcomes` instead.
    """

    log_odds: Row
    """The effect at each knot, or of each outcome."""
    knots: Row = ()
    outcomes: tuple[str, ...] = ()
    missing: float | None = None
    """The effect of a gap, or None if the data had none. A gap then adds nothing."""
    quantiles: Row = ()
    """The values of a number below which 1%, 10%, 50%, 90% and 99% of the cases lay."""
    span: tuple[float, float] | None = None
    """The range of a number to plot, as (low, high). By default it is that of the knots."""

    def check(self, name: str) -> None:
        """Raise ScenarioError unless this is a valid effect of the column with this name."""
        if bool(self.knots) == bool(self.outcomes) or len(self.log_odds) != len(self.knots or self.outcomes):
            raise ScenarioError(f"the effect of “{name}” needs either knots or outcomes, and log odds for each")
        for value in (*self.log_odds, self.missing or 0.0):
            _LOG_ODDS.check(value, f"each of the log odds of “{name}”")
        if self.outcomes:
            checks.check_limit(len(self.outcomes), "outcomes")
            checks.check_names(self.outcomes, f"outcomes of “{name}”")
        for value in (*self.knots, *self.quantiles, *(self.span or ())):
            checks.REAL.check(value, f"each knot, quantile and end of the span of “{name}”")
        if not (np.diff(self.knots) > 1e-300).all() or (self.span and self.span[0] >= self.span[1]):
            raise ScenarioError(f"the knots and the span of “{name}” must go from lower numbers to higher ones")

    def variable(self, name: str) -> Variable:
        """Return the variable that has this effect. A new outcome adds nothing, whatever a gap adds."""
        if not self.outcomes:
            return Variable(name)
        return Variable(
            name, self.outcomes, new_is_missing=self.missing is None, new_is_average=self.missing is not None
        )

    @cached_property
    def _curve(self) -> Floats:
        return np.array([self.knots, self.log_odds])

    def at(self, x: Floats) -> Floats:
        """Return the effect at some numbers, or at the positions of some outcomes. A new outcome adds nothing."""
        if self.outcomes:
            known = np.append(self.log_odds, 0.0).take(np.nan_to_num(x).astype(np.intp), mode="clip")
        else:
            known = np.interp(x, *self._curve)
        return np.where(np.isnan(x), self.missing or 0.0, known)

    def expression(self, program: Program, x: Tree) -> Tree:
        """Return `at` as a tree."""
        value = program.let("value", build("0 if missing(x) else x", x=x))
        if self.outcomes:
            known = by_step(value, [j + 0.5 for j in range(len(self.outcomes))], [*self.log_odds, 0.0])
        else:
            known = straight_pieces(program, value, self.knots, self.log_odds)
        return program.let("effect", build("gap if missing(x) else known", x=x, gap=self.missing or 0.0, known=known))


class ScoreAndCovariates(Regression, frozen=True, tag="score_and_covariates", cache_hash=True):
    """Gives the second of two classes the log odds b + f(score) + g(covariate) + …. The first name is the score's."""

    intercept: float
    effects: tuple[Effect, ...]
    """One for each of the names."""

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(effect.variable(name) for name, effect in zip(self.names, self.effects, strict=True))

    @property
    def needs_all(self) -> bool:
        return False

    @property
    def has_met_gaps(self) -> bool:
        return any(each.missing is not None for each in self.effects)

    def span_of(self, name: str) -> tuple[float, float]:
        effect = self.effects[self.names.index(name)]
        low, high = effect.span or (effect.knots[0], effect.knots[-1])
        return (low, high) if low < high else (low - max(1, abs(low)), high + max(1, abs(high)))

    def corners_of(self, name: str) -> Row:
        return self.effects[self.names.index(name)].knots

    def checked(self, classes: Sequence[str]) -> Self:
        what = "the score and its covariates"
        checks.check_names(self.names, f"names of {what}")
        if len(classes) != 2:
            raise ScenarioError("a score with covariates is for two classes")
        checks.check_count(self.effects, self.names, f"effects of {what}", "name")
        _LOG_ODDS.check(self.intercept, f"the intercept of {what}")
        for name, effect in zip(self.names, self.effects, strict=True):
            effect.check(name)
        return self._with_checked_priors(classes, what)

    def log_odds(self, columns: Columns) -> Floats:
        """Return the second class's log odds under the assumed priors."""
        effects = (effect.at(columns[name]) for name, effect in zip(self.names, self.effects, strict=True))
        return np.ravel(sum(effects, np.array(self.intercept)))

    def log_likelihood(self, columns: Columns) -> Floats:
        log_odds = self.log_odds(columns)
        logs = special.log_expit(np.array([-log_odds, log_odds])) - np.log(self.priors)[:, None]
        if not self.has_met_gaps:
            logs[:, np.isnan(np.broadcast_arrays(*(columns[name] for name in self.names))).all(axis=0).ravel()] = 0.0
        return logs

    def expression(self, program: Program) -> list[Tree]:
        values = [program.inputs[name] for name in self.names]
        effects = [effect.expression(program, x) for effect, x in zip(self.effects, values, strict=True)]
        shift = self.intercept - float(np.log(self.priors[1]) - np.log(self.priors[0]))
        is_left_out = 0.0 if self.has_met_gaps else all_of(are_missing(values))
        return [0.0, program.let("log_ratio", build("0 if out else z", out=is_left_out, z=total([shift, *effects])))]
