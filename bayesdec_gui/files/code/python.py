"""Writes a rule as a Python function that needs only the standard library."""

import keyword
import math
import re
from collections.abc import Mapping, Sequence

from bayesdec_gui.files.code.arithmetic import program_inputs, write_gains, write_rule
from bayesdec_gui.files.code.clauses import Clause, Condition
from bayesdec_gui.files.code.precedence import needs_brackets
from bayesdec_gui.files.code.python_queues import CLAIM_DEFINITION, queue_functions
from bayesdec_gui.files.code.spellings import ALWAYS_MISSING, Spellings
from bayesdec_gui.model.expressions import branches_of, steps_of
from bayesdec_gui.model.formulas import Operation, Tree
from bayesdec_gui.model.likelihoods.features import Variable
from bayesdec_gui.model.likelihoods.softmax_average import normal_points
from bayesdec_gui.model.program import Program, finite
from bayesdec_gui.rules.queues import tie_names
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.cells import BOOLEANS, label_key
from bayesdec_gui.util.checks import LARGEST
from bayesdec_gui.util.detection_limits import ABOVE_SIGN, ABOVE_WORDS, BELOW_SIGN, BELOW_WORDS, STEPS
from bayesdec_gui.util.numerals import exact_text

_TEXT_IMPORTS = "import re as _re\nfrom unicodedata import normalize as _normalize\n"
_OUTCOME_FUNCTION = '''def _outcome(value, spellings):
    """Return the outcome that a value spells, None if it is missing, or else its own text."""
    if value is None or str(value) in spellings.values():
        return None if value is None else str(value)
    text = " ".join(_re.sub(r"[\\x00-\\x1f\\x7f-\\x9f]", " ", _normalize("NFC", str(value))).split())
    if text in spellings.values():
        return text
    if text.casefold() in spellings:
        return spellings[text.casefold()]
    # A number's closing zeros do not count, but the text 1.000 may be a thousand.
    zeros = r"(?!-?[1-9]\\d?\\d?[.,]000$)(-?\\d+)[.,]0+" if isinstance(value, str) else r"(-?\\d+\\.\\d*?)0+"
    match = _re.fullmatch(zeros, text)
    return spellings.get(match[1].rstrip("."), text) if match else text

'''
_NUMBER_FUNCTION = f'''def _number(value, missing=(), ratings=None, words=()):
    """Return a value as a float, or None if it is missing. A result such as <5 is just beyond its limit."""
    text = " ".join(_normalize("NFC", str(value)).split()).casefold()
    if value is None or text in missing:
        return None
    if ratings and text in ratings:
        return None if ratings[text] in missing else ratings[text]
    if text in _NO_NUMBER:
        return None
    for pattern, number in words:
        if _re.match(pattern, text):
            return number
    below, above = _re.match({BELOW_SIGN!r}, text), _re.match({ABOVE_SIGN!r}, text)
    plain = text[(below or above).end() :] if below or above else {BOOLEANS!r}.get(text, text)
    if "_" in plain or not plain.isascii() or "nan" in plain:  # `float` would take 1_2 for 12
        raise ValueError(f"{{value!r}} is not a number")
    number = float(plain)
    if (below or above) and abs(number) < {LARGEST!r}:
        number += (-1 if below else 1) * (abs(number) or 1) / {STEPS}
    return None if number in missing else number

'''

_IMPORTS = """from bisect import bisect as _bisect
from builtins import abs as _abs, max as _max, min as _min
from math import exp as _exp, floor as _floor, lgamma as _lgamma, pow as _pow, sqrt as _sqrt
from math import cos as _cos, log as _ln, log1p as _log1p, sin as _sin
"""
_NORMAL_FUNCTION = '''def _log_normal(values, mean, *covariance):
    """Return a normal's log density over the values that are there, less a constant, by Cholesky's factorisation."""
    axes, factor, scores, total = [i for i, x in enumerate(values) if x is not None], [], [], 0.0
    for i in axes:
        row = []
        for j, earlier in zip(axes, factor):
            row.append((covariance[i][j] - sum(a * b for a, b in zip(row, earlier))) / earlier[-1])
        row.append((covariance[i][i] - sum(a * a for a in row)) ** 0.5)
        factor.append(row)
        scores.append((values[i] - mean[i] - sum(a * z for a, z in zip(row, scores))) / row[-1])
        total -= scores[-1] * scores[-1] / 2 + _ln(row[-1])
    return total

'''
_LOG_SUM_FUNCTION = '''def _log_sum(*logs):
    """Return the logarithm of the sum of the exponentials."""
    top = _max(logs)
    return top + _ln(sum(_exp(each - top) for each in logs))

'''
_MEAN_FUNCTION = '''def _mean_over(points, function):
    """Return the mean of a function over some evenly spread points of a standard normal."""
    return sum(map(function, points)) / len(points)

'''
_FORMS = {each: f"{{}} {each} {{}}" for each in ("+", "-", "*", "/", "<", "<=", ">", ">=", "and", "or")}
_FORMS |= {"=": "{} == {}", "^": "_pow({}, {})", "negate": "-{}", "not": "not {}", "missing": "{} is None"}
_HELPERS = {"_log_normal(": _NORMAL_FUNCTION, "_log_sum(": _LOG_SUM_FUNCTION, "_mean_over(": _MEAN_FUNCTION}


