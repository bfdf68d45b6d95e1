import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlsp.ir.frames import GuestFrame, Position, Span
from irlsp.ir.sites import Kind, Site
from irlsp.sources.place import Precision
from tests.sources.check import compilation, compiled_text, section, shown, workspace

FUNCTION = 'function grow(i) {\n  log("é🙂\\n"); return [i, 1];\n}'
PROGRAM = f"// Größe, 面积 and 🙂\n{FUNCTION}\ngrow(1);\n"


def crlf(content):
    return content.replace("\n", "\r\n")


def padded(content):
    return content.replace("\n", " \t\n")


def show(tmp_path, saved, frame, texts=()):
    sources = workspace(tmp_path, {"src/a.js": saved})
    return shown(sources, sources.place(frame, compilation(texts=texts)))


@pytest.mark.parametrize("has_text", [True, False])
@pytest.mark.parametrize(("language", "encoding"), [("js", "utf-16"), ("ruby", "utf-8")])
@pytest.mark.parametrize(("mark", "ends"), [("", str), ("", crlf), ("\ufeff", str), ("\ufeff", crlf)])
def test_offsets_count_what_the_runtime_counted(tmp_path, has_text, language, encoding, mark, ends):
    ran, units = mark + ends(PROGRAM), {"language": language, "encoding": encoding}
    texts = [compiled_text(ran, ends(FUNCTION), **units)] * has_text
    assert show(tmp_path, ran, section(ran, "[i, 1]", **units), texts) == "[i, 1]"


@pytest.mark.parametrize(("ran", "saved"), [(crlf, str), (str, crlf), (padded, str), (str, padded)])
def test_line_ends_and_the_spaces_before_them_may_differ(tmp_path, ran, saved):
    texts = [compiled_text(ran(PROGRAM), ran(FUNCTION))]
    assert show(tmp_path, saved(PROGRAM), section(ran(PROGRAM), "[i, 1]"), texts) == "[i, 1]"


def test_a_function_that_only_moved_is_found_by_its_text(tmp_path):
    texts = [compiled_text(PROGRAM, FUNCTION)]
    assert show(tmp_path, f"let a;\n\nexport {FUNCTION}", section(PROGRAM, "[i, 1]"), texts) == "[i, 1]"


@pytest.mark.parametrize("saved", [PROGRAM.replace("[i, 1]", "[1, i]"), "", f"\n\n{FUNCTION}\n{FUNCTION}"])
def test_a_function_that_changed_or_was_copied_is_stale(tmp_path, saved):
    assert show(tmp_path, saved, section(PROGRAM, "[i, 1]"), [compiled_text(PROGRAM, FUNCTION)]) == "stale"


@pytest.mark.parametrize("comment", ["  // irlsp: ignore allocation", "\n  // irlsp: expect no allocation"])
def test_our_own_comments_change_nothing(tmp_path, comment):
    saved = PROGRAM.replace(") {", ") {" + comment)
    texts = [compiled_text(PROGRAM, FUNCTION)]
    from_bytecode = section(PROGRAM, FUNCTION, whole_function=True, expression=Span(3, 23, 3, 29))
    for frame in (section(PROGRAM, "[i, 1]"), from_bytecode):
        assert show(tmp_path, saved, frame, texts) == "[i, 1]"


@pytest.mark.parametrize(
    ("above", "expected"), [("const a = (b) => [b];\n\n", "[b]"), ("const a =(b) => [b];\n\n", "stale")]
)
def test_an_inlined_function_with_no_text_counts_if_it_stayed(tmp_path, above, expected):
    ran = f"const a = (b) => [b];\n{FUNCTION}"
    assert show(tmp_path, above + FUNCTION, section(ran, "[b]"), [compiled_text(ran, FUNCTION)]) == expected


def test_twins_that_stayed_are_told_apart_by_their_offsets(tmp_path):
    content = "f(x => [x], x => [x]);"
    sources = workspace(tmp_path, {"src/a.js": content})
    twin = compiled_text("f(" + " " * 10 + "x => [x]", "x => [x]")
    frame = GuestFrame(twin.section.uri, "js", 1, 17, 20)
    assert sources.place(frame, compilation(texts=[twin])).span == Span(1, 18, 1, 21)


@pytest.mark.parametrize("saved", ["\n" + PROGRAM, "short", PROGRAM.replace("log", "logger")])
def test_with_no_text_an_offset_off_its_line_or_inside_a_word_is_stale(tmp_path, saved):
    assert show(tmp_path, saved, section(PROGRAM, "[i, 1]")) == "stale"


