"""Where a scenario's data are, how to read them, and how its likelihoods were fitted to them."""

import re
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

import msgspec

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.data.gaps import rows_despite_gaps
from bayesdec_gui.data.labelled_rows import DateOrder
from bayesdec_gui.model.coding import Coding
from bayesdec_gui.model.learning_setup import DEFAULT_STEPS, SEEDS, STEPS, Estimator, Prior
from bayesdec_gui.model.likelihoods.families import FITTED_FAMILIES
from bayesdec_gui.util import checks
from bayesdec_gui.util.arrays import SEED
from bayesdec_gui.util.checks import ScenarioError

ModelName = Literal["auto", "qda", "lda", "naive", "logistic"]
FittedModel = Literal[ModelName, "covariates"]
Divisor = Literal["n", "n-1"]
WeightKind = Literal["counts", "sampling"]
RowsCounted = Literal["all", "complete", "fitted"]
"""Every row; those with a label and every value; or those that the model is fitted to."""
_COMPONENTS = checks.Domain("a whole number from 2 to 12", 2, 12, whole=True)


class TableSpec(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Says where a table is, in a file or pasted as `text`, and how to read it.

    An option that is None is detected from the table.
    """

    path: str = ""
    text: str = ""
    sheet: str | None = None
    """The name of the sheet, if the file is a workbook."""
    encoding: str | None = None
    separator: Literal[",", ";", "\t", "|", " "] | None = None
    """The mark between cells. A space stands for any run of spaces or tabs, and for aligned columns."""
    decimal: Literal[".", ","] | None = None
    header: Annotated[int, msgspec.Meta(ge=0)] | None = None
    """The row of column names, counting from 1; or 0 if there is none."""
    missing: tuple[str, ...] | None = None
    """The texts that stand for a missing value, besides an empty cell."""
    dates: DateOrder | None = None
    """The order of the day, the month and the year in a date such as 26/03/05."""
    order: tuple[tuple[str, ...], ...] | None = None
    """Lists of ratings, each from the lowest. A fit reads a column that holds one list's ratings as numbers."""
    codings: tuple[Coding, ...] = ()
    """How the columns that are not plain numbers or names are read. A fit finds these, and nothing else does."""
    keeps_quotes: bool = False
    """Whether single quotation marks round a cell are part of its text."""
    matches: tuple[tuple[str, str], ...] = ()
    """Each text in the column of true classes that stands for another label, with that label, or "" for none."""

    def coding(self, column: str) -> Coding:
        """Return the coding of a column, which is a plain one unless it has its own."""
        return next((each for each in self.codings if each.column == column), Coding(column))

    @property
    def is_in_memory(self) -> bool:
        """Whether the rows were handed over as arrays, so that there is nothing to read them from again."""
        return not (self.path or self.text)

    @property
    def file_name(self) -> str:
        """The last part of the path, or "" if the table is not in a file."""
        return PurePath(self.path).name


READING_OPTIONS = ("sheet", "encoding", "separator", "decimal", "header", "missing", "dates")
"""The fields of `TableSpec` that say how to read a table, and not where it is."""


def takes_a_prior(model: FittedModel, family: str) -> bool:
    """Return whether this model and family can be fitted with a prior, by MAP or the posterior predictive."""
    return model == "logistic" or (model == "naive" and family in ("normal", "poisson"))


class FitOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Holds the choices with which likelihoods are fitted to data. A contradiction raises ScenarioError."""

    model: FittedModel = "qda"
    """Quadratic or linear discriminant analysis, naive Bayes, or logistic regression.

    "auto" is whichever regularised model predicts best in cross-validation, and is chosen afresh at each fit.
    "covariates" calibrates the first column, which is a score, together with the others.
    """
    family: str = "normal"
    """For naive Bayes, the family of distributions that is fitted to each number."""
    components: int = 2
    """The number of normals, if the family is "mixture"."""
    divisor: Divisor = "n"
    """What a sum of squares is divided by: n for maximum likelihood, or n − 1 for the unbiased variance."""
    shrinkage: float = 0.0
    """How far, from 0 to 1, each covariance is moved towards the pooled variances. It smooths tables too."""
    estimate: Estimator = "ml"
    """Maximum likelihood, maximum a posteriori, or the posterior predictive."""
    prior: Prior | None = None
    """The prior on the parameters, or None for the model's default."""
    width: float = 1.0
    """The standard deviation of the prior on a logistic model's weights."""
    seed: int = SEED
    """The seed of the MCMC sampler that a logistic model's posterior predictive needs."""
    steps: int = DEFAULT_STEPS
    """The number of steps that the sampler takes."""
    complete_rows: bool = False
    """Whether to leave out each row that has a missing value, rather than fit from every value that is there."""
    log: tuple[str, ...] = ()
    """The columns that enter a logistic model as their logarithms."""

    @property
    def has_covariates(self) -> bool:
        """Whether the first column is a score, and the others are its covariates."""
        return self.model == "covariates"

    @property
    def needs_complete_rows(self) -> bool:
        """Whether rows with a missing value are left out, by choice or because the model cannot use them."""
        return self.complete_rows or self.model == "logistic"

    @property
    def is_sampled(self) -> bool:
        """Whether the fit draws its weights by MCMC, as a posterior predictive logistic regression does."""
        return self.model == "logistic" and self.estimate == "predictive"

    def __post_init__(self) -> None:
        self._check_estimator()
        checks.PROBABILITY.check(self.shrinkage, "the shrinkage")
        _COMPONENTS.check(self.components, "the number of components")
        if self.family not in FITTED_FAMILIES:
            raise ScenarioError(
                f"“{self.family}” is not a family that can be fitted; choose from {', '.join(FITTED_FAMILIES)}"
            )
        if self.log and self.model != "logistic":
            raise ScenarioError("a logarithm (log=) needs logistic regression (model=)")
        if self.model == "auto" and (self.shrinkage or self.divisor != "n"):
            raise ScenarioError("the model auto chooses its own shrinkage; to set that or the divisor, name another")
        if self.has_covariates and (self.shrinkage or self.divisor != "n"):
            raise ScenarioError("a score with covariates has no shrinkage or divisor to set")
        if self.family != "normal" and self.model != "naive":
            raise ScenarioError(f"a {self.family} needs the naive model, not {self.model}")
        if self.family != "normal" and self.divisor != "n":
            raise ScenarioError(f"the divisor is for normal classes; a {self.family} is fitted by maximum likelihood")
        if self.family != "mixture" and self.components != 2:
            raise ScenarioError("only the family “mixture” has components")

    def _check_estimator(self) -> None:
        """Raise ScenarioError unless the estimate, its prior and the sampler's settings suit the model."""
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
    """Describes a scenario's labelled table: where it is, what its columns mean, and how it was fitted."""

    label: str
    """The name of the column of true classes."""
    weight: str | None = None
    """The name of the column that says how many cases each row stands for, if there is one."""
    sampled: bool = False
    """Whether the weights only undo a sampling scheme, so that they narrow no interval."""
    case: str | None = None
    """The column that says which rows are the same patient or customer; or "", if the user said that none does."""
    rows: RowsCounted = "all"
    """Which rows the mix of classes, the figures and the limits are on."""
    labels: tuple[str, ...]
    """The value in that column for each of the scenario's classes, in order."""
    ignored: tuple[str, ...] = ()
    """The labels of classes that were removed. Their rows are left out."""
    columns: tuple[str, ...]
    """The names of the columns that are used as evidence."""
    names: tuple[str, ...] = ()
    """The scenario's variable for each of `columns`, or empty if they have the same names."""
    categories: tuple[str, ...] = ()
    """Those of `columns` that hold categories, and not numbers."""
    fit: FitOptions | None = None
    """The options with which class models were fitted, or None if none were."""
    fitted_to: str = ""
    """The name of the file that the model was fitted to, then "#" and the fingerprint of its rows.

    A scenario that was written by hand or by release 1 has no fingerprint, and may have folders before the name.
    """
    remarks: str = ""
    """The text that the fit added to the scenario's notes, which a refit replaces."""

    def __post_init__(self) -> None:
        checks.check_names(self.labels, "labels")
        checks.check_count(self.names or self.columns, self.columns, "names", "column")

    @property
    def fingerprint(self) -> str | None:
        """The fingerprint of the rows that the model was fitted to, if it was recorded."""
        match = re.search(r"#([0-9a-f]{16})$", self.fitted_to)
        return match[1] if match else None

    @property
    def names_the_fitted_file(self) -> bool:
        """Whether the path ends in the name of the file that the model was fitted to, or there is neither."""
        ending = PurePath(self.fitted_to.rpartition("#")[0] if self.fingerprint else self.fitted_to).parts
        return PurePath(self.path).parts[-len(ending) :] == ending

    def fitted_on(self, rows: Dataset) -> Self:
        """Return the spec with a record that the model was fitted to these rows of its table."""
        return self.changed(fitted_to=f"{self.file_name}#{rows.fingerprint}")

    def usable_rows(self, rows: Dataset) -> Dataset:
        """Return those of the table's rows that count, with the model's classes in order.

        Raises ScenarioError if there are none, or if a row has an unknown label.
        """
        kept = rows_despite_gaps(rows, self.fits_complete_rows, keep_gaps=self.rows == "all")
        return kept.without_classes(self.ignored).with_classes(self.labels)

    @property
    def has_covariates(self) -> bool:
        """Whether the first column is a score that was calibrated together with the others."""
        return self.fit is not None and self.fit.has_covariates

    @property
    def holds_scores(self) -> bool:
        """Whether the evidence is a classifier's scores, with any covariates, and not measurements."""
        return self.fit is None or self.fit.has_covariates

    @property
    def fits_complete_rows(self) -> bool:
        """Whether the calibration or the fit takes only the rows that have every value."""
        # A fit with no fingerprint is from release 1, which took no others.
        return self.fit is None or self.fit.needs_complete_rows or self.fingerprint is None

    def moved_to(self, path: str) -> Self:
        """Return the spec pointed at a new path.

        If the file's name changes, the reading options other than `missing` are reset, to be detected again.
        """
        if PurePath(path).name == self.file_name:
            return self.changed(path=path, matches=())
        return self.changed(path=path, text="", matches=(), **dict.fromkeys(set(READING_OPTIONS) - {"missing"}))

    def without_place(self) -> Self:
        """Return only what the columns and their codes mean, with no path, pasted rows or remarks on them."""
        return self.changed(path="", text="", remarks="", **dict.fromkeys(set(READING_OPTIONS) - {"missing"}))

    @property
    def table_spec(self) -> TableSpec:
        """The fields that say where the table is and how to read it, without the rest."""
        return TableSpec(**{name: getattr(self, name) for name in TableSpec.__struct_fields__})

    @property
    def column_of(self) -> dict[str, str]:
        """The name of each variable's column, keyed by the variable's name."""
        return dict(zip(self.names or self.columns, self.columns, strict=True))

    def coding_of_variable(self, name: str) -> Coding:
        """Return the coding of a variable's column, with the texts that mean a missing value in any column."""
        return self.coding(self.column_of.get(name, name)).also_missing(self.missing or ())

    def changed(self, **changes: Any) -> Self:
        """Return a copy with these fields replaced."""
        return msgspec.structs.replace(self, **changes)

    def for_labels(self, labels: tuple[str, ...]) -> Self:
        """Return the spec for another list of classes. The rows of a class that was removed are ignored from now on."""
        removed = tuple(label for label in self.labels if label not in labels)
        return self.changed(labels=labels, ignored=self.ignored + removed)
