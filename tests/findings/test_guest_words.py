import gzip
import re
import shutil

import pytest
from msgspec.structs import replace

from irlsp.compilers import open_dump
from irlsp.compilers.graal.guest_names import with_guest_names
from irlsp.compilers.graal.names import plain_name
from irlsp.findings.guest_words import constructed_class
from irlsp.ir.frames import GuestFrame
from irlsp.ir.sites import Cause, Event, EventKind, Kind, Run, Why
from irlsp.view.explain.overview import of_file
from tests.command import findings, irlsp_json
from tests.findings.check import NEW_NODE, STEP, analysis_of, at, check, compiled, guest, new_vec, site
from tests.graal.dumps import TINY
from tests.paths import CORPUS, DATA, EXAMPLES, needs_corpus

INTERPRETERS_WORDS = re.compile(
    r"JS[A-Z]|PythonObject|\bP[A-Z][a-z]|Ruby[A-Z]|TruffleString|Storage|Node|\[\]"
)


@pytest.mark.parametrize(
    ("root", "dumps", "types"),
    [
        (EXAMPLES / "javascript", "graal_dumps", {"Vec", "number"}),
        (EXAMPLES / "python", "graal_dumps", {"Vec", "int", "float"}),
        (DATA / "guests", "javascript", {"array", "object", "Error"}),
        (DATA / "guests", "python", {"function", "str", "list"}),
        (DATA / "guests", "ruby", {"Array", "String"}),
    ],
    ids=["javascript", "python", "shop.js", "shop.py", "shop.rb"],
)
def test_a_guests_findings_name_its_own_types_and_none_of_the_interpreters(root, dumps, types):
    found = [each for each in findings(root, dumps) if not each["library"]]
    assert {each["guest_type"] for each in found} >= types
    said = " ".join(f"{each['message']} {each['why']} {each['advice']}" for each in found)
    assert INTERPRETERS_WORDS.findall(said) == []


def test_storage_is_named_after_what_it_is_for():
    messages = [
        each["message"] for each in findings(DATA / "guests", "python") if each["guest_type"] == "list"
    ]
    assert any("`recent.append(i & 7)` allocates storage for a list" in each for each in messages)


@pytest.mark.parametrize(("view", "words"), [("auto", "the Vec"), ("host", "JSOrdinaryObject.DefaultLayout")])
def test_what_was_removed_is_in_the_words_of_the_view(tmp_path, view, words):
    subject = "com.oracle.truffle.js.runtime.objects.JSOrdinaryObject$DefaultLayout"
    removed = with_guest_names([site(Kind.REMOVED_ALLOCATION, subject, guest("new Vec(p)"))], STEP)
    results = analysis_of(tmp_path, compiled(STEP, *removed), view=view)
    (step,) = of_file(results, tmp_path.resolve() / "main.js")
    assert [each.text for each in step.removed] == [f"`new Vec(p)`: {words} is not allocated"]


def test_the_host_view_and_the_subject_keep_the_interpreters_class():
    found = findings(EXAMPLES / "python", "--view", "host")
    assert any("a PythonObject" in each["message"] and each["subject"].endswith("Object") for each in found)


@pytest.mark.parametrize(
    ("file", "expression", "name"),
    [
        ("a.js", "new Vec(f(1), ')')", "Vec"),
        ("a.mjs", "new geo.Größe", "Größe"),
        ("a.js", "new Vec(1).scaled(2)", ""),
        ("a.js", "new this.constructor(x)", ""),
        ("a.js", "new Set(items)", ""),
        ("a.js", "Component(props)", ""),
        ("a.py", "geo._Vec(\n1, 2)", "_Vec"),
        ("a.py", "向量(1)", "向量"),
        ("a.py", "cls(x)", ""),
        ("a.py", "Vec(1) + Vec(2)", ""),
        ("a.rb", "Geo::Vec.new(1, 2)", "Vec"),
        ("a.rb", "Vec.new 1, 2", "Vec"),
        ("a.rb", "Vec.new(1).dup", ""),
        ("a.rb", "Vec.new(1) + other", ""),
        ("a.rb", "self.class.new(1)", ""),
    ],
)
def test_a_class_is_named_only_where_the_expression_is_its_constructors_call(file, expression, name):
    assert constructed_class(expression, file) == name


