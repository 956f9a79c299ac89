"""Says which questions of What if have an answer that keeps to the scenario's limits, and refuses the others.

A question either solves the limits again for each rule that it tries, or gives no answer. Each `why_…` function returns
the reason for giving none, or "" if there is an answer.
"""

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.evaluation.cases import Cases, DataCases
from bayesdec_gui.model.likelihoods.repeats import repeated
from bayesdec_gui.model.scenario import losses_follow_priors
from bayesdec_gui.rules.adjustment import ListedActions
from bayesdec_gui.util.deferred import Unavailable

_MOST_REPEATED_WORK = 600_000  # rows × cells of the loss table × limits, at which solving takes about half a second
_FIXED = "your own cuts are the rule, whatever has the least expected loss"


def refuse_if(reason: str, opening: str) -> None:
    """Raise Unavailable if there is a reason. `opening` says what there is none of."""
    if reason:
        raise Unavailable(f"{opening}: {reason}")


def has_case_to_decide(analysis: Analysis) -> bool:
    """Return whether one decision is at hand: something is observed, nothing can be, or a test may go unbought."""
    scenario = analysis.scenario
    return bool(scenario.observation or not scenario.features or scenario.prices)


def has_repeats(analysis: Analysis) -> bool:
    """Return whether some feature is observed more than once, under a model that gives overall figures."""
    return bool(repeated(analysis.scenario.features)) and analysis.rule.model.is_generative


def why_no_variants(analysis: Analysis) -> str:
    """Say why the limits cannot be solved again for many values of an input, as a sweep needs."""
    if analysis.scenario.fixed_cuts is not None:
        return "your own cuts are the rule, and no input moves them"
    if (limits := analysis.limits) is None or analysis.pending_rule is not None:
        return ""
    if limits.solution.get().obstacle is not None:
        return "no rule meets the limits, so there is none to vary"
    if not isinstance(cases := limits.cases, Cases):
        return "each value needs the limits solved again, and the rows that they were solved on are not at hand"
    if limits.are_quick or isinstance(analysis.policy.adjustment, ListedActions):
        return ""
    work_per_row = analysis.losses.matrix.size * len(analysis.scenario.limits)
    if isinstance(cases, DataCases) and len(cases.data.dataset) * work_per_row <= _MOST_REPEATED_WORK:
        return ""
    return "these limits are too slow to solve again for many values; change an input itself to see what it does"


def why_no_other_rule(analysis: Analysis) -> str:
    """Say why no rule that seeks only the least risk may be offered, such as minimax or a plan of tests.

    Such a rule may break even a limit that the present one meets with room to spare.
    """
    if analysis.scenario.fixed_cuts is not None:
        return _FIXED
    if not analysis.scenario.limits:
        return ""
    return "it would be chosen for its expected loss alone, and so could break the limits"


def why_no_values(analysis: Analysis) -> str:
    """Say why knowledge cannot be valued by how far it lowers the least risk of the case at hand.

    One case cannot break a limit that has room to spare, so only limits that change the rule stand in the way.
    """
    if analysis.scenario.fixed_cuts is not None:
        return _FIXED
    if (limits := analysis.limits) is None or analysis.pending_rule is not None:
        return ""
    if not analysis.rule.is_limited and limits.solution.get().obstacle is None:
        return ""
    return "it assumes that the action of least expected loss is taken, and the limits change that"


def why_no_information(analysis: Analysis) -> str:
    """Say why evidence cannot be valued. With prices, its values advise which tests to skip, and so make a plan."""
    if analysis.scenario.prices and analysis.scenario.limits:
        return "skipping a test that is not worth its price could break the limits"
    return why_no_values(analysis)


def why_no_chances(analysis: Analysis) -> str:
    """Say why an action's chance of being the best has no meaning."""
    if losses_follow_priors(analysis.scenario):
        return "it takes real costs to say which action is best, and these losses follow the priors"
    return why_no_values(analysis)
