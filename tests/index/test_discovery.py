import os
from pathlib import Path

from irlsp.index.discovery import configured_locations, default_locations, list_dumps
from irlsp.index.priority import Priority
from irlsp.settings import Settings


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def relative(root, paths):
    return sorted(Path(path).relative_to(root).as_posix() for path in paths)


def test_default_places_are_found_at_any_depth_but_not_among_tools(tmp_path):
    wanted = ["graal_dumps/2025/a.bgv", "app/compiler_graphs/b.bgv.gz", ".irlsp/dumps/1/graphs.xml"]
    wanted += ["hotspot_pid7.log", "app/target/hotspot.log.gz", "app/.irlsp/dumps/1/truffle.trace"]
    touch(tmp_path, *wanted, "graal_dumps/a.cfg", "dumps/c.bgv", "server.log", "pom.xml")
    touch(tmp_path, "node_modules/x/graal_dumps/d.bgv", ".git/graal_dumps/e.bgv", "a/.venv/hotspot.log")
    assert relative(tmp_path, list_dumps(default_locations(tmp_path)).files) == sorted(wanted)


def test_configured_paths_are_relative_to_the_root_or_to_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    locations = configured_locations(tmp_path / "root", Settings(dump_paths=("out", "../a.bgv", "~/dumps")))
    assert relative(tmp_path, locations) == ["a.bgv", "home/dumps", "root/out"]


def test_links_are_followed_but_each_file_is_listed_once(tmp_path):
    touch(tmp_path, "dumps/real/a.bgv", "outside/b.bgv")
    dumps = tmp_path / "dumps"
    (dumps / "latest").symlink_to("real")
    (dumps / "real" / "up").symlink_to("..")
    (dumps / "more").symlink_to("../outside")
    (dumps / "dangling.bgv").symlink_to("nowhere")
    listing = list_dumps([dumps, dumps / "real"])
    assert relative(dumps, listing.files) == ["more/b.bgv", "real/a.bgv"]
    assert not listing.problems


def test_a_link_to_itself_is_a_problem_only_if_it_is_named_like_a_dump(tmp_path):
    touch(tmp_path, "graal_dumps/a.bgv")
    for name in ("graal_dumps/loop.bgv", "graal_dumps/loop", "compiler_graphs/loop", "loop"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).symlink_to(Path(name).name)
    listing = list_dumps(default_locations(tmp_path))
    assert relative(tmp_path, listing.files) == ["graal_dumps/a.bgv"]
    assert relative(tmp_path, [problem.file for problem in listing.problems]) == ["graal_dumps/loop.bgv"]


def test_a_pipe_is_never_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe.bgv")
    assert not list_dumps([tmp_path]).files
    (problem,) = list_dumps([tmp_path / "pipe.bgv"]).problems
    assert "neither a file nor a folder" in problem.message


def test_a_dump_beside_its_gzipped_copy_counts_once(tmp_path):
    touch(tmp_path, "a.bgv", "a.bgv.gz", "b.bgv.gz")
    assert relative(tmp_path, list_dumps([tmp_path]).files) == ["a.bgv", "b.bgv.gz"]


def test_dumps_that_name_what_an_open_file_defines_rank_first(tmp_path):
    (tmp_path / "Cases.java").write_text("class Cases { int size() { return text.hashCode(); } }")
    (tmp_path / "shapes.py").write_text("def stays_local(i):\n    return i\n")
    best_first = [
        "HotSpotCompilation-1[Cases.size()int].bgv",
        "hotspot.log",
        "TruffleHotSpotCompilation-2[_bytecode_stays_local_at_678ebbe5_].bgv",
        "TruffleHotSpotCompilation-4[<bytecode_<genexpr>_at_3f4568de>].bgv",
        "TruffleHotSpotCompilation-3[_bytecode__find_and_load_at_3f4568de_].bgv",
    ]
    priority = Priority((*tmp_path.iterdir(), tmp_path / "unsaved.py"))
    assert sorted(best_first, key=priority.of) == best_first[::-1]
