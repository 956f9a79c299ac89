"""Says how much of a figure rests on estimates for rows with no label, and whether those follow the rule's action."""

import numpy as np

from bayesdec_gui.display.formats import percent
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.unlabelled import action_that_hides_labels
from bayesdec_gui.util.words import join_words

_MOST_CLASSES_NAMED = 3


def unlabelled_text(performance: Performance, classes: tuple[str, ...]) -> str:
    """Return the sentences on the cases that count by their probabilities, or "" if every case has a label."""
    if (estimates := performance.estimates) is None:
        return ""
    by_class = estimates.conditional.sum(axis=1)
    parts = [f"{percent(estimates.share_of_loss)} of the loss"]
    parts += [f"{percent(by_class[k])} of “{classes[k]}”" for k in (-by_class).argsort()[:_MOST_CLASSES_NAMED]]
    if np.count_nonzero(by_class) > _MOST_CLASSES_NAMED:
        parts.append("no more of any other class")
    return (
        f"{percent(performance.priors @ by_class)} of the cases have no label, and count by their probabilities. "
        f"So {join_words(parts)} are estimated."
    )


def unlabelled_in_brief(performance: Performance) -> str:
    """Return one sentence on how much of the loss is estimated, or "" if every case has a label."""
    if (estimates := performance.estimates) is None:
        return ""
    text = f"{percent(estimates.share_of_loss)} of the loss is estimated, from cases with no label"
    if (found := action_that_hides_labels(performance)) is None:
        return f"{text}."
    return f"{text}. These tend to get “{performance.losses.actions[found.action]}”: label a sample of them."


def hidden_labels_text(performance: Performance) -> str:
    """Return the sentences that say that the missing labels follow the rule's own action, or "" if they do not."""
    if (found := action_that_hides_labels(performance)) is None:
        return ""
    action = performance.losses.actions[found.action]
    return (
        f"The missing labels follow the rule's own action: {percent(found.share)} of the cases that get “{action}” "
        f"have none, against {percent(found.share_of_others)} of the others. To see whether “{action}” was right "
        "for those, label a random sample of them."
    )
