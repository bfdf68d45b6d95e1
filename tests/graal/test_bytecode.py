"""Expressions in bytecode interpreters, from dumps that were made with our Truffle instrument."""

import shutil

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlsp.compilers import open_dump
from irlsp.compilers.graal.chains import Chains, source_position
from irlsp.compilers.graal.loop_states import LOOPS, LoopStates
from irlsp.compilers.graal.tables import INSTRUMENT, Instruction, Table, Tables, is_within, read_table
from irlsp.compilers.graal.units import sort_graphs
from irlsp.formats.bgv.document import Document
from irlsp.ir.frames import Span
from tests.command import findings, irlsp
from tests.paths import DATA

BYTECODE = DATA / "bytecode"

SIMPLE_LANGUAGE = {("allocation", 2, "new()"), ("allocation", 15, "new()"), ("boxing", 23, "n * 4096 + 4096")}
PYTHON = {
    ("allocation", 5, "(a, a + 1)"),  # in an inlined callee
    ("allocation", 17, "(k, 2)"),
    ("allocation", 18, "(kept[0], 3)"),
    ("boxing", 24, "i * 0.37"),
    ("boxing", 25, "k * 0.11"),
    ("allocation", 37, '[k, "é"]'),  # in a generator
    ("allocation", 49, '(k, "x")'),
    ("allocation", 49, '[(k, "x") for k in range(3)]'),
    ("allocation", 54, "(i & 63, 4)"),  # after an emoji
}


def expressions(folder, found):
    """Of the warnings, which must all have one."""
    warnings = [each for each in found if each["severity"] == "warning"]
    assert {each["precision"] for each in warnings} == {"expression"}
    return {(each["rule"], each["line"], text(folder, each)) for each in warnings}


def text(folder, finding):
    line = (folder / finding["path"]).read_text(encoding="utf-8").split("\n")[finding["line"] - 1]
    return line[finding["column"] - 1 : finding["end_column"] - 1]


def workspace(folder, dumps):
    shutil.copy(BYTECODE / ("shapes.sl" if dumps.startswith("sl") else "shapes.py"), folder)
    shutil.copytree(BYTECODE / dumps, folder / "graal_dumps")
    return folder


def test_simple_language(tmp_path):
    assert expressions(tmp_path, findings(workspace(tmp_path, "sl"))) == SIMPLE_LANGUAGE


@pytest.mark.parametrize(
    ("dumps", "boxed"), [("python", ("boxing", 30, "i * 0.25")), ("older-python", ("boxing", 31, "k"))]
)
def test_graalpy(tmp_path, dumps, boxed):
    found = expressions(tmp_path, findings(workspace(tmp_path, dumps)))
    assert found >= {*PYTHON, boxed}
    assert not [each for each in found if each[1] == 16 or each[2].startswith("sink")]


def test_the_report_says_what_is_lost_without_the_instrument(tmp_path):
    done = irlsp(workspace(tmp_path, "sl-alone"), "report")
    assert f"-javaagent:{INSTRUMENT}" in done.stdout + done.stderr


@pytest.mark.parametrize("dumps", ["sl", "python", "older-python"])
def test_with_the_instrument_nothing_is_said_to_be_lost(dumps):
    summaries = [open_dump(path).summarize() for path in (BYTECODE / dumps).glob("*several*")]
    assert [each.advice for summary in summaries for each in summary.compilations] == [()]


@pytest.mark.parametrize("dumps", ["sl", "python", "older-python"])
def test_the_index_in_a_frame_state_agrees_with_the_nodes_own_section(dumps):
    tables, compared = Tables(BYTECODE / dumps), 0
    for path in (BYTECODE / dumps).glob("*.bgv.gz"):
        document, chains = Document.read(path), Chains(LOOPS)
        graph = document.graph(sort_graphs(document)[0].judged)
        states = LoopStates(
            graph, chains, lambda each: tables.of(each.function) if each.function else Table()
        )
        for node in graph.nodes.values():
            own = chains.activation(source_position(node))
            if own.expression != own.function and (instruction := states.instruction(own, node)):
                assert instruction.offsets == (own.expression.start, own.expression.end)
                compared += 1
    assert compared >= 3


def row(index, name, column, end_column):
    return Instruction(index, name, Span(1, column, 1, end_column), (column - 1, end_column - 1))


def test_an_operand_is_told_by_its_specialization_or_not_at_all():
    # d[i] = x
    loads = [row(0, "LOAD_FAST_D_BOX", 8, 9), row(2, "LOAD_FAST_O", 1, 2), row(4, "LOAD_FAST_O", 3, 4)]
    store = row(6, "STORE_SUBSCR", 1, 5)
    table = Table([*loads, store])
    assert table.operand([store], "bytecodeLoadFastDBox") == loads[0].span
    assert table.operand([store], "bytecodeLoadFastO") is None
    assert table.whole(store) == Span(1, 1, 1, 9)


def test_an_operands_own_operands_are_left_out():
    # return {1: (a, 2)}
    inner, outer = row(0, "COLLECTION_FROM_STACK", 12, 18), row(2, "COLLECTION_FROM_STACK", 8, 19)
    table = Table([inner, outer, row(4, "RETURN_VALUE", 1, 19)])
    assert table.operand(table.returns(), "bytecodeCollectionFromStack") == outer.span


def test_two_functions_with_one_section_keep_only_what_they_agree_on(tmp_path):
    shared = row(0, "c.Add", 1, 4)
    tables = ([shared, row(4, "c.Call", 1, 9)], [shared, row(4, "c.Call", 5, 9)])
    file = tmp_path / "table.jsonl"
    file.write_bytes(b"".join(msgspec.json.encode(each) + b"\n" for each in tables) + b'[[0,"half')
    assert read_table(file) == [shared]


@given(st.data())
def test_a_damaged_table_raises_nothing(tmp_path_factory, data):
    content = bytearray(min((BYTECODE / "sl" / "tables").iterdir()).read_bytes())
    at = data.draw(st.integers(0, len(content)))
    content[at : at + data.draw(st.integers(0, 9))] = data.draw(st.binary(max_size=4))
    file = tmp_path_factory.getbasetemp() / "damaged.jsonl"
    file.write_bytes(content)
    table = Table(instructions := read_table(file))
    for each in instructions:
        assert is_within(each.span, table.whole(each)) or each.is_store
