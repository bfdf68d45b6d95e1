"""A real dump of Graal 23, with the inlining log of the same run."""

import gzip
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlsp.compilers import open_dump
from tests.command import findings
from tests.paths import DATA

PROJECT = DATA / "java/inlining"
(LOG,) = PROJECT.glob("graal_dumps/*.inlining.gz")
CONTENT = gzip.decompress(LOG.read_bytes())
REASONS = {
    "depth(i - 1)": "The call is recursive, and only its first levels are inlined "
    '("it exceeds the maximum recursive inlining depth")',
    "excluded(i)": "A flag such as -XX:CompileCommand, or an annotation, forbids inlining `Calls.excluded` "
    '("it is marked non-inlinable")',
    'String.format("%d", i)': "Graal logs no reason, which as a rule means that `Formatter.format` "
    "or its caller is too big",
}


def reasons(folder, name, content):
    shutil.copytree(PROJECT, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(LOG.name))
    (folder / "graal_dumps" / name).write_bytes(content)
    calls = (each for each in findings(folder) if each["rule"] == "not-inlined")
    return {each["expression"]: each["why"].partition(". ")[0].rstrip(".") for each in calls}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (LOG.stem, CONTENT),
        ("mine.inlining", CONTENT),
        (LOG.stem, b"\xef\xbb\xbf" + CONTENT.replace(b"\n", b"\r\n")),
        (LOG.stem, CONTENT.decode().encode("ascii", "replace")),
    ],
    ids=["as written", "named by the user", "from Windows", "from a VM whose locale is ASCII"],
)
def test_each_call_has_its_reason(tmp_path, name, content):
    assert reasons(tmp_path, name, content) == REASONS


def test_another_vms_log_gives_no_reasons(tmp_path):
    found = reasons(tmp_path, "graal-1.inlining", CONTENT)
    assert found.keys() == REASONS.keys()
    assert all(why == "Graal's graphs don't give the reason" for why in found.values())


@settings(max_examples=40)
@given(st.integers(0, 3000), st.binary(max_size=20))
def test_a_cut_or_damaged_log_tells_only_of_calls_that_it_has(tmp_path_factory, length, junk):
    def calls(content):
        path = tmp_path_factory.getbasetemp() / "cut.inlining"
        path.write_bytes(content)
        return {event.position for event in open_dump(path).summarize().events}

    tree = CONTENT[CONTENT.index(b"compilation of Calls.calls") :]
    written = [frame for line in tree.splitlines() for frame in line.split()[1:2]]
    for position in calls(tree[:length]):
        assert all(any(frame.method.name.encode() in each for each in written) for frame in position.host)
    assert calls(tree[:length] + junk + tree[length : length + 200] + b"\n" + CONTENT) >= calls(CONTENT)


def test_the_users_code_has_its_reasons_in_a_compilation_of_the_jdk(tmp_path):
    path = tmp_path / "graal.inlining"
    tree = CONTENT[CONTENT.index(b"compilation of Calls.calls") :]
    path.write_bytes(tree.replace(b"Calls.calls", b"java.util.ArrayList.forEach"))
    chains = {
        tuple(frame.method.name for frame in event.position.host)
        for event in open_dump(path).summarize().events
    }
    assert ("through", "forEach") in chains
