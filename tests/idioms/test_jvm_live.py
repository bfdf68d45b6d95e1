"""Each Java and Kotlin idiom on a real JVM: it is recognised, and its fix works."""

import re
from pathlib import Path

import pytest

from irlsp.idioms import idioms_of
from tests import tools
from tests.idioms.jvm import class_name, run_all

IDIOMS = idioms_of("java") + idioms_of("kotlin")
LEAST_SAVED = 8

pytestmark = [pytest.mark.live, pytest.mark.xdist_group("jvm-idioms")]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    return run_all(IDIOMS, tmp_path_factory.mktemp("idioms"), tools.jdk(17))


@pytest.mark.parametrize("idiom", IDIOMS, ids=lambda idiom: idiom.name)
def test_the_idiom_is_recognised_and_its_fix_allocates_less(outcomes, idiom):
    before, after = (outcomes[class_name(idiom, side)] for side in ("before", "after"))
    assert after.results == before.results
    assert after.bytes <= before.bytes - LEAST_SAVED
    assert idiom.fix in [each["advice"] for each in before.findings]
    assert idiom.name not in [each["idiom"] for each in after.findings if each["severity"] == "warning"]


def test_what_must_be_new_each_time_is_never_to_be_shared(outcomes):
    lines = Path(__file__).with_name("programs").joinpath("Lookalikes.java").read_text().splitlines()
    marked = {number for number, line in enumerate(lines, 1) if line.endswith("// must be new")}
    found = [each for each in outcomes["Lookalikes"].findings if each["line"] in marked]
    assert {each["line"] for each in found} == marked
    assert [each["advice"] for each in found if re.search("static final|once", each["advice"] or "")] == []
