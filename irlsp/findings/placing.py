"""Chooses the frame of an inlining chain that a finding sits on, and finds its place."""

from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

from irlsp.findings.model import Related
from irlsp.ir.frames import Frame, GuestFrame, HostFrame, Method, Position
from irlsp.ir.sites import Compilation, Compiler, Site
from irlsp.sources.place import Origin, Place, Precision, Wanted, as_dumped
from irlsp.sources.workspace import Sources

_MAX_RELATED = 8
_MAX_QUOTE = 48


class Reading(IntEnum):
    """Which sources are worth reading. Other code is placed by the dump's word, on its line."""

    NONE = 0
    USERS = 1
    ALL = 2


class Anchor(Struct, frozen=True, gc=False):
    """An inlining chain, innermost first, and the index of the frame that stands for it."""

    chain: Sequence[Frame]
    at: int

    @property
    def frame(self) -> Frame:
        return self.chain[self.at]

    @property
    def is_inlined(self) -> bool:
        return self.at < len(self.chain) - 1

    @property
    def callee(self) -> HostFrame | None:
        """The inlined method that the work is really in, as the chosen frame calls it."""
        inner = self.chain[self.at - 1] if self.at else None
        return inner if isinstance(inner, HostFrame) else None


class Placer:
    """For the frames of one compilation."""

    def __init__(self, sources: Sources, compilation: Compilation, reading: Reading) -> None:
        self._sources = sources
        self.compilation = compilation
        self._reading = reading
        self._origins: dict[str | Method, Origin] = {}

    def origin(self, frame: Frame) -> Origin:
        key = frame.uri if isinstance(frame, GuestFrame) else frame.method
        if key not in self._origins:
            self._origins[key] = self._sources.origin(frame, self.compilation)
        return self._origins[key]

    def anchor(self, chain: Sequence[Frame]) -> Anchor | None:
        """The innermost of the frames that are closest to being the user's own."""
        if len(chain) < 2:
            return Anchor(chain, 0) if chain else None
        distances = [self._distance(frame) for frame in chain]
        return Anchor(chain, distances.index(min(distances)))

    def program_anchor(self, position: Position) -> Anchor | None:
        """In the program that was compiled: for Truffle the guest's, not the interpreter."""
        return self.anchor(position.guest if self.compilation.compiler is Compiler.TRUFFLE else position.host)

    def _distance(self, frame: Frame) -> int:
        origin = self.origin(frame)
        if origin.library:
            return 3 if frame.line else 4
        if not frame.line:
            return 2
        return 0 if origin.file else 1

    def is_users(self, frame: Frame) -> bool:
        return self._distance(frame) == 0

    def reads(self, *, library: bool) -> bool:
        return self._reading >= (Reading.ALL if library else Reading.USERS)

    def place(self, anchor: Anchor | None, site: Site | None = None) -> Place:
        """With no anchor, the compiled function's."""
        frame = anchor.frame if anchor else self.compilation.function
        if frame is None:
            return self._place_sectionless()
        origin = self.origin(frame)
        if not self.reads(library=origin.library):
            line, precision = as_dumped(frame) if anchor else (frame.line, Precision.FUNCTION)
            return Place(origin.name, line, precision, origin.file, library=origin.library)
        if anchor is None:
            return self._sources.place_function(frame, self.compilation)
        callee = anchor.callee.method if anchor.callee else None
        wanted = Wanted(site.kind, site.subject, callee) if site else Wanted(callee=callee)
        place = self._sources.place(frame, self.compilation, wanted)
        return replace(place, span=None, stale=True) if site and site.outdated and place.file else place

    def place_by_name(self, function: GuestFrame, name: str) -> Place | None:
        return self._sources.place_by_name(function, name)

    def _place_sectionless(self) -> Place:
        """A guest function with no source is a built-in, if its interpreter is a library."""
        sites = self.compilation.sites
        is_idle = not sites and self.compilation.judged and self.compilation.failure is None
        frames = [frame for site in sites for frame in site.position.host]
        library = all(self.origin(frame).library for frame in frames) if frames else is_idle
        return Place("", None, Precision.FUNCTION, library=library)

    def place_cause(self, anchor: Anchor | None) -> Place | None:
        """Only where it is known better than to the function."""
        if anchor is None:
            return None
        place = self.place(anchor)
        return None if place.stale or place.precision is Precision.FUNCTION else place

    def quote(self, place: Place) -> str:
        """The expression in backticks, where it is known and short."""
        if place.precision is not Precision.EXPRESSION or place.span is None:
            return ""
        text = self._sources.excerpt(place)
        return f"`{text}`" if 0 < len(text) <= _MAX_QUOTE and not {"\n", "\r", "`"} & set(text) else ""

    def callers(self, anchor: Anchor) -> tuple[Related, ...]:
        chain = anchor.chain
        outer = [Anchor(chain, at) for at in range(anchor.at + 1, len(chain)) if chain[at].line]
        return tuple(Related(self.place(each), _inlined(each.frame)) for each in outer[:_MAX_RELATED])

    def interpreter(self, site: Site) -> tuple[Related, ...]:
        frames = site.position.host
        return tuple(
            Related(self.place(Anchor(frames, at), site), frame.method.short_name)
            for at, frame in enumerate(frames[:_MAX_RELATED])
        )


def _inlined(caller: Frame) -> str:
    return f"inlined into {caller.method.short_name}" if isinstance(caller, HostFrame) else "inlined here"
