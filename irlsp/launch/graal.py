"""The Graal compiler, for Java and for Truffle languages."""

from irlsp.launch import patterns
from irlsp.launch.model import Request

Release = tuple[int, int]

OLD_PREFIX = "graal"
PREFIX = "jdk.graal"
NO_REGISTERS = "Graal's graphs end before register allocation, so --phases regalloc adds nothing"

_LEVELS = {None: 1, "regalloc": 1, "escape": 2, "all": 3}
_PLATFORM = ("~jdk.*.*", "~sun.*.*", "~org.graalvm.*.*", "~com.oracle.truffle.*.*", "~org.openjdk.jmh.*.*")


def prefix(release: Release) -> str:
    return PREFIX if release >= (24, 0) else OLD_PREFIX


def options(request: Request, *, java: bool, guest: bool) -> list[str]:
    """As `Name=value`. Truffle's compilations are among those that are dumped for Java."""
    filters = [patterns.graal_method(pattern) for pattern in request.only if java]
    filters += [f"Truffle*.{patterns.guest_function(pattern)}" for pattern in request.only if guest]
    if java and not filters:
        filters = list(_PLATFORM)
    log = "graal-%p.inlining" if java else "graal-%p.txt"
    return [
        f"Dump={'' if java else 'Truffle'}:{_LEVELS[request.phases]}",
        "PrintGraph=File",
        f"DumpPath={request.folder}",
        "TrackNodeSourcePosition=true",
        *(["TraceInlining=true"] if java else []),
        f"LogFile={request.folder / log}",  # and not the program's standard output
        *([f"MethodFilter={','.join(filters)}"] if filters else []),
    ]
