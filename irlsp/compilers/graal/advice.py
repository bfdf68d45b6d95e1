"""What a dump lacks, and the flag or override that would add it."""

import re

from irlsp.compilers.graal import vocabulary
from irlsp.compilers.graal.chains import source_position
from irlsp.compilers.graal.guest_names import is_listed
from irlsp.compilers.graal.judged import Judged
from irlsp.compilers.graal.tables import INSTRUMENT
from irlsp.compilers.graal.units import Graphs
from irlsp.ir.frames import GuestFrame
from irlsp.ir.sites import Compilation

_UNNAMED = re.compile(r"[\w.$]+@[0-9a-f]{1,8}")
_NO_PROFILE = (
    "Native Image compiles every method, hot or not. Unless it was built with a profile, "
    "how often work happens is a guess: run the program on a JVM with `irlsp run` to see what matters."
)
_NO_NATIVE_POSITIONS = (
    "Dumped without node positions, so findings are on their method: add -H:+TrackNodeSourcePosition."
)


def advice(compilation: Compilation, unit: Graphs, judged: Judged | None) -> tuple[str, ...]:
    if judged is None or not compilation.judged:
        dump = "Truffle:1" if unit.is_truffle else ":1"
        if unit.failure is not None or not (unit.top and unit.top.closed):
            return ()
        return (
            "A compilation's dump lacks the graph before high-tier lowering, which findings are judged on: "
            f"it was cancelled, or dumped with a narrower scope than -Djdk.graal.Dump={dump}.",
        )
    placed = (position for node in judged.fixed_nodes() if (position := source_position(node)))
    if unit.is_truffle:
        # Without the flag, only the frames of the calls that the inliner saw are there.
        if all(vocabulary.is_call_target(position.method) for position in placed) and compilation.sites:
            return (
                "Dumped without node positions, so findings are on their function: add "
                "--experimental-options --compiler.NodeSourcePositions (--engine.NodeSourcePositions up to "
                "GraalVM 23.0; -Dpolyglot.compiler.NodeSourcePositions=true in a JVM), or use `irlsp run`. "
                "A native launcher has none even so: the language's JVM build gives expressions.",
            )
        positions = judged.positions
        nodes = (judged.graph.nodes[site.nodes[-1]] for site in compilation.sites if site.nodes)
        if any(positions.bytecode.lacks_instrument(positions.activation(node)) for node in nodes):
            return (
                "A bytecode interpreter ran without irlsp's Truffle instrument, so findings are on their "
                "function, or on the interpreter where it had loaded no sources. The instrument needs a JVM "
                "that has the module java.instrument, and Truffle 23.1 or later. Where `irlsp run` can't see "
                f"the JVM, add -javaagent:{INSTRUMENT} to its options.",
            )
        if compilation.function is None and not any(site.position.guest for site in compilation.sites):
            return (
                "Some guest functions have no source section, so their findings are on the interpreter: "
                "override Node.getSourceSection() in the language's nodes.",
            )
        # The users of a well-known language can't change its interpreter.
        function = compilation.function
        is_own = isinstance(function, GuestFrame) and not is_listed(function.language)
        if is_own and _UNNAMED.fullmatch(unit.name):
            return (
                "Some guest functions are named after their Java class, which is all that dumps and traces "
                "say of them. If you implement the language, override toString() in its RootNode.",
            )
    elif unit.is_ahead_of_time:
        unplaced = next(placed, None) is None and compilation.sites
        return (_NO_PROFILE, _NO_NATIVE_POSITIONS) if unplaced else (_NO_PROFILE,)
    elif next(placed, None) is None and compilation.sites:
        return (
            "Dumped without node positions, so findings are on their method: add "
            "-Djdk.graal.TrackNodeSourcePosition=true (-Dgraal. up to GraalVM 23.1), or use `irlsp run`.",
        )
    return ()
