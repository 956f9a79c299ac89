import pytest


@pytest.fixture
def file_of(tmp_path):
    """Writes text or bytes, and gives the path."""

    def write(content, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return tmp_path / name

    return write