def test_with_no_text_the_other_sections_must_fit_too(tmp_path):
    ran = "a = [1]; bb = [2];"
    frames = section(ran, "[1]"), section(ran, "bb")
    sources = workspace(tmp_path, {"src/a.js": "a = (1, bbbb) = [2];"})
    sites = [Site(Kind.ALLOCATION, Position(guest=(frame,))) for frame in frames]
    assert sources.place(frames[0], compilation(*sites)).stale


@pytest.mark.parametrize(
    ("line", "start", "end"), [(900, 5, 9), (2, 9000, 9004), (2, -5, 3), (2, 30, 25), (-1, 0, 0)]
)
def test_a_position_outside_the_file_loses_only_its_range(tmp_path, line, start, end):
    sources = workspace(tmp_path, {"src/a.js": PROGRAM})
    assert sources.place(GuestFrame("src/a.js", "js", line, start, end), compilation()).span is None
    assert shown(sources, sources.place(section(PROGRAM, "[i, 1]"), compilation())) == "[i, 1]"


def test_precision_is_no_more_than_the_section_has(tmp_path):
    loop = "while (a) {\n" + "  b();\n" * 9 + "}"
    content = f"{PROGRAM}{loop}\n  c(1)\nif (d) {{ e(); }}"
    sources = workspace(tmp_path, {"src/a.js": content})
    function = compiled_text(content, FUNCTION)
    compiled = compilation(function=function.section, texts=[function])
    for frame, expected, precision in [
        (function.section, "function grow(i) {", Precision.FUNCTION),
        (GuestFrame(function.section.uri, "js", 1, 0, 0), "", Precision.FUNCTION),
        (section(content, FUNCTION[FUNCTION.index("{") :]), "function grow(i) {", Precision.FUNCTION),
        (section(content, "{ e(); }"), "if (d) { e(); }", Precision.LINE),
        (section(content, loop), "while (a) {", Precision.LINE),
        (section(content, "  c(1)"), "c(1)", Precision.LINE),
    ]:
        place = sources.place(frame, compiled)
        assert (shown(sources, place), place.precision) == (expected, precision)
    assert sources.place_function(section(content, "[i, 1]"), compiled).function.extent == Span(2, 1, 4, 2)


@pytest.mark.parametrize(
    ("ran", "expression", "saved", "expected"),
    [
        ("def f(i):\n  return [i]", Span(2, 10, 2, 13), "\n\ndef f(i):\n  return [i]", "[i]"),
        # GraalPy counts a BOM in its offsets, but not in its columns.
        ("\ufeffdef f(i): return [i]", Span(1, 18, 1, 21), "\ufeffdef f(i): return [i]", "[i]"),
        ("def f(i): return [i]", Span(1, 18, 1, 21), "if a:\n  def f(i): return [i]", "def f(i): return [i]"),
        ("def f(i):\n  return [i]", Span(70, 1, 70, 4), "def f(i):\n  return [i]", "def f(i):"),
    ],
)
def test_an_expression_from_a_bytecode_index(tmp_path, ran, expression, saved, expected):
    frame = section(ran, ran, whole_function=True, expression=expression)
    assert show(tmp_path, saved, frame, [compiled_text(ran, ran)]) == expected


@pytest.mark.parametrize("has_text", [True, False])
def test_truffleruby_counted_units_while_it_gave_whole_lines(tmp_path, has_text):
    function = "def f(i)\n  [i, i]\nend"
    ran = f"# é é\n\n\n{function}\n"
    texts = [compiled_text(ran, function, language="ruby")] * has_text
    assert show(tmp_path, ran, section(ran, "  [i, i]", language="ruby"), texts) == "[i, i]"


def test_a_ruby_loop_with_no_header_is_found_in_a_checkout_with_other_line_ends(tmp_path):
    loop = "last = [i, i] while more"
    ran = f"def f(i)\n\n  {loop}\nend\n"
    frame, text = section(ran, "[i, i]", language="ruby"), compiled_text(ran, loop, language="ruby")
    assert show(tmp_path, ran.replace("\n", "\r\n"), frame, [text]) == "[i, i]"


filler = st.lists(st.sampled_from(["a ", "\t", "é ", "面 ", "🙂", "\n", "\r\n", "\\n ", ";"])).map("".join)


@given(
    filler, filler, filler, filler, st.sampled_from([("js", "utf-16"), ("ruby", "utf-8"), ("ruby", "utf-16")])
)
def test_any_section_is_found_again_wherever_its_function_went(
    tmp_path_factory, ran, saved, before, after, units
):
    units = dict(zip(("language", "encoding"), units, strict=True))
    opening, closing = "{}" if units["language"] == "ruby" else "<>"  # Ruby's must look like a function.
    function = f"{opening}{before}[HERE]{after}{closing}"
    frame, text = section(ran + function, "[HERE]", **units), compiled_text(ran + function, function, **units)
    assert show(tmp_path_factory.mktemp("any"), saved + function, frame, [text]) == "[HERE]"