def test_a_call_into_the_interpreter_says_what_it_is_for(tmp_path):
    def call(method, text):
        return site(
            Kind.DIRECT_CALL, f"com.oracle.truffle.js.{method}", guest(text), cause=Cause(Why.BOUNDARY)
        )

    sites = with_guest_names([call("JSHashMap.put", "last[0]"), call("IsNullNodeGen.execute", "v.x")], STEP)
    expected = [
        "main.js:3 information not-inlined: `last[0]` calls the runtime's hash table code",
        "main.js:4 information not-inlined: `v.x` calls the language runtime",
    ]
    check(tmp_path, [compiled(STEP, *sites)], [f"{each} without inlining on every call" for each in expected])


def test_a_language_that_is_not_known_keeps_its_class_names(tmp_path):
    sites = with_guest_names([new_vec()], replace(STEP, language="own"))
    [finding] = analysis_of(tmp_path, compiled(STEP, *sites)).findings
    assert ("an Instance" in finding.message, finding.guest_type) == (True, "")


def test_a_recompilation_names_no_node_to_a_guest(tmp_path):
    reason = "a case that was new to IsNullNodeGen"
    event = Event(EventKind.INVALIDATED, Run("run"), "step", reason, position=at(NEW_NODE))
    [finding] = analysis_of(tmp_path, *(compiled(STEP) for _ in range(6)), events=[event]).findings
    assert "a type or case that it had not met" in finding.why
    assert "Node" not in finding.why


def test_an_integer_that_is_passed_or_returned_is_no_warning_unless_it_grows():
    boxes = [each for each in findings(TINY.parent, TINY / "positions") if each["rule"] == "boxing"]
    warned = {each["cause_kind"] for each in boxes if each["severity"] == "warning"}
    doubted = {each["cause_kind"] for each in boxes if each["doubtful"]}
    assert (warned, doubted) == ({"stored-in-field"}, {"guest-result"})
    [product] = [each for each in findings(EXAMPLES / "python") if each["expression"] == "v.x"]
    assert product["severity"] == "warning"


@needs_corpus
def test_a_recursive_sum_grows_and_its_arguments_do_not():
    (fib,) = open_dump(CORPUS / "public/ce-java22-24.0.0/fib-ruby.bgv.gz").summarize().compilations
    boxes = {
        (each.cause.why, each.position.guest[0].line, each.doubtful)
        for each in fib.sites
        if each.kind == "box"
    }
    assert boxes == {(Why.GUEST_RESULT, 7, False), (Why.GUEST_ARGUMENT, 7, True)}


def test_a_regular_expression_is_no_file_and_no_function_of_the_users(tmp_path):
    pattern = GuestFrame("truffle:61e1//a+%20/", "regex", 1, 0, 5, whole_function=True)
    name = plain_name("tregex /a+ / TRegex fwd: /a+ /")
    results = analysis_of(tmp_path, compiled(pattern, site(Kind.ALLOCATION, "Result", pattern), name=name))
    assert [(each.name, each.place.name, each.place.library) for each in results.functions] == [
        ("regular expression /a+ /", "", True)
    ]


def test_a_built_in_that_fails_to_compile_is_library_code(tmp_path):
    line = "[engine] opt failed id=7  {} |Tier 2|Reason: too big|UTC 1|Src {}:1 0x1f\n"
    trace = line.format("Array.prototype.map", "<builtin>") + line.format("tregex /a/", "/a/")
    (tmp_path / "a.trace").write_text(trace)
    assert [each["library"] for each in findings(tmp_path, "a.trace")] == [True, True]


def test_a_failure_whose_dump_has_only_a_mangled_name_is_listed_once(tmp_path):
    [dump] = (DATA / "broken/writer-failed").glob("*].bgv.gz")
    with gzip.open(dump) as packed, (tmp_path / "a.bgv").open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    name = "<bytecode _find_and.load unlocked at 3f4568de>"
    (tmp_path / "a.trace").write_text(
        f"[engine] opt failed id=7  {name} |Tier 2|Reason: x|UTC 1|Src a.py:3\n"
    )
    report = irlsp_json(tmp_path, "report", ".")[1]
    assert {each["function"] for each in report["functions"] + report["findings"]} == {
        "_find_and.load unlocked"
    }