_DECIDE = "decide", "Return the action for one case, given the values of FEATURES. None, NaN and NA are missing."


def _opening(
    features: Sequence[Variable],
    values: Mapping[str, Variable],
    spellings: Spellings,
    helpers: Sequence[str] = (),
    function: tuple[str, str] = _DECIDE,
) -> list[str]:
    """Return the lines of a module up to where its `decide` has read each value, or made it None if it is missing.

    `values` has the identifier that each gets. One that is read from an argument of another name comes first.
    """
    names = _argument_names(features)
    argument_of = {each.name: name for each, name in zip(features, names, strict=True)}
    constants, readings = [f"FEATURES = {tuple(each.name for each in features)!r}"], []
    for position, (name, each) in enumerate(values.items(), start=1):
        if each.outcomes:
            meanings = {text: outcome for outcome, texts in spellings.of_outcomes(each).items() for text in texts}
            # An outcome that differs from another only in case is matched exactly, by being among the values.
            # The space makes a key that no trimmed text can match.
            meanings |= {f" {outcome}": outcome for outcome in each.outcomes if outcome not in meanings.values()}
            constants.append(f"_SPELLINGS_{position} = {meanings | dict.fromkeys(spellings.missing(each))!r}")
            readings.append(f"    {name} = _outcome({argument_of[each.name]}, _SPELLINGS_{position})")
            if each.new_is_missing:
                readings.append(f"    {name} = {name} if {name} in _SPELLINGS_{position}.values() else None")
        else:
            constants.append(f"_NO_NUMBER = {ALWAYS_MISSING!r}")
            if coding := _coding(each, spellings):
                constants.append(f"_CODING_{position} = {coding!r}")
            readings.append(f"    {name} = _number({name}{f', **_CODING_{position}' if coding else ''})")
    return [
        _TEXT_IMPORTS,
        "\n".join(dict.fromkeys(constants)) + "\n\n",
        *([_OUTCOME_FUNCTION] if any(each.outcomes for each in values.values()) else []),
        *([_NUMBER_FUNCTION] if not all(each.outcomes for each in features) else []),
        *helpers,
        f"def {function[0]}({', '.join(f'{name}=None' for name in names)}):",
        f'    """{function[1]}"""',
        *readings,
    ]


def _coding(variable: Variable, spellings: Spellings) -> dict[str, object]:
    """Return the keywords that `_number` needs to read a variable, which are none for a plain column."""
    coding = spellings.coding(variable)
    words = ((BELOW_WORDS, coding.below), (ABOVE_WORDS, coding.above))
    keywords: dict[str, object] = {
        "missing": (*map(label_key, coding.missing), *spellings.missing_numbers(variable)),
        "ratings": spellings.ratings(variable),
        "words": [(pattern, number) for pattern, number in words if number is not None],
    }
    return {name: each for name, each in keywords.items() if each}


def python_function(features: Sequence[Variable], rule: list[Clause], spellings: Spellings) -> str:
    """Return the source of a module whose `decide` gives the action for one case, by a list of conditions."""
    names = _argument_names(features)
    lines = _opening(features, dict(zip(names, features, strict=True)), spellings)
    for clause in rule:
        tests = [test for each in zip(names, features, clause.conditions, strict=True) for test in _tests(*each)]
        lines.append(f"    if {' and '.join(tests) or 'True'}:\n        return {clause.action!r}")
    return "\n".join([*lines, "    return None\n"])


