"""Files that are large, or full of what only looks like a comment."""

from hypothesis import given
from hypothesis import strategies as st

from irlsp.ir.frames import Span
from irlsp.sources.edits import Edits
from irlsp.sources.folders import Folders
from irlsp.sources.origins import host_candidates
from irlsp.sources.place import Located, Precision
from irlsp.sources.text import LINE_END, Text
from tests.files import write

LINES = [line for n in range(400) for line in (f"  void f{n}() {{", f"    use({n});", "    done();", "  }")]
OLD = Text("\n".join(LINES))


def follow(edits, span):
    moved = edits.follow(Located(span, Precision.LINE, None))
    return moved and moved.span


@given(st.sets(st.integers(0, len(LINES) - 1), max_size=9))
def test_edits_far_apart_lose_no_other_line(edited):
    new = Text("\n".join(f"added({at});\n{line}" if at in edited else line for at, line in enumerate(LINES)))
    edits = Edits(OLD, new)
    for at in range(0, len(LINES), 7):
        line = at + 1 + sum(each <= at for each in edited)
        assert follow(edits, OLD.line_span(at + 1)) == new.line_span(line)


def test_a_comment_that_is_opened_far_above_covers_all_up_to_its_end():
    edits = Edits(OLD, Text("\n".join([*LINES[:8], "/*", *LINES[8:1000], "*/", *LINES[1000:]])))
    followed = [follow(edits, OLD.line_span(line)) for line in (2, 502, 1002)]
    assert [span and span.line for span in followed] == [2, None, 1004]


def test_a_mark_in_a_string_opens_no_comment():
    old = Text('glob("a");\nmake(1);\n')
    assert follow(Edits(old, Text('glob("a/*");\nmake(1);\n')), Span(2, 1, 2, 8)) == Span(2, 1, 2, 8)
    old = Text('glob("a/*");\nmake(1);\n')
    assert follow(Edits(old, Text('glob("a/*");\n/*\nmake(1);\n*/')), Span(2, 1, 2, 8)) is None


def test_a_file_of_strings_that_hold_comment_marks(tmp_path):
    content = "class A { String[] all = {\n" + '"/*",\n' * 20_000 + '"""\npackage b;\n"""};\nint last; }'
    write(tmp_path, {"A.java": content})
    old = Text(content)
    found = host_candidates("A.java", Folders(tmp_path, ()), {}, lambda _: old)
    assert found.files == (tmp_path / "A.java",)
    new = Text("\n" + content)
    assert follow(Edits(old, new), old.line_span(len(old.lines))) == new.line_span(len(new.lines))


@given(st.text("a\r\n", max_size=12))
def test_lines_start_after_any_line_end(content):
    text = Text(content)
    assert text.lines == LINE_END.split(content)
    starts = [text.offset(line, 1) for line in range(2, len(text.lines) + 1)]
    assert starts == [end.end() for end in LINE_END.finditer(content)]
