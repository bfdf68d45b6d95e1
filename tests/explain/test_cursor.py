"""What the cursor means to the real server."""

import pytest

from irlsp.compilers import open_dump
from irlsp.view.selection import carry_over
from tests.explain.support import C2
from tests.files import example, put
from tests.server.editor import VS_CODE, Editor, file_of
from tests.server.workspaces import CASES, position


@pytest.fixture(scope="module")
def graal(tmp_path_factory):
    with Editor(example("java", tmp_path_factory.mktemp("java")), capabilities=VS_CODE) as editor:
        yield editor.indexed()
    assert "Traceback" not in editor.log, editor.log


def cursor(editor, snippet, after):
    text = (editor.root / CASES).read_text(encoding="utf-8")
    return {**editor.document(CASES), "position": position(text, snippet, after)}


def ask(editor, kind, **question):
    return editor.request("irlsp/view", {"type": kind, **question})["answer"]


def command(editor, name, argument):
    """The target that the viewer is opened on, if it is."""
    editor.heard.clear()
    editor.request("workspace/executeCommand", {"command": name, "arguments": [argument]})
    return next((each["target"] for each in editor.params_of("irlsp/openViewer")), None)


def labels(editor, shown, nodes):
    return [ask(editor, "panel", shown=shown, node=node)["label"] for node in nodes]


def test_the_cursor_is_resolved_in_the_phase_that_is_shown(graal):
    at = cursor(graal, "new Point", "int staysLocal")
    target = command(graal, "irlsp.showGraph", at)
    opened = ask(graal, "open", target=target)
    parsed = opened["shown"]
    assert opened["phases"][parsed["phase"]]["name"] == "After parsing"
    assert labels(graal, parsed, target["nodes"])[0] == "New Point"
    assert labels(graal, parsed, ask(graal, "cursor", shown=parsed, cursor=at)) == [
        "New Point",
        "Invoke#Point.<init>",
    ]
    assert ask(graal, "cursor", shown=parsed | {"phase": opened["judged"]}, cursor=at) == []


def test_the_cursor_takes_the_hot_copy_and_not_the_peeled_one(graal):
    for snippet in ("new int[4]", "sink = row"):
        target = command(graal, "irlsp.showGraph", cursor(graal, snippet, "int allocatesInLoop"))
        graph = open_dump(graal.root / target["dump"]).graph(target["phase"])
        depths = [graph.blocks[graph.nodes[node].block].loop_depth for node in target["nodes"]]
        assert depths[0] == 1
        assert 0 in depths


def test_a_line_without_nodes_says_so(graal):
    target = command(graal, "irlsp.showGraph", cursor(graal, "throw new", "int throwsNever"))
    assert "nodes" not in target
    assert "No node of Cases.throwsNever" in graal.messages()[0]


def test_explain_follows_an_edit_that_is_not_saved(graal):
    text = (graal.root / CASES).read_text(encoding="utf-8")
    graal.open(CASES, "// one more line\n" + text)
    at = cursor(graal, "new Point", "int staysLocal")
    at["position"]["line"] += 1
    timeline = ask(graal, "explain", cursor=command(graal, "irlsp.explain", at)["explain"])["timeline"]
    graal.close(CASES)
    assert (timeline["place"], timeline["expression"]) == (f"{CASES}:19:19", "new Point(i, i + 1)")


def test_c2s_graphs_need_no_class_files_and_an_editor_no_viewer(tmp_path):
    root = example("java", tmp_path, dumps=False)
    put(root / "graal_dumps" / "graphs.xml.gz", (C2[0] / "graphs.xml.gz").read_bytes())
    with Editor(root, capabilities={"window": {"showDocument": {"support": True}}}) as editor:
        at = cursor(editor.indexed(), "new Point", "int escapes(")
        editor.open(CASES)
        here = {"start": at["position"], "end": at["position"]}
        actions = editor.ask("codeAction", CASES, range=here, context={"diagnostics": []})
        (action,) = (each["command"] for each in actions if each["title"] == "Explain")
        command(editor, action["command"], *action["arguments"])
        (shown,) = editor.params_of("window/showDocument")
        assert "After Macro Expansion" in file_of(shown["uri"]).read_text(encoding="utf-8")

        graph = next(each["command"] for each in actions if each["title"] == "Show graph")
        shown = ask(editor, "open", target=graph["arguments"][0])["shown"]
        assert labels(editor, shown, ask(editor, "cursor", shown=shown, cursor=at))[0] == "Allocate Point"


def test_the_selection_stays_on_an_allocation_when_it_is_expanded():
    dump = open_dump(C2[0] / "graphs.xml.gz")
    unit = next(each for each in dump.units if "escapes(" in each.name)
    before, after = dump.graph(unit.judged), dump.graph(unit.judged + 1)
    (allocate,) = (node for node in before.nodes.values() if node.class_name == "Allocate")
    heir = after.nodes[carry_over([allocate], after, same_compilation=True)[0]]
    assert "new_instance" in heir.properties["dump_spec"]
    assert carry_over([heir], before, same_compilation=True) == (allocate.id,)
