"""What each fix writes, and where none is offered. A finding's range is between « and »."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlsp.fixes import FIXERS
from irlsp.idioms import idioms_of
from irlsp.settings import Settings
from irlsp.sources.java.syntax import JAVA
from irlsp.sources.text import Text
from irlsp.sources.tree import Tree
from irlsp.sources.workspace import Sources
from tests.files import write
from tests.fixes.marked import HASH, PATTERN, VALUES, apply

OTHERS = {
    "p/Suit.java": "package p; public enum Suit { A(1), B(2); final int n; Suit(int n) { this.n = n; } }",
    "p/Busy.java": "package p; enum Busy { A; Busy() { C.register(this); } }",
    "p/Bag.java": "package p; class Bag { static Bag[] values() { return live(); } }",
    "p/Base.java": "package p; class Base { static final Base DEFAULT = new C(); }",
    "p/Typed.java": "package p; class Typed { int f() { return 1 +; } }",
    "p/Plain.java": 'package p; class Plain { static final String WORD = "w+"; static String now = "x"; }',
}


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    root = tmp_path_factory.mktemp("fixes")
    write(root, OTHERS)
    sources = Sources(root, Settings())

    return lambda idiom, marked: apply(idiom, marked, sources)


def in_method(body, members="", head="class C"):
    imports = "import java.util.*; import java.util.regex.*; import java.math.*; import java.time.format.*;"
    return f"package p; {imports}\n{head} {{ {members} Object f(String s, int i, Object o) {{ {body} }} }}"


def test_each_fix_is_an_idioms():
    assert FIXERS.keys() <= {idiom.name for idiom in idioms_of("java")}


BEFORE = """package p;

import java.util.List;
import java.util.zip.CRC32;

class C {  // é🙂
    /** Doc. */
    boolean isWord(String é) {
        return "🙂" != é && «é.trim()
            .matches("\\\\w+")»;
    }
}
"""
AFTER = """package p;

import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

class C {  // é🙂
    private static final Pattern IS_WORD_PATTERN = Pattern.compile("\\\\w+");

    /** Doc. */
    boolean isWord(String é) {
        return "🙂" != é && IS_WORD_PATTERN.matcher(é.trim())
            .matches();
    }
}
"""
ENUM_BEFORE = """enum C {
    A, B;

    static C of(int i) {
        return «values()»[i];
    }
}
"""
ENUM_AFTER = """enum C {
    A, B;

    private static final C[] VALUES = values();

    static C of(int i) {
        return VALUES[i];
    }
}
"""
HASH_BEFORE = """import java.util.Objects;
record C(int a, long b, double c) {
    public int hashCode() {
        return «Objects.hash(a, b, c)»;
    }
}
"""
HASH_AFTER = """record C(int a, long b, double c) {
    public int hashCode() {
        int hash = 31 + Integer.hashCode(a);
        hash = 31 * hash + Long.hashCode(b);
        return 31 * hash + Double.hashCode(c);
    }
}
"""
HOLDER_BEFORE = """package p;

class C extends Base {
    static final int N = 1;
    Object f(String s) {
        return «s.split(", ")»;
    }
}
"""
HOLDER_AFTER = """package p;

import java.util.regex.Pattern;

class C extends Base {
    static final int N = 1;

    private static final class PatternHolder {
        static final Pattern PATTERN = Pattern.compile(", ");
    }

