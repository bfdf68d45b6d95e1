"""One locator for a whole run: compiled sites and samples, in trusted and untrusted texts."""

import pytest
from msgspec import msgpack

from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.sites import Kind
from irlsp.sources.instructions import Instructions, InstructionTable, essential
from irlsp.sources.java.locator import JavaLocator
from irlsp.sources.kotlin.locator import KotlinLocator
from irlsp.sources.origins import is_compiler_written, may_be_compiler_written
from irlsp.sources.place import Precision, Wanted
from irlsp.sources.text import Text
from tests.sources.check import compilation, java_frame, site

both = pytest.mark.parametrize("trusted", [True, False])


def in_method(body):
    """The body starts on line 3."""
    return f"class A {{\nvoid f(int i, char c, String s, StringBuilder sb, List<B> all) {{\n{body}\n}}\n}}\n"


def method(name, descriptor=""):
    return Method(*name.rsplit(".", 1), descriptor)


def made(type_, callee=None, descriptor=""):
    return Wanted(Kind.ALLOCATION, type_, callee and method(callee, descriptor))


def locator(content, work, *, trusted=False, sampled=False, file="A.java"):
    table = InstructionTable()
    for frame, wanted in work:
        if sampled:
            table.add(frame, wanted)
        else:
            inner = [HostFrame(wanted.callee)] if wanted.callee else []
            table.add_compilation(compilation(site(wanted.kind, wanted.subject, *inner, frame)))
    [instructions] = table.by_file().values()
    instructions = msgpack.decode(msgpack.encode(instructions), type=Instructions)
    if file.endswith(".kt"):
        return KotlinLocator(Text(content), instructions, trusted=trusted)
    return JavaLocator(Text(content), file, instructions, trusted=trusted)


def underlined(content, *work, **options):
    """Of each piece of work. What is not an expression is marked with its precision."""
    finder, text = locator(content, work, **options), Text(content)

    def shown(located):
        mark = "" if located.precision is Precision.EXPRESSION else f"{located.precision}: "
        return mark + text.slice(located.span)

    return [shown(found) if (found := finder.locate(*each)) else None for each in work]


def at(line, bci=0, name="A.f", **fields):
    return java_frame(name, line, bci, **fields)


def test_what_is_made_inside_a_callee_does_not_matter():
    inside = [made(type_, "java.util.HashMap.put") for type_ in ("Node", "Node[]")]
    called = Wanted(Kind.INDIRECT_CALL, "java.util.HashMap.put")
    assert {essential(each) for each in (*inside, called)} == {Wanted(callee=method("java.util.HashMap.put"))}
    assert essential(Wanted(Kind.REMOVED_BOX, "int")) == Wanted(Kind.BOX, "int")


@both
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('sink = new Msg("k", s, s);', 'new Msg("k", s, s)'),
        ("other.log(s, i);", "other.log(s, i)"),
        ("sink = all.toArray(new Object[i]);", "new Object[i]"),
    ],
)
def test_varargs_of_another_file(body, expected, trusted):
    assert underlined(in_method(body), (at(3), made("java.lang.Object[]")), trusted=trusted) == [expected]


def test_the_descriptor_tells_which_call_takes_varargs():
    constructor = made("B", "Msg.<init>", "(Ljava/lang/String;[Ljava/lang/Object;)V")
    work = (at(3, 9), made("java.lang.Object[]")), (at(3, 20), constructor)
    assert underlined(in_method('out.send(new Msg("k", s, s));'), *work)[0] == 'new Msg("k", s, s)'


