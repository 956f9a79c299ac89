"""States an exercise and its questions, as a student reads them."""

from bayesdec_gui.display.document import Block, Equations, Grid, Paragraph
from bayesdec_gui.display.formats import entered_text
from bayesdec_gui.display.notation.templates import equation, maths
from bayesdec_gui.display.notation.tree import column, matrix
from bayesdec_gui.display.rule_words import observed_text
from bayesdec_gui.model.learning_setup import Learning
from bayesdec_gui.model.likelihoods.density import Density, parameters
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Table, Values
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.likelihoods.typed.formula import Formula
from bayesdec_gui.model.terms import terms
from bayesdec_gui.topics.exercises.exercise import Answer, Exercise, Topic
from bayesdec_gui.topics.steps.by_hand import bits_of, line_by_hand
from bayesdec_gui.topics.steps.derivations.errors import chance_of
from bayesdec_gui.topics.steps.error_terms import wrong_actions
from bayesdec_gui.topics.steps.family_formulas import densities_in_symbols, symbols_of, typed_formula
from bayesdec_gui.topics.steps.ratios import has_closed_form
from bayesdec_gui.util.words import join_words

TOPIC_NAMES: dict[Topic, str] = {
    "posterior": "The posterior",
    "risk": "Each action's risk",
    "threshold": "The threshold",
    "reject": "The reject band",
    "error": "The error rate",
    "estimates": "ML against MAP",
}
_FAMILIAR = ("normal", "exponential", "poisson", "uniform")


def problem_blocks(exercise: Exercise) -> list[Block]:
    """Return the statement of the decision problem, or nothing if only ML and MAP are asked for."""
    if exercise.topics == ("estimates",):
        return []
    scenario, policy, wording = exercise.scenario, exercise.analysis.policy, terms(exercise.scenario)
    priors = [
        f"“{name}” with prior {entered_text(p)}" for name, p in zip(scenario.classes, scenario.priors, strict=True)
    ]
    blocks: list[Block] = [Paragraph(f"A case is {join_words(priors, 'or')}.")]
    for feature in scenario.features:
        blocks += _feature_blocks(exercise, feature)
    if len(scenario.features) > 1:
        blocks.append(Paragraph("These observations are independent, given the class."))
    if set(exercise.topics) == {"posterior"}:
        return blocks
    actions = policy.actions if policy.confidence_level is None else scenario.actions
    rows = [
        (name, *(entered_text(wording.shown(loss) + 0.0) for loss in row[: len(actions)]))
        for name, row in zip(scenario.classes, policy.typical_losses.tolist(), strict=True)
    ]
    blocks += [Paragraph(f"Each action has this {wording.payoff}:"), Grid(rows, ("True class", *actions))]
    if scenario.reject is not None:
        blocks.append(Paragraph(f"Choosing “{scenario.reject.name}” leaves the case undecided."))
    if policy.confidence_level is not None:
        level = entered_text(policy.confidence_level)
        blocks.append(Paragraph(f"Choose “{policy.actions[-1]}” whenever no posterior exceeds {level}."))
    return blocks


def _feature_blocks(exercise: Exercise, feature: Feature) -> list[Block]:
    classes = exercise.scenario.classes
    if isinstance(feature, Values):
        what = "probability" if isinstance(feature, Table) else "likelihood"
        rows = [(name, *map(entered_text, row)) for name, row in zip(classes, feature.likelihoods, strict=True)]
        sentence = f"Each outcome of {feature.name} has this {what} in each class:"
        return [Paragraph(sentence), Grid(rows, ("Class", *feature.outcomes))]
    if isinstance(feature, Gaussian):
        pairs = list(zip(classes, feature.per_class, strict=True))
        means = [equation("μ_{} = {}", name, column(each.mean)) for name, each in pairs]
        covariances = [equation("Σ_{} = {}", name, matrix(each.covariance)) for name, each in pairs]
        if len({each.right for each in covariances}) == 1:
            covariances = [equation("Σ = {}", covariances[0].right)]
        sentence = f"In each class, ({', '.join(feature.names)}) is normal, with mean μ and covariance Σ:"
        return [Paragraph(sentence), Equations([*means, *covariances])]
    assert isinstance(feature, Distribution)
    return _distribution_blocks(exercise, feature)


