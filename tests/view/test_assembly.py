"""Machine code beside its source, from real logs: the command, the server and the page."""

import gzip
import random
import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from irlsp.compilers import ClassPath, open_dump
from irlsp.formats.hotspot_log.instructions import decode
from irlsp.ir.dump import DumpError
from irlsp.view.assembly.flow import cold_addresses
from tests import tools
from tests.command import irlsp
from tests.files import example
from tests.server.editor import VS_CODE, Editor, file_of
from tests.server.workspaces import CASES, position, span
from tests.view.browser import Tab, chromium
from tests.view.code_logs import NAMES, ORDERS, RECORDED, SAMPLED, workspace

NEW = "last = new Receipt(sum, prices.length);"
ROW = re.compile(r"^    [ !] [0-9a-f]{4} ", re.MULTILINE)
LOG = "compiler_graphs/hotspot.log.gz"


@pytest.fixture
def shop(tmp_path):
    return workspace(tmp_path / "shop", SAMPLED)


def asm(folder, *arguments, function="total"):
    done = irlsp(folder, "asm", "--function", function, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(folder, *arguments):
    done = irlsp(folder, "asm", *arguments)
    assert done.returncode == 2
    return done.stderr


def under(text, row):
    """The last source line before the first row that matches."""
    before = text[: re.search(row, text).start()]
    return re.findall(r"Orders\.java:\d+  .*", before)[-1]


def rewrite_log(folder, change):
    log = folder / LOG
    log.write_bytes(gzip.compress(change(gzip.decompress(log.read_bytes()))))


def assembly_lenses(editor, name=ORDERS):
    lenses = editor.ask("codeLens", name)
    return {
        e["range"]["start"]["line"] + 1: e["command"] for e in lenses if "assembly" in e["command"]["title"]
    }


@pytest.mark.parametrize("name", NAMES)
def test_code_stands_under_its_lines(tmp_path, name):
    folder = workspace(tmp_path, name)
    text, unfolded = asm(folder), asm(folder, "--cold")
    assert "fee.of" in under(text, r"! \w{4} +(call|bl)\w* .*; indirect call of Orders\.Fee\.of")
    assert NEW in under(text, r"! \w{4} .*; shop\.Orders\$Receipt")
    assert re.search(r"! `new Receipt.*\[allocation\]", text)
    assert re.search(r"^  inlined Orders\.taxed, Orders\.java:14  return cents", text, re.MULTILINE)
    assert re.search(r"\w{4} +(\w+: +)?retq?$", text, re.MULTILINE)
    assert ".byte" not in text

    assert re.search(r"\.\.\. \d+ cold instructions: .*allocation's slow path", text)
    for routine in ("new_instance", "UncommonTrap"):
        assert routine in unfolded
        assert routine not in text
    folded = sum(map(int, re.findall(r"\.\.\. (\d+) cold", text)))
    assert len(ROW.findall(text)) + folded == len(ROW.findall(unfolded))
    assert set(re.findall(r" (L\d+)(?: +;.*)?$", unfolded, re.MULTILINE)) == set(
        re.findall(r" (L\d+):", unfolded)
    )


def test_samples_are_told_once_for_each_line(shop):
    text = asm(shop)
    own, total = map(int, re.search(r"It has (\d+) of the (\d+) execution samples", text).groups())
    lines = re.findall(r"^Orders\.java:(\d+) .*\[(\d+) samples?,", text, re.MULTILINE)
    counts = {int(line): int(count) for line, count in lines}
    assert len(counts) == len(lines)
    assert total / 2 < sum(counts.values()) <= own <= total
    assert max(counts, key=counts.get) in (19, 20, 21)


def test_a_loops_compilation_can_be_chosen(shop):
    other = re.search(r"--compilation: C2 #(\d+), OSR", asm(shop))[1]
    text = asm(shop, "--compilation", other)
    assert "OSR" in text.partition("\n")[0]
    assert "new_instance" not in text
    assert "These are" in refusal(shop, "--function", "total", "--compilation", "99999")


def test_what_has_no_code_says_why(shop, tmp_path):
    assert "Orders.total(" in refusal(shop, "--function", "nothing")
    assert "Orders.total(" in refusal(shop)
    assert "`irlsp run" in refusal(example("java", tmp_path / "java"), "--function", "escapes")
    assert "`irlsp run" in refusal(tmp_path / "java" / "src")
    rewrite_log(shop, lambda log: re.sub(rb"(?s)<print_nmethod.*?</print_nmethod>", b"", log))
    assert "no machine code of Orders.total" in refusal(shop, "--function", "total")
    assert "hold no machine code" in refusal(shop)


@pytest.mark.parametrize(
    ("old", "new", "message"), [(b"-amd64", b"-riscv64", "riscv64"), (b" | ", b" ? ", "is damaged")]
)
def test_code_that_cannot_be_read_is_an_error(shop, old, new, message):
    rewrite_log(shop, lambda log: log.replace(old, new))
    assert message in refusal(shop, "--function", "total")


def test_without_the_source_lines_have_their_numbers(shop):
    (shop / ORDERS).unlink()
    text = asm(shop)
    assert "source is not at hand" in text
    assert "\nOrders.java:24" in text


@pytest.mark.parametrize("name", ["jdk-25", "aarch64"])
def test_any_bytes_are_decoded_whole_and_in_order(name):
    dump = open_dump(RECORDED / name / "hotspot.log.gz", ClassPath())
    code = max(filter(None, (dump.code(unit.index) for unit in dump.units)), key=lambda each: len(each.data))
    chance = random.Random(1)
    for _ in range(60):
        data = bytearray(code.data)
        for _ in range(chance.choice([1, 20, 500])):
            data[chance.randrange(len(data))] = chance.randrange(256)
        instructions = decode(replace(code, data=bytes(data)))
        addresses = [each.address for each in instructions]
        assert addresses == sorted(set(addresses))
        assert code.start not in cold_addresses(instructions, code, osr=False)
    with pytest.raises(DumpError):
        decode(replace(code, data=b""))


def test_other_editors_get_a_page_from_the_lens_or_the_cursor(shop):
    with Editor(shop) as editor:
        text = editor.indexed().open(ORDERS)
        assert 17 in assembly_lenses(editor)
        actions = editor.ask("codeAction", ORDERS, range=span(text, "long sum"), context={"diagnostics": []})
        (action,) = (each for each in actions if each["title"] == "Show assembly")
        at_cursor = {"command": "irlsp.showAssembly", "arguments": [editor.document(ORDERS)]}
        at_cursor["arguments"][0]["position"] = position(text, NEW)
        for command in (assembly_lenses(editor)[17], action["command"], at_cursor):
            editor.heard.clear()
            editor.request("workspace/executeCommand", command)
            (request,) = editor.params_of("window/showDocument")
            assert "<title>Orders.total</title>" in file_of(request["uri"]).read_text(encoding="utf-8")


def test_a_function_without_code_has_no_lens_and_says_why(editor):
    assert not assembly_lenses(editor, CASES)
    cursor = {
        **editor.document(CASES),
        "position": position((editor.root / CASES).read_text(), "new Point(i"),
    }
    editor.heard.clear()
    editor.request("workspace/executeCommand", {"command": "irlsp.showAssembly", "arguments": [cursor]})
    assert "no machine code of Cases.escapes" in editor.messages()[0]


@pytest.mark.live
def test_the_page_follows_the_cursor_both_ways_through_edits(shop, tmp_path):
    with Editor(shop, capabilities=VS_CODE) as editor, chromium() as browser:
        (target,) = assembly_lenses(editor.indexed())[17]["arguments"]
        tab = Tab(browser).open_served(editor, target, tmp_path, view="assembly")
        text = "\n\n" + editor.open(ORDERS)
        editor.edit(ORDERS, text)

        tab.tell(type="cursor", **editor.document(ORDERS), position=position(text, NEW))
        expect(tab(".group.lit .row.marked:visible").first).to_be_in_viewport()
        expect(tab(".group.lit", has_text="indirect call of")).to_have_count(0)
        tab(".row", has_text="indirect call of").click()
        assert tab.heard("reveal")["range"] == span(text, "sum += fee.of((int) sum);")

        tab("#compilation").select_option(index=1)
        expect(tab("#summary")).to_contain_text("OSR")
        assert not tab.complaints

        rewrite_log(shop, lambda log: log.replace(b"Receipt&apos;", b"&lt;img src=x&gt;&apos;"))
        asm(shop, "-o", "code.html")
        saved = Tab(browser).open_saved(shop / "code.html")
        expect(saved("#listing")).to_contain_text("<b>negative</b>")
        expect(saved("#listing")).to_contain_text("<img src=x>")
        expect(saved("details[open]")).to_have_count(0)
        jump = saved(".row:visible", has=saved(".mnemonic:text-is('jae')")).last
        label = jump.locator("button").inner_text()
        jump.locator("button").click()
        expect(saved("details[open] .reached .label")).to_have_text(f"{label}:")
        saved.press("Backspace")
        expect(saved(".reached button")).to_have_text(label)
        assert not saved.complaints


@pytest.mark.live
@pytest.mark.parametrize("java", [lambda: tools.jdk(25), tools.graal23_java], ids=["jdk-25", "graal-23"])
def test_a_run_has_code_with_the_text_that_ran(tmp_path, java):
    folder = workspace(tmp_path, SAMPLED)
    command = [java(), "-cp", "classes", "shop.Orders", "30000"]
    assert irlsp(folder, "run", "--no-profile", "--only", "Orders.*", "--", *command).returncode == 0
    (folder / ORDERS).write_text((folder / ORDERS).read_text().replace(NEW, "\n\n"))
    text = asm(folder, ".irlsp/dumps")
    assert "The source has changed since" in text
    assert NEW in under(text, r"; shop\.Orders\$Receipt")
