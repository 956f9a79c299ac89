"""Writes the paragraph that says how a report's figures were found, as the methods section of a paper would."""

from collections.abc import Sequence

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of, known_cut_intervals, known_on_new_cases
from bayesdec_gui.analysis.fixing import own_data, saved_rule
from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.display.document import Block, Paragraph
from bayesdec_gui.display.formats import abbreviate, count_text, percent
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.folds import FOLDS
from bayesdec_gui.fitting.choice_text import default_fit_text
from bayesdec_gui.model.aligned_data import AlignedData
from bayesdec_gui.model.fixed_cuts import FixedCuts
from bayesdec_gui.model.likelihoods.covariates import ScoreAndCovariates
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.model.rate_names import bound_text, rate_name
from bayesdec_gui.model.terms import terms
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.backtest.result import requested_backtest
from bayesdec_gui.topics.coefficients.text import floor_text
from bayesdec_gui.topics.compare.result import requested_comparison
from bayesdec_gui.topics.cut_offs.result import cut_offs
from bayesdec_gui.topics.limits.result import confidences_of, obstacle_of
from bayesdec_gui.util.numerals import exact_text, percent_text
from bayesdec_gui.util.words import join_words

_MODELS = {
    "qda": "quadratic discriminant analysis",
    "lda": "linear discriminant analysis",
    "naive": "a naive Bayes model",
    "logistic": "logistic regression",
}
_ESTIMATES = {
    "ml": "maximum likelihood",
    "map": "the posterior mode",
    "predictive": "the posterior predictive distribution",
}


_WEAKEST = " in the group with the least"


def methods_blocks(analysis: Analysis, checked: Sequence[Analysis] = ()) -> list[Block]:
    """Return one paragraph on the data, the model, the rule, the intervals and the `checked` sections' analyses."""
    data, evaluator, sentences = analysis.data, evaluator_of(analysis), []
    if data is not None:
        is_a_fit = data.data_spec.fit is not None
        differs = is_a_fit and evaluator is not None and analysis.peek(evaluator.is_as_fitted) is False
        sentences += [_cases_text(data.dataset, analysis.scenario.classes), _model_text(analysis.rule, data, differs)]
        if own_data(analysis) is None:
            sentences.append("The rule was derived from other cases than these.")
    sentences += _rule_sentences(analysis)
    if evaluator is not None and evaluator.data is not None:
        is_cross_validated = known_on_new_cases(analysis) is not None
        sentences += _evaluation_sentences(evaluator, is_cross_validated, bool(known_cut_intervals(analysis)))
    sentences += dict.fromkeys(sentence for each in checked for sentence in _check_sentences(each))
    sentences.append("The analysis was made with BayesDec.")
    if obstacle_of(analysis) is None and (saved := analysis.peek(saved_rule(analysis))) is not None:
        sentences.append(f"The rule's digest is {saved.digest}.")
    return [Paragraph(" ".join(sentences))]


def _cases_text(dataset: Dataset, classes: Sequence[str]) -> str:
    sizes = [f"{count_text(n)} “{name}”" for n, name in zip(dataset.counts, classes, strict=True)]
    text = f"We analysed {count_text(dataset.counts.sum())} cases ({join_words(abbreviate(sizes))})"
    if left_out := join_words([f"{count:,} with {what}" for what, count in dataset.left_out.items()]):
        text += f", after leaving out {left_out}"
    sentences = [f"{text}."]
    if dataset.case_count is not None:
        sentences.append(
            f"These were {dataset.row_count:,} observations of {dataset.case_count:,} individuals; folds kept each "
            "individual's together, and intervals used Kish's effective number of individuals."
        )
    elif dataset.sampled:
        sentences.append("The rows had sampling weights, and intervals used Kish's effective number of cases.")
    if dataset.unlabelled_rows:
        sentences.append(
            f"The true class of {dataset.unlabelled_rows:,} was unknown; they were counted by their posterior "
            "probabilities, taking labels to be missing at random given the evidence."
        )
    return " ".join(sentences)


