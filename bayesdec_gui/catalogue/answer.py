"""Puts the answer together from its topics: the decision, the rule, the limits and how well the rule does."""

from functools import partial

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import known_on_new_cases
from bayesdec_gui.display.counts import rule_sentence
from bayesdec_gui.display.document import Block, Fold, Grid, Heading, Strip, footnote
from bayesdec_gui.display.rule_words import action_names
from bayesdec_gui.model.scenario import has_uncertain_inputs
from bayesdec_gui.rules.gaussian_pair import GaussianPair
from bayesdec_gui.topics.decide.text.boundary import boundary_blocks
from bayesdec_gui.topics.decide.text.decision import action_blocks
from bayesdec_gui.topics.decide.text.rule import rule_blocks, why_unused
from bayesdec_gui.topics.decide.text.strip import rule_strip
from bayesdec_gui.topics.decide.text.verdict import has_verdict
from bayesdec_gui.topics.decide.unused import unused_actions
from bayesdec_gui.topics.evaluate.text.headline import headline_blocks, share_blocks
from bayesdec_gui.topics.evaluate.text.overall import (
    counted_blocks,
    gaussian_bound_blocks,
    performance_blocks,
)
from bayesdec_gui.topics.inputs.text import data_blocks, used_columns_blocks, warning_blocks
from bayesdec_gui.topics.post_test.scope import has_one_test, is_before_test, leads_with_test

_MOST_UNUSED_ON_SHOW = 2


def sureness(analysis: Analysis) -> str:
    """Return the sentence on how sure it is that the action is the best, or "" if no input is uncertain."""
    if not has_uncertain_inputs(analysis.scenario):
        return ""
    from bayesdec_gui.topics.uncertainty.text import sureness_text  # loaded only where it applies

    return sureness_text(analysis)


def band_blocks(analysis: Analysis) -> list[Block]:
    """Return the thresholds' credible bands, or nothing if no input is uncertain."""
    if not has_uncertain_inputs(analysis.scenario):
        return []
    from bayesdec_gui.topics.uncertainty import text as uncertainty

    return uncertainty.band_blocks(analysis)


def decision_blocks(analysis: Analysis) -> list[Block]:
    """Return the action at the observation, with its reason and how sure that is."""
    return action_blocks(analysis, sureness(analysis))


def gaussian_blocks(analysis: Analysis) -> list[Block]:
    """Return the boundary between two Gaussian classes, and the bounds on their error."""
    return [*boundary_blocks(analysis), *gaussian_bound_blocks(analysis)]


def trial_blocks(analysis: Analysis) -> list[Block]:
    """Return how the user's own threshold does, or nothing if there is none."""
    if analysis.scenario.trial_threshold is None:
        return []
    from bayesdec_gui.topics.threshold import text as threshold  # loaded only once a threshold is tried

    return threshold.trial_blocks(analysis)


def fixed_cut_blocks(analysis: Analysis) -> list[Block]:
    """Return what the user's own cuts cost against the best rule, or nothing if there are none."""
    if analysis.scenario.fixed_cuts is None:
        return []
    from bayesdec_gui.topics.threshold import text as threshold  # loaded only where there are such cuts

    return threshold.fixed_cut_blocks(analysis)


def limit_blocks(analysis: Analysis) -> list[Block]:
    """Return how the rule stands against its limits, or nothing if it has none."""
    if analysis.limits is None:
        return []
    from bayesdec_gui.topics.limits import text as limits  # loaded only where there are limits

    return limits.limit_blocks(analysis)


def pinned_blocks(analysis: Analysis) -> list[Block]:
    """Return what has changed since a rule was pinned, or nothing if none is."""
    if analysis.checks.pinned is None:
        return []
    from bayesdec_gui.topics.pin import text as pinned  # loaded only once a rule is pinned

    return pinned.pinned_blocks(analysis)


