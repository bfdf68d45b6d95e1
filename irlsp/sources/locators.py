"""Finds a frame in one version of a text, with the locator for its language."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from irlsp.ir.frames import Frame, GuestFrame
from irlsp.ir.sites import Compilation
from irlsp.sources.guest import GuestLocator
from irlsp.sources.instructions import Instructions, InstructionTable
from irlsp.sources.lines import LineLocator
from irlsp.sources.origins import host_path
from irlsp.sources.place import Located, Wanted
from irlsp.sources.text import Text

if TYPE_CHECKING:
    from irlsp.sources.java.locator import JavaLocator


def locate(
    text: Text, file_name: str, frame: Frame, compilation: Compilation, wanted: Wanted | None
) -> Located | None:
    """Without `wanted`, the frame's function. None where the text is not what was compiled."""
    if isinstance(frame, GuestFrame):
        guest = _guest_locator(text, frame.uri, frame.language, _Same(compilation))
        return guest.locate(frame) if wanted else guest.locate_function(frame)
    try:
        host = _host_locator(text, file_name, host_path(frame), _Same(compilation))
        return host.locate(frame, wanted) if wanted else host.locate_function(frame)
    except RecursionError:  # Generated code can nest without end.
        return None


def resembles(text: Text, frame: GuestFrame, compilation: Compilation) -> bool:
    return _guest_locator(text, frame.uri, frame.language, _Same(compilation)).resembles(frame)


@dataclass(frozen=True, slots=True, eq=False)
class _Same:
    """A cache key that is quick, where hashing a compilation would visit all of its sites."""

    compilation: Compilation

    def __hash__(self) -> int:
        return id(self.compilation)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.compilation is self.compilation


@lru_cache(maxsize=32)
def _guest_locator(text: Text, uri: str, language: str, key: _Same) -> GuestLocator:
    return GuestLocator(text, uri, language, key.compilation)


@lru_cache(maxsize=32)
def _host_locator(text: Text, file_name: str, path: str, key: _Same) -> "JavaLocator | LineLocator":
    table = InstructionTable()
    table.add_compilation(key.compilation)
    instructions = table.by_file().get(path, Instructions())
    if file_name.endswith((".kt", ".kts")):
        from irlsp.sources.kotlin.locator import KotlinLocator

        return KotlinLocator(text, instructions, trusted=False)
    if not file_name.endswith(".java"):
        return LineLocator(text, instructions, trusted=False)
    from irlsp.sources.java.locator import JavaLocator

    return JavaLocator(text, file_name, instructions, trusted=False)
