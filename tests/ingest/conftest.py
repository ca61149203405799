import pytest

from tests.ingest.till import reading


@pytest.fixture
def write(tmp_path):
    def write(content, name="sales.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def text(write):
    """Read a file with this content."""
    return lambda content, **settings: reading(write(content), **settings)
