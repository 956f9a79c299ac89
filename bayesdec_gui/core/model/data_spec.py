"""Where a scenario's data are, how to read them, and how its likelihoods were fitted to them."""

from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

import msgspec

from bayesdec_gui.core.model.learning_setup import SEEDS, STEPS, USUAL_STEPS, Estimator, Prior
from bayesdec_gui.core.model.likelihoods.families import FAMILIES
from bayesdec_gui.core.util import checks
from bayesdec_gui.core.util.arrays import SEED
from bayesdec_gui.core.util.checks import ScenarioError

ModelName = Literal["qda", "lda", "naive", "logistic"]
Divisor = Literal["n", "n-1"]
_COMPONENTS = checks.Domain("a whole number from 2 to 12", 2, 12, whole=True)


class TableSpec(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table in a file, or pasted as `text`. Whatever is left unsaid is worked out from the table."""

    path: str = ""
    text: str = ""
    sheet: str | None = None
    encoding: str | None = None
    separator: Literal[",", ";", "\t", "|"] | None = None
    decimal: Literal[".", ","] | None = None
    header: Annotated[int, msgspec.Meta(ge=0)] | None = None
    """The row of column names, counting from 1; or 0 if there is none."""
    missing: tuple[str, ...] | None = None
    """The texts that stand for a missing value, besides an empty cell."""

    @property
    def is_in_memory(self) -> bool:
        """Whether the rows were handed over as arrays, so that there is nothing to read them from again."""
        return not (self.path or self.text)

    @property
    def file_name(self) -> str:
        return PurePath(self.path).name


READING = ("sheet", "encoding", "separator", "decimal", "header", "missing")


def takes_a_prior(model: ModelName, family: str) -> bool:
    return model == "logistic" or (model == "naive" and family in ("normal", "poisson"))


class FitOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    model: ModelName = "qda"
    family: str = "normal"
    components: int = 2
    divisor: Divisor = "n"
    shrinkage: float = 0.0
    estimate: Estimator = "ml"
    prior: Prior | None = None
    width: float = 1.0
    seed: int = SEED
    steps: int = USUAL_STEPS

    def __post_init__(self) -> None:
        self._check_estimator()
        checks.PROBABILITY.check(self.shrinkage, "the shrinkage")
        _COMPONENTS.check(self.components, "the number of components")
        if self.family not in FAMILIES:
            raise ScenarioError(f"“{self.family}” is not a family; choose from {', '.join(FAMILIES)}")
        if self.family != "normal" and self.model != "naive":
            raise ScenarioError(f"a {self.family} needs the naive model, not {self.model}")
        if self.family != "normal" and self.divisor != "n":
            raise ScenarioError(f"the divisor is for normal classes; a {self.family} is fitted by maximum likelihood")
        if self.family != "mixture" and self.components != 2:
            raise ScenarioError("only the family “mixture” has components")

    def _check_estimator(self) -> None:
        checks.POSITIVE.check(self.width, "the prior's width")
        SEEDS.check(self.seed, "the seed")
        STEPS.check(self.steps, "the number of steps")
        if self.estimate == "ml" and (self.prior is not None or self.width != 1):
            raise ScenarioError("maximum likelihood has no prior; choose the estimate map or predictive")
        if self.model != "logistic" and self.width != 1:
            raise ScenarioError("only the prior of the logistic model has a width")
        if (self.estimate != "ml" or self.model == "logistic") and (self.shrinkage or self.divisor != "n"):
            raise ScenarioError("shrinkage and the divisor are for maximum-likelihood class models")
        if self.estimate != "ml" and not takes_a_prior(self.model, self.family):
            raise ScenarioError(
                f"the estimate {self.estimate} needs the logistic model, or naive normal or poisson classes"
            )


class DataSpec(TableSpec, frozen=True, kw_only=True):
    """`labels` go with the scenario's classes in order, and `columns` with the variables called `names`."""

    label: str
    labels: tuple[str, ...]
    ignored: tuple[str, ...] = ()
    """The labels of classes that were removed."""
    columns: tuple[str, ...]
    names: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    fit: FitOptions | None = None
    fitted_to: str = ""
    """The end of the path of the file that chose the rule: its name, unless another has that name too."""
    remarks: str = ""
    """What the fit added to the scenario's notes."""

    def __post_init__(self) -> None:
        checks.check_names(self.labels, "labels")
        checks.check_count(self.names or self.columns, self.columns, "names", "column")

    @property
    def chose_the_rule(self) -> bool:
        ending = PurePath(self.fitted_to).parts
        return PurePath(self.path).parts[-len(ending) :] == ending

    def moved_to(self, path: str, is_another_file: bool) -> Self:
        """How a file was read carries over only to one of the same name."""
        if PurePath(path).name != self.file_name:
            return self.changed(path=path, text="", **dict.fromkeys(set(READING) - {"missing"}))
        moved, old = self.changed(path=path), PurePath(self.path).parts
        endings = (moved.changed(fitted_to="/".join(old[-n:])) for n in range(2, len(old)))
        if is_another_file and self.chose_the_rule:
            return next((each for each in endings if not each.chose_the_rule), moved)
        return moved

    @property
    def table_spec(self) -> TableSpec:
        return TableSpec(**{name: getattr(self, name) for name in TableSpec.__struct_fields__})

    @property
    def column_of(self) -> dict[str, str]:
        return dict(zip(self.names or self.columns, self.columns, strict=True))

    def changed(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)

    def for_labels(self, labels: tuple[str, ...]) -> Self:
        """Return the spec for another list of classes. The rows of a class that was removed are ignored from now on."""
        removed = tuple(label for label in self.labels if label not in labels)
        return self.changed(labels=labels, ignored=self.ignored + removed)
