import pytest

from tests.files import example
from tests.server.editor import VS_CODE, Editor


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    """A server on a copy of the Java example, with a client that hosts the viewer."""
    with Editor(example("java", tmp_path_factory.mktemp("java")), capabilities=VS_CODE) as started:
        yield started.indexed()
    assert "Traceback" not in started.log, started.log
