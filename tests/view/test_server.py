import asyncio
import gzip
import os
import re
import time

import psutil
import pytest

from irlsp.compilers import open_dump
from irlsp.index.background import Background
from irlsp.view.layout import lay_out
from irlsp.view.picture import Box, Cell, Link, Picture, Row
from tests.files import dump_of, example, java_dump, put
from tests.paths import EXAMPLES
from tests.server.editor import PATIENCE, Editor, file_of
from tests.server.workspaces import CASES, position, span
from tests.view.dumps import C2_PHASES, LOG


def ask(editor, kind, **question):
    return editor.request("irlsp/view", {"type": kind, **question})


def show_graph(editor, argument):
    editor.heard.clear()
    editor.request("workspace/executeCommand", {"command": "irlsp.showGraph", "arguments": [argument]})


def at(editor, snippet):
    return {**editor.document(CASES), "position": position((editor.root / CASES).read_text(), snippet)}


def test_from_the_cursor_to_the_nodes_and_back(editor):
    show_graph(editor, at(editor, "new Point(i"))
    ((target,),) = [params.values() for params in editor.params_of("irlsp/openViewer")]
    opened = ask(editor, "open", target=target)["answer"]
    assert opened["title"] == "Cases.escapes"
    assert set(target["nodes"]) & set(opened["findings"][0]["nodes"])
    panel = ask(editor, "panel", shown=opened["shown"], node=opened["findings"][0]["nodes"][0])["answer"]
    text = (editor.root / CASES).read_text()
    expected = span(text, text[text.index("new Point(i") :].partition(";")[0])
    assert panel["frames"][0]["location"] == {**editor.document(CASES), "range": expected}


@pytest.mark.parametrize(
    "dump", [dump_of("escapes"), next(EXAMPLES.glob("python/graal_dumps/*5983*_].bgv.gz")), C2_PHASES]
)
def test_phases_are_counted_only_until_lowering(editor, dump):
    opened = ask(editor, "open", target={"dump": str(dump)})["answer"]
    counted = [each["index"] for each in opened["phases"] if each["counted"]]
    assert counted[-1] == opened["judged"] < opened["phases"][-1]["index"]


def test_objects_that_one_node_allocates_count_as_they_will_when_it_is_split():
    dump = open_dump(next(EXAMPLES.glob("python/graal_dumps/*6129*_].bgv.gz")))
    split = next(each.index for each in dump.units[0].phases if each.name == "After mid tier")
    assert dump.counts(dump.units[0].judged).allocations == dump.counts(split).allocations == 9


def test_an_inlining_tree_agrees_with_its_picker_and_cuts_nothing(editor):
    dump = open_dump(LOG)
    reasons = set()
    for unit in [each for each in dump.units if each.name.startswith("demo.")][-6:]:
        opened = ask(editor, "open", target={"dump": str(LOG), "unit": unit.index})["answer"]
        question = {"options": {}, "chosen": None, "before": None, "rules": {}}
        picture = ask(editor, "picture", shown=opened["shown"], **question)["answer"]
        count = opened["phases"][0]["nodes"]
        assert picture["caption"].startswith(f"{count} of {count} node")
        assert not re.search(r"\de[+-]\d|…\]", picture["svg"])
        reasons.update(re.findall(r"\[not.inlined:", picture["svg"]))
    assert reasons


def test_the_cursor_outside_compiled_code_gets_a_message(editor):
    show_graph(editor, at(editor, "package"))
    assert "no graph" in editor.messages()[0]
    assert not editor.params_of("irlsp/openViewer")


def test_the_tree_leads_to_every_compilation(editor):
    (run,) = editor.request("irlsp/runs", {})
    assert run["children"][-1]["description"] == "clean"
    (function,) = (each for each in run["children"] if "allocatesInLoop" in each["label"])
    assert "allocation" in function["description"]
    assert sorted("OSR" in each["label"] for each in function["children"]) == [False, True]
    for compilation in function["children"]:
        opened = ask(editor, "open", target=compilation["target"])["answer"]
        assert [each["target"] for each in opened["compilations"]] == [
            each["target"] for each in function["children"]
        ]


def test_a_dump_that_is_opened_through_a_link_has_its_functions_other_compilations(editor, tmp_path):
    (tmp_path / "link").symlink_to(editor.root, target_is_directory=True)
    file = tmp_path / "link" / "graal_dumps" / dump_of("allocatesInLoop").name
    assert len(ask(editor, "open", target={"dump": str(file)})["answer"]["compilations"]) == 2


def test_a_dump_may_grow_but_not_be_rewritten_or_deleted(editor, tmp_path):
    content = java_dump("boxes")
    file = put(tmp_path / "by hand [1] #.bgv", content[: len(content) // 2])
    shown = ask(editor, "open", target={"dump": file.as_uri()})["answer"]["shown"]
    file.write_bytes(content)
    assert "answer" in ask(editor, "index", shown=shown)
    file.write_bytes(java_dump("spills"))
    assert "was rewritten" in ask(editor, "index", shown=shown)["problem"]
    assert "spills" in ask(editor, "open", target={"dump": str(file)})["answer"]["title"]
    file.unlink()
    assert "was deleted" in ask(editor, "check", shown=shown)["problem"]
    assert "was deleted" in ask(editor, "open", target={"dump": str(file)})["problem"]


def test_bad_requests_are_answered_and_end_nothing(editor, tmp_path):
    assert ask(editor, "open", target={"dump": str(put(tmp_path / "x.bgv", b"not a graph"))})["problem"]
    file = put(tmp_path / "y.bgv.gz", gzip.compress(java_dump("boxes")))
    assert "no graph of this" in ask(editor, "open", target={"dump": str(file), "unit": 7})["problem"]
    shown = ask(editor, "open", target={"dump": str(file)})["answer"]["shown"]
    assert "no node 999" in ask(editor, "panel", shown=shown, node=999)["problem"]
    assert "no phase 99" in ask(editor, "index", shown={**shown, "phase": 99})["problem"]
    assert "type" in ask(editor, "nonsense")["problem"]
    assert ask(editor, "index", shown=shown)["answer"]


def test_other_editors_get_a_page_that_lasts_as_long_as_the_server(tmp_path):
    with Editor(example("java", tmp_path)) as editor:
        show_graph(editor.indexed(), at(editor, "new Point(i"))
        (request,) = editor.params_of("window/showDocument")
        assert request["external"]
        assert "<title>Cases.escapes</title>" in file_of(request["uri"]).read_text(encoding="utf-8")
    assert not file_of(request["uri"]).exists()


def test_an_editor_that_cannot_show_documents_is_told_where_the_page_is(tmp_path):
    with Editor(example("java", tmp_path), capabilities={"window": {}}) as editor:
        show_graph(editor.indexed(), at(editor, "new Point(i"))
        assert editor.messages()[0].endswith(".html")


async def test_an_endless_layout_ends_when_it_is_cancelled():
    boxes = [Box([Row([[Cell("x")]], "node")], "single") for _ in range(400)]
    tangle = Picture(boxes, [Link(one, other, "data") for other in range(400) for one in range(0, other, 7)])
    worker = Background()
    try:
        process = psutil.Process(await worker.run(os.getpid))
        idle = process.cpu_times().user
        layout = asyncio.create_task(worker.run(lay_out, tangle))
        deadline = time.monotonic() + PATIENCE
        while process.cpu_times().user < idle + 1:
            assert time.monotonic() < deadline
            await asyncio.sleep(0.05)
        layout.cancel()
        assert (await worker.run(lay_out, Picture(boxes[:1]))).boxes
        assert not process.is_running()
    finally:
        worker.close()
