"""Chooses between the two readers' words: a clinician's or an analyst's, and the textbook's symbols."""

import re

from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.model.terms import is_published_test, uses_plain_words

__all__ = ["is_published_test", "uses_plain_words", "worded"]

_PLAIN_WORDS = {
    "Priors P(C)": "Prevalence",
    "Likelihood p(x|C)": "Evidence",
    "Reject": "Undecided",
    "Likelihood × prior": "Each class at its prevalence",
    "Likelihoods and evidence": "Each class on its own",
    "Posterior": "Probability of each class",
    "Risk of each action": "Expected loss of each action",
    "The risk against an input": "The expected loss against an input",
    "Posterior and risk": "Probability and expected loss",
    "Plane: posterior": "Plane: probability of a class",
    "Plane: least risk": "Plane: least expected loss",
    "Plane: discriminant −R(α|x)": "Plane: discriminant by expected loss",
    "Plane: discriminant P(C|x)": "Plane: discriminant by probability",
    "Plane: discriminant p(x|C) P(C)": "Plane: discriminant by density",
    "If the priors are wrong": "If the prevalence is wrong",
    "What if the priors are unknown? (minimax)": "What if the prevalence is unknown? (minimax)",
    "posterior of the likeliest class": "probability of the likeliest class",
    "evidence p(x)": "all cases",
    "prior P(C)": "prevalence",
}
_PLAIN_SYMBOLS = {
    r"g\(x\) = ": "by ",
    r"p\((?:ln )?x\|.+?\) P\(.+\)": "density × prevalence",
    r"p\((?:ln )?x\|C\)": "density",
    r"R\(α\|x\) p\((?:ln )?x\)": "loss × density",
    r"U\(α\|x\) p\((?:ln )?x\)": "utility × density",
    r"R\(α\|x\)": "expected loss",
    r"U\(α\|x\)": "expected utility",
    r"−R\((.+?)\|x\)": r"−loss of \1",
    r"R\((.+?)\|x\)": r"expected loss of \1",
    r"P\(C\|x\)": "probability",
    r"P\((.+?)\|x\)": r"probability of \1",
    r"likelihood P\(.+\|C\)": "share of the class",
}


def worded(scenario: Scenario, text: str) -> str:
    """Return a heading, a title or an axis's name, given in the textbook's terms, as the scenario's reader says it."""
    if not uses_plain_words(scenario):
        return text
    if (opening := text.partition(", ")[0]) in _PLAIN_WORDS:
        return _PLAIN_WORDS[opening] + text.removeprefix(opening)
    if "|" in text:
        for symbol, words in _PLAIN_SYMBOLS.items():
            text = re.sub(symbol, words, text)
    return text
