import pytest

from tests.command import irlsp_json
from tests.paths import CORPUS, needs_corpus

pytestmark = needs_corpus


@pytest.fixture(scope="module")
def report():
    return irlsp_json(CORPUS / "native-image", "report", "dumps")[1]


def test_the_graphs_of_its_analysis_are_no_compilations(report):
    assert [each["function"] for each in report["functions"]] == ["Cases.main(String[])"]
    assert not any("cancelled" in notice for notice in report["notices"])


def test_work_counts_though_there_is_no_profile_and_says_that_it_is_a_guess(report):
    warnings = {each["line"]: each for each in report["findings"] if each["severity"] == "warning"}
    assert {line: each["rule"] for line, each in warnings.items()} == {
        8: "allocation",
        9: "boxing",
        10: "indirect-call",
        11: "allocation",
    }
    assert all(each["estimated"] for each in warnings.values())
    assert "no profile" in warnings[10]["why"]
    assert any("compiles every method" in notice for notice in report["notices"])
    assert not any("irlsp run" in (each["why"] or "") for each in report["findings"])
