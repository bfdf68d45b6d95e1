import gzip
from collections import Counter
from types import SimpleNamespace

import pytest

from irlsp.compilers import open_dump
from irlsp.compilers.graal import graalpy
from irlsp.compilers.graal.names import plain_name
from irlsp.ir.frames import Span
from irlsp.ir.sites import Tier, Why
from tests.graal.dumps import JAVASCRIPT, PYTHON, SHOP_JS, SHOP_PY, TINY, compiled, find, sites
from tests.paths import CORPUS, EXAMPLES, needs_corpus


def python_text(position):
    span = position.guest[0].expression
    line = (EXAMPLES / "python/src/shapes.py").read_text(encoding="utf-8").splitlines()[span.line - 1]
    return line[span.column - 1 : span.end_column - 1]


@pytest.mark.parametrize(
    ("function", "kind", "text", "why"),
    [
        ("escapes", "allocation", "Vec(scaled, i + 1)", Why.STORED_IN_ARRAY),
        ("escapes", "box", "v.x", Why.GUEST_RESULT),
        ("dispatch", "indirect-call", "step(half)", None),
        ("dispatch", "box", "step(half)", Why.GUEST_ARGUMENT),
    ],
)
def test_graalpy_sites_have_their_expression(function, kind, text, why):
    (site,) = sites(PYTHON, function, kind)
    assert (python_text(site.position), site.cause and site.cause.why) == (text, why)


def test_no_table_is_used_where_another_function_has_the_same_offsets(monkeypatch):
    def with_twins(function, roots, original=graalpy.listed_table):
        twins = [SimpleNamespace(source=root.source, field=lambda _: "another table") for root in roots]
        return original(function, [*twins, *roots])

    path = min(PYTHON.glob("*escapes*.bgv.gz"))
    monkeypatch.setattr(graalpy, "listed_table", with_twins)
    found = [site for each in open_dump(path).summarize().compilations for site in each.sites]
    assert {frame.expression for site in found for frame in site.position.guest} == {None}


def test_a_cause_has_its_expression_too():
    (site,) = sites(PYTHON, "escapes", "allocation")
    assert site.cause.position.guest[0].expression == Span(16, 5, 16, 12)


def test_a_calls_arrays_frames_and_lookups_belong_to_it():
    parts = [site.kind for site in find(PYTHON, "dispatch")[1].sites if site.part_of == 0]
    assert sorted(parts) == ["allocation"] * 7 + ["direct-call"] * 2 + ["frame"]


def test_an_object_that_is_passed_to_a_call_is_its_own():
    (first,) = [each for _, each in compiled(PYTHON) if each.name == "escapes" and each.tier is Tier.FIRST]
    own = [site for site in first.sites if site.kind == "allocation" and site.part_of is None]
    assert [(site.subject.rpartition(".")[2], site.cause.why) for site in own] == [
        ("PythonObject", Why.GUEST_ARGUMENT)
    ]


@pytest.mark.parametrize("folder", [PYTHON, JAVASCRIPT], ids=["23", "25"])
def test_tiers_are_told_apart(folder):
    escapes = sorted((each.id, each.tier) for _, each in compiled(folder) if each.name == "escapes")
    assert [tier for _, tier in escapes] == [Tier.FIRST, Tier.LAST]


def test_the_compiled_text_comes_from_the_ast_in_the_second_file():
    compilation = find(PYTHON, "direct")[1]
    own = next(text for text in compilation.texts if text.section == compilation.function)
    assert own.text == "def direct(i):\\n    return f0(i) > 0"


def test_what_a_constructor_makes_on_entry_is_on_its_call():
    (site,) = sites(JAVASCRIPT, "escapes", "allocation")
    assert [frame.line for frame in site.position.guest] == [13]


def test_an_inlined_functions_sections_are_moved_back_to_their_frames():
    (site,) = [site for site in find(PYTHON, "escapes")[1].sites if site.subject == "int[]"]
    assert python_text(site.position) == "Vec(scaled, i + 1)"
    assert [function.line for function in find(PYTHON, "stays_local")[1].inlined] == [5]


def test_an_escaping_frame_is_on_the_expression_that_keeps_it():
    (site,) = sites(TINY / "positions", "captures", "frame")
    assert (site.position.guest[0].line, site.position.host[0].file) == (20, "CaptureNode.java")


def test_storage_that_is_replaced_on_a_branch_with_no_profile_is_doubtful():
    """The write copies the array's literal only once, but the compiler gives that branch even odds."""
    doubts = {(site.subject.endswith("[]"), site.doubtful) for site in sites(SHOP_JS, "keeps", "allocation")}
    assert doubts == {(True, True), (False, False)}


def test_so_is_a_storage_object():
    made = sites(SHOP_PY, "appends", "allocation")
    assert any(site.subject.endswith(".IntSequenceStorage") for site in made)
    assert all(site.doubtful for site in made)


def test_the_storage_of_a_new_object_is_not_doubtful():
    (storage,) = [site for site in sites(SHOP_JS, "catches", "allocation") if site.subject.endswith("[]")]
    assert (storage.position.guest[0].line, storage.doubtful) == (8, False)