@both
@pytest.mark.parametrize(
    ("part", "start", "end"),
    [("else if (i == {0}) sink = new B({0});", "if (c == 0) {}", ""), (".add(new B({0}))", "out", ";")],
)
def test_long_chains(part, start, end, trusted):
    body = "\n".join([start, *map(part.format, range(600)), end])
    work = [(at(603, 9000), made("B"))] if "if" in part else [(at(603, 9000), made("Node", "Out.add"))]
    expected = "new B(599)" if "if" in part else "add(new B(599))"
    assert underlined(in_method(body), *work, trusted=trusted) == [expected]


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (at(3), "line: i++;"),
        (at(3, name="A.gone"), "line: i++;"),
        (at(4), "line: "),
        (at(5), "line: // none"),
    ],
)
def test_a_trusted_text_has_a_place_for_every_line(frame, expected):
    content = in_method("i++;\n\n// none")
    assert underlined(content, (frame, made("B")), trusted=True) == [expected]
    assert underlined(content, (frame, made("B"))) == [None]


def test_misfits_tell_versions_apart():
    content = "class A {\nvoid f() {\nsink = new B();\n}\nvoid g() {\nsink = new C();\n}\n}"
    work = [(at(3), made("B")), (at(6, name="A.g"), made("C"))]
    versions = content, content.replace("new C", "new D"), "\n" + content
    assert [locator(each, work).misfits() for each in versions] == [0, 1, 2]


LOMBOK = """import lombok.*;
@Value @With
class A {
    int count;
    @Synchronized
    Object withLock(@NonNull String s) {
        return new int[] {count};
    }
}"""


def test_what_lombok_adds_is_no_edit():
    work = [
        (at(5, 6, "A.withLock"), Wanted(Kind.LOCK)),
        (at(6, 9, "A.withLock"), made("java.lang.NullPointerException")),
        (at(7, 20, "A.withLock"), made("int[]")),
        (at(4, 0, "A.withCount"), made("A")),
        (at(2, 0, "A$ABuilder.build"), made("A")),
    ]
    found = underlined(LOMBOK, *work)
    assert None not in found
    assert found[2:] == ["new int[] {count}", "function: A", "function: A"]


def test_the_work_of_lomboks_methods_is_their_callers():
    def is_generated(name, content):
        return may_be_compiler_written(at(4, name=name)) and is_compiler_written(
            at(4, name=name), Text(content)
        )

    assert [is_generated(f"A.{name}", LOMBOK) for name in ("withCount", "withLock")] == [True, False]
    assert not is_generated("A.withCount", LOMBOK.replace("lombok", "other"))


@pytest.mark.parametrize(("name", "line"), [("A.f", 1), ("A.lambda$0", 1), ("A.$SWITCH_TABLE$E", 2)])
def test_what_eclipses_compiler_adds_is_on_the_class(name, line):
    content = "package p;\n" + in_method("i++;")
    assert underlined(content, (at(line, name=name), made("int[]"))) == ["function: A"]


APPEND = "java.lang.StringBuilder.append"


@both
@pytest.mark.parametrize(
    ("body", "wanted", "expected"),
    [
        ("use(x -> x + i);", made("A$$Lambda$1+0x01.77"), "x -> x + i"),
        ("use(x -> x + i);", made("A$$Lambda", "jdk.internal.misc.Unsafe.allocateInstance"), "x -> x + i"),
        ('use("n" + i);', made("byte[]", "java.lang.StringConcatHelper.newArray"), '"n" + i'),
        ('use("n" + i);', made("java.lang.String"), '"n" + i'),
        ('use("n" + all);', made("byte[]", "java.util.AbstractCollection.toString"), '"n" + all'),
        ("use(maker.get());", made("B"), "maker.get()"),
        ("use(parser.apply(s));", made("byte[]", "java.lang.String.trim"), "parser.apply(s)"),
        ("visitor.visit(s);", Wanted(callee=method("C.lambda$main$0")), "visitor.visit(s)"),
        (
            "Item b = all.get(Integer.valueOf(i));",
            made("Integer", "java.lang.Integer.valueOf"),
            "Integer.valueOf(i)",
        ),
        ("for (B b : all) use(b);", made("Itr", "java.util.ArrayList.iterator"), "all"),
        ("switch (s) { default: }", Wanted(callee=method("java.lang.String.hashCode")), "switch (s)"),
        ("use(sb.append(s).append(c));", made("byte[]", APPEND, "(C)LB;"), "append(c)"),
        ("use(sb.append(s).append(c));", made("byte[]", APPEND, "(Ljava/lang/String;)LB;"), "sb.append(s)"),
        ("use(sb.append(s).append(s));", made("byte[]", APPEND), "sb.append(s).append(s)"),
        ("i++;", made("java.lang.Class"), "line: i++;"),
        ("i = B.size;", made("byte[]", "java.lang.ClassLoader.loadClass"), "line: i = B.size;"),
    ],
)
def test_samples(body, wanted, expected, trusted):
    assert underlined(in_method(body), (at(3, 5), wanted), sampled=True, trusted=trusted) == [expected]


