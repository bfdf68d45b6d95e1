"""A measured run of a real JVM."""

import shutil
from pathlib import Path

import pytest

from tests import tools
from tests.command import findings, irlsp
from tests.programs import javac

pytestmark = pytest.mark.live


@pytest.mark.parametrize("release", [17, 25])
def test_a_run_is_ranked_by_what_it_allocates(tmp_path, release):
    java = tools.jdk(release)
    shutil.copy(Path(__file__).with_name("programs") / "Till.java", tmp_path)
    javac(java, tmp_path, ["Till.java"])
    apart = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Till::*"]
    assert "% of it." in irlsp(tmp_path, "run", "--", java, *apart, "-cp", "classes", "Till").stdout

    found = [each for each in findings(tmp_path) if each["rule"] == "allocation" and not each["library"]]
    warnings = {each["expression"]: each for each in found if each["severity"] == "warning"}
    split = 'row.split(" *; *")'
    assert set(warnings) == {"new short[4]", split, "items.add(item)", "new ArrayList<>()", "new char[200]"}
    assert list(warnings)[:2] == ["new short[4]", split]
    assert 0.95 < sum(each["bytes_share"] for each in found) <= 1
    assert "`String.split`" in warnings[split]["why"] and "Pattern" in warnings[split]["advice"]
    assert not warnings["items.add(item)"]["doubtful"]
