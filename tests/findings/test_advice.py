"""Advice is never harmful and never impossible."""

import re

import pytest

from irlsp.ir.sites import Cause, Kind, Why
from tests.findings.check import analysis_of, at, compiled, foreign, java, new_item, site

ADD = java("add")


def advice_on(tmp_path, *sites):
    return [each.advice for each in analysis_of(tmp_path, compiled(ADD, *sites)).findings]


@pytest.mark.parametrize("why", Why)
def test_no_advice_is_to_share_an_object(tmp_path, why):
    [advice] = advice_on(tmp_path, new_item(cause=Cause(why)))
    assert not re.search("once|reuse|use again|keep its result|preallocate|static final field", advice)


def test_with_no_known_cause_there_is_no_advice(tmp_path):
    assert advice_on(tmp_path, new_item()) == [""]


def test_no_advice_is_to_edit_the_jdk(tmp_path):
    passed = new_item(cause=Cause(Why.PASSED_TO_CALL, "java.util.Objects.toString"))
    refused = Cause(Why.INLINING_REFUSED, "too big")
    call = site(Kind.DIRECT_CALL, "java.util.HashMap.put", java("add", 8), cause=refused)
    on_object, on_call = advice_on(tmp_path, passed, call)
    assert "not yours to change" in on_object and "small enough" not in on_call


def test_no_advice_is_to_add_an_overload_to_the_jdk(tmp_path):
    box = site(Kind.BOX, "int", java("add", 7), cause=Cause(Why.PASSED_TO_CALL, "java.util.Objects.toString"))
    [advice] = advice_on(tmp_path, box)
    assert "takes an object" in advice and "add" not in advice


def test_a_librarys_own_finding_does_not_ask_for_an_edit(tmp_path):
    resize = foreign("java.util.HashMap", "resize")
    table = site(Kind.ALLOCATION, "java.util.HashMap$Node[]", resize, cause=Cause(Why.RETURNED))
    [finding] = analysis_of(tmp_path, compiled(resize, table), show_library=True).findings
    assert finding.advice.startswith("This code is a library's") and not finding.idiom


def test_a_returned_object_is_needed_where_a_caller_keeps_it(tmp_path):
    stored = Cause(Why.STORED_IN_FIELD, "app.Cart.last", at(java("buy", 19)))
    alone = compiled(ADD, new_item(cause=Cause(Why.RETURNED)))
    inlined = compiled(java("buy"), new_item(java("buy", 19), cause=stored))
    findings = analysis_of(tmp_path, alone, inlined).findings
    [returned] = [each for each in findings if each.cause_kind == "returned"]
    assert returned.advice.startswith("Where a caller keeps it, as in `Cart.last`, it is needed")


def test_a_string_that_a_library_makes_for_itself_gets_no_advice_about_text(tmp_path):
    inner = site(Kind.ALLOCATION, "java.lang.String", foreign("java.io.File", "exists"), java("add", 7))
    [advice] = advice_on(tmp_path, inner)
    assert "the work of `File.exists`" in advice
