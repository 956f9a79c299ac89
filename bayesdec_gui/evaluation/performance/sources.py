"""What the sampler asks of each feature. A source is a class or a tilt, and the classes are numbered first."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bayesdec_gui.evaluation.performance.tilting import Divergences, Tilts
from bayesdec_gui.util.arrays import Floats, Ints, Singles
from bayesdec_gui.util.quasi_random import SOBOL_BITS, sobol_digits

LEAST_LOG = -1e30
"""Stands in for any lower logarithm in single precision, and leaves room to add up a thousand of them."""


class Layout:
    """Lays out the cases of one repeat: each source in turn has a Sobol set, whose size is a power of 2."""

    def __init__(self, sizes: Ints, dimensions: int) -> None:
        self.sizes, self.starts = sizes, sizes.cumsum() - sizes
        self.source = np.repeat(np.arange(len(sizes)), sizes)
        self.first = self.starts[self.source]
        self.position = np.arange(len(self.source)) - self.first
        """Each case's position among those of its source."""
        self.spare_bits = (SOBOL_BITS - np.log2(sizes).round()).astype(np.uint16)[self.source]
        """How many of each case's last binary digits its set leaves open."""
        self._digits = sobol_digits(dimensions, int(sizes.max())).take(self.position, axis=1)

    def digits(self, random: "np.random.Generator") -> NDArray[np.uint16]:
        """Return every case's point, as dimensions × cases, with each digit equally likely to be 0 or 1.

        The leading digits are flipped alike for a whole set, which keeps it evenly spread, and the spare ones are random.
        """
        shifts = random.integers(2**SOBOL_BITS, size=(len(self._digits), len(self.sizes)), dtype=np.uint16)
        digits = random.integers(2**SOBOL_BITS, size=self._digits.shape, dtype=np.uint16)
        digits &= (np.uint16(1) << self.spare_bits) - np.uint16(1)
        return digits ^ self._digits ^ shifts.repeat(self.sizes, axis=1)


class Draws(Protocol):
    """Holds one feature's values in one repeat. Its logs leave out a term for each case that all sources share."""

    @property
    def log_totals(self) -> Floats | float:
        """The log of the total of each class's density, which a class's draws are from once it is divided by that."""

    def rough(self, cases: slice) -> Singles:
        """Return a new array of the log density of every source, as cases × sources. A class's is at most 0."""

    def exact(self, cases: Ints) -> Floats:
        """Return the classes' columns of `rough` in double precision."""

    def distinct(self) -> Floats:
        """Return the same for all cases, each moved to a value of its own if some share theirs."""


class Sources(Protocol):
    """Draws one feature from every source."""

    @property
    def rounding(self) -> float:
        """The most by which a rough log density may be off, beyond the rounding of its own last digit."""

    def draw(self, layout: Layout, digits: NDArray[np.uint16], random: "np.random.Generator") -> Draws:
        """Return the values at some points, which are the feature's own dimensions × cases."""


class Tiltable(Protocol):
    """Stands for one feature in the sampler."""

    @property
    def dimensions(self) -> int:
        """How many uniform numbers a draw takes."""

    def divergences(self, own: Ints, rival: Ints) -> Divergences:
        """Return the divergences of the tilts between some classes and their rivals."""

    def sources(self, tilts: Tilts) -> Sources:
        """Return the classes and these tilts, ready to be drawn from."""


class Weighed(NamedTuple):
    """Holds some cases' densities, each relative to that of the source that drew the case."""

    cases: slice
    densities: Singles
    """The density of every source, as cases × sources."""
    log_units: Singles
    """The rough log density that each case's are relative to."""
    rounding: Singles
    """The share by which rounding may have changed the ratio of two of a case's densities."""
