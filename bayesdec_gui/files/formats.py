"""The formats that each kind of export can be written in, by the ending of the file's name."""

from collections.abc import Collection
from pathlib import Path

from bayesdec_gui.util.atomic import StrPath
from bayesdec_gui.util.checks import ScenarioError

PICTURES = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document", "tiff": "TIFF image"}
BITMAPS = ("png", "tiff")
NUMBERS = {"csv": "CSV table", "json": "JSON data"}
RESULTS = {"xlsx": "Excel workbook", **NUMBERS}
TABLES = {"docx": "Word document", "xlsx": "Excel workbook", "csv": "CSV table"}
REPORTS = {"pdf": "PDF document", "html": "Web page"}
DIALECTS = {
    "postgres": "PostgreSQL",
    "mysql": "MySQL and MariaDB",
    "sqlite": "SQLite",
    "duckdb": "DuckDB",
    "bigquery": "BigQuery",
    "snowflake": "Snowflake",
    "tsql": "SQL Server",
    "spark": "Spark",
}
"""The databases that a rule can be written for, by sqlglot's name for each."""
EXERCISES = {
    "pdf": "PDF, with a separate key",
    "html": "Web page, with a separate key",
    "tex": "LaTeX, with a separate key",
    "xml": "Moodle questions",
    "json": "JSON data",
}
HANDOUTS = {"html": "Web page"}
RULES = {"py": "Python function", "sql": "SQL expression", "json": "JSON data"}


def format_of(path: StrPath, kinds: Collection[str]) -> str:
    """Return the file's suffix in lower case and without its dot. Raise ScenarioError unless it is one of `kinds`."""
    kind = Path(path).suffix.lower().removeprefix(".")
    kind = {"tif": "tiff", "htm": "html"}.get(kind, kind)
    if kind not in kinds:
        raise ScenarioError(f"cannot export to {path}: end the name in .{', .'.join(kinds)}")
    return kind