def test_samples_tell_like_calls_apart_by_their_order():
    work = [(at(3, bci), made("byte[]", APPEND)) for bci in (2, 7)]
    assert underlined(in_method("sb.append(s).append(s);"), *work, sampled=True) == [
        "sb.append(s)",
        "append(s)",
    ]


def test_a_constructor_has_its_fields_initializers():
    content = "class A {\nObject all = new B();\nA(int i) {\nsuper(i,\n2);\nsink = new B(i);\n}\n}"
    wants = (2, 9, made("B")), (5, 3, made("B", "Base.<init>")), (6, 20, made("B"))
    work = [(at(line, bci, "A.<init>"), wanted) for line, bci, wanted in wants]
    assert underlined(content, *work) == ["new B()", "super(i,\n2);", "new B(i)"]


@both
@pytest.mark.parametrize(
    ("body", "wanted", "expected"),
    [
        ("return use(Point(i))", made("geo.Point"), "Point(i)"),
        (
            "val all = s.split(',').drop(1)",
            made("String", "kotlin.text.StringsKt.split$default"),
            "s.split(',')",
        ),
        ("val all = mutableListOf<Int>(); use(all)", made("java.util.ArrayList"), "mutableListOf<Int>()"),
        ("return all.map { it.trim() }", made("java.util.ArrayList"), "all.map { it.trim() }"),
        ("use(1) { it + i }", made("AKt$f$1"), "{ it + i }"),
        ('use("n $i")', made("byte[]", "java.lang.StringBuilder.toString"), '"n $i"'),
        ("for (x in all) use(x)", made("Itr", "java.util.ArrayList.iterator"), "all"),
        ("use(map.entries)", made("Set", "java.util.HashMap.entrySet"), "map.entries"),
        ("use(IntArray(i))", made("int[]"), "IntArray(i)"),
        ("use(Point(1), Point(2))", made("geo.Point"), "line: use(Point(1), Point(2))"),
        ("all.add(size(i))", Wanted(Kind.BOX, "int"), "size(i)"),
        ("use(i, other)", Wanted(Kind.BOX, "int"), "use(i, other)"),
        ("val n = 2; count += n", Wanted(Kind.BOX, "int"), "count += n"),
        ("use(i)", Wanted(), "line: use(i)"),
    ],
)
def test_kotlin(body, wanted, expected, trusted):
    work = at(2, name="AKt.f", file="A.kt"), wanted
    found = underlined(
        f"fun f(i: Int) {{\n    {body}\n}}\n", work, file="A.kt", sampled=True, trusted=trusted
    )
    assert found == [expected]


def test_kotlins_renamed_function_is_no_edit():
    content = 'fun get() = 1\n@JvmName("get")\nfun parse() = Point(1)\n'
    work = at(3, name="AKt.get", file="A.kt"), made("Point")
    assert underlined(content, work, file="A.kt") == ["Point(1)"]
    assert underlined(content.replace('"get"', '"other"'), work, file="A.kt") == [None]


def test_a_bridge_that_shows_no_call_is_no_edit():
    content = "class A implements Comparable<A> {\n  public int compareTo(A other) {\n    return 0;\n  }\n}\n"
    finder = locator(content, [(at(3, name="A.compareTo"), Wanted())])
    assert finder.locate_function(at(1, name="A.compareTo", descriptor="(Ljava/lang/Object;)I"))
    assert finder.locate_function(at(1, name="A.other")) is None