def test_frames_that_a_stack_trace_keeps_belong_to_the_throw():
    assert "frame" in {site.kind for site in find(SHOP_JS, "catches")[1].sites}
    assert sites(SHOP_JS, "catches", "frame") == []
    on_call = [site for site in sites(SHOP_JS, "catches", "allocation") if site.position.guest[0].line == 14]
    assert {site.cause.why for site in on_call} == {Why.THROWN}


def test_a_loop_that_is_compiled_during_its_first_run_counts_one_whole_turn():
    (loop,) = [each for _, each in compiled(SHOP_JS) if each.osr]
    by_line = Counter()
    for site in loop.sites:
        if site.kind == "allocation" and site.part_of is None:
            by_line[site.position.guest[0].line] += site.frequency
    assert by_line == pytest.approx({29: 1, 30: 0.2}, abs=0.01)


def test_a_closures_cell_belongs_to_the_closure():
    (site,) = sites(SHOP_PY, "captures", "allocation")
    assert site.position.guest[0].expression == Span(9, 17, 9, 30)


def test_work_after_an_emoji_in_an_f_string_is_on_the_whole_string():
    spans = {site.position.guest[0].expression for site in sites(SHOP_PY, "labels", "allocation")}
    assert spans == {Span(5, 17, 5, 31)}


def test_a_function_is_not_identified_by_a_built_in_that_it_inlines():
    dump, compilation = find(SHOP_PY, "labels")
    built_in, own = dump._roots_beside
    assert "builtin" in built_in.name
    assert compilation.target.endswith(own.identity)


def test_a_roots_text_is_found_under_any_field_name():
    compilation = find(TINY / "positions", "boxes")[1]
    (text,) = compilation.texts
    assert text.section == compilation.function
    assert "boxes" in text.text


def test_a_language_whose_roots_have_no_names_is_told_what_to_add(tmp_path):
    assert find(TINY / "positions", "boxes")[1].advice == ()
    named = gzip.decompress(max((TINY / "positions").glob("*boxes*")).read_bytes())
    (tmp_path / "unnamed.bgv").write_bytes(named.replace(b"[boxes]", b"[Fn@1f]"))
    (compilation,) = open_dump(tmp_path / "unnamed.bgv").summarize().compilations
    assert "toString()" in compilation.advice[0]


def test_a_javascript_programmer_is_not_told_to_change_the_interpreter(tmp_path):
    named = gzip.decompress(max(SHOP_JS.glob("*keeps*")).read_bytes())
    (tmp_path / "unnamed.bgv").write_bytes(named.replace(b"[keeps]", b"[Fn@1f]"))
    (compilation,) = open_dump(tmp_path / "unnamed.bgv").summarize().compilations
    assert (compilation.name, compilation.advice) == ("Fn@1f", ())


def test_a_language_without_sections_is_told_what_to_add():
    compilation = find(TINY / "no-sections", "boxes")[1]
    assert compilation.function is None
    assert "getSourceSection" in compilation.advice[0]


def test_a_failed_compilation_has_its_reason():
    failed = [each for _, each in compiled(TINY / "unstable") if each.failure is not None]
    assert [(each.name, each.judged) for each in failed] == [("fails", False)]
    assert "bail is for the interpreter only" in failed[0].failure


@pytest.mark.parametrize(
    ("printed", "plain"),
    [
        ("<bytecode escapes at 6f210cf8>", "escapes"),
        ("<bytecode <lambda> at 6f210cf8> <split-1a2b>", "<lambda>"),
        ("<bytecode walk (generator resume bci=12)>", "walk"),
        ("Object#fib <split-7d9d1a19>", "Object#fib"),
        ("WhileNode$ForOfRepeatingNode@2a6f13d7 a.js:42~ ':program'<OSR>", "loop at a.js:42"),
        ("GeneratorBodyNode.GeneratorRootNode@38801e46", "<generator>"),
        ("PromiseReactionJobNode.PromiseReactionJobRootNode@1d0a61c8 <split-12>", "<promise reaction job>"),
    ],
)
def test_names_lose_what_changes_between_runs(printed, plain):
    assert plain_name(printed) == plain


@needs_corpus
@pytest.mark.parametrize("name", ["fib-js.bgv.gz", "fib-ruby.bgv.gz"])
def test_a_direct_call_is_on_its_call_site_and_says_why_it_stayed(name):
    (compilation,) = open_dump(CORPUS / "public/oracle-java22-24.0.0" / name).summarize().compilations
    calls = [site for site in compilation.sites if site.kind == "direct-call"]
    assert [(call.position.guest[0].line, call.cause.detail) for call in calls] == [
        (7, "the call is recursive")
    ] * 2


@needs_corpus
def test_every_public_dump_reads_with_no_problem():
    summaries = [open_dump(path).summarize() for path in (CORPUS / "public").rglob("*.bgv.gz")]
    assert len(summaries) > 150
    assert [problem for summary in summaries for problem in summary.problems] == []
    assert [each.name for summary in summaries for each in summary.compilations if not each.judged] == []
