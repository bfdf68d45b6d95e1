import pytest

from tests.files import example


@pytest.fixture
def java(tmp_path):
    return example("java", tmp_path / "my project")
