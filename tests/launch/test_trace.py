import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irlsp.compilers import NotADumpError, open_dump
from irlsp.compilers.truffle_trace import other_messages
from irlsp.ir.sites import EventKind
from tests.paths import DATA

TRACE = DATA / "tiny/dumps/unstable/truffle.trace.gz"
CONTENT = gzip.decompress(TRACE.read_bytes())

# As GraalPy 23.0 writes it, with shorter stacks.
GRAALPY = """\
[engine] opt done   id=3633  <bytecode read at 1766ad94>   |Tier 1|Time 11( 7+4 )ms|AST 27|Src churn.py:5
[engine] transferToInterpreter at
  read(churn.py:5)
    <module>(churn.py:1)
  jdk.internal.vm.compiler/org.graalvm.compiler.truffle.runtime.Runtime.notifyTransfer(Runtime.java:564)
    org.graalvm.truffle/com.oracle.truffle.api.D.transferToInterpreterAndInvalidate(D.java:95)
    com.oracle.graal.python.nodes.object.IsNodeGen.execute(IsNodeGen.java:630)
[engine] assumption 'Return Type' invalidated installed code 'X[name=<bytecode read at 1766ad94>#1, inOops]'
[engine]   com.oracle.graal.python.nodes.call.CallNode.execute(CallNode.java:123)
    ...
[python] WARNING: something of its own
  on two lines
[engine] opt failed id=7  <bytecode <module> at 6b6c0b7c><OSR@93> |Tier 2|Reason: null|Timestamp 1
[engine] opt fail  <bytecode <module> at 6b6c0b7c><OSR@93> |AST 5
java.lang.NullPointerException
\tat org.graalvm.compiler.printer.GraphPrinterDumpHandler.dump(GraphPrinterDumpHandler.java:206)
"""


def events(path, content):
    path.write_bytes(content)
    found = open_dump(path).summarize().events
    return [(e.kind, e.name, e.reason, [(f.file, f.line) for f in e.position.host[:1]]) for e in found]


def test_each_lost_compilation_has_its_reason_and_line(tmp_path):
    reason = "broken assumption 'tiny mode is steady' (the mode flipped)"
    assert events(tmp_path / "a.trace", CONTENT) == [
        *[(EventKind.INVALIDATED, "flips", reason, [("FlipNode.java", 30)])] * 12,
        (EventKind.FAILED, "fails", '"bail is for the interpreter only"', [("BailNode.java", 17)]),
    ]


def test_a_trace_from_windows_reads_the_same(tmp_path):
    saved = b"\xef\xbb\xbf" + CONTENT.replace(b"\n", b"\r\n")
    assert events(tmp_path / "a.trace", saved) == events(tmp_path / "b.trace", CONTENT)


def test_only_the_first_cause_counts_and_the_dump_writers_failure_is_not_the_programs(tmp_path):
    assert events(tmp_path / "a.trace", GRAALPY.encode()) == [
        (EventKind.INVALIDATED, "read", "a case that was new to IsNodeGen", [("IsNodeGen.java", 630)])
    ]
    assert other_messages(tmp_path / "a.trace") == ["[python] WARNING: something of its own\n  on two lines"]


FAILED = (
    "[engine] opt failed id=7  {} |Tier 2|Reason: jdk.graal.compiler.{}BailoutException: x|UTC 1|Src a.js:3\n"
)
DONE = "[engine] opt done   id={}  f |Tier 2|UTC 1|Src a.js:3\n"


@pytest.mark.parametrize(
    ("trace", "lasting"),
    [
        (DONE.format(7) + FAILED.format("f", "Permanent"), [True]),
        (FAILED.format("f", "Retryable"), [False]),
        (FAILED.format("f", "Retryable") + DONE.format(7), []),
        (FAILED.format("f<OSR@9>", "Permanent"), [False]),
        (FAILED.format("f", "Permanent") + DONE.format(8), [False]),
    ],
    ids=["permanent", "to be retried", "retried", "a loop", "beside a twin"],
)
def test_which_failures_last(tmp_path, trace, lasting):
    (tmp_path / "a.trace").write_text(trace)
    assert [event.lasting for event in open_dump(tmp_path / "a.trace").summarize().events] == lasting


def test_other_programs_traces_are_passed_over(tmp_path):
    with pytest.raises(NotADumpError):
        events(tmp_path / "a.trace", b"execve('/bin/ls')\n")


@settings(max_examples=40)
@given(st.integers(100, len(CONTENT)), st.binary(max_size=20))
def test_a_cut_or_damaged_trace_keeps_what_came_before(tmp_path_factory, length, junk):
    path = tmp_path_factory.getbasetemp() / "cut.trace"
    found = events(path, CONTENT[:length] + junk)[:-1]
    assert found == events(path, CONTENT)[: len(found)]
    assert len(found) >= CONTENT[:length].count(b"opt deopt") - 1