def _model_text(rule: Rule, data: AlignedData, differs_from_fit: bool) -> str:
    names = join_words(abbreviate([f"“{each.name}”" for each in rule.model.variables]))
    change = "; the likelihoods in use differ from a fit to these cases" if differs_from_fit else ""
    if isinstance(first := rule.model.features[0], ScoreAndCovariates):
        return (
            f"Values of {names} were turned into probabilities by an additive logistic model, with a monotone curve "
            "for the score, a curve for each other number and shrunken offsets for each category, averaged over "
            f"degrees of smoothness by their marginal likelihood{change}."
        ) + " A missing value had an offset of its own." * first.has_met_gaps
    if rule.table is not None and data.data_spec.fit is not None and not data.data_spec.fit.shrinkage:
        return f"The results of {names} were tabulated against the true class."
    if (fit := data.data_spec.fit) is not None:
        if fit.model == "auto":
            return f"The classes were modelled from {names} by {default_fit_text(rule.model.features)}{change}."
        text = (
            f"The classes were modelled from {names} by {_MODELS[fit.model]}, using {_ESTIMATES[fit.estimate]}{change}."
        )
        return f"{text} {floor_text(first)}".strip() if isinstance(first, LogisticModel) else text
    if (scores := rule.model.only_scores) is not None and scores.calibration.is_fitted:
        gaps = " A missing value was treated as a result of its own." if scores.has_met_gaps else ""
        return f"Values of {names} were turned into probabilities by {scores.calibration.procedure}.{gaps}"
    return f"Values of {names} were used without calibration."


def _rule_sentences(analysis: Analysis) -> list[str]:
    scenario, words = analysis.scenario, terms(analysis.scenario)
    priors = [f"{percent(prior)} for “{name}”" for name, prior in zip(scenario.classes, scenario.priors, strict=True)]
    if scenario.fixed_cuts is not None:
        return _fixed_cut_sentences(analysis, scenario.fixed_cuts, join_words(abbreviate(priors)))
    own = ", which differs from case to case" if analysis.losses.per_case else ""
    sentences = [
        f"Each case was given the action of {words.best} expected {words.payoff}, by Bayes' rule with prior "
        f"probabilities of {join_words(abbreviate(priors))} and the stated {words.payoff} table{own}."
    ]
    if analysis.losses.matrix.shape == (2, 2) and not analysis.losses.per_case and not scenario.limits:
        costs = np.ptp(analysis.losses.matrix, axis=1) * scenario.priors
        if np.isclose(costs[0], costs[1], rtol=1e-9, atol=0):
            sentences.append("These losses make the rule the one that maximises Youden's index.")
    if (level := analysis.policy.confidence_level) is not None:
        sentences.append(f"A case was left undecided if no posterior probability exceeded {level:g}.")
    if scenario.limits and obstacle_of(analysis) is None:
        limits = [
            f"{rate_name(each)} to at most {bound_text(each)}"
            + (" (those whose expected loss it lowered most)" if each.count is not None else "")
            + (
                f" (with {percent_text(confidence)} confidence for new cases{_WEAKEST * bool(each.in_each)})"
                if confidence
                else ""
            )
            for each, confidence in zip(scenario.limits, confidences_of(analysis), strict=True)
        ]
        sentences.append(f"The rule was constrained to keep {join_words(limits)}.")
    return sentences


def _fixed_cut_sentences(analysis: Analysis, fixed: FixedCuts, priors: str) -> list[str]:
    words, cuts = terms(analysis.scenario), list(map(exact_text, fixed.at))
    stretches = [f"“{fixed.actions[0]}” below {cuts[0]}"]
    stretches += [f"“{action}” from {cut}" for action, cut in zip(fixed.actions[1:], cuts, strict=True)]
    subject = "The cut-off was" if len(cuts) == 1 else "The cut-offs were"
    sentences = [
        f"{subject} set by hand: {join_words(stretches)} up.",
        *_best_cut_sentences(analysis, fixed),
        f"Expected {words.payoff} used prior probabilities of {priors} and the stated {words.payoff} table.",
    ]
    if limits := [f"{rate_name(each)} of {bound_text(each)}" for each in analysis.scenario.limits]:
        sentences.append(f"The rule was checked against, and not adjusted to, limits on {join_words(limits)}.")
    return sentences


def _best_cut_sentences(analysis: Analysis, fixed: FixedCuts) -> list[str]:
    """Name any cut that is the best on these cases, since nothing records whether it was picked for that."""
    if analysis.data is None or (deferred := cut_offs(analysis)) is None or not (found := analysis.peek(deferred)):
        return []
    youden = found.sensitivity + found.specificity
    merits = {
        f"a better expected {terms(analysis.scenario).payoff}": found.are_best,
        "a higher Youden's index": youden >= youden.max() - 1e-12,
    }
    return [
        f"On these cases, no cut-off has {' or '.join(own)} than {exact_text(at)}."
        for at in fixed.at
        if (row := found.row_of(at)) is not None and (own := [name for name, best in merits.items() if best[row]])
    ]


