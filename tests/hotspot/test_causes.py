"""Why objects and calls stay on real VMs, and whether the advice helps: see `programs/Causes.java`."""

import re
import shutil
import subprocess

import pytest

from irlsp.formats.size_limits import from_arguments
from irlsp.ir.method_sizes import Limits
from tests import tools
from tests.command import irlsp, irlsp_json
from tests.hotspot.support import LOGGING, PROGRAMS, javac

pytestmark = pytest.mark.live

APART = ("-XX:CompileCommand=dontinline,Causes::case*", "-XX:CompileCommand=dontinline,Causes::apart")
FLAGS = ("-cp", "classes", "-XX:CompileCommand=quiet", *APART)
STATEMENT = "t = t * 31 + (i ^ 1000); "
EXPECTATIONS = {
    "static int big(": "at most 325 bytes of bytecode",
    "static int almostBig(": "at most 325 bytes of bytecode",
    "static int huge(": "no too-large",
    "static int almostHuge(": "no too-large",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("causes")
    text = re.sub(
        r"/\* mix (\d+) \*/", lambda mix: STATEMENT * int(mix[1]), (PROGRAMS / "Causes.java").read_text()
    )
    for head, expectation in EXPECTATIONS.items():
        text = text.replace(head, f"// irlsp: expect {expectation}\n    {head}")
    (folder / "Causes.java").write_text(text)
    javac(folder / "Causes.java", folder / "classes", "--release", "8")
    return folder


class Ran:
    def __init__(self, folder, output, *paths):
        self.folder, self.paths = folder, paths
        self.bytes = {name: int(size) for name, size in re.findall(r"^(case\w+) (\d+)$", output, re.M)}
        _, self.report = irlsp_json(folder, "report", "--all", *paths)

    def findings(self, method, rule):
        return [
            each
            for each in self.report["findings"]
            if each["rule"] == rule and f".{method}(" in each["function"]
        ]

    def finding(self, method, rule):
        (found,) = self.findings(method, rule)
        return found

    def lens(self, method):
        return next(each["summary"] for each in self.report["functions"] if f".{method}(" in each["function"])


def logged(built, folder, release, *flags):
    """By hand, so that the log has no machine code and there are no samples."""
    shutil.copytree(built, folder, dirs_exist_ok=True)
    command = [tools.jdk(release), *FLAGS, "-Xbatch", *LOGGING, *flags, "Causes"]
    return Ran(folder, subprocess.check_output(command, cwd=folder, text=True), "hotspot.log")


@pytest.fixture(scope="module")
def on_17(built, tmp_path_factory):
    folder = shutil.copytree(built, tmp_path_factory.mktemp("run") / "17")
    return Ran(folder, irlsp(folder, "run", "--", tools.jdk(17), *FLAGS, "Causes", check=True).stdout)


@pytest.fixture(scope="module")
def on_8(built, tmp_path_factory):
    return logged(built, tmp_path_factory.mktemp("log"), 8)


@pytest.fixture(params=["on_8", "on_17"])
def ran(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("case", "why", "advice", "mended"),
    [
        (
            "caseResource",
            r"passed to `Causes.Span.close` .* in an exception handler",
            "values",
            "caseFinallyWithValues",
        ),
        (
            "caseFinally",
            r"passed to `Causes.Span.close` .* in an exception handler",
            "JDK 22",
            "caseFinallyWithValues",
        ),
        (
            "caseStoredInCatch",
            r"stored in `Causes.sink` .* in an exception handler",
            "values",
            "caseFinallyWithValues",
        ),
        (
            "caseTwoMakers",
            r"merged with the other results of `Causes.Maker.make`",
            "each branch",
            "caseBranchForEach",
        ),
        ("caseOneMakesOneShares", r"more than one class", "each branch", "caseBranchForEach"),
        ("caseHoldsItself", r"a reference to itself on line", "`null`", "caseNullForItself"),
        ("caseHoldEachOther", r"a reference to itself through a Causes.Outer", "static", "caseOneWay"),
        ("casePassed", r"339 bytes of bytecode, 14 over", "pass the values", "caseBig"),
    ],
)
def test_an_object_has_its_cause_and_the_advice_removes_it(ran, case, why, advice, mended):
    found = ran.findings(case, "allocation")
    assert sum(each["bytes_per_call"] for each in found) == pytest.approx(ran.bytes[case], abs=1) != 0
    assert all(re.search(why, each["why"]) and advice in each["advice"] for each in found)
    assert ran.bytes[mended] == 0 and not ran.findings(mended, "allocation")


def test_an_identity_hash_code_is_a_cause(ran):
    assert ran.bytes["caseIdentity"] > 0
    assert "its identity hash code is taken" in ran.finding("caseIdentity", "allocation")["why"]


def test_the_branch_in_value_of_is_not_the_users(on_17):
    (unused,) = (each for each in on_17.findings("caseUnusedBox", "boxing") if "1000" in each["expression"])
    assert "`Long.valueOf`" in unused["why"] and "its cache" in unused["why"]
    assert "branch" not in unused["why"] + unused["advice"]


def test_a_handler_that_nothing_can_reach_keeps_nothing(ran):
    assert ran.bytes["caseNothingThrows"] == 0 and not ran.findings("caseNothingThrows", "allocation")


def test_a_callee_that_is_too_big_has_its_size_and_the_limit(ran):
    big = ran.finding("caseBig", "not-inlined")
    assert "it has 334 bytes of bytecode, 9 over this VM's limit of 325" in big["why"]
    assert "rare paths of `Causes.big`" in big["advice"]
    assert not any(each["advice"] for each in ran.findings("caseHuge", "not-inlined"))
    size, limit = re.findall(r"\d,\d{3}", ran.finding("caseMuchCode", "not-inlined")["why"])
    assert size > limit and limit in ("2,000", "2,500")


def test_an_unloaded_class_is_named_and_loading_it_helps(ran):
    found = ran.finding("caseUnloaded", "not-inlined")
    assert "names `Causes.Unused`" in found["why"] and "class literal" in found["advice"]
    assert not ran.findings("caseLoaded", "not-inlined")


def test_of_two_classes_the_one_that_is_not_inlined_is_named(ran):
    found = ran.finding("caseTwoClasses", "indirect-call")
    assert "`Causes.Large.area` is too big to inline" in found["why"]
    assert "rare paths of `Causes.Large.area`" in found["advice"]


def test_a_helpers_profile_is_shared_and_a_direct_call_has_its_own(ran):
    found = ran.finding("caseSharedHelper", "indirect-call")
    assert "`Objects.equals`, whose profile is shared by all its callers" in found["why"]
    assert "a.equals(b)" in found["advice"]
    assert ran.findings("caseOneKindOfKey", "indirect-call") and not ran.findings(
        "caseOwnProfile", "indirect-call"
    )


def test_only_a_huge_method_that_keeps_running_is_too_large(ran):
    (found,) = (each for each in ran.report["findings"] if each["rule"] == "too-large")
    assert (found["function"], found["severity"]) == ("Causes.huge(int)", "warning")
    assert "8,254 bytes of bytecode, 254 over the 8,000" in found["why"]


def test_the_lens_has_the_size_only_near_a_limit(ran):
    assert "too large to compile · 8,254 B of bytecode, 254 over the limit for compiling" in ran.lens("huge")
    assert "7,704 B of bytecode, 296 under the limit for compiling" in ran.lens("almostHuge")
    assert "334 B of bytecode, 9 over the limit for inlining" in ran.lens("big")
    assert "312 B of bytecode, 13 under the limit for inlining" in ran.lens("almostBig")
    assert "bytecode" not in ran.lens("caseBig")


def test_an_expectation_bounds_the_size(on_17):
    status, checked = irlsp_json(on_17.folder, "check")
    assert status == 1
    assert [(each["status"], each["message"]) for each in checked["expectations"]] == [
        ("fails", "Causes.big(int) has 334 bytes of bytecode, 9 too many."),
        ("holds", "Causes.almostBig(int) has 312 bytes of bytecode."),
        ("fails", "Causes.huge(int) has 1 finding of too-large."),
        ("holds", "Causes.almostHuge(int) has no finding of too-large."),
    ]


def test_the_limits_are_those_of_the_vm_that_ran(built, tmp_path):
    ran = logged(built, tmp_path, 25, "-XX:FreqInlineSize=300", "-XX:-DontCompileHugeMethods")
    whys = [each["why"] for each in ran.findings("caseBig", "not-inlined")]
    assert sorted(re.search(r"\d+ over .* of \d+", why)[0] for why in whys) == [
        "12 over this VM's limit of 300",
        "34 over this VM's limit of 300",
    ]
    assert not any(each["rule"] == "too-large" for each in ran.report["findings"])
    for case in ("caseResource", "caseStoredInCatch", "caseTwoMakers"):
        assert ran.bytes[case] == 0 and not ran.findings(case, "allocation")


def test_samples_show_a_huge_method_that_no_compiled_code_calls(tmp_path):
    source = f"""class Loop {{
        public static void main(String[] arguments) {{
            int t = 0;
            long end = System.nanoTime() + 700_000_000;
            for (int i = 0; i < 20_000 || System.nanoTime() < end; i++) {{ {STATEMENT * 800} }}
        }}
    }}"""
    (tmp_path / "Loop.java").write_text(source)
    javac(tmp_path / "Loop.java", tmp_path / "classes")
    irlsp(tmp_path, "run", "--", tools.jdk(17), "-cp", "classes", "Loop", check=True)
    found = Ran(tmp_path, "").finding("main", "too-large")
    assert (found["line"], found["severity"]) == (2, "warning")


@pytest.mark.parametrize("release", tools.JDKS)
@pytest.mark.parametrize("flags", [[], ["-XX:-TieredCompilation", "-XX:MaxInlineSize=50"]])
def test_the_default_limits_are_the_vms_own(release, flags):
    command = [tools.jdk(release), *flags, "-XX:+PrintFlagsFinal", "-version"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    values = {name: int(value) for name, value in re.findall(r"(\w+) +:?= (\d+)", printed)}
    limits = from_arguments(flags, release, "amd64")
    assert limits == Limits(
        values["MaxInlineSize"], values["FreqInlineSize"], limits.compiled, values["InlineSmallCode"]
    )
