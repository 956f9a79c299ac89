"""Draws a scenario's uncertain inputs, and finds the risks that each draw leads to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.model.likelihoods.features import Distribution, Table, Value
from bayesdec_gui.model.scenario import Scenario, model_of, named_values, names_in_formulas
from bayesdec_gui.rules.bayes import bayes_update
from bayesdec_gui.rules.case import log_likelihoods
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.policy import IMPOSSIBLE, Policy
from bayesdec_gui.util.arrays import SEED, Floats, Ints, log
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.quasi_random import MOST_DIMENSIONS, sobol_uniforms

PRIORS = ""
"""The key of the priors among the uncertain inputs. No table or constant can have this name."""


class Draws(NamedTuple):
    """Holds some draws of every uncertain input."""

    log_factors: dict[str, Floats]
    """For the priors and each observed table, the log of its factor in P(C, x), as classes × draws."""
    constants: dict[str, Floats]
    size: int

    def take(self, draws: Ints) -> "Draws":
        """Return only the draws at these positions, which may repeat."""
        factors = {name: each[:, draws] for name, each in self.log_factors.items()}
        return Draws(factors, {name: each[draws] for name, each in self.constants.items()}, len(draws))


@dataclass(frozen=True, eq=False)
class UncertainCase:
    """Describes one case whose priors, tables or losses are uncertain. Limits play no part.

    Shares p that were counted from n cases follow Dirichlet(n p + ½), so each one of them follows a beta distribution.
    """

    scenario: Scenario
    observed: Mapping[str, Value]

    @cached_property
    def constants(self) -> dict[str, Density]:
        """The distribution of each uncertain constant that some formula uses."""
        used = names_in_formulas(self.scenario)
        return {
            name: each for name, each in self.scenario.constants.items() if isinstance(each, Density) and name in used
        }

    @cached_property
    def tables(self) -> list[Table]:
        """The uncertain tables whose outcome is observed. No other bears on this case."""
        counted = (each for each in self.scenario.features if isinstance(each, Table) and each.cases)
        return [each for each in counted if each.name in self.observed]

    @property
    def input_names(self) -> list[str]:
        """The names of the uncertain inputs that bear on this case."""
        priors = [] if self.scenario.prior_cases is None else [PRIORS]
        return [*priors, *(each.name for each in self.tables), *self.constants]

    @cached_property
    def policy(self) -> Policy:
        """The choice by least risk, with losses in which each uncertain constant is left to be filled in."""
        scenario, values = self.scenario, named_values(self.scenario)
        if shared := [
            each.name for each in model_of(scenario).variables if each.outcomes and each.name in self.constants
        ]:
            raise ScenarioError(f"“{shared[0]}” names both a table and an uncertain constant; rename one")
        # Each draw is then like a case with values of its own, so the constants are passed as per-case names.
        certain = {name: value for name, value in values.items() if name not in self.constants}
        per_draw = {name: values[name] for name in self.constants}
        evidence = {name: x for name, x in scenario.observation.items() if name not in per_draw}
        return Policy(Losses.of(replace(scenario, constants=certain, per_case=per_draw, observation=evidence)))

    @cached_property
    def certain_logs(self) -> Floats:
        """The log of the factors of P(C, x) that are not uncertain, as classes × 1."""
        model = model_of(self.scenario)
        columns = {name: np.array([model.variable(name).code(value)]) for name, value in self.observed.items()}
        features = [each for each in model.features if each not in self.tables]
        logs = log_likelihoods(features, len(model.classes), columns, 1)
        return logs + model.log_priors[:, None] if self.scenario.prior_cases is None else logs

    def draw(self, size: int, repeat: int) -> Draws:
        """Return a scrambled Sobol set of draws. Raises ScenarioError if a loss has no value under one of them."""
        scenario, classes = self.scenario, len(self.scenario.classes)
        factors = len(self.tables) + (scenario.prior_cases is not None)
        # Each factor takes a dimension for each class, and each constant two: its value, and a mixture's component.
        width = min(classes * factors + 2 * len(self.constants) or 1, MOST_DIMENSIONS)
        random = np.random.default_rng([SEED, repeat])
        sobol = iter(sobol_uniforms(width, size, random))

        def uniforms(rows: int) -> Floats:
            return np.array([next(sobol) if width < MOST_DIMENSIONS else random.random(size) for _ in range(rows)])

        log_factors = {}
        if scenario.prior_cases is not None:  # gammas are Dirichlet shares but for a factor, which Bayes' rule removes
            shapes = scenario.prior_cases * np.array(scenario.priors) + 0.5
            log_factors[PRIORS] = log(special.gammaincinv(shapes[:, None], uniforms(classes)))
        for table in self.tables:
            cases = np.array(table.cases)[:, None]
            seen = cases * np.array(table.likelihoods)[:, [table.outcomes.index(str(self.observed[table.name]))]]
            others = (cases - seen).clip(0) + (len(table.outcomes) - 1) / 2
            log_factors[table.name] = log(special.betaincinv(seen + 0.5, others.clip(1e-300), uniforms(classes)))
        constants = {
            name: Distribution(name, (each,)).draw_cases(0, uniforms(2))[name] for name, each in self.constants.items()
        }
        if constants and not self.policy.losses.are_known(constants).all():
            raise ScenarioError("a loss has no finite value for some values of its uncertain constants")
        return Draws(log_factors, constants, size)

    def posteriors(self, draws: Draws, more_logs: Floats | float = 0.0) -> Floats:
        """Return the posteriors under each draw, as classes × draws. `more_logs` adds further log-likelihoods."""
        logs = sum(draws.log_factors.values(), start=np.zeros((1, draws.size))) + more_logs
        return bayes_update(self.certain_logs, logs).posteriors

    def best_actions(self, draws: Draws, more_logs: Floats | float = 0.0) -> Ints:
        """Return the action that would be best if each draw were the truth."""
        posteriors = self.posteriors(draws, more_logs)
        chosen = self.policy.choose_by_risks(self.policy.risks(posteriors, draws.constants), posteriors)
        return np.where(posteriors.sum(axis=0) > 0.5, chosen, IMPOSSIBLE)
