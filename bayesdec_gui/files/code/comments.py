"""Writes the comment that states in plain terms a rule whose code is arithmetic."""

import textwrap

from bayesdec_gui.display.by_value import by_value_blocks
from bayesdec_gui.display.counts import rule_sentence
from bayesdec_gui.display.document import Block, ColouredName, Paragraph, as_text
from bayesdec_gui.display.overruling import prices_text
from bayesdec_gui.model.likelihoods.features import Regression
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.rules.by_value import rules_by_value, rules_in_each_setting
from bayesdec_gui.rules.rule import Rule

_WIDTH = 116
_PLAIN_SIGNS = str.maketrans({"“": '"', "”": '"', "−": "-", "∞": "inf"})  # some databases' clients take only ASCII


def comment_lines(rule: Rule) -> list[str]:
    """Return the lines that give the rule's cuts at several values of its losses, and its limits' prices, if any."""
    actions = [ColouredName(name, a) for a, name in enumerate(rule.policy.actions)]
    # A classifier is for its positive class, which in a regression is the second.
    classifiers = (each for each in rule.model.features if isinstance(each, Scores | Regression))
    positive = next((each.positive if isinstance(each, Scores) else 1 for each in classifiers), 0)
    blocks: list[Block] = [
        block
        for table in rules_in_each_setting(rule, positive) or rules_by_value(rule, positive, {})
        for block in by_value_blocks(table, actions)
    ]
    if sentence := rule_sentence(rule.policy, rule.policy.actions):
        blocks.insert(0, Paragraph(sentence))
    if rule.overruling is not None and (prices := prices_text(rule.overruling)):
        blocks.append(Paragraph(prices))
    lines: list[str] = []
    for block in blocks:
        text = as_text([block]).translate(_PLAIN_SIGNS)
        # Either way, a line break in a name cannot end the comment.
        lines += textwrap.wrap(" ".join(text.split()), _WIDTH) if isinstance(block, Paragraph) else text.splitlines()
    return lines
