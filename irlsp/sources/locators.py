"""What a run shows of each file, and the locator that lays it against one version of the text."""

from collections.abc import Sequence
from typing import Any, Protocol

from irlsp.ir.frames import HostFrame
from irlsp.ir.sites import Compilation
from irlsp.sources.guest import GuestCode, GuestLocator, guest_code
from irlsp.sources.instructions import Instructions, InstructionTable
from irlsp.sources.lines import LineLocator
from irlsp.sources.place import Located, Wanted
from irlsp.sources.text import Text

FileCode = Instructions | GuestCode


class Locator(Protocol):
    """Each takes the frames of its own language. None means that the text is not what was compiled."""

    def locate(self, frame: Any, wanted: Wanted) -> Located | None: ...

    def locate_function(self, frame: Any) -> Located | None: ...

    def misfits(self) -> int: ...


def code_by_file(compilations: Sequence[Compilation], table: InstructionTable) -> dict[str, FileCode]:
    """By a JVM frame's `host_path` or a guest frame's URI. The table may hold samples already."""
    for compilation in compilations:
        table.add_compilation(compilation)
        if isinstance(compilation.function, HostFrame):
            table.add(compilation.function, Wanted())
    return {**table.by_file(), **guest_code(compilations)}


def locator(text: Text, file_name: str, code: FileCode, *, trusted: bool) -> Locator:
    if isinstance(code, GuestCode):
        return GuestLocator(text, code)
    # tree-sitter is slow to load.
    if file_name.endswith(".java"):
        from irlsp.sources.java.locator import JavaLocator

        return JavaLocator(text, file_name, code, trusted=trusted)
    if file_name.endswith((".kt", ".kts")):
        from irlsp.sources.kotlin.locator import KotlinLocator

        return KotlinLocator(text, code, trusted=trusted)
    return LineLocator(text, code, trusted=trusted)
