"""The list of all calibrations, from which the file format and the choices in commands and the window follow."""

from typing import TYPE_CHECKING, get_args

from bayesdec_gui.model.calibrations.affine import Identity, Logistic, Temperature
from bayesdec_gui.model.calibrations.calibration import Calibration
from bayesdec_gui.model.calibrations.isotonic import Isotonic
from bayesdec_gui.model.calibrations.smooth import Smooth

_EVERY_CALIBRATION = Smooth | Isotonic | Logistic | Temperature | Identity

METHODS: dict[str, type[Calibration]] = {each.method(): each for each in get_args(_EVERY_CALIBRATION)}
"""The class for each value of a calibration's "method" key."""

# msgspec needs the union in order to read a file, in which null means the identity.
if TYPE_CHECKING:
    AnyCalibration = Calibration
else:
    AnyCalibration = _EVERY_CALIBRATION | None
