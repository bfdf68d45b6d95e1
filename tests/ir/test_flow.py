import pytest
from hypothesis import given
from hypothesis import strategies as st

from irlsp.ir.flow import build_blocks

DIAMOND = {0: [1, 2], 1: [3], 2: [3], 3: []}
NESTED = {0: [1], 1: [2, 5], 2: [3, 4], 3: [2], 4: [1], 5: []}


def by_node(blocks, attribute):
    return {node: getattr(block, attribute) for block in blocks for node in block.nodes}


def test_a_branch_splits_the_frequency_and_its_merge_restores_it():
    assert by_node(build_blocks(0, DIAMOND, {0: [0.25, 0.75]}), "frequency") == {0: 1, 1: 0.25, 2: 0.75, 3: 1}


def test_nested_loops_multiply():
    blocks = build_blocks(0, NESTED, {1: [0.9, 0.1], 2: [0.8, 0.2]})
    assert by_node(blocks, "frequency")[3] == pytest.approx(9 * 4)
    assert by_node(blocks, "loop_depth") == {0: 0, 1: 1, 2: 2, 3: 2, 4: 1, 5: 0}


def test_a_loop_that_never_ended_is_an_estimate():
    _, loop = build_blocks(0, {0: [1], 1: [1]}, {})
    assert (loop.frequency, loop.estimated) == (1, True)


def test_only_what_depends_on_an_unprofiled_branch_is_an_estimate():
    blocks = build_blocks(0, DIAMOND, {0: [0.5, 0.5]}, unprofiled={0})
    assert by_node(blocks, "estimated") == {0: False, 1: True, 2: True, 3: False}


@given(st.lists(st.lists(st.integers(1, 3), min_size=1, max_size=3), min_size=1, max_size=12))
def test_without_loops_the_exit_runs_once(steps):
    last = len(steps)
    successors = {node: [min(node + step, last) for step in ahead] for node, ahead in enumerate(steps)}
    assert by_node(build_blocks(0, successors, {}), "frequency")[last] == pytest.approx(1)
