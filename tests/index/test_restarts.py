from irlsp.ir.sites import Compilation, Compiler, Run, Summary
from irlsp.runs.vms import regroup


def runs(*compilations):
    made = [
        Summary("dump", (Compilation(0, Compiler.TRUFFLE, number, Run("vm"), time, name, None),))
        for time, number, name in compilations
    ]
    return [summary.compilations[0].run.id for summary in regroup(made)]


def test_ids_that_start_again_are_another_vm():
    assert runs((1, 100, "f"), (2, 300, "f"), (60, 104, "f"), (61, 290, "f")) == ["vm", "vm", "vm+1", "vm+1"]


def test_a_queue_that_reorders_other_functions_is_not():
    assert runs((1, 100, "f"), (2, 90, "g"), (9, 300, "f")) == ["vm"] * 3


def test_nor_are_compilations_without_an_id():
    assert runs((1, 0, "f"), (2, 0, "f")) == ["vm"] * 2
