"""Puts the answer together from its topics: the decision, the rule, the limits and how well the rule does."""

from functools import partial

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import known_on_new_cases
from bayesdec_gui.display.document import Block, Fold, Paragraph
from bayesdec_gui.model.scenario import has_uncertain_inputs
from bayesdec_gui.rules.gaussian_pair import GaussianPair
from bayesdec_gui.topics.decide.text.boundary import boundary_blocks
from bayesdec_gui.topics.decide.text.decision import action_blocks
from bayesdec_gui.topics.decide.text.rule import rule_blocks
from bayesdec_gui.topics.decide.text.verdict import has_verdict
from bayesdec_gui.topics.evaluate.text.overall import (
    counted_blocks,
    expectation_blocks,
    gaussian_bound_blocks,
    performance_blocks,
)
from bayesdec_gui.topics.inputs.text import data_blocks, used_columns_blocks, warning_blocks
from bayesdec_gui.topics.post_test.scope import has_one_test, is_before_test, leads_with_test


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


def overall_blocks(analysis: Analysis) -> list[Block]:
    """Return the parts of the answer that do not depend on the observation, such as the rule and its risk."""
    if analysis.pending_rule is not None:
        return [Paragraph("The plots show the last rule until this one is ready.", quiet=True)]
    opening = [] if has_verdict(analysis) else expectation_blocks(analysis)
    standing = [
        *opening,
        *([Paragraph(sure)] if not opening and (sure := sureness(analysis)) else []),
        *warning_blocks(analysis),
        *pinned_blocks(analysis),
        *limit_blocks(analysis),
        *trial_blocks(analysis),
    ]
    if leads_with_test(analysis):
        details = Fold(
            "The rule, and how well it does", lambda: [*rule_blocks(analysis), *performance_blocks(analysis)]
        )
        return [*post_test_blocks(analysis), *standing, details]
    return [
        *standing,
        *rule_blocks(analysis),
        *fixed_cut_blocks(analysis),
        *post_test_blocks(analysis),
        *band_blocks(analysis),
        *performance_blocks(analysis, with_risk=not opening),
        *(
            [Fold("The boundary, and bounds on the error", partial(gaussian_blocks, analysis))]
            if GaussianPair.describes(analysis.scenario)
            else []
        ),
    ]


def fitted_blocks(analysis: Analysis) -> list[Block]:
    """Describe the data and the rule that a fit has just made, leaving out anything that is slow to compute."""
    rule = [*rule_blocks(analysis, intervals=False), *fixed_cut_blocks(analysis)]
    expectation = [] if known_on_new_cases(analysis) is None else expectation_blocks(analysis)
    data = [*data_blocks(analysis), *used_columns_blocks(analysis)]
    return [*data, *rule, *expectation, *limit_blocks(analysis), *counted_blocks(analysis)]