def _distribution_blocks(exercise: Exercise, feature: Distribution) -> list[Block]:
    """State each class's distribution, with the formula of any family that a student need not know by heart."""
    clauses, typed = [], []
    for name, density in zip(exercise.scenario.classes, feature.per_class, strict=True):
        if isinstance(density, Formula):
            clauses.append(f"for “{name}” it has the density below")
            constant = None if density.constant == 1 else maths("k_{}", name)
            typed.append(equation("p(x | {}) = {}", name, typed_formula(density, constant)))
        else:
            family = density.family_name()
            clauses.append(f"for “{name}” it is {family} with {_parameters_text(density)}")
    times = f" {feature.repeats} times, independently" if feature.repeats > 1 else ""
    formulas = densities_in_symbols(feature.per_class, exercise.scenario.classes, leave_out=_FAMILIAR)
    rows = [*typed, *(equation("p(x | {}) = {}", *each) for each in formulas)]
    has_constant = any(isinstance(each, Formula) and each.constant != 1 for each in feature.per_class)
    constants = " A constant k makes a density's area 1." if has_constant else ""
    return [
        Paragraph(f"We measure {feature.name}{times}: {'; '.join(clauses)}.{constants}"),
        *([Equations(rows)] if rows else []),
    ]


def _parameters_text(density: Density) -> str:
    """Return a density's parameters in words, with their symbols if its formula is given."""
    symbols = {} if density.family() in _FAMILIAR else symbols_of(density)
    words = []
    for key in parameters(type(density)):
        symbol = symbols.get(key, key)
        name = key if symbol == key else f"{symbol} =" if key in ("mu", "sigma", "p") else f"{key} {symbol} ="
        words.append(f"{name} {entered_text(getattr(density, key))}")
    return join_words(words)


def _vector(values: tuple[float, ...]) -> str:
    return f"({', '.join(map(entered_text, values))})"


def _lesson_text(lesson: Learning) -> str:
    """State the cases and the prior of a question on ML and MAP."""
    values = ", ".join(entered_text(case[0]) for case in lesson.cases)
    if lesson.model == "linear":
        points = ", ".join(_vector(tuple(map(float, case))) for case in lesson.cases)
        return (
            f"The points (x, y) = {points} lie on a line, with normal noise of sd {entered_text(lesson.sd[0])}. The "
            f"prior on the slope is normal with mean 0 and sd {entered_text(lesson.width)}, and that on the intercept "
            "is flat."
        )
    assert isinstance(lesson.prior, tuple)
    first, second = map(entered_text, lesson.prior[0])
    if lesson.model == "proportion":
        hits = lesson.cases.count(("1",))
        return (
            f"Of {len(lesson.cases)} trials, {hits} are successes. The prior on P(1), the probability of a success, "
            f"is Beta({first}, {second})."
        )
    if lesson.model == "poisson":
        return (
            f"The counts {values} are Poisson. The prior on their rate is gamma with shape {first} and rate {second}."
        )
    return (
        f"The values {values} are normal with sd {entered_text(lesson.sd[0])}. The prior on their mean is normal with "
        f"mean {first} and sd {second}."
    )


def context_text(exercise: Exercise, topic: Topic) -> str:
    """Return the sentence that a question needs before it, or "" if it needs none."""
    scenario = exercise.scenario
    if topic == "estimates":
        assert scenario.learning is not None
        return _lesson_text(scenario.learning)
    if topic in ("posterior", "risk"):
        return f"A case has {observed_text(scenario)}." if scenario.observation else "Nothing is observed."
    if topic == "threshold" and scenario.reject is not None:
        return f"Suppose that “{scenario.reject.name}” is not allowed."
    return ""


