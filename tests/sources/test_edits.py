import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlsp.ir.frames import Span
from irlsp.ir.sites import Kind
from irlsp.sources.edits import Edits
from irlsp.sources.place import Located, Precision
from irlsp.sources.text import Text
from tests.files import write
from tests.sources.check import compilation, java_frame, place_site, shown, site, workspace

FIRST = "  void f(int i) {\n    sink = new B(i, 1);\n    done();\n  }\n"
SECOND = FIRST.replace("f(", "g(")
OTHERS = "".join(f"  int field{number};\n" for number in range(9))
SOURCE = f"class A {{\n{FIRST}{SECOND}{OTHERS}}}\n"
SITE = site(Kind.ALLOCATION, "B", java_frame("A.f", 3, 0))


@pytest.fixture
def sources(tmp_path):
    sources = workspace(tmp_path, {"A.java": SOURCE})
    assert place_site(sources, SITE).span == Span(3, 12, 3, 23)
    return sources


@pytest.mark.parametrize("saved", [True, False])
@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        ("\n\n" + SOURCE, Span(5, 12, 5, 23)),
        (SOURCE.replace("\n", "\r\n"), Span(3, 12, 3, 23)),
        (SOURCE.replace("sink", "Object é", 1), Span(3, 16, 3, 27)),
        (SOURCE.replace("  ", "\t"), Span(3, 10, 3, 21)),
        (SOURCE.replace("(i, 1)", "(i,\n1)", 1), Span(3, 12, 4, 3)),
        (SOURCE.replace("done();", "more();\nwork();", 1), Span(3, 12, 3, 23)),
        (SOURCE.replace("    sink", "    /* kept */ sink", 1), Span(3, 23, 3, 34)),
        (f"class A {{\n{SECOND}{OTHERS}{FIRST}}}\n", Span(16, 12, 16, 23)),
        (SOURCE.replace("(i, 1)", "(i, 2)", 1), None),
        (SOURCE.replace("    sink", "    // sink", 1), None),
        (SOURCE.replace(FIRST, f"/*\n{FIRST}*/\n"), None),
        (SOURCE.replace(FIRST, ""), None),
        (SOURCE.replace("    sink = new B(i, 1);\n", "", 1), None),
        ("", None),
    ],
)
def test_a_place_follows_edits_until_its_own_text_changes(sources, tmp_path, saved, edited, expected):
    if saved:
        write(tmp_path, {"A.java": edited})
        sources.changed(tmp_path / "A.java")
    else:
        sources.edit(tmp_path / "A.java", edited)
    place = place_site(sources, SITE)
    assert (place.span, place.stale) == (expected, expected is None)


def test_closing_a_buffer_drops_its_edits(sources, tmp_path):
    sources.edit(tmp_path / "A.java", "")
    sources.close(tmp_path / "A.java")
    assert shown(sources, place_site(sources, SITE)) == "new B(i, 1)"


def test_a_new_run_starts_from_the_saved_file_not_the_buffer(sources, tmp_path):
    write(tmp_path, {"A.java": "\n" + SOURCE})
    sources.changed(tmp_path / "A.java")
    sources.edit(tmp_path / "A.java", "\n\n\n" + SOURCE)
    newer = site(Kind.ALLOCATION, "B", java_frame("A.f", 4, 0))
    assert place_site(sources, newer, compilation(newer, run="newer")).line == 6
    assert place_site(sources, SITE).line == 6


def test_going_back_to_the_version_that_ran_ends_staleness(tmp_path):
    sources = workspace(tmp_path, {"A.java": "\n" * 9 + SOURCE})
    assert place_site(sources, SITE).stale
    write(tmp_path, {"A.java": SOURCE})
    sources.changed(tmp_path / "A.java")
    assert shown(sources, place_site(sources, SITE)) == "new B(i, 1)"


def test_a_file_that_goes_and_comes_back(sources, tmp_path):
    (tmp_path / "A.java").unlink()
    sources.changed(tmp_path / "A.java")
    assert shown(sources, place_site(sources, SITE)) == "unresolved"
    write(tmp_path, {"new/folder/A.java": SOURCE})
    sources.changed(tmp_path / "new")
    assert place_site(sources, SITE).name == "new/folder/A.java"


def test_a_function_keeps_its_extent_while_its_body_changes(sources, tmp_path):
    sources.edit(tmp_path / "A.java", "\n" + SOURCE.replace("done();", "more();\nwork();", 1))
    assert sources.place_function(java_frame("A.f", 3), compilation()).function.extent == Span(3, 3, 7, 4)


lines = st.lists(st.sampled_from(["", "a = b;", "  call(x, y)", "}", "é = '🙂'", "\tmake(1)"]), max_size=12)


@given(lines, lines, lines, lines)
def test_whatever_is_followed_is_the_same_text(before, after, new_before, new_after):
    old = Text("\n".join([*before, "kept = make(1)", *after]))
    new = Text("\r\n".join([*new_before, "kept = make(1)", *new_after]))
    edits = Edits(old, new)
    for span in filter(None, map(old.line_span, range(1, len(old.lines) + 1))):
        followed = edits.follow(Located(span, Precision.LINE))
        assert followed is None or new.slice(followed.span).split() == old.slice(span).split()


@given(lines, lines, lines, lines)
def test_added_lines_lose_nothing(before, after, above, below):
    old = Text("\n".join([*before, "kept = make(1)", *after]))
    new = Text("\n".join([*above, old.content, *below]))
    followed = Edits(old, new).follow(
        Located(Span(len(before) + 1, 8, len(before) + 1, 15), Precision.EXPRESSION)
    )
    line = len(above) + len(before) + 1
    assert followed.span == Span(line, 8, line, 15)
