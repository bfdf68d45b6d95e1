import pytest

from tests.ci.projects import copy_example


@pytest.fixture
def java(tmp_path):
    return copy_example("java", tmp_path / "my project")
