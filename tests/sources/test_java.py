"""Java frames as the JITs give them, where that is more than javac's instructions."""

import pytest

from irlsp.ir.frames import HostFrame, Method, Span
from irlsp.ir.sites import Kind
from irlsp.sources.place import Precision
from tests.sources.check import compilation, java_frame, place_site, shown, site, workspace

LINK = HostFrame(Method("java.lang.invoke.Invokers$Holder", "linkToTargetMethod"))


def in_method(tmp_path, body):
    """The body is line 3."""
    header = "class A { static Object sink;\nvoid f(int i, long[] a, Map<Object, Object> map) {\n"
    return workspace(tmp_path, {"A.java": f"{header}{body}\n}}\n}}\n"})


def callee(name, descriptor=""):
    return java_frame(name, None, descriptor=descriptor)


@pytest.mark.parametrize(
    ("body", "kind", "subject", "inner", "expected"),
    [
        ("sink = i + 1L;", Kind.ALLOCATION, "java.lang.Long", callee("java.lang.Long.valueOf"), "i + 1L"),
        ("sink = i + 1L;", Kind.ALLOCATION, "java.lang.Long", None, "i + 1L"),
        ("sink = a.clone();", Kind.ALLOCATION, "long[]", None, "a.clone()"),
        (
            "sink = new HashMap<>(i);",
            Kind.ALLOCATION,
            "Node[]",
            callee("java.util.HashMap.<init>"),
            "new HashMap<>(i)",
        ),
        (
            "map.put(map, g(i));",
            Kind.ALLOCATION,
            "Node",
            callee("java.util.HashMap.put"),
            "map.put(map, g(i))",
        ),
        ("for (var k : map.keySet()) {}", Kind.ALLOCATION, "It", callee("a.Keys.iterator"), "map.keySet()"),
        ("g(x -> x * 2, x -> x * i);", Kind.ALLOCATION, "A$$Lambda$1/0x01", LINK, "x -> x * i"),
        ("g(A::h, map::get);", Kind.ALLOCATION, "A$$Lambda/0x01", None, "map::get"),
        ('g(x -> i, "n" + i);', Kind.ALLOCATION, "byte[]", LINK, '"n" + i'),
        ('sink = "n" + i;', Kind.ALLOCATION, "java.lang.StringBuilder", None, '"n" + i'),
        ("map.size(); map.clear();", Kind.INDIRECT_CALL, "java.util.Map.clear", None, "map.clear()"),
        ("g(x -> x + i);", Kind.REMOVED_ALLOCATION, "java.lang.Object", LINK, "x -> x + i"),
        ("g(b.c(), Long::sum);", Kind.BOX, "long", None, "b.c()"),
        ("g(0, String::length);", Kind.BOX, "int", callee("A$$Lambda.apply"), "String::length"),
        ("g(B::new, C::new);", Kind.ALLOCATION, "C", None, "C::new"),
        ("Object o = new int[2];", Kind.REMOVED_ALLOCATION, "int[]", None, "new int[2]"),
    ],
)
def test_expression(tmp_path, body, kind, subject, inner, expected):
    sources = in_method(tmp_path, body)
    place = place_site(sources, site(kind, subject, *filter(None, [inner]), java_frame("A.f", 3, 5)))
    assert (shown(sources, place), place.precision) == (expected, Precision.EXPRESSION)


@pytest.mark.parametrize(
    ("body", "kind", "subject"),
    [
        ("g(new B(1), new B(2));", Kind.ALLOCATION, "B"),
        ("map.put(i, i + 1);", Kind.BOX, "int"),
        ("i = a.length;", Kind.DEOPT, "NullCheck"),
    ],
)
def test_what_cannot_be_told_gets_its_line(tmp_path, body, kind, subject):
    sources = in_method(tmp_path, f"    {body} ")
    place = place_site(sources, site(kind, subject, java_frame("A.f", 3, 5)))
    assert (shown(sources, place), place.precision) == (body, Precision.LINE)


def test_removed_work_tells_which_one_survived(tmp_path):
    sources = in_method(tmp_path, "g(new B(1), new B(2));")
    removed = site(Kind.REMOVED_ALLOCATION, "B", java_frame("A.f", 3, 0))
    kept = site(Kind.ALLOCATION, "B", java_frame("A.f", 3, 8))
    assert shown(sources, place_site(sources, kept, compilation(kept, removed))) == "new B(2)"


@pytest.mark.parametrize(("bci", "expected"), [(15, "i + 1"), (7, "i")])
def test_the_distance_to_the_call_tells_which_argument_is_boxed(tmp_path, bci, expected):
    sources = in_method(tmp_path, "map.put(i, i + 1);")
    box = site(Kind.BOX, "int", java_frame("A.f", 3, bci))
    call = site(Kind.DIRECT_CALL, "java.util.HashMap.put", java_frame("A.f", 3, 18))
    assert shown(sources, place_site(sources, box, compilation(box, call))) == expected


def test_a_callee_that_takes_a_primitive_rules_its_argument_out(tmp_path):
    sources = in_method(tmp_path, "b.set(i, i + 1, map);")
    box = site(Kind.BOX, "int", java_frame("A.f", 3, 5))
    inside = site(
        Kind.LOCK, "", callee("B.set", "(ILjava/lang/Object;Ljava/util/Map;)V"), java_frame("A.f", 3, 10)
    )
    assert shown(sources, place_site(sources, box, compilation(box, inside))) == "i + 1"


