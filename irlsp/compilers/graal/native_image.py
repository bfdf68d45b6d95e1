"""The control flow of a graph that was compiled ahead of time."""

from irlsp.compilers.graal.control import Control
from irlsp.formats.bgv.nodes import RawNode

_MEASURED = ("PROFILED", "ADOPTED")
_SLOW_PATH = 1e-3


class UnprofiledControl(Control):
    """Native Image's guess at a loop can be that it is hardly ever entered, which would hide its work."""

    def _weigh(self, node: RawNode, targets: list[int]) -> None:
        super()._weigh(node, targets)
        shares = self._probabilities[node.id]
        leaves_loop = any(target.name == "LoopExitNode" for target in node.successors())
        is_guess = not str(node.get("profileData")).startswith(_MEASURED)
        # A check that throws leaves the loop too.
        if leaves_loop and is_guess and len(shares) == 2 and min(shares) > _SLOW_PATH:
            self._probabilities[node.id] = [0.5, 0.5]  # one trip, as for any loop of which nothing is known
            self._unprofiled.add(node.id)
