"""Compilations of lambdas' classes and method handles, as copies of the method that they call."""

import pytest

from irlsp.compilers.wrappers import as_its_body
from irlsp.ir.frames import HostFrame, Method
from irlsp.ir.sites import Cause, Kind, Why
from tests.findings.check import analysis_of, at, compiled, foreign, java, new_item, site

ADD = java("add", bci=-1)
LAMBDA = HostFrame(Method("app.Cart$$Lambda$7/0x0000000801005000", "apply", "(I)Ljava/lang/Object;"))
HANDLE = HostFrame(Method("java.lang.invoke.LambdaForm$DMH/0x01", "invokeStatic", "()V"))
CALL = site(Kind.INLINED_CALL, "app.Cart.add", LAMBDA)


@pytest.mark.parametrize("wrappers", [(LAMBDA,), (HANDLE,), (LAMBDA, HANDLE)])
def test_a_wrapper_is_a_copy_of_its_method(wrappers):
    stored = Cause(Why.STORED_IN_FIELD, position=at(java("add", 8), *wrappers))
    copy = as_its_body(compiled(wrappers[-1], CALL, new_item(*wrappers, cause=stored), inlined=(ADD,)))
    assert (copy.name, copy.function, copy.inlined) == ("app.Cart.add(int)", java("add", 7), ())
    assert copy.sites == (new_item(cause=Cause(Why.STORED_IN_FIELD, position=at(java("add", 8)))),)


def test_a_part_stays_with_its_owner():
    storage = site(Kind.ALLOCATION, "byte[]", java("add", 7), LAMBDA, part_of=1)
    copy = as_its_body(compiled(LAMBDA, CALL, new_item(LAMBDA), storage))
    assert [each.part_of for each in copy.sites] == [None, 0]


def test_a_method_with_no_work_is_clean(tmp_path):
    (function,) = analysis_of(tmp_path, as_its_body(compiled(LAMBDA, CALL, inlined=(ADD,)))).functions
    assert (function.name, function.place.line, function.summary) == ("app.Cart.add(int)", 6, "clean")


@pytest.mark.parametrize(
    "other",
    [
        site(Kind.BOX, "int", foreign("java.lang.Integer", "valueOf"), LAMBDA),
        site(Kind.LOCK, "", java("total", 14), LAMBDA),
    ],
    ids=["its own box", "a second receiver"],
)
def test_a_wrapper_with_other_work_stays_itself(other):
    wrapper = compiled(LAMBDA, new_item(LAMBDA), other)
    kept = as_its_body(wrapper)
    assert (kept.function, kept.sites) == (LAMBDA, wrapper.sites)


def test_the_classes_of_several_lambdas_are_no_recompilations(tmp_path):
    classes = (
        HostFrame(Method(f"app.Cart$$Lambda${number}/0x0{number}", "run", "()V")) for number in range(6)
    )
    assert not analysis_of(tmp_path, *(as_its_body(compiled(each)) for each in classes)).findings


def test_work_that_is_reached_through_an_interface_is_not_called_removed(tmp_path):
    copy = as_its_body(compiled(LAMBDA, new_item(LAMBDA)))
    remover = compiled(java("buy"), inlined=(ADD,))
    dispatch = site(Kind.INDIRECT_CALL, "java.util.function.IntFunction.apply", java("total", 15))

    def severities(*compilations):
        findings = analysis_of(tmp_path, *compilations).findings
        return [each.severity for each in findings if each.rule == "allocation"]

    assert severities(copy, remover) == ["hint"]
    assert severities(copy, remover, compiled(java("total"), dispatch)) == ["warning"]


def test_a_lambda_with_no_line_is_not_taken_for_edited_code(tmp_path):
    call = site(Kind.INLINED_CALL, "app.Cart.lambda$add$1", LAMBDA)
    wrapper = as_its_body(compiled(LAMBDA, call, inlined=(java("lambda$add$1", bci=-1),)))
    assert [each.summary for each in analysis_of(tmp_path, wrapper).functions] == ["clean"]