@pytest.mark.parametrize(
    ("body", "method", "line", "kind", "subject"),
    [
        ("sink = new C();", "A.f", 3, Kind.ALLOCATION, "B"),
        ("// sink = new B();", "A.f", 3, Kind.ALLOCATION, "B"),
        ("// a comment", "A.f", 3, Kind.DEOPT, ""),
        ("sink = new B();", "A.g", 3, Kind.ALLOCATION, "B"),
        ("sink = new B();", "A$Inner.f", 3, Kind.ALLOCATION, "B"),
        ("sink = new B();", "A.f", 3000, Kind.ALLOCATION, "B"),
        ("run(() -> new B());", "A.f", 3, Kind.ALLOCATION, "B"),
        ("long wide = i;", "A.f", 3, Kind.BOX, "long"),
        ("sink = a;", "A.f", 3, Kind.ALLOCATION, "int[]"),
        ("map.size();", "A.f", 3, Kind.INDIRECT_CALL, "java.util.Map.get"),
    ],
)
def test_a_line_without_that_work_is_stale(tmp_path, body, method, line, kind, subject):
    place = place_site(in_method(tmp_path, body), site(kind, subject, java_frame(method, line, 0)))
    assert (place.stale, place.span, place.line, place.name) == (True, None, line, "A.java")


def test_a_line_that_fits_by_chance_is_given_away_by_the_rest(tmp_path):
    sources = in_method(tmp_path, "i++;\nsink = new B(1);\nsink = new B(2);")
    first, second = (site(Kind.ALLOCATION, "B", java_frame("A.f", 3 + n, 9 * n)) for n in (0, 1))
    assert place_site(sources, second, compilation(first, second)).stale


def test_a_synchronized_method_locks_on_its_keyword(tmp_path):
    sources = workspace(tmp_path, {"A.java": "class A {\npublic synchronized void f() {\ng();\n}\n}"})
    assert shown(sources, place_site(sources, site(Kind.LOCK, "A", java_frame("A.f", 3)))) == "synchronized"


def test_a_syntax_error_elsewhere_loses_nothing(tmp_path):
    sources = in_method(tmp_path, "sink = new B();\nint broken = ;\nif (")
    assert shown(sources, place_site(sources, site(Kind.ALLOCATION, "B", java_frame("A.f", 3)))) == "new B()"


def test_endless_nesting_gets_its_line(tmp_path):
    sources = in_method(tmp_path, f"sink = {'(' * 3000}new B(){')' * 3000};")
    assert place_site(sources, site(Kind.ALLOCATION, "B", java_frame("A.f", 3))).precision is Precision.LINE


FUNCTIONS = """package p;
record A(int x) {
    A(String text) { this(1); }
    @Deprecated
    void f(int i) {
        g(k -> k + i);
    }
    void f(String s) {}
    void f(java.util.List<String> s) {}
}
"""


@pytest.mark.parametrize(
    ("name", "descriptor", "line", "expected"),
    [
        ("f", "(I)V", 6, Span(5, 10, 5, 11)),
        ("f", "(I)V", None, Span(5, 10, 5, 11)),
        ("f", "(Ljava/util/List;)V", None, Span(9, 10, 9, 11)),
        ("<init>", "(Ljava/lang/String;)V", None, Span(3, 5, 3, 6)),
        ("<init>", "(I)V", 2, Span(2, 8, 2, 9)),
        ("x", "()I", 2, Span(2, 8, 2, 9)),
        ("lambda$f$0", "(II)I", 6, Span(6, 11, 6, 15)),
        ("f", "(I)V", 8, None),
    ],
)
def test_function(tmp_path, name, descriptor, line, expected):
    sources = workspace(tmp_path, {"p/A.java": FUNCTIONS})
    place = sources.place_function(java_frame(f"p.A.{name}", line, descriptor=descriptor), compilation())
    assert (place.span, place.precision) == (expected, Precision.FUNCTION)


def test_extent(tmp_path):
    sources = workspace(tmp_path, {"p/A.java": FUNCTIONS})
    assert sources.place_function(java_frame("p.A.f", 6), compilation()).function.extent == Span(4, 5, 7, 6)


def test_compact_source_file(tmp_path):
    sources = workspace(
        tmp_path, {"Main.java": "record B() { Object g() { return new B(); } }\nvoid main() {}"}
    )
    assert (
        shown(sources, place_site(sources, site(Kind.ALLOCATION, "Main$B", java_frame("Main$B.g", 1))))
        == "new B()"
    )
    assert shown(sources, sources.place_function(java_frame("Main.main", 2), compilation())) == "main"


KOTLIN = """package demo.geo

fun List<Int>.grow(i: Int): Any {
    return Point(i)
}

fun other() = Point(0)
"""
SCALA = """package demo
package geo
object Points:
  def grow(i: Int) =
    Point(i)

  def other = Point(0)
"""


@pytest.mark.parametrize(
    ("file", "content", "line", "expected", "precision"),
    [
        ("Points.kt", KOTLIN, 4, "Point(i)", Precision.EXPRESSION),
        ("Points.kt", KOTLIN, 8, "grow", Precision.FUNCTION),
        ("Points.kt", KOTLIN, 7, "stale", Precision.LINE),
        ("Points.scala", SCALA, 5, "Point(i)", Precision.LINE),
        ("Points.scala", SCALA, 7, "stale", Precision.LINE),
    ],
)
def test_other_jvm_languages(tmp_path, file, content, line, expected, precision):
    sources = workspace(tmp_path, {f"src/{file}": content})
    place = place_site(
        sources, site(Kind.ALLOCATION, "Point", java_frame("demo.geo.Points$.grow", line, file=file))
    )
    assert (shown(sources, place), place.precision) == (expected, precision)
