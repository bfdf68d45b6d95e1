"""The Graal compiler, for Java and for Truffle languages."""

from irlsp.launch import patterns
from irlsp.launch.model import Request

Release = tuple[int, int]

OLD_PREFIX = "graal"
PREFIX = "jdk.graal"
NO_REGISTERS = "Graal's graphs end before register allocation, so --phases regalloc adds nothing"
SPARE_C2 = (
    "-XX:Tier4InvocationThreshold=250000",
    "-XX:Tier4MinInvocationThreshold=30000",
    "-XX:Tier4CompileThreshold=750000",
    "-XX:Tier4BackEdgeThreshold=2000000",
)
"""50 times the usual. Graal from a jar is Java code, which C2 would spend a short run optimizing."""

_LEVELS = {None: 1, "regalloc": 1, "escape": 2, "all": 3}
# Of the graphs that follow Truffle's own, only the one that findings are judged on.
_GUEST_GRAPHS = "Truffle:1,~TruffleGraal,*TruffleGraal*LoweringPhase:1"
_PLATFORM = ("~jdk.*.*", "~sun.*.*", "~org.graalvm.*.*", "~com.oracle.truffle.*.*", "~org.openjdk.jmh.*.*")


def prefix(release: Release) -> str:
    return PREFIX if release >= (24, 0) else OLD_PREFIX


def options(request: Request, *, java: bool, guest: bool) -> list[str]:
    """As `Name=value`. Truffle's compilations are among those that are dumped for Java."""
    filters = [patterns.graal_method(pattern) for pattern in request.only if java]
    filters += [f"Truffle*.{patterns.guest_function(pattern)}" for pattern in request.only if guest]
    if java and not filters:
        filters = list(_PLATFORM)
    level = _LEVELS[request.phases]
    graphs = f":{level}" if java else f"Truffle:{level}" if request.phases else _GUEST_GRAPHS
    return [
        f"Dump={graphs}",
        "PrintGraph=File",
        f"DumpPath={request.folder}",
        "TrackNodeSourcePosition=true",
        # What Graal says of a Truffle compilation goes to the engine's log.
        *(["TraceInlining=true", f"LogFile={request.folder / 'graal-%p.inlining'}"] if java else []),
        *([f"MethodFilter={','.join(filters)}"] if filters else []),
    ]
