"""Marked.java through the real javac: the line tables and bytecode order are its own."""

import re
from pathlib import Path
from random import Random

import pytest

from irlsp.ir.sites import Kind
from irlsp.settings import Settings
from irlsp.sources.place import Precision
from tests import tools
from tests.sources.check import Placing, compilation, place_site, workspace
from tests.sources.javac import compile_sites

pytestmark = pytest.mark.live

SOURCE = Path(__file__).with_name("Marked.java")
CONTENT = SOURCE.read_text(encoding="utf-8")
KINDS = {"allocation": Kind.ALLOCATION, "box": Kind.BOX, "call": Kind.DIRECT_CALL, "lock": Kind.LOCK}


@pytest.fixture(scope="module", params=[17, 25])
def methods(request, tmp_path_factory):
    return compile_sites(tools.jdk(request.param), [SOURCE], tmp_path_factory.mktemp("classes"))


def places(sources, methods):
    for method, sites in methods.items():
        compiled = compilation(*sites, name=repr(method))
        for site in sites:
            yield site, place_site(sources, site, compiled)


def marks():
    for number, line in enumerate(CONTENT.split("\n"), 1):
        for kind, texts in re.findall(r"(?://|;) (allocation|box|call|lock): (.*?)(?= ; |$)", line):
            yield (number, KINDS[kind]), set(texts.split(" | "))


@pytest.mark.parametrize(
    "saved",
    [CONTENT, "\ufeff" + CONTENT.replace("\n", "\r\n"), CONTENT.replace("    ", "\t")],
    ids=["plain", "bom-crlf", "tabs"],
)
def test_work_lands_on_its_expression(methods, tmp_path, saved):
    sources = workspace(tmp_path, {"Marked.java": saved})
    expected = dict(marks())
    found = {key: set() for key in expected}
    for site, place in places(sources, methods):
        assert not place.stale, site
        found.get((place.line, site.kind), set()).add(sources.excerpt(place))
    assert len(expected) > 35
    assert found == expected


def test_fewer_sites_never_give_another_expression(methods):
    right = dict(places(Placing(SOURCE.parent, Settings()), methods))
    chance = Random(1)
    for _ in range(20):
        some = {
            method: [site for site in sites if chance.random() < 0.4] for method, sites in methods.items()
        }
        for site, place in places(Placing(SOURCE.parent, Settings()), some):
            assert place == right[site] or Precision.LINE in (place.precision, right[site].precision)


@pytest.mark.parametrize("added", [-2, -1, 1, 2, 3, 10])
def test_a_dump_of_an_older_version_underlines_no_other_code(methods, tmp_path, added):
    before = workspace(tmp_path / "before", {"Marked.java": CONTENT})
    right = {site: before.excerpt(place) for site, place in places(before, methods)}
    moved = "\n" * added + CONTENT if added > 0 else CONTENT.replace("\n\n", "\n", -added)
    after = workspace(tmp_path / "after", {"Marked.java": moved})
    for site, place in places(after, methods):
        if place.precision is Precision.EXPRESSION:
            assert place.stale or after.excerpt(place) == right[site], site


def test_unsaved_edits_are_followed(methods, tmp_path):
    sources = workspace(tmp_path, {"Marked.java": CONTENT})
    right = {site: sources.excerpt(place).split() for site, place in places(sources, methods)}
    sources.edit(
        tmp_path / "Marked.java", "// New.\n" + CONTENT.replace("    ", "  ").replace(" {\n", " {\n\n")
    )
    assert {site: sources.excerpt(place).split() for site, place in places(sources, methods)} == right
