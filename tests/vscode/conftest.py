import pytest

from scripts.package import EXTENSION, build_extension


@pytest.fixture(scope="package")
def vsix(distributions):
    if not (EXTENSION / "node_modules").is_dir():
        pytest.skip("lacks vscode-client/node_modules: run `make setup`")
    return build_extension(distributions)
