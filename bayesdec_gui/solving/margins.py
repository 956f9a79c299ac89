"""Lowers each rate by the margin that its confidence needs, and solves for those rates."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from bayesdec_gui.evaluation.cases import DataCases
from bayesdec_gui.rules.adjustment import Adjustment, Cuts
from bayesdec_gui.solving import confidence, default_confidence, groups
from bayesdec_gui.solving.constraints import Constraint
from bayesdec_gui.solving.fixed_rates import FixedRateSearch
from bayesdec_gui.solving.obstacles import Clash, TooFewCases
from bayesdec_gui.solving.solution import LimitSolution
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.progress import Progress, staying_at

_MOST_MARGIN_ROUNDS = 20


def most_confident(
    rates: FixedRateSearch,
    constraints: tuple[Constraint, ...],
    unseen: DataCases,
    progress: Progress,
    start: Adjustment | None,
) -> LimitSolution:
    """Solve with each stated confidence, and with as much of each default one as leaves a rule."""
    searches: dict[tuple[tuple[float, bool], ...], LimitSolution] = {}

    def search(tightened: tuple[Constraint, ...]) -> LimitSolution:
        # Many confidences allow the same counts.
        if (key := tuple((each.allowed, each.confidence > 0) for each in tightened)) not in searches:
            part = staying_at(progress, 1) if searches else progress
            searches[key] = rates.checked(rates.search(tightened, unseen, part, start), staying_at(progress, 1))
        return replace(searches[key], constraints=tightened)

    solved = cache(partial(_with_margins, rates, unseen=unseen, search=search))
    wanted = default_confidence.within_reach(constraints, unseen.data.dataset, np.array(rates.rule.model.priors))
    solution = solved(default_confidence.most_that_can_be_met(wanted, lambda each: solved(each).obstacle is None))
    return replace(solution, constraints=default_confidence.pooled(solution.constraints))


def _with_margins(
    rates: FixedRateSearch,
    constraints: tuple[Constraint, ...],
    unseen: DataCases,
    search: Callable[[tuple[Constraint, ...]], LimitSolution],
) -> LimitSolution:
    """Solve with each rate lowered by its margin.

    The number of decided cases depends on the rule, so the margin for errors among them is widened, and the rule
    solved again, until it fits.
    """
    priors = np.array(rates.rule.model.priors)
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
            kept = (replace(new, allowed=old.allowed) for new, old in zip(tightened, solution.constraints, strict=True))
            return replace(solution, constraints=tuple(kept))
        solution = search(tuple(tightened))
        if solution.obstacle is not None or not depends_on_rule:
            return solution
        counted_on = rates.cases if isinstance(solution.adjustment, Cuts) else unseen
        rule = rates.adjusted(solution.adjustment)
        confusions = [each.confusion for each in groups.performances(rule, counted_on, constraints).by_constraint]
    return LimitSolution(constraints=constraints, obstacle=Clash(), is_complete=False)
