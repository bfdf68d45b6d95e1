"""Chooses the frame of an inlining chain that a finding sits on, and finds its place."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from irlsp.findings.model import Related
from irlsp.ir.frames import Frame, GuestFrame, HostFrame, Position
from irlsp.ir.sites import Compilation, Site
from irlsp.sources.place import Place, Precision
from irlsp.sources.workspace import Sources, Wanted

_MAX_RELATED = 8
_MAX_QUOTE = 48


class Anchor(Struct, frozen=True, gc=False):
    """An inlining chain, innermost first, and the index of the frame that stands for it."""

    chain: Sequence[Frame]
    at: int

    @property
    def frame(self) -> Frame:
        return self.chain[self.at]

    @property
    def callee(self) -> HostFrame | None:
        """The inlined method that the work is really in, as the chosen frame calls it."""
        inner = self.chain[self.at - 1] if self.at else None
        return inner if isinstance(inner, HostFrame) else None


class Placer:
    """Library code, and all code when `rough`, is placed by the dump's word: no source is read for it."""

    def __init__(self, sources: Sources, *, show_library: bool, rough: bool = False) -> None:
        self.sources = sources
        self._show_library = show_library
        self._rough = rough

    def anchor(self, chain: Sequence[Frame]) -> Anchor | None:
        """The innermost of the frames that are closest to being the user's own."""
        if len(chain) < 2:
            return Anchor(chain, 0) if chain else None
        distances = [self._distance(frame) for frame in chain]
        return Anchor(chain, distances.index(min(distances)))

    def _distance(self, frame: Frame) -> int:
        origin = self.sources.origin(frame)
        if origin.library:
            return 3 if frame.line else 4
        if not frame.line:
            return 2
        return 0 if origin.file else 1

    def is_users(self, frame: Frame) -> bool:
        return self._distance(frame) == 0

    def is_folded(self, place: Place) -> bool:
        return place.library and not self._show_library

    def place(self, anchor: Anchor, compilation: Compilation, site: Site | None = None) -> Place:
        frame = anchor.frame
        if rough := self._rough_place(frame, Precision.LINE):
            return rough
        callee = anchor.callee.method if anchor.callee else None
        wanted = Wanted(site.kind, site.subject, callee) if site else Wanted(callee=callee)
        return self.sources.place(frame, compilation, wanted)

    def place_function(self, compilation: Compilation) -> Place:
        function = compilation.function
        if function is None:
            return Place("", None, Precision.FUNCTION)
        return self._rough_place(function, Precision.FUNCTION) or self.sources.place_function(
            function, compilation
        )

    def _rough_place(self, frame: Frame, precision: Precision) -> Place | None:
        origin = self.sources.origin(frame)
        if not self._rough and (self._show_library or not origin.library):
            return None
        line = frame.line
        if isinstance(frame, GuestFrame):
            if frame.expression:
                line = frame.expression.line
            elif frame.whole_function:
                precision = Precision.FUNCTION
        return Place(origin.name, line, precision, origin.file, library=origin.library)

    def cause(
        self, position: Position, compilation: Compilation, *, guest: bool
    ) -> tuple[Place, Anchor] | None:
        """Where a cause is, if that is known better than to the function."""
        anchor = self.anchor(position.guest if guest else position.host)
        if anchor is None:
            return None
        place = self.place(anchor, compilation)
        if place.stale or place.line is None or place.precision is Precision.FUNCTION:
            return None
        return place, anchor

    def quote(self, place: Place) -> str:
        """The expression in backticks, where it is known and short."""
        if place.precision is not Precision.EXPRESSION or place.span is None:
            return ""
        text = self.sources.excerpt(place)
        return f"`{text}`" if 0 < len(text) <= _MAX_QUOTE and not {"\n", "\r", "`"} & set(text) else ""

    def callers(self, anchor: Anchor, compilation: Compilation) -> tuple[Related, ...]:
        outer = (replace(anchor, at=at) for at in range(anchor.at + 1, len(anchor.chain)))
        return tuple(
            Related(self.place(caller, compilation), f"inlined into {_name(caller.frame)}")
            for caller in [each for each in outer if each.frame.line][:_MAX_RELATED]
        )

    def interpreter(self, site: Site, compilation: Compilation) -> tuple[Related, ...]:
        frames = site.position.host
        return tuple(
            Related(
                self.place(Anchor(frames, at), compilation, None if at else site), frame.method.short_name
            )
            for at, frame in enumerate(frames[:_MAX_RELATED])
        )


def _name(frame: Frame) -> str:
    return frame.method.short_name if isinstance(frame, HostFrame) else "this call"