    Object f(String s) {
        return PatternHolder.PATTERN.split(s);
    }
}
"""


@pytest.mark.parametrize(("line_end", "indent"), [("\n", "    "), ("\r\n", "\t"), ("\r", "  ")])
@pytest.mark.parametrize(
    ("idiom", "before", "after"),
    [
        (PATTERN, BEFORE, AFTER),
        (PATTERN, HOLDER_BEFORE, HOLDER_AFTER),
        (VALUES, ENUM_BEFORE, ENUM_AFTER),
        (HASH, HASH_BEFORE, HASH_AFTER),
    ],
    ids=["pattern", "holder", "values", "hash"],
)
def test_the_files_layout_is_kept(fixed, idiom, before, after, line_end, indent):
    before, after = (each.replace("    ", indent).replace("\n", line_end) for each in (before, after))
    assert fixed(idiom, before) == after


@pytest.mark.parametrize(
    ("idiom", "body", "members", "expected"),
    [
        (PATTERN, 'return «s.split("a+", -1)»;', "", "PATTERN.split(s, -1)"),
        (PATTERN, 'return «Pattern.matches("a+", s)»;', "", "PATTERN.matcher(s).matches()"),
        (PATTERN, "return «Pattern.compile(Plain.WORD, Pattern.DOTALL)»;", "", "return PATTERN;"),
        (
            PATTERN,
            'return «s.replaceAll("a+", s).replaceFirst("b+", "")»;',
            "",
            'PATTERN.matcher(PATTERN_2.matcher(s).replaceAll(s)).replaceFirst("")',
        ),
        (PATTERN, "return «s.matches(A)»;", 'static final String A = "a";', '"a"; private static final Pat'),
        (PATTERN, "return «s.matches(A)»;", 'int n; static final String A = "a";', "PatternHolder.PATTERN"),
        (PATTERN, 'return «s.matches("a")»;', 'static final Pattern A = Pattern.compile("a");', "A.matcher"),
        (PATTERN, 'return «s.matches("a")»;', "class Pattern {}", "final java.util.regex.Pattern PATTERN"),
        (PATTERN, 'return «s.matches("a")»;', "static Object x = new C().f();", "C { private static final P"),
        ("literal-pattern", 'return «s.replaceAll(",", ";")»;', "", 's.replace(",", ";")'),
        (VALUES, "for (var each : «Suit.values()») i++;", "", "final Suit[] SUIT_VALUES = Suit.values()"),
        (VALUES, "var all = «Suit.values()»; return all[i % all.length];", "", "all = SUIT_VALUES;"),
        (VALUES, "return «Busy.values()»[i];", "", "BusyValuesHolder.BUSY_VALUES[i]"),
        (VALUES, "return «Suit.values()»[i];", "private static final Suit[] A = Suit.values();", " A[i]"),
        (VALUES, "return «Suit.values()»[i];", "static final Suit[] A = Suit.values();", "SUIT_VALUES[i]"),
        (
            HASH,
            "return -«Objects.hash(i, o)»;",
            "",
            "-(31 * (31 + Integer.hashCode(i)) + Objects.hashCode(o))",
        ),
        (HASH, "return Objects.hash(o, «n()»);", "long n; long n() { return n; }", "Long.hashCode(n())"),
        (HASH, "return «Objects.hash(i, inherited + 1)»;", "", "Objects.hashCode(inherited + 1)"),
        (
            HASH,
            "return new Unknown() { int g() { return «Objects.hash(n, n)»; } };",
            "long n;",
            "(31 + Objects.hashCode(n))",
        ),
        ("constant-value", 'return «new BigDecimal("1.5")»;', "", 'BigDecimal VALUE = new BigDecimal("1.5")'),
        ("constant-value", 'var n = «new BigDecimal("1.5")»; return n != null;', "", "var n = VALUE;"),
        ("date-pattern", 'return «DateTimeFormatter.ofPattern("dd.MM.yyyy")»;', "", "return FORMAT;"),
        ("date-pattern", 'return «DateTimeFormatter.ofPattern("MMM", Locale.UK)»;', "", "return FORMAT;"),
    ],
)
def test_what_is_written(fixed, idiom, body, members, expected):
    assert expected in " ".join(fixed(idiom, in_method(body, members)).split())


@pytest.mark.parametrize(
    ("head", "members"),
    [
        ("class C implements java.io.Serializable", ""),
        ("class C extends Typed", ""),
        ("enum C", "A; final Object x = f(null, 0, null);"),
    ],
)
def test_a_field_that_may_come_too_late_or_change_the_class_gets_a_holder(fixed, head, members):
    assert "PatternHolder.PATTERN" in fixed(PATTERN, in_method('return «s.matches("a")»;', members, head))


@pytest.mark.parametrize(
    ("idiom", "body", "members"),
    [
        (PATTERN, "return «s.matches(REGEX)»;", 'static String REGEX = "a";'),
        (PATTERN, "return «s.matches(REGEX)»;", 'final String REGEX = "a";'),
        (PATTERN, "return «s.matches(REGEX)»;", "static final String REGEX = load();"),
        (PATTERN, "return «s.matches(INHERITED)»;", ""),
        (PATTERN, "return «s.matches(Plain.now)»;", ""),
        (PATTERN, "String A = s; return «s.matches(A)»;", 'static final String A = "a";'),
        (PATTERN, "return «s.matches(A)»;", "static final String A = B, B = A;"),
        (PATTERN, 'return «s.matches("a" /* why */)»;', ""),
        (PATTERN, 'try { return «s.matches("(")»; } catch (PatternSyntaxException e) { }', ""),
        (PATTERN, 'try { return «s.matches("(")»; } catch (RuntimeException e) { }', ""),
        (PATTERN, '«Pattern.compile("a")»;', ""),
        (PATTERN, 'return «s.split(",")»;', ""),
        (PATTERN, r'return «s.split("\\.")»;', ""),
        (PATTERN, 'return «s.matches("a")» +;', ""),
        (PATTERN, "", 'static boolean b = «"a".matches("a")»;'),
        (PATTERN, "", 'interface I { default boolean g(String s) { return «s.matches("a")»; } }'),
        ("literal-pattern", 'return «s.replaceAll(".", ";")»;', ""),
        ("literal-pattern", 'return «s.replaceAll(",", "$0")»;', ""),
        (VALUES, "return «Suit.values()»;", ""),
        (VALUES, "Arrays.sort(«Suit.values()»);", ""),
        (VALUES, "(«Suit.values()»[0]) = null;", ""),
        (VALUES, "var all = «Suit.values()»; all[0] = all[1];", ""),
        (VALUES, "var all = «Suit.values()»; var same = all; same[0] = null;", ""),
        (VALUES, "return «Bag.values()»[i];", ""),
        (VALUES, "return «Unknown.values()»[i];", ""),
        (VALUES, "Bag Suit = null; return «Suit.values()»[i];", ""),
        (VALUES, "enum Local { A } return «Local.values()»[i];", ""),
        (HASH, "return «Objects.hash(o)»;", ""),
        (HASH, "return «Objects.hash()»;", ""),
        (HASH, "return «Objects.hash(o, change(o))»;", ""),
        (HASH, "return «Objects.hash(i, i)»;", "static class Objects {}"),
        (PATTERN, 'Runnable r = () -> «Pattern.compile("a")»;', ""),
        ("constant-value", "return «new BigDecimal(i)»;", ""),
        ("constant-value", 'Object token = «new BigDecimal("1")», same = token; return same == o;', ""),
        ("constant-value", 'var lock = «new BigDecimal("1")»; synchronized (lock) { return i; }', ""),
        ("constant-value", 'return System.identityHashCode(«new BigDecimal("1")»);', ""),
        ("constant-value", 'return «new BigDecimal("1")»;', "class BigDecimal {}"),
        ("date-pattern", 'return «DateTimeFormatter.ofPattern("d MMM")»;', ""),
    ],
)
def test_none_is_offered(fixed, idiom, body, members):
    assert fixed(idiom, in_method(body, members)) is None


@settings(max_examples=150)
@given(st.sampled_from([BEFORE, ENUM_BEFORE, HASH_BEFORE, HOLDER_BEFORE]), st.randoms(use_true_random=False))
def test_any_range_gives_no_fix_or_one_that_parses(fixed, marked, chance):
    plain = marked.replace("«", "").replace("»", "")
    start, end = sorted(chance.randrange(len(plain)) for _ in "se")
    for idiom in FIXERS:
        result = fixed(idiom.partition("/")[2], f"{plain[:start]}«{plain[start:end]}»{plain[end:]}")
        assert result is None or not Tree(Text(result), JAVA).root.has_error
