"""Text from a dump stays text, as a real Markdown parser sees it."""

from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from irlsp.server.markup import MAX_CODE, Markdown, one_line, unlinked

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PARSER.validateLink = lambda address: True
MARKDOWN = Markdown(Path.as_uri)
PIECES = [*"\\`*_[]()<>&|~!#-+=.:$ \n\t\0a1é", "command:x", "](", "<b>", "&amp;", "1. ", "```", "---"]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).filter(one_line)
sampled = settings(max_examples=300)


def parsed(markdown):
    opening, inline, closing = PARSER.parse(markdown)
    assert (opening.type, closing.type) == ("paragraph_open", "paragraph_close")
    return [(token.type, token.content) for token in inline.children if token.type != "text" or token.content]


def visible(text):
    return text.replace("`", "").replace(" ", "")


@sampled
@given(hostile)
@example("[run](command:workbench.action.terminal.new)")
@example("<command:x> ![a](b) __init__")
def test_text_is_only_text(text):
    tokens = parsed(MARKDOWN.text(text))
    assert {kind for kind, _ in tokens} <= {"text", "code_inline"}
    assert visible("".join(content for _, content in tokens)) == visible(one_line(text))


@sampled
@given(hostile, hostile, hostile)
def test_neighbours_make_no_markup_together(first, second, third):
    line = f"{MARKDOWN.text(first)} {MARKDOWN.code(second)} {MARKDOWN.link(third, 'file:///a (b)/c')}"
    kinds = [kind for kind, _ in parsed(line) if kind not in ("text", "code_inline")]
    assert kinds == ["link_open", "link_close"]


def test_addresses_and_icons_are_not_live():
    assert MARKDOWN.text("http://a.b www.a.b a@b.c $(zap)") == r"http\://a.b www\.a.b a\@b.c \$(zap)"


def test_ordinary_names_get_no_backslashes():
    ordinary = "`a[i]` in stays_local allocates int[], ~24 B/call (estimate), in Shape$Arc on line 3."
    assert MARKDOWN.text(ordinary) == ordinary


def test_long_text_is_cut():
    assert len(MARKDOWN.code("x" * 10_000)) == MAX_CODE + 2


def test_a_notification_has_no_link():
    assert "link_open" not in [kind for kind, _ in parsed(unlinked("[a](command:b) [c]\0(command:d)"))]
