"""The kinds of feature that a scenario may hold."""

from typing import TYPE_CHECKING, get_args

from bayesdec_gui.model.likelihoods.covariates import ScoreAndCovariates
from bayesdec_gui.model.likelihoods.features import Distribution, Feature, Table, Values
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.likelihoods.logistic import LogisticModel
from bayesdec_gui.model.likelihoods.scores import Scores

_EVERY_KIND = Distribution | Gaussian | Table | Values | Scores | ScoreAndCovariates | LogisticModel

KINDS: dict[str, type[Feature]] = {kind.kind(): kind for kind in get_args(_EVERY_KIND)}
"""The class for each value of a feature's "kind" key."""

# msgspec needs the union in order to read a file. To the rest of the code, each kind is just a Feature.
if TYPE_CHECKING:
    AnyKind = Feature
else:
    AnyKind = _EVERY_KIND
