"""Every kind of data file gives the same fit: x = 0, 2 in class A and x = 4, 6 in class B."""

import polars as pl
import pyreadstat
import pytest
from scipy.special import expit

import bayesdec_gui as bd
from bayesdec_gui.files.readers.formats import FORMATS

G = pl.DataFrame({"x": [0.0, 2.0, 4.0, 6.0], "y": ["A", "A", "B", "B"]})
ARFF = "@relation g\n@attribute x real\n@attribute y {A,B}\n@data\n" + G.write_csv(include_header=False)
SAMPLES = {
    "text": G.write_csv,
    "parquet": G.write_parquet,
    "workbook": G.write_excel,
    "statistics": lambda path: pyreadstat.write_sav(G, path),
    "arff": lambda path: path.write_text(ARFF),
}


@pytest.mark.parametrize("reader", [each.reader for each in FORMATS])
def test_each_format_is_known_by_its_content_and_gives_the_same_fit(reader, tmp_path):
    SAMPLES[reader](tmp_path / "sample.xlsx")
    path = (tmp_path / "sample.xlsx").rename(tmp_path / "sample")
    # Unit variances and the means 1 and 5 give A the log odds 12 − 4x.
    assert bd.decide(bd.fit(path, "y"), {"x": [2.5]}).posteriors[0, 0] == pytest.approx(expit(2))


@pytest.mark.parametrize("reader", [each.reader for each in FORMATS])
def test_each_format_is_read_from_a_folder_of_any_name_and_then_let_go(reader, tmp_path):
    SAMPLES[reader](tmp_path / "sample.xlsx")
    (folder := tmp_path / "Zoë’s 研究 #1 [100%]").mkdir()
    scenario = bd.fit((tmp_path / "sample.xlsx").rename(folder / "Ω"), "y")
    (folder / "Ω").unlink()  # which Windows refuses while the file is open
    assert scenario.classes == ("A", "B")
