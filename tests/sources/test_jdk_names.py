"""Packages that have the JDK's names."""

import pytest

from irlsp.sources.folders import Folders
from irlsp.sources.origins import host_candidates
from irlsp.sources.text import Text
from tests.files import write


@pytest.mark.parametrize("package", ["com.sun.mail", "javax.json", "sun.mine", "jdk.tool"])
@pytest.mark.parametrize(
    ("folder", "source_paths", "library"),
    [
        ("root/src", (), False),
        ("root/src", ("src",), False),
        ("root/jdk/module", ("jdk",), True),
        ("elsewhere", ("../elsewhere",), True),
        ("elsewhere", (), True),
    ],
)
def test_they_are_the_users_in_the_workspace(tmp_path, package, folder, source_paths, library):
    path = package.replace(".", "/") + "/A.java"
    write(tmp_path, {f"{folder}/{path}": f"package {package};", "root/jdk/base/java/lang/Object.java": ""})
    folders = Folders(tmp_path / "root", source_paths)
    assert host_candidates(path, folders, {}, lambda file: Text(file.read_text())).library == library
