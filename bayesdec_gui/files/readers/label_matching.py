"""Matches the labels in a second table to a scenario's classes, and suggests a match where they are spelt otherwise."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, Self

from bayesdec_gui.data.labelled_rows import NO_LABEL_YET
from bayesdec_gui.files.readers.labels import natural_order
from bayesdec_gui.files.readers.roles import likely_positive
from bayesdec_gui.model.data_spec import DataSpec
from bayesdec_gui.model.scenario import Scenario, stated_positive, table_of_rule
from bayesdec_gui.util.cells import clean_label, find_label, label_key, split_cells
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.words import join_words

_MOST_NAMED = 12
_LEAST_LIKENESS = 0.7
_WHOLE = re.compile(r"-?\d+")
_NO = re.compile(r"0|-1|no?|f(alse)?|neg(ative)?|-|absent|control")
_YES = re.compile(r"\+?1|y(es)?|t(rue)?|pos(itive)?|\+|present|case")
_NEGATION = re.compile(r"no[nt]?|un|ab?|i[nlmr]|dis|without")


@dataclass(frozen=True, eq=False)
class LabelMatcher:
    """Says which class a label means: as the user has matched it, as in the training table, or by the class's name."""

    classes: tuple[str, ...]
    table: DataSpec | None
    """What the training table's columns and labels mean, if there was one."""
    positive: int | None
    given: Mapping[str, int] = field(default_factory=dict)
    """The class, or NO_LABEL_YET, of each label that the user has matched."""

    @classmethod
    def of(cls, scenario: Scenario, labels: Mapping[Any, Any] | str | None = None) -> Self:
        """Make the matcher for a scenario. `labels` gives a class for each label, as a dict or as "THEIRS=OURS,…".

        An empty class, or None, means that the class is not known. Raises ScenarioError if one is not a class.
        """
        plain = cls(scenario.classes, table_of_rule(scenario), stated_positive(scenario))
        if isinstance(labels, str):
            pairs = [plain._split(entry) for row in split_cells(labels, ",") for entry in row if entry]
        elif labels is None or isinstance(labels, Mapping):
            pairs = [(clean_label(a), "" if b is None else clean_label(b)) for a, b in (labels or {}).items()]
        else:
            raise ScenarioError(f"labels must be a dict from each label to its class, not {type(labels).__name__}")
        given: dict[str, int] = {}
        for theirs, ours in pairs:
            if (k := plain.class_of(ours) if ours else NO_LABEL_YET) is None:
                raise ScenarioError(
                    f"“{theirs}” is matched to “{ours}”, which is not one of {plain.listing}; "
                    "the file's label comes first, and then the class (labels=)"
                )
            spelling = next((each for each in given if label_key(each) == label_key(theirs)), theirs)
            if given.setdefault(spelling, k) != k:
                raise ScenarioError(f"“{theirs}” is matched to two classes (labels=)")
        return replace(plain, given=given)

    def _split(self, entry: str) -> tuple[str, str]:
        """Part "THEIRS=OURS" at the sign that has a class after it, since a label such as <=50K has one too."""
        splits = [(entry[: sign.start()].strip(), entry[sign.end() :].strip()) for sign in re.finditer("=", entry)]
        if not (splits := [each for each in splits if each[0]]):
            raise ScenarioError(
                f"write “{entry}” as the file's label, = and its class, such as 1={self.labels[-1]} (labels=)"
            )
        return next((each for each in splits if self.class_of(each[1]) is not None), splits[-1])

    @property
    def labels(self) -> tuple[str, ...]:
        """The label of each class in the training table, or else its name."""
        return self.classes if self.table is None else self.table.labels

    @property
    def listing(self) -> str:
        """The first few classes, for a message."""
        return ", ".join(f"“{name}”" for name in self.labels[:_MOST_NAMED])

    def class_of(self, value: object, code: float | None = None) -> int | None:
        """Return the position of a cell's class, NO_LABEL_YET if the user says none, or None if it is unknown.

        `code` is the number behind a value label, by which the user may have matched it too.
        """
        for spelling in (value, code) if self.given else ():
            if spelling is not None and (j := find_label(spelling, list(self.given))) is not None:
                return list(self.given.values())[j]
        k = self._named(value)
        return self._earlier_matches.get(label_key(value)) if k is None else k

    def _named(self, value: object) -> int | None:
        by_label = find_label(value, self.labels)
        return find_label(value, self.classes) if by_label is None else by_label

    @cached_property
    def _earlier_matches(self) -> dict[str, int | None]:
        """The training table's matches. None count if one gave a label another meaning, as 1=0 and 2=1 do."""
        matches = () if self.table is None else self.table.matches
        found = {label_key(text): self._named(label) if label else NO_LABEL_YET for text, label in matches}
        return found if all(self._named(text) in (None, k) for text, k in found.items()) else {}

    def suggestion(self, texts: Sequence[str]) -> dict[str, int | None]:
        """Return the likeliest class for each of a column's labels, or None where nothing speaks for one.

        It is only for the user to confirm: nothing in a file shows which of 0 and 1 is which class.
        """
        found = {text: self.class_of(text) for text in natural_order(texts)}
        if None not in found.values():
            return found
        if not self.given and len(found) == len(self.labels) and all(map(_WHOLE.fullmatch, (*found, *self.labels))):
            return dict(zip(found, map(self.labels.index, natural_order(self.labels)), strict=True))  # 1, 2 for 0, 1
        found = {text: self._alike(text) if k is None else k for text, k in found.items()}
        if len(self.classes) == 2 and not any(map(_is_a_code_above_one, found)):  # beside 2, 1 may be yes or no
            found = {text: self._by_yes_or_no(text) if k is None else k for text, k in found.items()}
        open_labels = [text for text, k in found.items() if k is None]
        free_classes = set(range(len(self.classes))) - set(found.values())
        if len(open_labels) == len(free_classes) == 1 and len(found) == len(self.classes):
            found[open_labels[0]] = free_classes.pop()
        return found

    def _alike(self, text: str) -> int | None:
        """Return the one class whose label or name is most like this text, if any is much like it."""
        scores = [max(_likeness(text, each) for each in pair) for pair in zip(self.labels, self.classes, strict=True)]
        best = max(scores)
        return scores.index(best) if best >= _LEAST_LIKENESS and scores.count(best) == 1 else None

    def _by_yes_or_no(self, text: str) -> int | None:
        """Return the positive one of two classes for a label such as 1 or "yes", and the other for 0 or "no"."""
        positive = self.positive
        if positive is None:
            positive = self.labels.index(likely_positive(dict.fromkeys(self.labels, 1)) or "")
        return positive if _YES.fullmatch(text.casefold()) else 1 - positive if _NO.fullmatch(text.casefold()) else None

    def refusal(self, problem: str, texts: Sequence[str]) -> ScenarioError:
        """Return the error for an unknown label, with the match to type. `texts` are its column's labels."""
        suggested = self.suggestion(texts)
        problem += f", which is not one of {self.listing}"
        changed = {label: k for label, k in suggested.items() if k is None or k != self.class_of(label)}
        entries = [
            f"{label}={'CLASS' if k is None else '' if k == NO_LABEL_YET else self.labels[k]}"
            for label, k in suggested.items()
            if label in changed or find_label(label, list(self.given)) is not None
        ]
        quoted = ['"' + each.replace('"', '""') + '"' if re.search('[,"]', each) else each for each in entries]
        cure = f"(labels={','.join(quoted[:_MOST_NAMED])!r})"
        if None in changed.values():
            others = "correct it, or list it as a missing value (missing=)"
            return ScenarioError(f"{problem}; say which class it is {cure}, {others}")
        meanings = [f"“{label}” means “{self.labels[k or 0]}”" for label, k in changed.items()]
        return ScenarioError(f"{problem}. If {join_words(meanings[:_MOST_NAMED])}, say so {cure}")


def _is_a_code_above_one(text: str) -> bool:
    return text.isdecimal() and int(text) > 1


def _likeness(text: str, name: str) -> float:
    """Return how alike two labels are, from 0 to 1. A short form counts as much alike, but an opposite does not."""
    short, long = sorted((text.casefold(), name.casefold()), key=len)
    short_letters, long_letters = (re.sub(r"[\W_]+", "", each) for each in (short, long))
    is_opposite = _NEGATION.fullmatch(long_letters.removesuffix(short_letters)) and long_letters.endswith(short_letters)
    if is_opposite or re.findall(r"\d+", short) != re.findall(r"\d+", long):
        return 0.0
    ratio = SequenceMatcher(None, short, long).ratio()
    return max(ratio, _LEAST_LIKENESS) if short_letters and long_letters.startswith(short_letters) else ratio
