"""Adds up a rule's error rate, from the tails of densities or from a few outcomes."""

from bayesdec_gui.display.document import Block, Equations, Grid, Paragraph, Step
from bayesdec_gui.display.formats import entered_text, from_log
from bayesdec_gui.display.notation.templates import equation, maths
from bayesdec_gui.display.notation.tree import Equation, joined, rounded, rounded_exp
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.rules.case import Case
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.steps.by_hand import line_by_hand
from bayesdec_gui.topics.steps.error_terms import OutcomeError, RegionError, error_sum

_MOST_TERMS_REPEATED = 6
_NOTES = {"normal": "Φ is the standard normal CDF, taken at (x − μ) / σ.", "poisson": "F is the class's CDF."}


def error_step(rule: Rule) -> Step:
    """Return the step that adds up the error rate under the model, for a rule that `has_error_terms`."""
    errors, line = error_sum(rule), line_by_hand(rule)
    family = "" if line is None else line.densities[0].family()
    blocks: list[Block] = [Paragraph(_NOTES[family])] if family in _NOTES else []
    if errors.cases:
        blocks.append(_outcome_table(rule, errors.cases))
    rows = [equation("P('error') = ∑ P(C) P('x is assigned to another class' | C)")]
    rows += [_term_row(rule, term, family) for term in errors.terms]
    total: Tree = rounded(errors.total)
    if 1 < len(errors.terms) <= _MOST_TERMS_REPEATED:
        total = maths("{} = {}", joined("+", (rounded(each.probability) for each in errors.terms)), total)
    title = "Error rate under the model: each way to name the wrong class, summed"
    return title, [*blocks, Equations([*rows, equation("P('error') = {}", total)])]


def _outcome_table(rule: Rule, cases: list[Case]) -> Grid:
    """Return each combination of outcomes with its action, and its joint probability with each class."""
    names = list(cases[0].observed)
    rows = [
        (*map(entered_text, case.observed.values()), rule.policy.actions[case.action], *map(from_log, case.log_joint))
        for case in cases
    ]
    return Grid(rows, (*names, "best action", *(f"P({name}, x)" for name in rule.model.classes)), len(names) + 1)


def _term_row(rule: Rule, term: RegionError | OutcomeError, family: str) -> Equation:
    k = term.true_class
    if isinstance(term, OutcomeError):
        where = joined(",", term.case.observed.values())
        chance: Tree = rounded_exp(term.case.log_likelihoods[k])
    else:
        where, chance = rule.policy.actions[term.action], _region_chance(term, family)
    name, prior = rule.model.classes[k], rule.model.priors[k]
    return equation("P({}, {}) = {} × {} = {}", name, where, prior, chance, rounded(term.probability))


def _region_chance(term: RegionError, family: str) -> Tree:
    """Return a region's probability in one class, as a difference of its CDF or, for an exponential, of its tail."""

    def at(end: float) -> Tree:
        if family == "poisson":
            return maths("F({})", end)
        return maths("Φ({})" if family == "normal" else "exp(−{})", rounded(end))

    larger, smaller = (term.low, term.high) if family == "exponential" else (term.high, term.low)
    top = 1.0 if larger is None else at(larger)
    return top if smaller is None else maths("{} − {}", top, at(smaller))
