"""The viewer's page in real Chromium."""

import re
from xml.etree.ElementTree import fromstring

import pytest
from playwright.sync_api import expect

from irlsp.compilers import open_dump
from tests.command import irlsp
from tests.files import dump_of, example, java_dump, put
from tests.paths import EXAMPLES
from tests.server.editor import VS_CODE, Editor
from tests.server.workspaces import CASES, position
from tests.view.browser import Tab, chromium
from tests.view.dumps import C2_PHASES, JAVA, hostile_dump

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def tab(browser):
    opened = Tab(browser)
    yield opened
    opened.page.close()
    assert opened.complaints == []


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    file = tmp_path_factory.mktemp("saved") / "graph.html"
    irlsp(JAVA, "graph", dump_of("allocatesInLoop"), "-o", file, check=True)
    return file


@pytest.fixture
def serve(tab, editor, tmp_path):
    def open_dump(dump, **target):
        if isinstance(dump, str):
            dump = editor.root / "graal_dumps" / dump_of(dump).name
        return tab.open_served(editor, {"dump": str(dump), **target}, tmp_path)

    return open_dump


def test_a_saved_page_has_blocks_neighbourhoods_search_and_a_panel(tab, saved):
    tab.open_saved(saved)
    expect(tab("#picture .loop")).to_have_count(1)
    expect(tab("#legend")).to_contain_text("loop back")
    tab("#findings button").first.click()
    expect(tab("#picture .single .finding.selected")).to_contain_text("Alloc int")
    expect(tab("#panel")).to_contain_text(re.compile(r"CommitAllocationNode.*loop depth1.*new int\[4\]"))

    tab.press("b").press("/").page.keyboard.type("returnnode")
    expect(tab("#matches")).to_contain_text("1 found")
    tab.press("Enter").press("[")
    expect(tab("#phase option:checked")).to_contain_text(
        re.compile(r"After parsing.*allocations?, \d+ calls?")
    )
    expect(tab("#picture .selected")).to_contain_text("Return")


def test_pan_zoom_fit_and_keys(tab, saved):
    start = tab.open_saved(saved).node("Start")
    tab.press("f")
    fitted = start.bounding_box()
    tab.page.mouse.move(30, 300)
    tab.page.mouse.down()
    tab.page.mouse.move(90, 340, steps=3)
    tab.page.mouse.up()
    assert start.bounding_box()["x"] == pytest.approx(fitted["x"] + 60, abs=1)
    tab.press("+")
    assert start.bounding_box()["width"] == pytest.approx(fitted["width"] * 1.25, abs=1)
    tab("#fit").click()
    assert start.bounding_box() == pytest.approx(fitted, abs=1)
    start.click()
    tab.press("ArrowDown")
    expect(tab("#picture .node").nth(1)).to_contain_class("selected")


@pytest.mark.parametrize("theme", ["light", "dark", "high-contrast", "high-contrast-light"])
def test_text_can_be_read_on_every_fill(tab, saved, theme):
    tab.open_saved(saved)("#theme").select_option(f"vscode-{theme}")

    def luminance(name):
        colour = tab.page.evaluate("name => getComputedStyle(document.body).getPropertyValue(name)", name)
        red, green, blue = (((byte / 255 + 0.055) / 1.055) ** 2.4 for byte in bytes.fromhex(colour[1:]))
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    fills = ["--paper", *set(re.findall(r"--\w+-fill", saved.read_text(encoding="utf-8")))]
    pairs = [
        (ink, fill)
        for ink in ("ink", "faint", "data", "literal", "memory", "call", "guard", "alarm")
        for fill in fills
    ]
    pairs += [("ink", f"--{heat}") for heat in ("cold", "rare", "usual", "hot", "hottest")]
    shades = {name: luminance(name) for ink, fill in pairs for name in (f"--{ink}", fill)}
    contrasts = {(ink, fill): shades[f"--{ink}"] / shades[fill] for ink, fill in pairs}
    assert [pair for pair, contrast in contrasts.items() if 1 / 4.5 < contrast < 4.5] == []


def test_save_svg_writes_the_picture_in_the_present_theme(tab, saved):
    tab.open_saved(saved)("#theme").select_option("vscode-dark")
    with tab.page.expect_download() as download:
        tab("#save").click()
    text = download.value.path().read_text(encoding="utf-8")
    assert "Start" in "".join(fromstring(text).itertext())
    assert "fill: #1b1d21" in text
    assert "var(" not in text


