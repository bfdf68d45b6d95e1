import shutil

from irlsp.formats import bytecode
from irlsp.formats.classfile import ClassFile
from irlsp.settings import Settings
from irlsp.sources.classes import class_path
from tests.hotspot.support import JAVA
from tests.paths import DATA


def entries(root, **settings):
    return [
        entry.removeprefix(str(root))[1:].replace("\\", "/")
        for entry in class_path(root, Settings(**settings)).entries
    ]


def test_class_folders_are_found_by_the_package_of_what_they_hold(tmp_path):
    folders = ["bin", "app/target/classes", "libs/core/build/classes/kotlin/main", "out/production/demo"]
    for folder in (*folders, "node_modules/x", ".git/x"):
        shutil.copytree(JAVA / "classes", tmp_path / folder)
    shutil.copytree(JAVA / "classes" / "demo" / "geo", tmp_path / "misplaced")
    assert sorted(entries(tmp_path)) == sorted(folders)


def test_a_build_that_has_not_run_yet_is_expected(tmp_path):
    (tmp_path / "module").mkdir()
    (tmp_path / "module" / "pom.xml").touch()
    assert entries(tmp_path) == ["module/target/classes", "module/target/test-classes"]


def test_the_setting_comes_first_and_may_hold_patterns(tmp_path):
    shutil.copytree(JAVA / "classes", tmp_path / "classes")
    (tmp_path / "lib").mkdir()
    for name in ("b.jar", "a.jar"):
        (tmp_path / "lib" / name).touch()
    assert entries(tmp_path, class_path=("lib/*", "later")) == ["lib/a.jar", "lib/b.jar", "later", "classes"]


def test_a_link_to_a_folder_above_is_not_followed(tmp_path):
    shutil.copytree(JAVA / "classes", tmp_path / "classes")
    (tmp_path / "loop").symlink_to(tmp_path, target_is_directory=True)
    assert entries(tmp_path) == ["classes"]


def test_kotlins_inlined_code_has_the_line_of_its_call():
    file = ClassFile((DATA / "kotlin/InlineKt.class").read_bytes())
    code = file.code("lengths", "(Ljava/util/List;)Ljava/util/List;")
    made = [each.bci for each in bytecode.decode(code.bytecode) if each.opcode == bytecode.NEW]
    assert [code.line(bci) for bci in made] == [3]
    assert {line for _, line in code.lines} == {2, 3}
