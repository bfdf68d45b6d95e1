"""Real dumps of TruffleRuby 25: of a file that Java handed it, and of one that it loaded by itself."""

import shutil

import pytest

from tests.command import findings
from tests.paths import DATA

GUESTS = DATA / "guests"
EMBEDDED = {("shop.rb", 8, '"é #{naïve}"'), ("shop.rb", 13, "[i, i + 1]")}
LOADED = {("shelf.rb", 6, "[naïve, naïve]")}


def warnings(folder, saved):
    for name in ("shop.rb", "shelf.rb"):
        text = (GUESTS / name).read_text(encoding="utf-8")
        (folder / name).write_bytes(saved(text).encode())
    shutil.copytree(GUESTS / "ruby", folder / "graal_dumps")
    found = (each for each in findings(folder) if each["severity"] == "warning")
    return {(each["path"], each["line"], each["expression"]) for each in found}


@pytest.mark.parametrize("saved", [str, lambda text: text.replace("\n", "\r\n")], ids=["lf", "crlf"])
def test_findings_are_on_their_expression_after_other_scripts(tmp_path, saved):
    assert warnings(tmp_path, saved) == EMBEDDED | LOADED


def test_a_text_that_is_not_the_functions_never_places_it_in_a_changed_file(tmp_path):
    assert warnings(tmp_path, lambda text: text.replace("Größe, 面积 and 🙂", "Words")) == LOADED


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[i, i + 1]", "[i, i + 1]  # irlsp: ignore lock"),
        ("[i, i + 1]", "[i, i + 1] "),
        ("def pair(i)", "def pair(i)  # irlsp: expect no lock"),
        ("Größe, 面积 and 🙂", "Grosse, ab and c"),
    ],
)
def test_an_edit_that_leaves_such_a_text_at_its_offset_moves_no_warning(tmp_path, old, new):
    assert LOADED <= warnings(tmp_path, lambda text: text.replace(old, new)) <= EMBEDDED | LOADED