def post_test_blocks(analysis: Analysis) -> list[Block]:
    """Return the post-test probabilities and the test and treat thresholds, or nothing unless there is one test."""
    if not has_one_test(analysis):
        return []
    from bayesdec_gui.topics.post_test import text as post_test  # loaded only where it applies

    return post_test.post_test_blocks(analysis)


def shows_verdict(analysis: Analysis) -> bool:
    """Return whether the window leads with an action."""
    return has_verdict(analysis) and not is_before_test(analysis)


def _rule_in_brief(analysis: Analysis) -> list[Block]:
    """Return the rule as a strip under a heading that says what it goes by, and what is odd about it."""
    blocks = rule_strip(analysis)
    along = next((f", by {each.along}" for each in blocks if isinstance(each, Strip)), "")
    unused = unused_actions(analysis) if analysis.scenario.features else ()  # else the reason has said it
    remarks = [why_unused(analysis, each) for each in unused] if len(unused) <= _MOST_UNUSED_ON_SHOW else []
    return [
        Heading(f"The rule{along}"),
        *blocks,
        *footnote(rule_sentence(analysis.policy, action_names(analysis)), *remarks),
    ]


def _limit_ticks(analysis: Analysis) -> list[Block]:
    if analysis.limits is None:
        return []
    from bayesdec_gui.topics.limits import text as limits  # loaded only where there are limits

    return limits.limit_ticks(analysis)


def glance_blocks(analysis: Analysis) -> list[Block]:
    """Return what follows the action at a glance: the rule, three figures and the limits. A heading comes first."""
    if (pending := analysis.pending_rule) is not None:
        waiting = "" if shows_verdict(analysis) else pending.message
        return [Heading("The rule"), *footnote(waiting, "The plots show the last rule until this one is ready.")]
    if leads_with_test(analysis):
        from bayesdec_gui.topics.post_test import text as post_test  # loaded only where it applies

        blocks = post_test.brief_blocks(analysis) or _rule_in_brief(analysis)
    else:
        blocks = _rule_in_brief(analysis)
        if not any(isinstance(each, Strip | Grid) for each in blocks):
            blocks += share_blocks(analysis)
        blocks += headline_blocks(analysis)
    return [*blocks, *fixed_cut_blocks(analysis), *warning_blocks(analysis), *_limit_ticks(analysis)]


def detail_blocks(analysis: Analysis) -> list[Block]:
    """Return what the user has asked to compare the rule with, and then the rest of the answer in folds."""
    if analysis.pending_rule is not None:
        return []

    def of_the_limits() -> list[Block]:
        on_show = _limit_ticks(analysis)
        return [each for each in limit_blocks(analysis)[1:] if each not in on_show]

    folds = {
        "Before and after the test": has_one_test(analysis) and (lambda: post_test_blocks(analysis)[1:]),
        "The rule in detail": lambda: [*rule_blocks(analysis)[1:], *band_blocks(analysis)],
        "How well it does": partial(performance_blocks, analysis),
        "What the limits cost": analysis.limits is not None and of_the_limits,
        "The boundary, and bounds on the error": (
            GaussianPair.describes(analysis.scenario) and partial(gaussian_blocks, analysis)
        ),
    }
    offered = [Fold(title, contents) for title, contents in folds.items() if callable(contents)]
    return [*pinned_blocks(analysis), *trial_blocks(analysis), *offered]


def presented_blocks(analysis: Analysis) -> list[Block]:
    """Return the answer for a slide: the action and why, if there is a case to decide, and the rule."""
    action = decision_blocks(analysis)[:2] if shows_verdict(analysis) else []
    return [*action, Heading("The rule"), *rule_strip(analysis)]


def fitted_blocks(analysis: Analysis) -> list[Block]:
    """Give the rule that a fit has just made as the window does, less anything slow, and then describe the data."""
    figures = [] if known_on_new_cases(analysis) is None else headline_blocks(analysis)
    answer = [*_rule_in_brief(analysis), *figures, *fixed_cut_blocks(analysis), *_limit_ticks(analysis)]
    return [*answer, *counted_blocks(analysis), *data_blocks(analysis), *used_columns_blocks(analysis)]
