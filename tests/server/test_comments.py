from pathlib import Path

import pytest

from irlsp.server.comments import ignore_edit
from irlsp.sources.text import Text


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("A.java", "f();\n", "f();  // irlsp: ignore boxing\n"),
        ("a.py", "f('🙂')\r\ng()\r\n", "f('🙂')  # irlsp: ignore boxing\r\ng()\r\n"),
        ("a.RB", "f # why", "f # why  # irlsp: ignore boxing"),
        ("a.py", "f()  # irlsp: ignore lock\n", "f()  # irlsp: ignore lock, boxing\n"),
        ("a.py", "\tf() + \\\r\n1", "\t# irlsp: ignore boxing\r\n\tf() + \\\r\n1"),
        ("a.js", "  f(`a\nb`)", "  // irlsp: ignore boxing\n  f(`a\nb`)"),
        ("a.rb", "f(a,\n  b)", "f(a,  # irlsp: ignore boxing\n  b)"),
        ("a.new", "f\n-- note\n", "f  -- irlsp: ignore boxing\n-- note\n"),
        ("a.new", "f\n(* note *)\n", "f  (* irlsp: ignore boxing *)\n(* note *)\n"),
    ],
)
def test_comment_is_in_the_files_own_syntax(name, before, after):
    text = Text(before)
    span, inserted = ignore_edit(Path(name), text, 1, "boxing")
    at = text.offset(span.line, span.column)
    assert before[:at] + inserted + before[at:] == after


def test_no_syntax_is_guessed():
    assert ignore_edit(Path("a.new"), Text("f\n"), 1, "boxing") is None
