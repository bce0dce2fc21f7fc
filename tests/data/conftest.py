import pytest

from knn.config.schema import Table
from knn.data.rows import read_rows
from knn.data.table_source import TableSource

DEFAULT_COLUMNS = {"features": ("x", "y"), "label": "kind"}


@pytest.fixture(scope="session")
def read_table(tmp_path_factory):
    """Return a function that reads a table from its text, bytes or path, with [table] settings."""
    temporary_path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read_table(content, **settings):
        path = content
        if isinstance(content, str | bytes):
            path = temporary_path
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rows(Table(file=path.name, **DEFAULT_COLUMNS | settings), TableSource(path))

    return read_table
