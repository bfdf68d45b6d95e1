import pytest

from irlsp.ir.dump import Counts
from irlsp.ir.graph import EdgeKind, Role
from tests.graal.dumps import JAVA, JAVASCRIPT, PYTHON, find, judged_graph


@pytest.mark.parametrize(
    ("folder", "name"), [(JAVA, "allocatesInLoop"), (PYTHON, "dispatch"), (JAVASCRIPT, "boxes")]
)
def test_in_each_phase_every_node_is_in_one_block_after_its_inputs(folder, name):
    dump, compilation = find(folder, name)
    for phase in dump.units[compilation.unit].phases:
        graph = dump.graph(phase.index)
        assert len(graph.nodes) == phase.node_count
        if not phase.tree:
            rank = {node: (block.id, row) for block in graph.blocks for row, node in enumerate(block.nodes)}
            assert sum(len(block.nodes) for block in graph.blocks) == len(rank) == len(graph.nodes)
            control = [edge for edge in graph.edges if edge.kind is EdgeKind.CONTROL]
            backward = {
                graph.nodes[edge.source].class_name
                for edge in control
                if rank[edge.source] > rank[edge.target]
            }
            assert backward <= {"LoopEndNode"}


def test_a_commit_shows_what_it_allocates_and_where():
    (commit,) = [node for node in judged_graph(JAVA, "escapes").nodes.values() if node.work == "allocation"]
    assert (commit.label, commit.position.host[0].line) == ("Alloc Point", 12)


def test_a_guard_resumes_at_the_closest_state_before_it():
    graph = judged_graph(JAVA, "monomorphic")
    guard = next(node for node in graph.nodes.values() if node.facts.get("reason") == "NullCheckException")
    assert guard.role is Role.GUARD
    assert (guard.resume.position.host[0].line, guard.resume.position.host[0].bci) == (65, 0)
    assert [graph.nodes[local].class_name for local in guard.resume.locals] == ["ParameterNode"]


def test_asts_and_call_trees_are_trees_and_never_judged():
    dump, compilation = find(JAVASCRIPT, "escapes")
    unit = dump.units[compilation.unit]
    assert {phase.name.partition(":")[0] for phase in unit.phases if phase.tree} == {"AST", "Call tree"}
    assert unit.phases[unit.judged].name.endswith("HighTierLoweringPhase")


def test_counts_show_what_a_phase_removed():
    dump, compilation = find(JAVA, "staysLocal")
    assert [dump.counts(phase) for phase in (0, compilation.phase)] == [Counts(1, 1), Counts(0, 0)]