def question_text(exercise: Exercise, topic: Topic) -> str:
    """Return the question on a topic for a sheet, which may ask for several numbers."""
    scenario, wording = exercise.scenario, terms(exercise.scenario)
    first, line = exercise.answers[topic][0], line_by_hand(exercise.analysis.rule)
    posterior = f"the posterior of “{scenario.classes[exercise.subject]}”"
    ratio = ", and the likelihood ratio," if scenario.features else ""
    values = f"{posterior}{ratio}" if line is None else f"the values of {line.name}"
    digits = max(each.digits for each in exercise.answers[topic])
    form = f" Answer to {digits} digits." if digits > 3 else ""
    if first.is_a_count:
        form = " Give the first count after each change."
    elif first.quantity == "x" and line is not None and not has_closed_form(line.densities):
        form += " You may have to solve numerically."
    questions: dict[Topic, str] = {
        "posterior": f"Find {posterior if len(scenario.classes) == 2 else 'the posterior of each class'}.",
        "risk": f"Find the {wording.risk} of each action, and choose one.",
        "threshold": (f"Find {values} at which the best action changes." if first.quantity != "coefficient" else "")
        + _boundary_question(exercise, topic),
        "reject": f"Find {values} at each end of the band in which “{exercise.analysis.policy.actions[-1]}” is chosen."
        + _boundary_question(exercise, topic),
        "error": _error_question(exercise),
        "estimates": f"Find the ML and the MAP estimate of {_parameter(first)}.",
    }
    if topic == "risk" and "posterior" in exercise.topics:
        return f"For that case, find the {wording.risk} of each action, and choose one."
    return f"{context_text(exercise, topic)} {questions[topic].strip()}{form}".strip()


def _boundary_question(exercise: Exercise, topic: Topic) -> str:
    """Return the sentence, after a space, that asks for the boundaries or the weights; or "" if there are none."""
    answers = exercise.answers[topic]
    if any(each.quantity == "weight" for each in answers):
        return f" Find the weights and the bias of {_log_odds_text(exercise)}."
    if not (boundaries := dict.fromkeys(each.of[:3] for each in answers if each.quantity == "coefficient")):
        return ""
    return f" Find {join_words([_boundary_text(*each) for each in boundaries])}."


def _boundary_text(below: str, above: str, subject: str) -> str:
    form = f"solved for {subject}" if subject else f"as log odds − threshold = 0, with “{above}” where that is above 0"
    return f"the boundary between “{below}” and “{above}” ({form})"


def _log_odds_text(exercise: Exercise) -> str:
    bits = bits_of(exercise.analysis.rule.model, exercise.subject)
    ones = join_words([f"{bit.name} = {entered_text(bit.one)}" for bit in bits])
    return f"the log odds of “{exercise.scenario.classes[exercise.subject]}”, where {ones} count as 1 and the rest as 0"


def _error_question(exercise: Exercise) -> str:
    reject = exercise.scenario.reject
    allowed = "" if reject is None else f", with “{reject.name}” allowed"
    rule, classes = exercise.analysis.rule, range(len(exercise.scenario.classes))
    is_hard = "error" in exercise.topics and any(
        chance_of(rule, k, wrong_actions(rule, k)).is_numerical for k in classes
    )
    hint = " You may integrate numerically." if is_hard else ""
    return f"Under the best rule{allowed}, find the probability that a case is assigned to the wrong class.{hint}"


def _parameter(answer: Answer) -> str:
    name = "".join(answer.of[:1])
    return name if name.startswith("P(") else f"the {name}"


def answer_name(exercise: Exercise, answer: Answer) -> str:
    """Return the words for one number that is asked for, such as "the posterior of “ill”"."""
    scenario, k = exercise.scenario, exercise.subject
    change = "the best action changes from “{}” to “{}”".format(*answer.of) if len(answer.of) == 2 else ""
    match answer.quantity:
        case "posterior":
            return f"the posterior of “{answer.of[0]}”"
        case "risk":
            return f"the {terms(scenario).risk} of “{answer.of[0]}”"
        case "break-even":
            return f"the posterior of “{scenario.classes[k]}” at which, as it rises, {change}"
        case "likelihood ratio":
            return f"the likelihood ratio of “{scenario.classes[k]}” to “{scenario.classes[1 - k]}” at which {change}"
        case "x":
            name = exercise.analysis.rule.model.features[0].label
            if not answer.is_a_count:
                return f"the value of {name} at which, as it rises, {change}"
            return f"the first count of {name} at which the best action is “{answer.of[1]}”, after “{answer.of[0]}”"
        case "coefficient":
            term = f"the coefficient of {answer.of[3]}" if answer.of[3] else "the constant term"
            return f"{term} in {_boundary_text(*answer.of[:3])}"
        case "weight":
            return f"{f'the weight of {answer.of[0]}' if answer.of else 'the bias'} in {_log_odds_text(exercise)}"
        case "error":
            return "the probability that the best rule assigns a case to the wrong class"
    return f"the {answer.quantity.upper()} estimate of {_parameter(answer)}"