def _evaluation_sentences(evaluator: Evaluator, is_cross_validated: bool, has_cut_intervals: bool) -> list[str]:
    effort, sentences = evaluator.effort, []
    if evaluator.rule.policy.has_fixed_cuts:
        is_held_out = is_cross_validated and evaluator.cases.basis == "training data"
        sentences.append(
            "The rule's performance was counted directly on these cases, and is optimistic if a cut-off was chosen "
            "after seeing them."
        )
        if is_held_out:
            sentences.append(
                f"The probabilities, and the best rule, were assessed by stratified {FOLDS}-fold cross-validation."
            )
    elif evaluator.cases.basis == "training data":
        sentences.append(
            f"Performance on new cases was estimated by stratified {FOLDS}-fold cross-validation of all steps."
            if is_cross_validated
            else "Performance was measured on the cases that the rule was derived from, and so is optimistic."
        )
    sentences.append(
        "Intervals are at 95%: Wilson's score interval for sensitivity, specificity and other proportions, and "
        "Koopman's for likelihood ratios. Predictive values and their intervals follow from the likelihood ratios at "
        "the stated priors. The interval of the expected loss is from a Bayesian bootstrap within classes "
        f"({effort.recounts:,} draws), with half a case added at the least and at the greatest loss."
    )
    if evaluator.has_curves:
        sentences.append(
            "The area under the ROC curve (AUC) has DeLong's interval, or where few cases are out of order Wilson's "
            "for the number of trials that DeLong's variance implies. The bands of curves are pointwise."
        )
    if has_cut_intervals:
        sentences.append(f"Intervals of cut-offs are percentiles of {effort.refits:,} bootstrap refits within classes.")
    return sentences


def _check_sentences(analysis: Analysis) -> list[str]:
    checks, sentences = analysis.checks, []
    if (
        checks.source is not None
        and not checks.source.is_own_data
        and (result := analysis.peek(requested_backtest(analysis))) is not None
    ):
        mix = "weighted to the stated priors" if checks.at_priors else "at their own mix of classes"
        sentences.append(
            f"The unchanged rule was then applied to the cases in {checks.source.name(analysis.scenario)}, {mix}."
        )
        if not result.has_labels:
            sentences.append(
                "They had no labels, so each counted in every class by its posteriors. Drift was tested by G tests of "
                "the share of cases beyond each of a column's saved quantiles, with Bonferroni's correction, at 1%."
            )
        if result.validation.odds is not None:
            sentences.append(
                "The calibration slope is from a logistic regression of the outcome on the stated log odds, and the "
                "intercept (calibration in the large) from one with that slope fixed at 1; both have Wald intervals. "
                "The calibration curve is a logistic regression on a restricted cubic spline of the log odds."
            )
        if result.summary.estimated_mix:
            sentences.append("Unlabelled cases' posteriors were moved to the mix of classes of greatest likelihood.")
        if matched := checks.source.matched_labels(analysis.scenario):
            readings = [f"“{label}” as “{name}”" for label, name in matched.items()]
            sentences.append(f"Their labels were read so: {join_words(readings)}.")
    if checks.grouping is not None and (grouped := analysis.peek(requested_backtest(analysis))) is not None:
        tests = dict.fromkeys(each.difference.test for each in grouped.measures if each.difference)
        if tests:
            sentences.append(
                f"Accuracy was compared among the groups by {grouped.summary.by} with {' or '.join(tests)}, as noted "
                "under its table, and with no adjustment for multiple comparisons."
            )
    if checks.rivals and analysis.peek(requested_comparison(analysis)) is not None:
        names = join_words([f"“{each.name}”" for each in checks.rivals])
        aucs = (
            ", and AUCs by DeLong's two-sided test for correlated curves" if len(analysis.scenario.classes) == 2 else ""
        )
        sentences.append(
            f"The rule was compared with {names} on the cases that had every value: mean losses by a Bayesian "
            f"bootstrap of the paired differences{aucs}."
        )
        if len(checks.rivals) > 1:
            sentences.append("No adjustment was made for multiple comparisons.")
    return sentences
