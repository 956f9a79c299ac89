"""Writes a rule as a Python function that needs only the standard library."""

import keyword
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from bayesdec_gui.core.decision.rule import Rule
from bayesdec_gui.core.decision.rule_clauses import Clause, Condition
from bayesdec_gui.core.model.likelihoods.features import Variable
from bayesdec_gui.core.model.likelihoods.gaussian import MultivariateNormal
from bayesdec_gui.core.util.checks import LARGEST
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.io.rules.arithmetic import write_rule
from bayesdec_gui.io.rules.language import Branches, Language
from bayesdec_gui.io.rules.spellings import Spellings

_OUTCOME_FUNCTION = '''def _outcome(value, spellings):
    """Return the outcome that a value spells, None if it is missing, or else its own text."""
    if value is None or str(value) in spellings.values():
        return None if value is None else str(value)
    return spellings.get(" ".join(str(value).split()).casefold(), str(value))

'''
_NUMBER_FUNCTION = '''def _number(value):
    """Return a value as a float, or None if it is missing."""
    text = str(value).strip().casefold()
    if text in _NO_NUMBER:
        return None
    number = float({"true": 1, "false": 0}.get(text, text))
    return None if number in _NO_NUMBER else number

'''

_IMPORTS = """from bisect import bisect as _bisect
from builtins import abs as _abs, max as _max, min as _min
from math import exp as _exp, floor as _floor, lgamma as _lgamma, log as _log, pow as _pow
"""
_NORMAL_FUNCTION = '''def _log_normal(values, mean, covariance):
    """Return a normal's log density over the values that are there, less a constant, by Cholesky's factorisation."""
    axes, factor, scores, total = [i for i, x in enumerate(values) if x is not None], [], [], 0.0
    for i in axes:
        row = []
        for j, earlier in zip(axes, factor):
            row.append((covariance[i][j] - sum(a * b for a, b in zip(row, earlier))) / earlier[-1])
        row.append((covariance[i][i] - sum(a * a for a in row)) ** 0.5)
        factor.append(row)
        scores.append((values[i] - mean[i] - sum(a * z for a, z in zip(row, scores))) / row[-1])
        total -= scores[-1] * scores[-1] / 2 + _log(row[-1])
    return total

'''


def _opening(features: Sequence[Variable], spellings: Spellings, helpers: Sequence[str] = ()) -> list[str]:
    """Return the lines of a module up to where its `decide` has read each value, or made it None if it is missing."""
    names = _argument_names(features)
    constants, readings = [f"FEATURES = {tuple(each.name for each in features)!r}"], []
    for position, (name, each) in enumerate(zip(names, features, strict=True), start=1):
        if each.outcomes:
            meanings = {text: outcome for outcome, texts in spellings.of_outcomes(each).items() for text in texts}
            # An outcome that differs from another only in case is matched exactly, by being among the values.
            # The space makes a key that no trimmed text can match.
            meanings |= {f" {outcome}": outcome for outcome in each.outcomes if outcome not in meanings.values()}
            constants.append(f"_SPELLINGS_{position} = {meanings | dict.fromkeys(spellings.missing(each))!r}")
            readings.append(f"    {name} = _outcome({name}, _SPELLINGS_{position})")
        else:
            constants.append(f"_NO_NUMBER = {(*spellings.missing(each), *spellings.missing_numbers)!r}")
            readings.append(f"    {name} = _number({name})")
    return [
        "\n".join(dict.fromkeys(constants)) + "\n\n",
        *([_OUTCOME_FUNCTION] if any(each.outcomes for each in features) else []),
        *([_NUMBER_FUNCTION] if not all(each.outcomes for each in features) else []),
        *helpers,
        f"def decide({', '.join(f'{name}=None' for name in names)}):",
        '    """Return the action for one case, given the values of FEATURES. None, NaN and NA are missing."""',
        *readings,
    ]


