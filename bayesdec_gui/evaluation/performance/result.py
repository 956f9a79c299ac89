"""The risk and the error rates of a rule over all cases, with how exactly they are known."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from bayesdec_gui.data.independence import Discount
from bayesdec_gui.model.saved_rule import SavedFigures
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.util.arrays import Bools, Counts, Floats, as_counts

MethodName = Literal["exact", "integration", "quasi-Monte Carlo", "data"]


Basis = Literal["model", "training data", "held-out data", "other data"]
"""The cases that a figure is on. Training data are the rows that chose the rule, and so flatter it."""


class Estimate(NamedTuple):
    """Holds a confusion matrix that was computed from a model, with bounds on its numerical error."""

    confusion: Floats
    """The joint probability of each true class (rows) and action (columns)."""
    method: MethodName = "exact"
    error: float = 0.0
    """How far any one probability may be off."""
    risk_error: float = 0.0
    """How far the risk may be off."""
    cell_errors: Floats | None = None
    """How far each probability may be off, where that is known for each."""


class Estimates(NamedTuple):
    """Holds how much of some figures comes from rows with no label, which count by their posteriors."""

    conditional: Floats
    """The share of each class (rows) that is such rows and gets each action (columns)."""
    share_of_loss: float


class LossDistribution(NamedTuple):
    """Holds the losses that one class's cases incur, in groups of nearly equal losses, for resampling."""

    means: Floats
    shares: Floats

    @classmethod
    def of(cls, losses: Floats, shares: Floats) -> Self:
        """Group the cases whose distances from the median agree to a tenth, which keeps 99.9% of the variance."""
        losses, shares = losses[shares > 0], shares[shares > 0]
        if not len(losses):
            return cls(np.zeros(1), np.ones(1))
        offsets = losses - np.median(losses)
        steps = np.rint(10 * np.arcsinh(1e4 * offsets / (np.abs(offsets).max() or 1))).astype(np.intp)
        totals, sums = (np.bincount(steps - steps.min(), weights) for weights in (shares, shares * losses))
        return cls(sums[totals > 0] / totals[totals > 0], totals[totals > 0] / totals.sum())


def needs_labels(cells: Bools) -> bool:
    """Return whether it takes a case's true class to tell if it is in these cells of classes × actions."""
    return bool((cells != cells[0]).any())


