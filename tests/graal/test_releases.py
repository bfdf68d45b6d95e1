"""The names that irlsp reads, against the jars of the newest release, which no stock JDK can run."""

import re
import zipfile
from functools import cache

import pytest

from irlsp.compilers.graal import releases, vocabulary
from irlsp.formats.classfile import ClassHeader
from irlsp.ir.sites import EventKind
from tests import tools
from tests.launch.test_trace import events
from tests.paths import ROOT

pytestmark = pytest.mark.live

# These have such a name, and are never an allocation in the graph that is judged.
NO_ALLOCATIONS = re.compile(
    r"Lowered\w+|Plugin\w+|Virtual\w+|BoxNode\$(PureBoxNode|TrustedBoxedValue)|[\w$]+Allocator"
    r"|(Allow|Force)MaterializeNode|NewFrameNode|PrefetchAllocateNode|AllocatedObjectNode|AllocaNode"
    r"|ValidateNewInstanceClassNode|UnboxNode"
)
INPUTS_AND_PROPERTIES = {
    "CommitAllocationNode": "virtualObjects values locks",
    "AllocatedObjectNode": "commit virtualObject",
    "VirtualInstanceNode": "fields type",
    "VirtualArrayNode": "componentType length",
    "BoxNode$AllocatingBoxNode": "value boxingKind",
    "NewArrayNode": "length",
    "MaterializeVectorNode": "length",
    "NewMultiArrayNode": "dimensions",
    "NewInstanceNode": "instanceClass",
    "InvokeWithExceptionNode": "callTarget stateAfter exceptionEdge",
    "MethodCallTargetNode": "arguments targetMethod invokeKind typeProfile",
    "IfNode": "trueSuccessor profileData",
    "FrameState": "values outerFrameState code bci",
    "LoopEndNode": "loopBegin endIndex",
    "MergeNode": "ends",
    "StoreFieldNode": "value field",
}


@cache
def classes(jar=tools.NEWEST_COMPILER):
    artifact = "-".join(jar.split(":")[1:])
    path = next(path for path in tools.maven_jars(jar) if path.stem == artifact)
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".class") and "-" not in name]
        return {name.removesuffix(".class").replace("/", "."): archive.read(name) for name in names}


@cache
def nodes():
    """Each node class by its name in a dump, as its own class file and those of its ancestors."""
    files = classes() | classes(tools.NATIVE_IMAGE)

    @cache
    def lineage(name):
        return [name, *lineage(ClassHeader(files[name]).parent)] if name in files else []

    lines = (lineage(name) for name in files if re.search("Node|State", name.rpartition(".")[2]))
    return {
        line[0].rpartition(".")[2]: [files[name] for name in line]
        for line in lines
        if line[-1] == "jdk.graal.compiler.graph.Node"
    }


def has_text(class_file, text):
    return len(text).to_bytes(2, "big") + text.encode() in class_file


def named(simple_name, jar=tools.NEWEST_COMPILER):
    return next(data for name, data in classes(jar).items() if name.endswith(f".{simple_name}"))


def test_every_node_class_that_is_named_exists():
    sources = "".join(file.read_text("utf-8") for file in (ROOT / "irlsp/compilers/graal").glob("*.py"))
    # Truffle's own nodes are told by how their names end.
    names = set(re.findall(r'(?<!endswith\()"([A-Z]\w+(?:Node|State)(?:\$\w+)?)"', sources))
    assert len(names) > 50
    assert names - nodes().keys() == set()


def test_every_node_class_that_seems_to_allocate_is_known():
    parents = {file for files in nodes().values() for file in files[1:]}
    seeming = {
        name
        for name, files in nodes().items()
        if re.search("New|Alloc|Clone|CopyOf|Materialize(?!d)|Box", name) and files[0] not in parents
    }
    known = {*vocabulary.NEW_OBJECTS, *vocabulary.NEW_ARRAYS, *vocabulary.BOXES, *vocabulary.COMMITS}
    assert len(seeming & known) > 12
    assert {name for name in seeming - known if not NO_ALLOCATIONS.fullmatch(name)} == set()


def test_nodes_have_the_inputs_and_properties_that_are_read():
    wanted = [(node, field) for node, fields in INPUTS_AND_PROPERTIES.items() for field in fields.split()]
    assert [pair for pair in wanted if not any(has_text(file, pair[1]) for file in nodes()[pair[0]])] == []


def test_phases_failures_and_dates_have_their_names():
    judged = [name for name in classes() if releases.JUDGED_GRAPH.fullmatch(f"Before phase {name}")]
    assert "jdk.graal.compiler.phases.common.HighTierLoweringPhase" in judged
    assert all(named(name) for name in releases.NO_FAILURES)
    assert has_text(named("PathUtilities"), "yyyy.MM.dd.HH.mm.ss.SSS")
    assert any(releases.AHEAD_OF_TIME.encode() in data for data in classes(tools.NATIVE_IMAGE).values())


def test_the_lines_of_the_newest_trace_are_read(tmp_path):
    listener = named("TraceCompilationListener", tools.NEWEST_TRUFFLE).decode("latin-1")

    def line(what, *last):
        """The release's own format, with these for its last strings."""
        template = re.search(rf"opt {what} [ -~]+", listener)[0]
        values = [*last[::-1]]
        parts = re.split(r"(%[-\d.]*[a-z])", template)[::-1]
        for at, part in enumerate(parts):
            if part.startswith("%"):
                own = "f" if part == "%-50s" else "true" if part.endswith("b") else "1"
                parts[at] = values.pop(0) if values else own
        return f"[engine] {''.join(parts[::-1])}\n"

    done = line("done", "a.js:3")
    trace = [done, line("deopt", "a.js:3", "code cache is full"), done, line("deopt", "a.js:3", "unknown")]
    trace += [line("inval.", "a.js:3", "the shape changed"), line("failed", "too big", "now", "a.js:3")]
    assert [each[:3] for each in events(tmp_path / "a.trace", "".join(trace).encode())] == [
        (EventKind.INVALIDATED, "f", "code cache is full"),
        (EventKind.INVALIDATED, "f", "the shape changed"),
        (EventKind.FAILED, "f", "too big"),
    ]