def python_function(features: Sequence[Variable], rule: list[Clause], spellings: Spellings) -> str:
    """Return the source of a module whose `decide` gives the action for one case, by a list of conditions."""
    names, lines = _argument_names(features), _opening(features, spellings)
    for clause in rule:
        tests = [test for each in zip(names, features, clause.conditions, strict=True) for test in _tests(*each)]
        lines.append(f"    if {' and '.join(tests) or 'True'}:\n        return {clause.action!r}")
    return "\n".join([*lines, "    return None\n"])


def python_arithmetic(features: Sequence[Variable], rule: Rule, spellings: Spellings, if_unobserved: str | None) -> str:
    """Return the source of a module whose `decide` gives the action for one case, by working out the risks."""
    code = _Python(dict(zip(features, _argument_names(features), strict=True)))
    choice = write_rule(code, rule, features, if_unobserved)
    returns = [f"    if {condition}:\n        return {action!r}" for condition, action in choice.branches]
    opening = _opening(features, spellings, [_NORMAL_FUNCTION] if code.has_normals else [])
    return "\n".join([_IMPORTS, *opening, *code.lines, *returns, f"    return {choice.otherwise!r}\n"])


class _Python(Language):
    """Writes the body of a function. Its own names start with an underscore, which no argument's name does."""

    nothing = "None"

    def __init__(self, arguments: Mapping[Variable, str]) -> None:
        self._arguments, self._uses = arguments, Counter[str]()
        self.lines: list[str] = []
        self.has_normals = False

    def read(self, variable: Variable) -> str:
        name = self._arguments[variable]
        if variable.outcomes:
            positions = {None: None} | {outcome: i for i, outcome in enumerate(variable.outcomes)}
            return self.let("outcome", f"{positions!r}.get({name}, {len(variable.outcomes)})")
        self.lines.append(f"    {name} = {name} and _max({-LARGEST!r}, _min({name}, {LARGEST!r}))")
        return name

    def let(self, name: str, expression: str) -> str:
        self._uses[name] += 1
        self.lines.append(f"    _{name}_{self._uses[name]} = {expression}")
        return f"_{name}_{self._uses[name]}"

    def give_no_action_if(self, condition: str) -> None:
        self.lines.append(f"    if {condition}:\n        return None")

    def number(self, value: float) -> str:
        return f"({float(value)!r})" if value < 0 else repr(float(value) + 0.0)

    def call(self, function: str, *arguments: str) -> str:
        if function in ("min", "max") and len(arguments) == 1:
            return arguments[0]
        return f"_{function}({', '.join(arguments)})"

    def is_missing(self, value: str) -> str:
        return f"{value} is None"

    def equal(self, left: str, right: str) -> str:
        return f"{left} == {right}"

    def case(self, branches: Branches, otherwise: str) -> str:
        return f"({''.join(f'{value} if {condition} else ' for condition, value in branches)}{otherwise})"

    def by_step(self, x: str, edges: Sequence[float], values: Sequence[str]) -> str:
        return f"[{', '.join(values)}][_bisect({list(edges)!r}, {x})]"

    def log_normal_with_gaps(self, values: Sequence[str], normal: MultivariateNormal) -> str:
        self.has_normals = True
        return f"_log_normal([{', '.join(values)}], {normal.mean!r}, {normal.covariance!r})"


def _tests(name: str, feature: Variable, condition: Condition) -> list[str]:
    """Return the expressions that all hold when the feature, whose argument is `name`, meets the condition."""
    if condition is None:
        return [f"{name} is None"]
    if isinstance(condition, str):
        return [f"{name} == {condition!r}"]
    comparisons = [f"{name} {operator} {exact_text(end)}" for operator, end in condition.bounds.items()]
    return [f"{name} is not None", *comparisons, *([f"{name} % 1 == 0"] if feature.counts else [])]


def _argument_names(features: Sequence[Variable]) -> list[str]:
    """Return a Python identifier for each feature: from its name if all such are valid and distinct, else x1, x2…"""
    names = [re.sub(r"[^A-Za-z0-9]+", "_", each.name).strip("_") for each in features]
    are_valid = all(name.isidentifier() and not keyword.iskeyword(name) for name in names)
    return names if are_valid and len(set(names)) == len(names) else [f"x{i + 1}" for i in range(len(names))]
