"""Solves a rule's limits, by the best search that suits its evidence."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from bayesdec_gui.evaluation import resampling
from bayesdec_gui.evaluation.cases import Cases, DataCases, HeldOutCases, ModelCases
from bayesdec_gui.evaluation.evaluate import evaluate
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.model.rule_options import Limit, group_columns
from bayesdec_gui.model.saved_rule import Count, SavedGroupLimit
from bayesdec_gui.rules.adjustment import Adjustment, Cuts, Prices
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.solving import blind_spots, confidence, default_confidence, groups
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.counts import counts_of, measured, why_no_counts, with_counts
from bayesdec_gui.solving.cut_search import best_cuts
from bayesdec_gui.solving.flat_stretches import cuts_in_flat_stretches
from bayesdec_gui.solving.group_cuts import GroupCutSearch
from bayesdec_gui.solving.group_prices import GroupCounter, GroupPriceSearch
from bayesdec_gui.solving.obstacles import Clash, NoCases, Obstacle, TooFewCases
from bayesdec_gui.solving.outcome_search import best_actions
from bayesdec_gui.solving.price_search import CaseCounter, Figures, Measure, PriceSearch
from bayesdec_gui.solving.tie_breaking import with_ties_broken
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Progress, ignore_progress, part_of, staying_at

_MOST_OUTCOMES_LISTED = 256
_MOST_MARGIN_ROUNDS = 20
# Each search is fast enough for the window's thread up to these sizes.
_FEW_OUTCOMES, _FEW_ROWS, _FEW_CELLS, _FEW_LIMITS = 16, 20_000, 16, 3


@dataclass(frozen=True, eq=False)
class LimitSolution:
    """Holds the change to a rule that makes it meet its limits, or the reason why there is none."""

    adjustment: Adjustment | None = None
    """None if the rule meets them as it is, or if there is an obstacle."""
    constraints: tuple[Constraint, ...] = ()
    """The constraint of each limit, with any margin for its confidence."""
    obstacle: Obstacle | None = None
    is_complete: bool = True
    """False if a search had too many rules to try them all."""
    is_cross_validated: bool = False
    """Whether limits with a confidence were counted on held-out rows, because the model was fitted to these."""
    groups: tuple[SavedGroupLimit, ...] = ()
    """How the rule stands in each group of the limits that have groups."""


@dataclass(frozen=True, eq=False)
class LimitSolver:
    """Finds how a rule must change to meet some limits on some cases."""

    rule: Rule
    """The rule without limits."""
    cases: Cases
    is_fitted_to_cases: bool | None = None
    """Whether the rule's model was fitted to these very rows, or None to find that out when it matters."""
    share_of_cases: float = 1.0
    """The share of each group's cases that the rows hold, and so of its places."""
    counts: tuple[Count, ...] = ()
    """The counts that every rule which is tried must keep to."""

    def _adjusted(self, adjustment: Adjustment | None) -> Rule:
        return self.rule.adjusted(with_counts(adjustment, self.counts, self.rule) if self.counts else adjustment)

    @cached_property
    def _axis(self) -> AxisRule | None:
        return self.cases.axis_of(self.rule)

    @property
    def _score_line(self) -> ScoreRule | None:
        """The rule along its score, if nothing else decides a case."""
        line, losses = self._axis, self.rule.policy.losses
        is_plain = not (losses.per_case or self.counts) and losses.confidence_level is None
        return line if isinstance(line, ScoreRule) and is_plain else None

    @property
    def _outcomes(self) -> float:
        """The number of combinations of outcomes, which is infinite if more than those decide a case."""
        if self.rule.policy.losses.per_case or self.counts:
            return math.inf
        return math.prod(len(each.outcomes) or math.inf for each in self.rule.model.variables)

    @property
    def _are_rates_smooth(self) -> bool:
        """Whether the rates change continuously with the prices, as they do under a model with a density."""
        model = self.rule.model
        has_density = model.is_generative and not all(each.outcomes or each.counts for each in model.variables)
        return has_density and isinstance(self.cases, ModelCases)

    def _have_margins(self, limits: Sequence[Limit]) -> bool:
        return isinstance(self.cases, DataCases) and any(each.stated_confidence != "none" for each in limits)

    def is_quick(self, limits: Sequence[Limit]) -> bool:
        """Return whether `solve` is fast enough to run on the window's thread."""
        cases = self.cases
        if any(each.count is not None for each in limits):
            return not isinstance(cases, DataCases) or (len(limits) == 1 and len(cases.data.dataset) <= _FEW_ROWS)
        if len(limits) > _FEW_LIMITS or group_columns(limits) or self.rule.policy.losses.matrix.size > _FEW_CELLS:
            return False
        if not isinstance(cases, DataCases):
            return self.rule.line is not None or self._outcomes <= _FEW_OUTCOMES
        if len(cases.data.dataset) > _FEW_ROWS or _FEW_OUTCOMES < self._outcomes <= _MOST_OUTCOMES_LISTED:
            return False
        if self._score_line is not None:
            return len(self.rule.policy.actions) <= 3
        if isinstance(self.rule.axis, ScoreRule) and len(self.rule.policy.actions) > 3:
            return False
        needs_folds = self._have_margins(limits) and resampling.was_fitted(cases.data)
        return not needs_folds and len(cases.data.dataset) * len(limits) ** 2 <= 2 * _FEW_ROWS

    def solve(
        self, limits: Sequence[Limit], progress: Progress = ignore_progress, start: Adjustment | None = None
    ) -> LimitSolution:
        """Find the rule of least risk that meets every limit.

        On data, a limit that states no confidence gets the default, or the most that these cases can support.
        `start` is the solution of a similar problem with the same limits, if one is known. It only saves time.
        """
        if any(each.count is not None for each in limits):
            return self._solved_with_counts(limits, progress, start)
        constraints = tuple(Constraint.of(each, self.rule) for each in limits)
        if reason := blind_spots.why_blind(constraints, self.rule):
            return LimitSolution(constraints=constraints, obstacle=NoCases(reason))
        if not any(each.is_for_new_groups for each in constraints):
            return self._solved(constraints, progress, start)
        assert isinstance(self.cases, DataCases)
        if reason := groups.why_too_many(constraints, self.cases.data):
            return LimitSolution(constraints=constraints, obstacle=NoCases(reason))
        by_group = groups.in_each_group(constraints, self.cases.data, np.array(self.rule.model.priors))
        solution = self._solved((*constraints, *by_group), progress, None)
        rule, solved = self._adjusted(solution.adjustment), solution.constraints
        standings = groups.standings(rule, self.cases, solved[len(limits) :])
        return replace(solution, constraints=solved[: len(limits)], groups=standings)

    def _solved(
        self, constraints: tuple[Constraint, ...], progress: Progress, start: Adjustment | None
    ) -> LimitSolution:
        """Solve with a margin for each confidence. The constraints of any groups follow those of the limits."""
        limits = [each.limit for each in constraints]
        if not self._have_margins(limits):
            return self._checked(self._search(constraints, self.cases, progress, start), staying_at(progress, 1))
        assert isinstance(self.cases, DataCases)
        try:
            unseen = self._unseen_cases(part_of(progress, 0, 0.3))
        except ScenarioError as error:
            if any(each.confidence is not None for each in limits):
                return LimitSolution(constraints=constraints, obstacle=NoCases(str(error)))
            # A margin on the rows that the model has seen still makes the rule safer, but by no known amount.
            solution = self._most_confident(constraints, self.cases, part_of(progress, 0.3, 1), start)
            unsure = (
                replace(each, confidence=0.0, shortfall="no cross-validation") if each.confidence else each
                for each in solution.constraints
            )
            return replace(solution, constraints=tuple(unsure))
        solution = self._most_confident(constraints, unseen, part_of(progress, 0.3, 1), start)
        has_confidence = any(each.confidence for each in solution.constraints)
        is_held_out = has_confidence and unseen is not self.cases and not isinstance(solution.adjustment, Cuts)
        return replace(solution, is_cross_validated=is_held_out)

    def _solved_with_counts(
        self, limits: Sequence[Limit], progress: Progress, start: Adjustment | None
    ) -> LimitSolution:
        """Solve the rates with the counts in force, since a case that finds no place gets another action."""
        constraints = tuple(Constraint.of(each, self.rule) for each in limits)
        if reason := why_no_counts(limits, self.rule, self.cases):
            return LimitSolution(constraints=constraints, obstacle=NoCases(reason))
        counts, solution = counts_of(limits, self.rule, self.share_of_cases), LimitSolution(constraints=constraints)
        if any(each.rate < 1 for each in limits):
            rates = [each if each.count is None else each.lifted for each in limits]
            solution = replace(self, counts=counts).solve(rates, progress, start)
            pairs = zip(solution.constraints, limits, strict=True)
            solution = replace(solution, constraints=tuple(replace(each, limit=limit) for each, limit in pairs))
        if solution.obstacle is not None:
            return solution
        prices = with_counts(solution.adjustment, counts, self.rule, len(limits))
        counts = measured(self.rule.adjusted(prices), self.cases, staying_at(progress, 1))
        return replace(solution, adjustment=replace(prices, counts=counts))

    def _checked(self, solution: LimitSolution, progress: Progress) -> LimitSolution:
        """Return the solution, or an obstacle if its rule breaks a limit on the rows or passes by counting nothing."""
        constraints, are_rows = solution.constraints, isinstance(self.cases, DataCases)
        if solution.obstacle is not None or not (are_rows or blind_spots.can_be_dodged(constraints, self.rule)):
            return solution
        rule = self._adjusted(solution.adjustment)
        performance = evaluate(rule, self.cases, None, "fast", progress)
        own = groups.performances(rule, self.cases, constraints, progress, performance)
        obstacle: Obstacle
        if reason := blind_spots.why_empty(constraints, performance.confusion):
            # If it took the limits to leave every case undecided, looser ones are the cure.
            unlimited = evaluate(self.rule, self.cases, None, "fast", progress).confusion
            obstacle = NoCases(reason) if blind_spots.why_empty(constraints, unlimited) else Clash()
        elif reason := blind_spots.why_dodged(constraints, self.rule, performance.confusion):
            obstacle = NoCases(reason)
        elif are_rows and not all(map(Constraint.is_met, constraints, own)):
            obstacle = Clash()
        else:
            return solution
        return LimitSolution(None, constraints, obstacle, is_complete=False)

    def _unseen_cases(self, progress: Progress) -> DataCases:
        """Return the rows as new cases would be: with posteriors from a fit that has not seen them."""
        assert isinstance(self.cases, DataCases)
        data = self.cases.data
        if self._score_line is not None or not resampling.was_fitted(data):  # calibration keeps the scores' order
            return self.cases
        if self.is_fitted_to_cases is False:
            return self.cases
        if resampling.was_sampled(data):
            raise ScenarioError("a confidence needs cross-validation, and a sampled posterior is too slow to refit")
        is_as_fitted = self.is_fitted_to_cases or resampling.is_as_fitted(data, progress)
        if not is_as_fitted and data.is_training_data:
            raise ScenarioError("a confidence needs cross-validation, but the likelihoods have changed since the fit")
        if not is_as_fitted:  # the model was fitted to other rows, so these are new to it
            return self.cases
        held_out = HeldOutCases(self.cases.cache, data)
        try:
            held_out.population(self.rule, progress)
        except ScenarioError as error:
            cause = str(error).partition(". ")[0]
            raise ScenarioError(f"a confidence needs cross-validation, but in one fold {cause}") from None
        return held_out

    def _most_confident(
        self, constraints: tuple[Constraint, ...], unseen: DataCases, progress: Progress, start: Adjustment | None
    ) -> LimitSolution:
        """Solve with each stated confidence, and with as much of each default one as leaves a rule."""
        searches: dict[tuple[tuple[float, bool], ...], LimitSolution] = {}

        def search(tightened: tuple[Constraint, ...]) -> LimitSolution:
            # Many confidences allow the same counts.
            if (key := tuple((each.allowed, each.confidence > 0) for each in tightened)) not in searches:
                part = staying_at(progress, 1) if searches else progress
                searches[key] = self._checked(self._search(tightened, unseen, part, start), staying_at(progress, 1))
            return replace(searches[key], constraints=tightened)

        solved = cache(partial(self._with_margins, unseen=unseen, search=search))
        wanted = default_confidence.within_reach(constraints, unseen.data.dataset, np.array(self.rule.model.priors))
        solution = solved(default_confidence.most_that_can_be_met(wanted, lambda each: solved(each).obstacle is None))
        return replace(solution, constraints=default_confidence.pooled(solution.constraints))

    def _with_margins(
        self,
        constraints: tuple[Constraint, ...],
        unseen: DataCases,
        search: Callable[[tuple[Constraint, ...]], LimitSolution],
    ) -> LimitSolution:
        """Solve with each rate lowered by its margin.

        The number of decided cases depends on the rule, so the margin for errors among them is widened, and the rule
        solved again, until it fits.
        """
        priors = np.array(self.rule.model.priors)
        depends_on_rule = any(each.confidence and each.limit.is_among_chosen for each in constraints)
        solution, confusions = LimitSolution(constraints=constraints), list[Floats]()
        for _ in range(_MOST_MARGIN_ROUNDS):
            tightened, is_within_margins = [], bool(confusions)
            for j, each in enumerate(solution.constraints):
                if each.confidence:
                    size = confidence.effective_cases(each, unseen.data.dataset, priors)
                    if confusions and each.limit.is_among_chosen:
                        size *= confusions[j][each.among].sum()
                    if isinstance(held := confidence.with_margin(each, int(size), constraints), TooFewCases):
                        return LimitSolution(constraints=constraints, obstacle=held)
                    if confusions and held.rate(confusions[j]) > held.allowed * (1 + 1e-9):
                        is_within_margins = False
                    each = held
                tightened.append(each)
            if is_within_margins:
                kept = (
                    replace(new, allowed=old.allowed) for new, old in zip(tightened, solution.constraints, strict=True)
                )
                return replace(solution, constraints=tuple(kept))
            solution = search(tuple(tightened))
            if solution.obstacle is not None or not depends_on_rule:
                return solution
            counted_on = self.cases if isinstance(solution.adjustment, Cuts) else unseen
            rule = self._adjusted(solution.adjustment)
            confusions = [each.confusion for each in groups.performances(rule, counted_on, constraints)]
        return LimitSolution(constraints=constraints, obstacle=Clash(), is_complete=False)

    def _search(
        self, constraints: tuple[Constraint, ...], unseen: Cases, progress: Progress, start: Adjustment | None
    ) -> LimitSolution:
        """Solve for fixed rates. A limit with a confidence must be met on the `unseen` cases as well."""
        checked_on = [unseen if each.confidence else self.cases for each in constraints]
        waiting = staying_at(progress, 0)
        rule = self._adjusted(None)
        unlimited = {
            on: groups.performances(rule, on, constraints, waiting, evaluate(rule, on, progress=waiting))
            for on in {self.cases, *checked_on}
        }
        if all(
            each.excess(unlimited[on][j].confusion) <= 0
            for j, each in enumerate(constraints)
            for on in (checked_on[j], self.cases)
        ):
            return LimitSolution(constraints=constraints)
        if any(each.group for each in constraints):
            return self._in_groups(constraints, checked_on, progress)
        found: Adjustment | None = None
        is_complete = True
        if (line := self._score_line) is not None:
            found, is_complete = best_cuts(line, constraints, progress)
        elif self._outcomes <= _MOST_OUTCOMES_LISTED and not any(each.confidence for each in constraints):
            found, is_complete = best_actions(self.rule, self.cases.population(self.rule, waiting), constraints)
        else:
            found = self._prices(constraints, checked_on, progress, start)
            found = self._or_plain_cuts(found, constraints, staying_at(progress, 0.9))
            found = self._or_cuts_where_flat(found, constraints)
            # Where rates move in steps, there are rules that no prices lead to.
            is_complete = found is not None or self._are_rates_smooth
            return LimitSolution(found, constraints, Clash() if found is None else None, is_complete)
        if found is None and not is_complete:
            found = self._prices(constraints, checked_on, progress, start)
        return LimitSolution(found, constraints, Clash() if found is None else None, is_complete)

    def _performance(self, adjustment: Adjustment | None, cases: Cases) -> Performance:
        return evaluate(self._adjusted(adjustment), cases)

    def _or_plain_cuts(
        self, prices: Adjustment | None, constraints: Sequence[Constraint], progress: Progress
    ) -> Adjustment | None:
        """Return cuts on the score that ignore each case's own losses, if they do better on the data than the prices.

        Tight limits can leave so few rules that no prices lead to one of them.
        """
        line = self._axis
        if not isinstance(line, ScoreRule) or type(self.cases) is not DataCases or not self.rule.policy.losses.per_case:
            return prices
        if self.rule.policy.confidence_level is not None or self.counts:
            return prices
        cuts = best_cuts(line, constraints, progress, self.cases.data).cuts
        if cuts is None or prices is None:
            return prices or cuts
        return min((prices, cuts), key=lambda each: self._performance(each, self.cases).risk)

    def _in_groups(
        self, constraints: tuple[Constraint, ...], checked_on: list[Cases], progress: Progress
    ) -> LimitSolution:
        """Solve limits of which some hold in each group: by cuts for each if a score alone decides, or by prices."""
        assert isinstance(self.cases, DataCases)
        named = list(dict.fromkeys(each.group for each in constraints if each.group))
        if (line := self._score_line) is not None and len({each.column for each in named}) == 1:
            search = GroupCutSearch(self.rule, line, self.cases.data, constraints, progress)
            if (cuts := search.cuts()) is not None:
                return LimitSolution(cuts, constraints, None, search.is_complete)
        rule, waiting = self._adjusted(None), staying_at(progress, 0.5)
        count = sum(each.group is None for each in constraints)
        # Under a count, one group's price moves the others' cases too, so each trial counts every row.
        counter = CaseCounter if self.counts else partial(GroupCounter, groups=named)
        counters = {
            each: counter(rule, each.row_population(rule, waiting))
            for each in {self.cases, *checked_on}
            if isinstance(each, DataCases)
        }
        on_all_rows = partial(self._counted, constraints[:count], checked_on[:count], counters, waiting)
        shared = PriceSearch(rule, constraints[:count], on_all_rows, is_exact=False).on_data(None, precision=0.01)
        measure = partial(self._counted, constraints, checked_on, counters, waiting)
        prices = GroupPriceSearch(rule, constraints, measure, is_exact=False).from_shared(shared)
        return LimitSolution(prices, constraints, Clash() if prices is None else None, prices is not None)

    def _or_cuts_where_flat(self, prices: Adjustment | None, constraints: Sequence[Constraint]) -> Adjustment | None:
        """Return cuts inside the stretches where a model's posteriors are constant, if they beat the prices."""
        if not self._are_rates_smooth or self.rule.policy.confidence_level is not None:
            return prices
        line = self.rule.adjusted(prices).line
        if not isinstance(line, DensityRule) or not len(line.breaks):
            return prices
        return cuts_in_flat_stretches(line, constraints) or prices

    def _prices(
        self, constraints: Sequence[Constraint], checked_on: list[Cases], progress: Progress, start: Adjustment | None
    ) -> Prices | None:
        rule, waiting = self._adjusted(None), staying_at(progress, 0.5)
        first_prices: Floats | None = start.by_limit if isinstance(start, Prices) else None
        accurate: Measure = partial(self._under_model, constraints, waiting)
        is_exact = isinstance(self.cases, ModelCases) and rule.line is not None
        counters = {
            each: CaseCounter(rule, each.population(rule, waiting))
            for each in (() if is_exact else {self.cases, *checked_on})
        }
        measure = accurate if is_exact else partial(self._counted, constraints, checked_on, counters, waiting)
        search = PriceSearch(rule, constraints, measure, is_exact)
        if not isinstance(self.cases, DataCases):
            assert isinstance(self.cases, ModelCases)
            can_settle = self._are_rates_smooth or self.cases.are_sampled(rule)
            return search.on_model(accurate if can_settle else None, first_prices)

        def is_safe(prices: Prices) -> bool:
            return all(
                each.excess(counters[on].count(prices, [each.group])[1][each.group]) <= 0
                for each, on in zip(constraints, checked_on, strict=True)
                if on is not self.cases
            )

        if (prices := search.on_data(first_prices)) is None or self.counts:
            return prices
        return with_ties_broken(rule, self.cases, prices, constraints, is_safe, waiting)

    def _counted(
        self,
        constraints: Sequence[Constraint],
        checked_on: list[Cases],
        counters: Mapping[Any, CaseCounter | GroupCounter],
        progress: Progress,
        prices: Prices,
    ) -> Figures:
        """Count how a priced rule does. Each constraint gets the worse of its own cases and the rule's.

        The fits to the folds part cases that the rule itself cannot, so meeting a limit on them is not enough.
        """
        progress(0.0)
        named = {None, *(each.group for each in constraints)}
        counted = for_new_groups = {cases: counter.count(prices, named) for cases, counter in counters.items()}
        if prices.named_groups:
            for_new_groups = {cases: counter.without_groups(prices) for cases, counter in counters.items()}
        confusions = []
        for each, on in zip(constraints, checked_on, strict=True):
            figures = for_new_groups if each.is_for_new_groups else counted
            own, other = (figures[cases][1][each.group] for cases in (on, self.cases))
            confusions.append(own if own is other else max(own, other, key=each.excess))
        return Figures(counted[self.cases][0], confusions)

    def _under_model(self, constraints: Sequence[Constraint], progress: Progress, prices: Prices) -> Figures:
        """Return the figures of the priced rule under its own model, at full accuracy."""
        progress(0.0)
        policy = self.rule.policy
        performance = evaluate(self.rule.adjusted(prices), self.cases, progress=progress)
        risk = (performance.confusion[:, : policy.typical_losses.shape[1]] * policy.typical_losses).sum()
        errors = np.array([performance.error_in(each.counted) for each in constraints])
        return Figures(float(risk), [performance.confusion] * len(constraints), errors)
