"""Picks the frame of an inlining chain that a finding sits on, and finds its place."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

from irlsp.ir.frames import Frame, GuestFrame, HostFrame, Method, Position
from irlsp.ir.sites import Compilation, Compiler, Kind, Site, Why
from irlsp.runs.history import Compiled
from irlsp.settings import View
from irlsp.sources.as_run import RunSources
from irlsp.sources.place import Origin, Place, Precision, Wanted, as_dumped


class Distance(IntEnum):
    """How far a frame is from being the user's own."""

    OWN = 0
    NO_SOURCE = 1
    NO_LINE = 2
    LIBRARY = 3
    LIBRARY_WITH_NO_LINE = 4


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
        """The method that the work is really in, as the chosen frame calls it."""
        inner = self.chain[self.at - 1] if self.at else None
        return inner if isinstance(inner, HostFrame) else None

    def wanted(self, kind: Kind | None, subject: str) -> Wanted:
        callee = self.callee
        return Wanted(kind, subject, callee.method if callee else None)


class Spot(Struct, frozen=True, gc=False):
    """Where a site is shown."""

    anchor: Anchor | None
    """None for work with no position."""
    place: Place
    on_interpreter: bool = False
    mirror: bool = False


class Placer:
    """For the frames of one run. Unless it is shown, library code is placed by the dump's word, unread."""

    def __init__(self, sources: RunSources, *, show_library: bool = False) -> None:
        self.sources = sources
        self._show_library = show_library
        self._origins: dict[str | Method, Origin] = {}

    def origin(self, frame: Frame) -> Origin:
        key = frame.uri if isinstance(frame, GuestFrame) else frame.method
        return self._origins.get(key) or self._origins.setdefault(key, self.sources.origin(frame))

    def distance(self, frame: Frame) -> Distance:
        origin = self.origin(frame)
        if origin.library:
            return Distance.LIBRARY if frame.line else Distance.LIBRARY_WITH_NO_LINE
        if not frame.line:
            return Distance.NO_LINE
        return Distance.OWN if origin.file else Distance.NO_SOURCE

    def is_users(self, frame: Frame) -> bool:
        return self.distance(frame) is Distance.OWN

    def reads(self, *, library: bool) -> bool:
        return self._show_library or not library

    def anchor(self, chain: Sequence[Frame]) -> Anchor | None:
        """The innermost of the frames that are closest to being the user's own."""
        if len(chain) < 2 or self.is_users(chain[0]):
            return Anchor(chain, 0) if chain else None
        distances = [self.distance(frame) for frame in chain]
        return Anchor(chain, distances.index(min(distances)))

    def program_anchor(self, position: Position, compiler: Compiler | None) -> Anchor | None:
        """In the program that was compiled: for Truffle the guest's, not the interpreter."""
        return self.anchor(position.guest if compiler is Compiler.TRUFFLE else position.host)

    def place(self, anchor: Anchor, kind: Kind | None = None, subject: str = "") -> Place:
        frame = anchor.frame
        origin = self.origin(frame)
        if not (origin.file and self.reads(library=origin.library)):
            return Place(origin.name, *as_dumped(frame), origin.file, library=origin.library)
        return self.sources.place(frame, anchor.wanted(kind, subject))

    def place_function(self, frame: Frame) -> Place:
        origin = self.origin(frame)
        if self.reads(library=origin.library):
            return self.sources.place_function(frame)
        return Place(origin.name, frame.line, Precision.FUNCTION, origin.file, library=origin.library)

    def place_compiled(self, compilation: Compilation) -> Place:
        """A guest function with no source is a built-in, if its interpreter is a library."""
        if compilation.function:
            return self.place_function(compilation.function)
        sites = compilation.sites
        is_idle = not sites and compilation.judged and compilation.failure is None
        frames = [frame for site in sites for frame in site.position.host]
        library = all(self.origin(frame).library for frame in frames) if frames else is_idle
        return Place("", None, Precision.FUNCTION, library=library)

    def place_cause(self, anchor: Anchor | None) -> Place | None:
        """Only where it is known better than to the function."""
        place = anchor and self.place(anchor)
        return None if not place or place.stale or place.precision is Precision.FUNCTION else place

    def view_for(self, view: View, chosen: Sequence[Compiled]) -> View:
        """`auto` becomes `guest`, unless the workspace holds some of the interpreter."""
        if view != "auto":
            return view
        frames = {
            frame.method.holder: frame
            for each in chosen
            if each.compilation.compiler is Compiler.TRUFFLE
            for site in each.compilation.sites
            for frame in site.position.host
        }
        origins = map(self.origin, frames.values())
        return view if any(each.file and not each.library for each in origins) else "guest"

    def spots(self, site: Site, compilation: Compilation, view: View) -> Iterator[Spot]:
        """Java is shown on its line, and Truffle on the guest program, the interpreter or both."""
        if compilation.compiler is not Compiler.TRUFFLE:
            anchor = self.anchor(site.position.host)
            yield Spot(anchor, self._place_site(anchor, site, compilation))
            return

        guest = self._guest_anchor(site)
        guest_frame = guest.frame if guest else compilation.function
        host = None if view == "guest" and guest_frame else self.anchor(site.position.host)
        only_host = host is not None and (view == "host" or guest_frame is None)
        if not only_host:
            yield Spot(guest, self._place_site(guest, site, compilation))
        if host and (only_host or view == "both" or self.is_users(host.frame)):
            place = self._place_site(host, site, compilation)
            if guest_frame and not self.is_users(host.frame):
                # An interpreter that is not the user's matters as much as the guest code that it runs.
                place = replace(place, library=self.origin(guest_frame).library)
            yield Spot(host, place, on_interpreter=True, mirror=not only_host)

    def _place_site(self, anchor: Anchor | None, site: Site, compilation: Compilation) -> Place:
        if anchor is None or (isinstance(anchor.frame, GuestFrame) and anchor.frame.is_blank):
            return self.place_compiled(compilation)
        place = self.place(anchor, site.kind, site.subject)
        return replace(place, span=None, stale=True) if site.outdated and place.file else place

    def _guest_anchor(self, site: Site) -> Anchor | None:
        """A box is made for the expression that needs it, so that will do where its own is not known."""
        own = self.anchor(site.position.guest)
        if site.kind is not Kind.BOX or site.cause is None or not _is_vague(own):
            return own
        user = self.anchor(site.cause.position.guest)
        # Where its holder escapes in another function, that one's expression has nothing to do with the box.
        elsewhere = own and user and own.chain[own.at + 1 :] != user.chain[user.at + 1 :]
        return own if _is_vague(user) or (elsewhere and site.cause.why is Why.HELD_BY_OBJECT) else user


def _is_vague(anchor: Anchor | None) -> bool:
    frame = anchor and anchor.frame
    return not (isinstance(frame, GuestFrame) and frame.names_expression)
