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


# Each line starts with where its comment goes: at its end ($), above it (^) or nowhere (-).
STRINGS = {
    "A.java": ['^f(""" ', '-  a \\""" ', "-  b", '$  """, g());', '$f(\'"\', "`");'],
    "A.kt": ['^f("""a', "-  ${g()}", '$  """)', "$f()"],
    "A.scala": ['^f(s"""a', "-  ${g()}", '$  """)', "$f()"],
    "A.groovy": ["^f('''a", "-  b", "$  ''')"],
    "a.js": ["$f(/`/)", "^f(`a", "-  ${g(`b`)} irlsp: ignore lock", "-  ${g({})}", "$  `)", "$f()"],
    "a.py": ["^x = a + \\", "-  f() + \\", "$  g()", "^f(f'''", "-  {g(", "-  )}", "$  ''')", "$f('{')"],
    "a.rb": [
        "^f(<<~SQL)",
        "-#{g}",
        "-  b",
        "-SQL",
        "$f",
        '^f("a',
        "-  #{g}",
        '$  ")',
        "^%i[a",
        "-  b",
        "$  ]",
    ],
    "a.lua": ["$f([[a]])", "^f([[a", "-  b", "-  ]])"],
    "a.pkl": ['$f("`")', '^f("""', "-  \\(g())", '-  """)'],
}


@pytest.mark.parametrize("name", STRINGS)
def test_no_comment_goes_into_a_string_or_a_continued_line(name):
    marked = STRINGS[name]
    text = Text("\r\n".join(each[1:] for each in marked))
    edits = [ignore_edit(Path(name), text, line, "boxing") for line in range(1, len(marked) + 1)]
    places = ["-" if edit is None else "^" if edit[1].endswith("\n") else "$" for edit in edits]
    assert places == [each[0] for each in marked]


def test_a_string_is_not_taken_for_an_earlier_comment():
    _, inserted = ignore_edit(Path("a.py"), Text("f('irlsp: ignore lock')\n"), 1, "boxing")
    assert inserted == "  # irlsp: ignore boxing"
