from pathlib import Path

import pytest

from knn.core import files


@pytest.fixture
def hold_open(monkeypatch):
    """Return a function that makes operations on a file fail `times` times, as on Windows."""
    failure_counts = {}

    def wrap_with_failures(operation):
        def failing_operation(*paths, **options):
            for path in paths:
                if failure_counts.get(path):
                    failure_counts[path] -= 1
                    raise PermissionError(13, "Access is denied", str(path))
            return operation(*paths, **options)

        return failing_operation

    monkeypatch.setattr(files, "RETRY_DELAYS_SECONDS", (0, 0))
    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(Path, name, wrap_with_failures(getattr(Path, name)))
    return lambda path, times=99: failure_counts.update({path: times})