@dataclass(frozen=True, eq=False, kw_only=True)
class Performance:
    """Describes how a rule does over all cases, at the losses that are really incurred."""

    basis: Basis
    priors: Floats
    """How often each class occurs among the cases that get an action."""
    losses: Losses
    confusion: Floats
    """The joint probability of each true class (rows) and action (columns)."""
    conditional: Floats
    """The share of each true class (rows) that gets each action (columns)."""
    class_risks: Floats
    """The mean loss among the cases of each class."""
    risk: float
    """The mean loss over all cases."""
    method: MethodName
    error: float = 0.0
    """How far any one probability may be off through numerical error. It leaves out the sampling error of data."""
    risk_error: float = 0.0
    """The same for the risk."""
    cell_errors: Floats | None = None
    """The same for each cell of `confusion`, where that is known."""
    counts: Counts | None = None
    """The number of cases in each class, if the figures were counted on data."""
    discount: Discount | None = None
    """What those are worth as independent cases, or None if that is what they are."""
    estimates: Estimates | None = None
    """None unless some of the rows have no label."""
    impossible: int = 0
    """How many other rows the model rules out. They get no action, and so are left out."""
    by_priors: int = 0
    """How many held-out rows only the fit to the other folds rules out. They count as the priors alone decide."""
    loss_distributions: tuple[LossDistribution, ...] | None = None
    """The losses incurred in each class, if each row has its own."""
    saved_interval: tuple[float, float] | None = None
    """The risk's interval, if these figures were saved with one. A file holds no row's loss to find it from again."""

    @classmethod
    def of_estimate(cls, estimate: Estimate, priors: Floats, losses: Losses, basis: Basis) -> Self:
        """Weigh a confusion matrix by the table of losses."""
        conditional = estimate.confusion / np.where(priors > 0, priors, 1)[:, None]
        return cls(
            basis=basis,
            priors=priors,
            losses=losses,
            conditional=conditional,
            class_risks=(conditional * losses.matrix).sum(axis=1),
            risk=float((estimate.confusion * losses.matrix).sum()),
            **estimate._asdict(),
        )

    @classmethod
    def of_classes(cls, conditional: Floats, class_risks: Floats, priors: Floats, losses: Losses, basis: Basis) -> Self:
        """Weigh figures that were counted within each class by the priors."""
        return cls(
            basis=basis,
            priors=priors,
            losses=losses,
            confusion=priors[:, None] * conditional,
            conditional=conditional,
            class_risks=class_risks,
            risk=float(priors @ class_risks),
            method="data",
        )

    @classmethod
    def restored(cls, saved: SavedFigures, losses: Losses) -> Self:
        """Return the figures that were saved with a rule."""
        conditional, risks, priors = map(np.array, (saved.conditional, saved.class_risks, saved.priors))
        return replace(
            cls.of_classes(conditional, risks, priors, losses, "training data"),
            counts=as_counts(np.array(saved.counts)),
            discount=saved.discount and Discount(*map(np.array, saved.discount)),
            estimates=saved.estimated and Estimates(np.array(saved.estimated[0]), saved.estimated[1]),
            saved_interval=saved.risk_interval,
        )

    def saved(self) -> SavedFigures:
        """Return figures that were counted on rows, as a file holds them."""
        assert self.counts is not None
        priors, counts, risks = (tuple(map(float, each)) for each in (self.priors, self.counts, self.class_risks))
        figures = SavedFigures(priors, counts, tuple(map(tuple, self.conditional.tolist())), risks)
        if self.discount is not None:
            figures = figures.changed(discount=tuple(tuple(each.tolist()) for each in self.discount))
        if (estimates := self.estimates) is not None:
            figures = figures.changed(estimated=(tuple(map(tuple, estimates[0].tolist())), estimates.share_of_loss))
        return figures

    @property
    def independent_sizes(self) -> Counts | None:
        """The number of independent, labelled cases behind each class's figures, or None under a model."""
        return self.counts if self.counts is None or self.discount is None else self.counts * self.discount.labelled

    @property
    def sizes_of_any_row(self) -> Counts | None:
        """The same for a figure that needs no labels, such as an action's share."""
        return self.counts if self.counts is None or self.discount is None else self.counts * self.discount.any_row

    def sizes_for(self, *tables: Bools) -> Counts | None:
        """Return whichever of those suits a rate that is counted in these cells of `confusion`."""
        return self.independent_sizes if any(map(needs_labels, tables)) else self.sizes_of_any_row

    def estimated_share(self, *tables: Bools) -> float:
        """Return how much of a rate in these cells rests on estimated labels: the most of any of the tables."""
        if self.estimates is None or not any(map(needs_labels, tables)):
            return 0.0
        estimated = self.priors[:, None] * self.estimates.conditional
        return max(float(estimated[cells].sum() / (self.confusion[cells].sum() or 1)) for cells in tables)

    @property
    def best_constant(self) -> tuple[int, float]:
        """The best action to take for every one of these cases alike, and its risk."""
        risks = (self.priors @ self.losses.average)[: self.losses.competing.shape[1]]
        return int(risks.argmin()), float(risks.min())

    @property
    def reject_rate(self) -> float:
        """The share of cases that are rejected."""
        return min(float(self.confusion[:, -1].sum()), 1.0) if self.losses.rejects else 0.0

    @property
    def error_cells(self) -> Bools | None:
        """The cells of `confusion` in which the wrong class is named, or None unless every action names one."""
        if not self.losses.class_map.complete:
            return None
        wrong = np.arange(len(self.confusion))[:, None] != np.array(self.losses.class_map.class_of)
        return np.concatenate([wrong, np.zeros((len(wrong), int(self.losses.rejects)), bool)], axis=1)

    @property
    def reject_cells(self) -> Bools:
        """The cells of the confusion matrix in which a case is rejected."""
        cells = np.zeros(self.confusion.shape, bool)
        cells[:, -1] = self.losses.rejects
        return cells

    @property
    def error_rate(self) -> float | None:
        """The share of cases given the wrong class, or None unless every action names one. A rejection is no error."""
        return None if (cells := self.error_cells) is None else float(self.confusion[cells].sum())

    def error_in(self, cells: Bools) -> float:
        """Return how far the total of these cells of `confusion` may be off through numerical error."""
        return self.error if self.cell_errors is None else min(float(self.cell_errors[cells].sum()), self.error)
