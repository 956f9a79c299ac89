"""Applies Bayes' rule to a case, all at once or one observation at a time."""

import math
from itertools import pairwise

import numpy as np

from bayesdec_gui.display.document import Equations, Step
from bayesdec_gui.display.formats import entered_text
from bayesdec_gui.display.notation.templates import equation, maths
from bayesdec_gui.display.notation.tree import joined, rounded_exp, rounded_probability
from bayesdec_gui.rules.case import Case
from bayesdec_gui.topics.steps.derivations.likelihoods import parts_by_feature

_MOST_UPDATES = 30  # more observations than this are taken only all at once


def posterior_steps(case: Case) -> list[Step]:
    """Return the steps of Bayes' rule: prior × likelihood, the evidence and, if they exist, the posteriors."""
    classes, parts = case.model.classes, [part for _, part in parts_by_feature(case)] or [case]
    joint, evidence = list(map(rounded_exp, case.log_joint)), rounded_exp(case.log_evidence)
    products = []
    for k, (name, prior) in enumerate(zip(classes, case.model.priors, strict=True)):
        factors = joined("*", [prior, *(rounded_exp(part.log_likelihoods[k]) for part in parts)])
        products.append(equation("P({name}) p(x | {name}) = {} = {}", factors, joint[k], name=name))
    total = equation("p(x) = ∑ P(C) p(x | C) = {} = {}", joined("+", joint), evidence)
    steps: list[Step] = [("Prior × likelihood", [Equations(products)]), ("Evidence: their sum", [Equations([total])])]
    if case.impossible:
        return steps
    rows = [equation("P(C | x) = P(C) p(x | C) / p(x)")]
    for name, top, posterior in zip(classes, joint, case.posteriors, strict=True):
        rows.append(equation("P({} | x) = {} / {} = {}", name, top, evidence, rounded_probability(posterior)))
    limit = ", as a limit, since a density is infinite here" if case.log_evidence == math.inf else ""
    return [*steps, (f"Posterior: each product over the evidence{limit}", [Equations(rows)])]


def update_steps(case: Case) -> list[Step]:
    """Return the steps that reach the same posteriors one observation at a time, if there are a few of those."""
    if not (case.has_evidence and 1 < len(case.observed) <= _MOST_UPDATES and math.isfinite(case.log_evidence)):
        return []
    return [_update_step(before, after) for before, after in pairwise(case.stages)]


def _update_step(before: Case, after: Case) -> Step:
    """Return the step that applies Bayes' rule to one more variable, with the last posteriors as its priors."""
    *earlier, new = after.observed
    still_possible = before.log_posteriors > -np.inf
    log_likelihoods = after.log_likelihoods - np.where(still_possible, before.log_likelihoods, 0.0)
    evidence = rounded_exp(after.log_evidence - before.log_evidence)
    products = [
        maths("{} × {}", rounded_probability(prior), rounded_exp(log_likelihood)) if possible else 0.0
        for prior, log_likelihood, possible in zip(before.posteriors, log_likelihoods, still_possible, strict=True)
    ]
    event = maths("{} | {}", new, joined(",", earlier)) if earlier else new
    rows, seen = [equation("p({}) = {} = {}", event, joined("+", products), evidence)], joined(",", after.observed)
    for name, product, posterior in zip(after.model.classes, products, after.posteriors, strict=True):
        rows.append(
            equation("P({} | {}) = {} / {} = {}", name, seen, product, evidence, rounded_probability(posterior))
        )
    opening, start = ("Then after", "belief so far") if earlier else ("Or one at a time, after", "prior")
    title = f"{opening} {new} = {entered_text(after.observed[new])}: {start} × likelihood, over their sum"
    return title, [Equations(rows)]
