import pytest
from scipy.special import expit

import bayesdec_gui as bd


@pytest.fixture
def assert_is_g():
    """Checks that a scenario is the fit to x = 0, 2 in its first class and x = 4, 6 in its second.

    Unit variances and the means 1 and 5 give the first class the log odds 12 − 4x.
    """

    def check(scenario, name="x"):
        assert len(scenario.classes) == 2
        assert scenario.data.columns == (name,)
        assert bd.decide(scenario, {name: [2.5]}).posteriors[0, 0] == pytest.approx(expit(2), abs=1e-10)

    return check


@pytest.fixture
def file_of(tmp_path):
    """Writes text or bytes, and gives the path."""

    def write(content, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return tmp_path / name

    return write
