"""Several findings on one expression."""

from types import SimpleNamespace

from irlsp.findings.model import Finding
from irlsp.server.hover_text import HoverText
from irlsp.server.markup import Markdown
from irlsp.sources.place import Place, Precision

VS_CODE = SimpleNamespace(results=None, client_offers=lambda _: True)


def hover(**advice):
    place = Place("A.java", None, Precision.EXPRESSION)
    findings = [
        Finding(rule=rule, message="", place=place, function="f", advice=text)
        for rule, text in advice.items()
    ]
    return HoverText(Markdown(str), VS_CODE).findings([(each, []) for each in findings])


def test_a_fix_for_both_is_said_once():
    assert hover(allocation="Hoist it", boxing="Hoist it") == "**Try:** Hoist it"


def test_different_fixes_say_what_each_is_for():
    said = hover(allocation="Hoist it", boxing="Count in a long")
    assert said.count("Try, for the") == 2
