"""The packaged extension in real VS Code, with the server of this checkout."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests import programs, tools
from tests.files import example, put
from tests.paths import DATA
from tests.server.workspaces import CASES, TILL, with_till
from tests.view import code_logs
from tests.vscode.editor import INSTALLED, drives_vscode, repeat, vscode
from tests.waiting import wait_until

pytestmark = drives_vscode

LENS_OF_LINE_22 = "1 allocation · ~3 B/call (estimate)"
ALLOCATION_SELECTED = f"Ln 23, Col 38 ({len('new Point(i, i + 1)')} selected)"
RUNS_FOREIGN_SCRIPT = """body => {
    body.append(Object.assign(document.createElement("script"), {text: "window.foreign = true"}));
    return "foreign" in window;
}"""


@pytest.fixture(scope="module")
def window(vsix, tmp_path_factory):
    with vscode(tmp_path_factory.mktemp("vscode"), vsix, {"irlsp.serverPath": str(INSTALLED)}) as editor:
        yield editor


@pytest.fixture
def editor(window):
    yield window
    print(window.page.locator("body").inner_text())  # shown if the test has failed


@pytest.fixture
def java(tmp_path):
    return example("java", tmp_path / "java")


def test_a_squiggle_a_hover_a_hint_and_a_lens(editor, java):
    editor.open(java, f"{java / CASES}:12:24")
    expect(editor.warnings.first).to_be_visible()
    expect(editor.lens(LENS_OF_LINE_22)).to_be_visible()
    expect(editor.code("allocation removed")).to_be_visible()
    expect(editor.status).to_contain_text(re.compile(r"\d+ findings in 13 dumps"))

    hover = editor.full_hover()
    expect(hover).to_contain_text(re.compile("allocates a Point.*sink.*CommitAllocationNode", re.S))
    hover.get_by_text("Show graph").click()
    expect(editor.viewer.locator(".node.finding").first).to_be_visible()

    editor.viewer.locator("select#phase").select_option(index=0)
    expect(editor.viewer.locator(".node.selected")).to_contain_text("New")
    editor.reload()
    expect(editor.viewer.locator(".node.selected")).to_contain_text("New")

    editor.page.get_by_role("tab", name="irlsp Graph").click(button="middle")
    editor.move_cursor(12, 24)
    editor.full_hover().locator("a.code-link").click()
    expect(editor.viewer.locator("h2")).to_have_text("allocation")


def test_from_the_lens_to_the_graph_and_back(editor, java):
    editor.open(java, f"{java / CASES}:11:1")
    editor.open_viewer(editor.lens(LENS_OF_LINE_22))
    viewer = editor.viewer
    expect(viewer.locator(".node.finding.selected").first).to_contain_text("Point")

    viewer.locator("select#phase").select_option(index=0)
    allocation = viewer.locator("#picture .node", has_text=re.compile("New.*Point")).first
    allocation.click()
    expect(editor.selection("Cases.java")).to_have_text(ALLOCATION_SELECTED)

    editor.move_cursor(25, 14)
    expect(viewer.locator(".node.lit", has_text="sink").first).to_be_visible()

    viewer.get_by_role("button", name="Save SVG").click()
    editor.page.get_by_role("button", name="OK", exact=True).click()
    wait_until(lambda: any("Point" in svg.read_text(encoding="utf-8") for svg in java.glob("*.svg")))

    editor.move_cursor(33, 29)
    editor.command("irlsp: Show Graph at Cursor")
    expect(viewer.locator("body")).to_contain_text("escapesFromCallee")
    assert viewer.locator("body").evaluate(RUNS_FOREIGN_SCRIPT) is False

    editor.move_cursor(18, 22)
    editor.command("irlsp: Explain at Cursor")
    expect(viewer.locator("#timeline [aria-current]")).to_contain_text("New Point is removed")
    expect(viewer.locator(".node.removed.selected")).to_contain_text("New Point")


def test_the_tree_opens_a_graph_whose_source_is_missing(editor, java):
    (java / CASES).unlink()
    editor.open(java)
    editor.status.click()
    editor.page.get_by_role("tree", name="Runs").get_by_text("megamorphic").first.click()
    expect(editor.viewer.locator("#picture")).to_contain_text("area")


def test_a_dump_opens_in_the_viewer_in_an_empty_window(editor, java):
    (dump,) = java.glob("graal_dumps/*Cases.boxes(*")
    editor.open(None)
    editor.page.get_by_role("tab", name="irlsp").wait_for()
    editor.go_to_file(dump)
    expect(editor.viewer.locator("#picture")).to_contain_text("boxing")
    editor.command("irlsp: Restart Server")
    dump.unlink()
    editor.viewer.locator("select#phase").select_option(index=0)
    expect(editor.viewer.locator("#banner")).to_contain_text("deleted")


def test_a_recording_gives_hot_spots_that_open_their_expression(editor, java):
    recording = with_till(java)
    editor.open(java, f"{java / TILL}:1:1")
    expect(editor.status).to_contain_text("13 dumps")
    editor.go_to_file(recording)
    expect(editor.row(re.compile(r"% new double\[200\]"))).to_be_visible()

    editor.page.get_by_role("tab", name="Till.java").click()
    editor.move_cursor(1, 1)
    editor.page.keyboard.type("\n\n")
    expect(editor.row("new double[200]")).to_contain_text("Till.java:61")
    editor.row("new double[200]").click()
    expect(editor.selection("Till.java")).to_have_text(f"Ln 61, Col 35 ({len('new double[200]')} selected)")
    editor.command("File: Revert File")

    editor.page.get_by_role("tab", name="till.jfr").click(button="middle")
    expect(editor.row("new double[200]")).to_have_count(0)
    expect(editor.row("new Point")).to_be_visible()


def test_from_the_lens_to_the_machine_code_and_back(editor, tmp_path):
    shop = code_logs.workspace(tmp_path / "shop", code_logs.SAMPLED)
    editor.open(shop, f"{shop / code_logs.ORDERS}:18:1")
    lenses = editor.page.locator(".codelens-decoration", has_text="indirect call")
    editor.open_viewer(lenses.get_by_text("Show assembly"))
    editor.viewer.locator(".row", has_text="indirect call of").click()
    expect(editor.selection("Orders.java")).to_contain_text("Ln 23")
    editor.move_cursor(24, 9)
    expect(editor.viewer.locator(".lit .row.marked:visible").first).to_contain_text("mov")
    editor.move_cursor(14, 12)
    editor.command("irlsp: Show Assembly at Cursor")
    expect(editor.viewer.locator("#title")).to_have_text("Orders.taxed")


def test_only_settings_that_are_set_override_the_file(editor, java):
    put(java / "irlsp.toml", b'[severity]\nallocation = "error"\n[inlayHints]\nallocationRemoved = false\n')
    editor.open(java, f"{java / CASES}:12:1")
    errors, hint = editor.page.locator(".squiggly-error"), editor.code("allocation removed")
    expect(errors.first).to_be_visible()
    expect(hint).to_have_count(0)

    chosen = {"irlsp.severity": {"allocation": "warning"}, "irlsp.inlayHints.allocationRemoved": True}
    settings = put(java / ".vscode/settings.json", json.dumps(chosen).encode())
    expect(errors).to_have_count(0)
    expect(hint).to_be_visible()

    settings.write_text("{}")
    expect(errors.first).to_be_visible()


def test_each_folder_of_a_workspace_has_its_server(editor, java, tmp_path):
    python = example("python", tmp_path / "python")
    folders = {"folders": [{"path": "python"}, {"path": "java"}]}
    editor.open(put(tmp_path / "both.code-workspace", json.dumps(folders).encode()), f"{java / CASES}:12:1")
    dumps = len([*java.glob("graal_dumps/*"), *python.glob("graal_dumps/*")])
    expect(editor.status).to_contain_text(f"in {dumps} dumps")
    editor.open_viewer(editor.lens(LENS_OF_LINE_22))
    editor.viewer.locator(".node.finding").first.click()
    expect(editor.selection("Cases.java")).to_have_text(ALLOCATION_SELECTED)


def test_run_then_run_again_then_a_task(editor, tmp_path):
    workspace = tmp_path / "a folder"
    arguments = programs.java_example(workspace)
    odd = "-Dodd=a b; $(touch shell) * \\"
    task = {
        "type": "irlsp",
        "label": "JIT check",
        "command": str(tools.jdk(17)),
        "args": ["-Dtask", *arguments],
        "profile": False,
        "dependsOn": "build",
    }
    build = {
        "type": "process",
        "label": "build",
        "command": sys.executable,
        "args": ["-c", "open('builds', 'a').write('x')"],
        "presentation": {"reveal": "never", "close": True},
    }
    put(workspace / ".vscode/tasks.json", json.dumps({"version": "2.0.0", "tasks": [build, task]}).encode())

    def runs_with(argument):
        """HotSpot records its arguments in its log."""
        return sum(argument in log.read_text() for log in workspace.glob(".irlsp/dumps/*/*.log"))

    editor.open(workspace, f"{workspace / CASES}:12:1")
    expect(editor.status).to_have_text("irlsp: no dumps yet")
    editor.command("irlsp: Run a Program")
    editor.answer("Your usual command", f"'{tools.jdk(17)}' \"{odd}\" {' '.join(arguments)}")
    expect(editor.warnings.first).to_be_visible()
    editor.finish_task()
    assert runs_with(odd) == 1

    repeat(editor.lens("Run again").dblclick, until=editor.terminal)
    expect(editor.terminal).to_contain_text("Terminal will be reused")
    expect(editor.page.locator(".quick-input-widget")).to_be_hidden()
    editor.finish_task()
    assert runs_with(odd) == 2

    editor.command("Tasks: Run Task")
    editor.pick("JIT check")
    editor.finish_task()
    assert runs_with("-Dtask") == 1
    assert len(list(workspace.glob(".irlsp/dumps/*/*.jfr"))) == 2

    spin = [tools.jdk(17), DATA / "spin" / "Spin.java", "120000"]
    with subprocess.Popen(spin, stdout=subprocess.PIPE) as jvm:
        try:
            jvm.stdout.readline()
            editor.command("irlsp: Record a Running JVM")
            editor.pick(re.compile(rf"^{jvm.pid}java Spin"))
            expect(editor.terminal).to_contain_text(f"recording JVM {jvm.pid}")
        finally:
            jvm.terminate()
    editor.finish_task()
    assert list(workspace.glob(f".irlsp/dumps/*/samples-pid{jvm.pid}.jfr"))

    editor.command("irlsp: Run Again")
    wait_until(lambda: runs_with("-Dtask") == 2)
    assert (workspace / "builds").read_text() == "xx"
    editor.finish_task()
