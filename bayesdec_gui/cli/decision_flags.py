"""Defines and reads the flags with which `fit` and `scores` take priors, losses and limits."""

import argparse
import re
from typing import Any, get_args

from bayesdec_gui.model.formulas import Entry, typed_number
from bayesdec_gui.model.rule_options import Rate, typed_count
from bayesdec_gui.model.uncertain_text import parse_constant
from bayesdec_gui.util.cells import split_cells
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.numerals import is_number, parse_number

_LIMIT = re.compile(r"(?P<on>[\w -]+?)(?::(?P<of>.+?))?<?=(?P<rate>[^=@]+)(?:@(?P<confidence>[^=@]+))?")
_IN_EACH = re.compile(r"(?P<limit>.*=[^=]*?)\s+in[ _-]each\s+(?P<column>.+?)(?P<confidence>\s*@\s*(?:none|[\d.]+%?))?")
_LIMIT_EXAMPLES = "misses:fraud=10%@95%, false_positives:fraud=3%, action:check=5% or errors_among_decided=2%"


def add_decision_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags to a command's parser."""
    flags = parser.add_argument_group("the decision, where it is not the data's priors and zero-one loss")
    flags.add_argument("--priors", metavar="CLASS=P,...", help="any classes that are left out share the rest")
    flags.add_argument("--actions", metavar="A,B", help="default: one for each class")
    row_help = "one row of the table, with a number or a formula for each action; repeat it for each class"
    flags.add_argument("--loss", action="append", metavar="CLASS=L1,L2", help=row_help)
    flags.add_argument("--utility", action="append", metavar="CLASS=U1,U2", help="the same, for what is gained")
    reject_help = "add the action 'reject', which leaves a case undecided at this loss: a number or a formula"
    flags.add_argument("--reject", metavar="COST", help=reject_help)
    constant_help = (
        "a name for formulas, as a number or a range such as '20 to 80'; may be repeated. "
        "Any other name in them is a column of DATA"
    )
    flags.add_argument("--constant", action="append", metavar="NAME=VALUE", help=constant_help)
    limit_help = (
        f"such as {_LIMIT_EXAMPLES}. It holds on new cases with 90% confidence, or with that after @; "
        "@none meets it only on DATA. End it with ' in each COLUMN' to hold it in every group. "
        "A whole number on an action is a count, as in 'action:check=50 in each day'. May be repeated"
    ).replace("%", "%%")
    flags.add_argument("--limit", action="append", metavar="ON:OF=RATE", help=limit_help)


def decision_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the flags that were given as keyword arguments for `fit` or `scores`."""
    options: dict[str, Any] = {}
    if args.priors is not None:
        options["priors"] = stated_priors(args.priors)
    if args.actions is not None:
        options["actions"] = _split(args.actions)
    for key in ("loss", "utility"):
        if rows := getattr(args, key):
            options[key] = {name: _entries(text) for name, text in _by_name(rows, f"--{key}").items()}
    if args.reject is not None:
        options["reject"], *others = _entries(args.reject)
        if others:
            raise ScenarioError(f"--reject takes one number or formula for all classes, not “{args.reject}”")
    if args.constant:
        options["constants"] = {name: _constant(text) for name, text in _by_name(args.constant, "--constant").items()}
    if args.limit:
        options["limits"] = list(map(_limit, args.limit))
    if getattr(args, "cuts", None) is not None:
        options["cuts"] = [_number(each, "--cuts") for each in _split(args.cuts) or [""]]
    return options


def stated_priors(text: str) -> dict[str, float]:
    """Return the prior of each class that `--priors` names."""
    return _numbers_by_name(_split(text), "--priors")


def _split(text: str) -> list[str]:
    return [each.strip() for each in next(split_cells(text, ","), [])]


def _by_name(items: list[str], flag: str) -> dict[str, str]:
    """Split each NAME=VALUE at its last equals sign, since a class may be called "<=50K"."""
    values = {}
    for item in items:
        name, _, value = map(str.strip, item.rpartition("="))
        if not name:
            raise ScenarioError(f"{flag} takes a name, an equals sign and a value, not “{item}”")
        if name in values:
            raise ScenarioError(f"{flag} gives “{name}” twice")
        values[name] = value
    return values


def _numbers_by_name(items: list[str], flag: str) -> dict[str, float]:
    return {name: _number(text, flag) for name, text in _by_name(items, flag).items()}


def _number(text: str, flag: str) -> float:
    try:
        return typed_number(text)
    except ScenarioError as error:
        raise ScenarioError(f"{flag}: {error}") from None


def _constant(text: str) -> object:
    try:
        return parse_constant(text)
    except ScenarioError as error:
        raise ScenarioError(f"--constant: {error}") from None


def _entries(text: str) -> list[Entry]:
    """Split a row of the table at each comma that is not inside brackets."""
    cells, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth == 0:
            cells.append("")
        else:
            cells[-1] += character
    return [parse_number(cell) if is_number(cell) else cell.strip() for cell in cells]


def _limit(text: str) -> dict[str, Any]:
    grouped = _IN_EACH.fullmatch(text.strip())
    match = _LIMIT.fullmatch(grouped["limit"] + (grouped["confidence"] or "") if grouped else text.strip())
    if match is None or (on := re.sub("[ -]", "_", match["on"].strip())) not in get_args(Rate):
        raise ScenarioError(f"--limit takes the form {_LIMIT_EXAMPLES}, not “{text}”")
    stated = match["confidence"]
    has_none = stated is not None and stated.strip().casefold() == "none"
    confidence = None if stated is None or has_none else _number(stated, "--limit")
    count = typed_count(match["rate"]) if on == "action" else None
    rate = _number(match["rate"], "--limit") if count is None else None
    for value in (rate or 0, confidence or 0):
        if value > 1:
            raise ScenarioError(
                f"--limit “{text}” has {value:g} where a share belongs; write {value:g}% if you mean that"
            )
    of = match["of"] and match["of"].strip()
    limit = {"on": on, "of": of, "rate": rate, "count": count, "confidence": "none" if has_none else confidence}
    return limit | {"in_each": grouped and grouped["column"]}