def python_arithmetic(features: Sequence[Variable], rule: Rule, spellings: Spellings, if_unobserved: str | None) -> str:
    """Return the source of a module whose `decide` gives the action for one case, by working out the risks."""
    inputs = program_inputs(rule)
    program, lines = Program(inputs), []
    branches, otherwise = write_rule(program, rule, if_unobserved)
    gains = write_gains(program, rule, if_unobserved) if rule.policy.counts else []
    # The steps' names start with an underscore, which no argument's name does.
    names = {name: f"_{name}" for name, _ in program.steps if name}
    arguments = dict(zip((each.name for each in features), _argument_names(features), strict=True))
    values = {}
    for key, each in sorted(inputs.items(), key=lambda pair: pair[0] in arguments):
        names[program.inputs[key]] = argument = arguments.get(key, f"_group_of_{arguments[each.name]}")
        values[argument] = each
        if each.outcomes:
            positions = {None: None} | {outcome: i for i, outcome in enumerate(each.outcomes)}
            lines.append(f"    {argument} = {positions!r}.get({argument}, {len(each.outcomes)})")
        else:
            lines.append(f"    {argument} = {argument} and _max({-LARGEST!r}, _min({argument}, {LARGEST!r}))")
    for name, tree in program.steps:
        text = python_text(tree, names)
        lines.append(f"    {names[name]} = {text}" if name else f"    if {text}:\n        return None")
    helpers = [source for call, source in _HELPERS.items() if any(call in line for line in lines)]
    for size in sorted(set(re.findall(r"_mean_over\(_POINTS_(\d+)", "".join(lines)))):
        helpers.append(f"_POINTS_{size} = {normal_points(int(size)).tolist()!r}\n\n")
    result, function, rest = "{!r}", _DECIDE, []
    if gains:
        ties = [program.inputs[name] for name in tie_names(rule)]
        listed = (", ".join(python_text(each, names) for each in trees) for trees in (gains, ties))
        lines.append("    _queued = dict(gains=[{}], ties=[{}])".format(*listed))
        result, function, rest = "dict(_queued, otherwise={!r})", CLAIM_DEFINITION, ["", queue_functions(rule)]
    for condition, action in branches:
        value = result.format(rule.policy.actions[action])
        lines.append(f"    if {python_text(condition, names)}:\n        return {value}")
    ending = f"    return {result.format(rule.policy.actions[otherwise])}\n"
    return "\n".join([_IMPORTS, *_opening(features, values, spellings, helpers, function), *lines, ending, *rest])


def python_text(tree: Tree, names: Mapping[str, str]) -> str:
    """Return a tree as an expression, with these identifiers for its names. Each function starts with an underscore."""
    if not isinstance(tree, Operation):
        return names[tree] if isinstance(tree, str) else "None" if math.isnan(tree) else repr(finite(tree))
    match tree:
        case Operation("coordinate", (float(position),)):
            return f"_point[{position:.0f}]"
        case Operation("mean_over_points", (_, term, float(size))):
            return f"_mean_over(_POINTS_{size:.0f}, lambda _point: {python_text(term, names)})"
    texts = [python_text(each, names) for each in tree.operands]
    texts = [f"({text})" if needs_brackets(tree, i) else text for i, text in enumerate(texts)]
    if tree.operator in ("if", "cases"):
        branches, otherwise = branches_of(texts)
        return "".join(f"{value} if {condition} else " for condition, value in branches) + otherwise
    if tree.operator == "by_step":
        x, edges, values = steps_of(texts)
        return f"[{', '.join(values)}][_bisect([{', '.join(edges)}], {x})]"
    if tree.operator in _FORMS:
        return _FORMS[tree.operator].format(*texts)
    return f"[{', '.join(texts)}]" if tree.operator == "list" else f"_{tree.operator}({', '.join(texts)})"


def _tests(name: str, feature: Variable, condition: Condition) -> list[str]:
    """Return the expressions that all hold when the feature, whose argument is `name`, meets the condition."""
    if condition is None:
        return [f"{name} is None"]
    if isinstance(condition, str):
        return [f"{name} == {condition!r}"]
    comparisons = [f"{name} {operator} {exact_text(end)}" for operator, end in condition.bounds_in_code.items()]
    return [f"{name} is not None", *comparisons, *([f"{name} % 1 == 0"] if feature.counts else [])]


def _argument_names(features: Sequence[Variable]) -> list[str]:
    """Return a Python identifier for each feature: from its name if all such are valid and distinct, else x1, x2…"""
    names = [re.sub(r"[^A-Za-z0-9]+", "_", each.name).strip("_") for each in features]
    are_valid = all(name.isidentifier() and not keyword.iskeyword(name) for name in names)
    return names if are_valid and len(set(names)) == len(names) else [f"x{i + 1}" for i in range(len(names))]
