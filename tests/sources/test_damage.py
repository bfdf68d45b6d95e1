"""A buffer is seldom valid while it is typed in, and a dump may say anything."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from irlsp.ir.frames import GuestFrame, SourceText, Span
from irlsp.ir.sites import Kind
from irlsp.sources.guest import GuestCode, GuestLocator
from irlsp.sources.instructions import Instructions
from irlsp.sources.java.locator import JavaLocator
from irlsp.sources.kotlin.locator import KotlinLocator
from irlsp.sources.place import Wanted
from irlsp.sources.text import Text
from tests.sources.check import java_frame

JAVA = Path(__file__).with_name("Marked.java").read_text(encoding="utf-8")
METHODS = ["<init>", "<clinit>", "severalOnALine", "boxes", "hiddenWork", "functions", "lambda$functions$0"]


def assert_inside(text, located):
    assert located is None or text.span(*text.offsets(located.span)) == located.span


def damaged(content, chance):
    for _ in range(6):
        start = chance.randrange(len(content))
        content = (
            content[:start]
            + chance.choice(["", "(", "{", "}", ".", '"'])
            + content[start + chance.randrange(12) :]
        )
    return content


@given(st.randoms(use_true_random=True), st.booleans())
def test_java_with_pieces_cut_out(chance, trusted):
    text = Text(damaged(JAVA, chance))
    locator = JavaLocator(text, "Marked.java", Instructions(), trusted=trusted)
    for method in METHODS:
        for line in range(0, len(text.lines) + 2, 3):
            wanted = chance.choice([None, Wanted(chance.choice(list(Kind)))])
            frame = java_frame(f"marked.Marked.{method}", line)
            located = locator.locate(frame, wanted) if wanted else locator.locate_function(frame)
            assert_inside(text, located)
            assert located or not trusted or not 1 <= line <= len(text.lines)


KOTLIN = """class A(val x: Int) : B(x) {
    fun f(all: List<Int>) = all.map { "n ${it + x}" }.drop(1)[0]
    fun g() { for (i in 0 until x) this.sum += use(::f, A::g, object : B(i) {}) { i in 1..2 } }
    fun h(n: Long): Any { val y: Long? = (n shl 1) * 2L; last[n] = x.toLong() to n++; return n }
}"""


@given(st.randoms(use_true_random=True))
def test_kotlin_with_pieces_cut_out(chance):
    text = Text(damaged(KOTLIN, chance))
    locator = KotlinLocator(text, Instructions(), trusted=True)
    for line in range(1, len(text.lines) + 1):
        wanted = Wanted(chance.choice(list(Kind)), chance.choice(["", "B", "A.drop", "A$1"]))
        for each in (wanted, Wanted(Kind.BOX, "long")):
            assert_inside(text, locator.locate(java_frame("A.f", line, file="A.kt"), each))


numbers = st.integers(-1, 12)
strings = st.lists(st.sampled_from(["a", " ", "🙂", "\n", "\r", "\\n", "\ufeff", "#irlsp:"]), max_size=8).map(
    "".join
)
spans = st.none() | st.builds(Span, numbers, numbers, numbers, numbers)
frames = st.builds(
    GuestFrame, st.just("a"), st.sampled_from(["js", "ruby"]), numbers, numbers, numbers, st.booleans(), spans
)


@settings(max_examples=500)
@given(strings, strings, frames, frames)
def test_any_guest_frame_and_compiled_text(before, printed, frame, function):
    text = Text(before + printed)
    locator = GuestLocator(
        text, GuestCode(frame.language, [SourceText(function, printed)], [frame, function])
    )
    for each in (frame, function):
        assert_inside(text, locator.locate(each, Wanted()))
        assert_inside(text, locator.locate_function(each))
