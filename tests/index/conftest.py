import pytest

from irlsp.index import pool
from tests.index.dumps import faulty_read


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("IRLSP_CACHE_DIR", str(folder))
    return folder / "summaries"


@pytest.fixture
def faults(monkeypatch):
    """Workers keep a journal of what they read, and files named after a fault suffer it."""
    monkeypatch.setattr(pool, "read_entry", faulty_read)
