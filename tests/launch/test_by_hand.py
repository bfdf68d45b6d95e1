"""Dumps of Graal 25 that were made without `irlsp run`."""

import pytest

from tests.command import findings, irlsp
from tests.launch.check import TINY_GUEST, TINY_HOST, warnings
from tests.paths import DATA

TINY = DATA / "tiny"


@pytest.mark.parametrize("dumps", ["positions", "by-hand", "by-hand-filtered"])
def test_the_three_flags_reach_the_guest_and_the_interpreter(dumps):
    assert warnings(findings(TINY, f"dumps/{dumps}", "--view", "both")) >= TINY_GUEST | TINY_HOST


def test_a_language_with_no_source_sections_is_told_what_to_add():
    assert warnings(findings(TINY, "dumps/no-sections")) >= TINY_HOST
    done = irlsp(TINY, "report", "dumps/no-sections")
    assert "getSourceSection()" in done.stdout + done.stderr