def test_hostile_labels_stay_text(tab, tmp_path):
    irlsp(tmp_path, "graph", hostile_dump(tmp_path), "--phase", 0, "-o", "graph.html", check=True)
    tab.open_saved(tmp_path / "graph.html").node("</script><img").click()
    expect(tab("#panel h2")).to_contain_text("</script><img src=x onerror=a()>")
    expect(tab("#phase option:checked")).to_contain_text("</script>")
    tab("#search").fill("<img")
    expect(tab("#matches")).to_contain_text("</script>")
    expect(tab("img")).to_have_count(0)


def test_the_policy_stops_scripts_that_are_not_the_pages_own(tab, saved):
    tab.open_saved(saved).page.evaluate(
        "document.body.insertAdjacentHTML('beforeend', '<b onclick=\"window.ran = 1\">x</b>')"
    )
    tab("b").click()
    assert tab.page.evaluate("window.ran") is None
    assert "Content Security Policy" in tab.complaints.pop()


def test_the_selection_follows_an_allocation_through_the_phases(tab, serve):
    serve("escapes")("#findings button").click()
    expect(tab("#picture .selected")).to_contain_text("Alloc Point")
    tab.press("[")
    expect(tab("#picture .selected")).to_contain_text("New")
    tab.press("]")
    expect(tab("#picture .selected")).to_contain_text("Alloc Point")
    tab.press("b").press("d")
    expect(tab("#picture .added").filter(has_text="Alloc Point")).to_have_count(1)
    tab("#picture .node.removed").filter(has_text="New").click()
    expect(tab("#panel")).to_contain_text("NewInstanceNode")


def test_the_selection_follows_into_another_compilation(tab, serve):
    serve("allocatesInLoop").node("Alloc int").click()
    tab("#compilation").select_option(tab("#compilation option").filter(has_text="OSR").text_content())
    expect(tab.node("OSR")).to_be_attached()
    expect(tab("#picture .selected")).to_contain_text("Alloc int")


def test_a_click_reveals_the_source_and_the_cursor_lights_its_nodes(tab, serve, editor):
    text = (editor.root / CASES).read_text()
    serve("escapes").node("Alloc Point").click()
    assert tab.heard("reveal")["range"]["start"] == position(text, "new Point(i")
    tab.tell(type="cursor", **editor.document(CASES), position=position(text, "new Point(i"))
    expect(tab("#picture .lit").filter(has_text="Alloc Point")).to_have_count(1)
    tab.tell(type="cursor", **editor.document(CASES), position=position(text, "package"))
    expect(tab("#picture .lit")).to_have_count(0)


def test_folds_switches_and_growing(tab, serve):
    def grows(click):
        before = tab("#picture .node").count()
        click.click()
        expect(tab("#picture .node").nth(before)).to_be_attached()

    serve(next(EXAMPLES.glob("python/graal_dumps/*5423*_].bgv.gz")))
    grows(tab.press("f")("#picture .fold").first)
    tab("#switches summary").click()
    grows(tab("#switches [value=state]"))
    tab("#findings button").first.click()
    tab.settled().press("f")
    grows(tab("#picture .more").first)


def test_a_dump_that_changes_while_shown_says_so(tab, serve, tmp_path):
    file = put(tmp_path / "shown.bgv", java_dump("boxes"))
    serve(file)
    file.write_bytes(java_dump("locks"))
    tab.tell(type="dumpsChanged")
    expect(tab("#banner")).to_contain_text("shown.bgv was rewritten")
    tab("#reload").click()
    expect(tab("#title")).to_contain_text("locks")
    expect(tab("#banner")).to_be_hidden()
    file.unlink()
    tab.press("]")
    expect(tab("#banner")).to_contain_text("shown.bgv was deleted")


def test_a_picture_that_takes_too_long_can_be_cancelled(tab, serve):
    serve("boxes").answering = False
    tab("#later").click()
    tab("#cancel").click()
    (request,) = (
        each for each in tab.sent if each["type"] == "request" and each["id"] == tab.heard("cancel")["id"]
    )
    assert request["params"]["type"] == "picture"
    expect(tab("#banner")).to_contain_text("Cancelled")
    tab.answering = True
    tab("#reload").click()
    expect(tab("#banner")).to_be_hidden()
    expect(tab("#phase option:checked")).to_contain_text("After high tier")


def test_an_ast_in_a_second_file_opens_as_a_tree(tab, serve):
    serve(next(EXAMPLES.glob("python/graal_dumps/*5983*_].bgv.gz")))
    tab("#compilation").select_option(tab("#compilation option").filter(has_text="_1.bgv").text_content())
    expect(tab("#picture .outline")).to_contain_text("Root")
    expect(tab("#neighbourhood")).to_be_disabled()


