"""Which runs are deleted, and what a run's record says."""

import os
import shutil
import time

import msgspec
import pytest

from irlsp.launch import commands
from irlsp.launch.pruning import marks_of, prune
from irlsp.runs.record import RunRecord, read_record
from tests.command import irlsp
from tests.launch.check import runs
from tests.launch.test_process import DUMPS, python

KINDS = {
    "g": {"status": 0, "optimized": True},
    "s": {"status": 130, "optimized": True},
    "e": {"status": 1, "optimized": False},
    "k": {"ended": False, "process": 2**31},
    "r": {"ended": False, "process": os.getpid(), "started": time.time() + 1},
    "f": {"status": 0, "optimized": True, "started": time.time() + 10**6},
    "c": {"status": 0, "optimized": True, "marks": ("elsewhere",)},
    "o": {"marks": ()},
}
"""Good, stopped, empty, killed, running, of the future, copied in, and of the first release."""


def make(dumps, kinds):
    dumps.mkdir(parents=True, exist_ok=True)
    folders = [dumps / f"2020-01-01T00-00-00-{index}" for index in range(len(kinds))]
    for index, (folder, kind) in enumerate(zip(folders, kinds, strict=True)):
        fields = {"started": 1000 + index, "process": 1, "marks": marks_of(dumps)} | KINDS[kind]
        folder.mkdir()
        (folder / "run.json").write_bytes(msgspec.json.encode(RunRecord(1, **fields)))
    return folders


@pytest.mark.parametrize(
    ("kinds", "left"),
    [
        ("ggg", "-gg"),
        ("geeee", "g--ee"),
        ("gssse", "g-sse"),
        ("seegg", "---gg"),
        ("gkkk", "g-kk"),
        ("rggg", "r-gg"),
        ("gfg", "g-g"),
        ("ffgg", "--gg"),
        ("ggf", "-gf"),
        ("cgcgg", "c-cgg"),
        ("oogg", "--gg"),
        ("oee", "oee"),
    ],
)
def test_a_run_gives_way_only_to_later_ones_that_are_as_good(tmp_path, kinds, left):
    folders = make(tmp_path, kinds)
    prune(folders[-1], 2)
    assert "".join(kind if each.exists() else "-" for kind, each in zip(kinds, folders, strict=True)) == left


def test_a_run_whose_log_is_held_open_stays_a_run_until_it_can_go(tmp_path, monkeypatch):
    old, newest = make(tmp_path, "gg")
    (old / "kept").mkdir()
    (old / "hotspot-pid1.log").touch()
    unlink = os.unlink

    def as_on_windows(path, **more):
        if str(path).endswith(".log"):
            raise PermissionError
        unlink(path, **more)

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", as_on_windows)
        prune(newest, 1)
    assert {each.name for each in old.iterdir()} == {"hotspot-pid1.log", "kept", "run.json"}
    prune(newest, 1)
    assert not old.exists()


def test_runs_move_with_their_workspace_but_are_not_anothers_to_delete(tmp_path):
    names = [each.name for each in make(tmp_path / "first", "gg")]
    copied = shutil.copytree(tmp_path / "first", tmp_path / "copied")
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    for dumps in (copied, moved):
        prune(dumps / names[1], 1)
    assert [(dumps / names[0]).exists() for dumps in (copied, moved)] == [True, False]


def test_a_run_of_the_first_release_is_told_by_its_log(tmp_path):
    own, copied, newest = make(tmp_path, "oog")
    for folder, named in ((own, own), (copied, tmp_path / "ci" / copied.name)):
        (folder / "hotspot-pid1.log").write_text(f"<args>\n-XX:LogFile={named / 'hotspot-%p.log'} </args>")
    prune(newest, 1)
    assert (own.exists(), copied.exists()) == (False, True)


@pytest.mark.parametrize("settings", ["keepRuns = 9\n[", "keepruns = 9"])
def test_nothing_is_deleted_while_the_settings_have_an_error(tmp_path, settings):
    make(tmp_path / ".irlsp/dumps", "g" * 7)
    (tmp_path / "irlsp.toml").write_text(settings)
    irlsp(tmp_path, "run", *python(DUMPS))
    assert len(runs(tmp_path)) == 8


def test_the_record_tells_of_the_command_without_its_words(tmp_path):
    shows = "import glob; print(open(glob.glob('.irlsp/dumps/*/run.json')[0]).read()); exit(3)"
    done = irlsp(tmp_path, "run", *python(f"{DUMPS}\n{shows}", "--password", "hunter2"))
    during = msgspec.json.decode(done.stdout.partition("\n")[0], type=RunRecord)
    (folder,) = runs(tmp_path)
    after = read_record(folder)
    assert (during.ended, during.status, after.ended, after.status) == (False, None, True, 3)
    assert after.command_key
    assert not after.is_going()
    assert "hunter2" not in (folder / "run.json").read_text()


@pytest.mark.parametrize(
    ("command", "title"),
    [
        ("/opt/jdk/bin/java -Dkey=secret -cp classes demo.Main secret", "java demo.Main"),
        ("java -jar target/app.jar secret", "java -jar app.jar"),
        ("java src/Main.java", "java Main.java"),
        ("mvn -q -pl core -Dkey=secret clean test", "mvn test"),
        ("./gradlew :app:run --args secret", "gradlew :app:run"),
        ("graalpy --token secret main.py", "graalpy main.py"),
        ("./start.sh secret", "start.sh"),
    ],
)
def test_titles(tmp_path, monkeypatch, command, title):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "main.py").touch()
    assert commands.title(command.split()) == title


def test_a_commands_key_is_the_same_in_another_checkout(tmp_path, monkeypatch):
    def key(root, folder="", words=("a", "b"), only=()):
        (tmp_path / root / folder).mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(tmp_path / root / folder)
        return commands.command_key(words, only, tmp_path / root)

    assert key("one") == key("two")
    assert len({key("one"), key("one", "sub"), key("one", words=["a b"]), key("one", only=["f"])}) == 4
