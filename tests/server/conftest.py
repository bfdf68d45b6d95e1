import pytest

from tests.files import example
from tests.server.editor import Editor


@pytest.fixture
def start():
    """Starts servers, and sees each one shut down without a traceback."""
    editors = []

    def start_editor(root, **choices):
        editors.append(Editor(root, **choices))
        return editors[-1]

    yield start_editor
    for log in [editor.quit() for editor in editors]:
        assert "Traceback" not in log, log


@pytest.fixture
def java(tmp_path):
    return example("java", tmp_path / "java")


@pytest.fixture
def undumped(tmp_path):
    return example("java", tmp_path / "java", dumps=False)