def test_stepping_through_c2s_escape_analysis(tab, serve):
    serve(C2_PHASES)
    tab("#compilation").select_option(
        tab("#compilation option").filter(has_text="escapesFromCallee(").first.text_content()
    )
    expect(tab("#title")).to_contain_text("escapesFromCallee")
    steps = tab.settled()("#phase option").filter(has_text="EA: ")
    tab("#phase").select_option(steps.first.get_attribute("value"))
    tab.settled()("#picture .finding").click()
    seen = []
    for _ in range(5):
        seen += re.findall(r"escape-\w+", tab("#picture .selected").get_attribute("class"))
        tab.press("]")
    assert list(dict.fromkeys(seen)) == ["escape-no", "escape-global"]


def test_growing_keeps_the_followed_node_and_all_that_is_new_on_the_screen(tab, serve):
    serve(next(EXAMPLES.glob("python/graal_dumps/*6129*_].bgv.gz")))("#findings button").last.click()
    expect(tab("#picture .single .selected")).to_contain_text("Box")
    before = tab.settled()("#picture .node").count()
    tab("#picture .box").filter(has_text="Alloc Object").locator(".more").click()
    expect(tab("#picture .node")).to_have_count(before + 8)
    for node in tab("#picture .node").all():
        expect(node).to_be_in_viewport(ratio=0.99)


def test_a_spill_finding_opens_the_loop_with_its_spills(tab, serve):
    unit = next(each.index for each in open_dump(C2_PHASES).units if "spills" in each.name)
    serve(C2_PHASES, unit=unit)("#findings button").click()
    expect(tab("#phase option:checked")).to_have_text(re.compile(r"Final Code · \d+ nodes$"))
    expect(tab("#picture .block .spill.finding")).to_have_count(17)
    expect(tab("#picture .spill.selected")).to_be_in_viewport()


def test_a_saved_page_says_what_it_cannot_do(tab, saved):
    tab.open_saved(saved)("#findings button").first.click()
    tab.settled()("#picture .more").first.click()
    expect(tab("#notice")).to_contain_text("cannot draw more neighbours")
    expect(tab("#neighbourhood")).to_have_attribute("aria-pressed", "true")
    tab.press("[")
    expect(tab("#notice")).to_contain_text("these are the blocks")
    expect(tab("#blocks")).to_have_attribute("aria-pressed", "true")


def test_a_node_says_so_if_it_has_no_place_of_its_own(tab, tmp_path):
    root = example("python", tmp_path / "python")
    (dump,) = root.glob("graal_dumps/*6129*_].bgv.gz")
    with Editor(root, capabilities=VS_CODE) as editor:
        tab.open_served(editor, {"dump": str(dump), "nodes": [5798]}, tmp_path).node("AllocatingBox").click()
        expect(tab("#notice")).to_contain_text("its function is selected")
        expect(tab("#panel")).to_contain_text("Somewhere in this function")
        tab.node("Invoke").click()
        expect(tab("#panel")).to_contain_text("step(half)")
        expect(tab("#notice")).to_be_hidden()


def test_a_page_that_is_loaded_again_shows_what_it_showed(tab, serve):
    serve("escapes").press("[").node("New").click()
    expect(tab("#panel")).to_contain_text("NewInstanceNode")
    tab.page.reload()
    expect(tab("#picture .block .selected")).to_contain_text("New")
    expect(tab("#phase option:checked")).to_contain_text("After parsing")


def test_a_timeline_opens_each_step_with_its_difference(tab, editor, tmp_path):
    at = position((editor.root / CASES).read_text(encoding="utf-8"), "new Point", "int escapesSometimes")
    dump = editor.root / "graal_dumps" / dump_of("escapesSometimes").name
    target = {"dump": str(dump), "unit": 0, "explain": {**editor.document(CASES), "position": at}}
    tab.open_served(editor, target, tmp_path)
    expect(tab("#timeline [aria-current]")).to_contain_text("moved")
    expect(tab("#difference")).to_have_attribute("aria-pressed", "true")
    expect(tab("#picture .node.added.selected")).to_contain_text("Alloc Point")
    expect(tab("#picture .node.removed").filter(has_text="New Point")).to_be_visible()

    tab("#timeline button.step").filter(has_text="lowered").first.click()
    expect(tab("#phase option:checked")).to_contain_text("After mid tier")
    expect(tab("#picture .node.added.selected")).to_contain_text("New Point")
    tab.settled().press("]")
    expect(tab("#timeline [aria-current]")).to_have_count(0)
    tab("#timeline").get_by_text("Run again with all phases").click()
    assert tab.heard("runWithAllPhases")["only"] == "demo.Cases.escapesSometimes"

    tab("#phase").select_option(index=0)
    tab.settled().press("b").node("StoreField").click()
    expect(tab("#panel")).to_contain_text("sink = p")
    tab.press("e")
    expect(tab("#timeline h2")).to_contain_text("sink = p")
