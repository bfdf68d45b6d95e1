"""Where a site is shown: Java on its line, and Truffle on the guest program, the interpreter or both."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from irlsp.findings.model import Compiled
from irlsp.findings.placing import Anchor, Placer
from irlsp.ir.frames import GuestFrame
from irlsp.ir.sites import Compiler, Kind, Site, Why
from irlsp.settings import Settings, View
from irlsp.sources.place import Place
from irlsp.sources.workspace import Sources


class Spot(Struct, frozen=True, gc=False):
    anchor: Anchor | None
    """None for work with no position."""
    place: Place
    on_interpreter: bool = False
    mirror: bool = False


def with_view(settings: Settings, speaking: Sequence[Compiled], sources: Sources) -> Settings:
    """`auto` becomes `guest`, unless the workspace holds some of the interpreter."""
    if settings.view != "auto":
        return settings
    frames = {
        frame.method.holder: frame
        for each in speaking
        if each.compilation.compiler is Compiler.TRUFFLE
        for site in each.compilation.sites
        for frame in site.position.host
    }
    origins = map(sources.origin, frames.values())
    return (
        settings
        if any(each.file and not each.library for each in origins)
        else replace(settings, view="guest")
    )


def spots(site: Site, placer: Placer, view: View) -> Iterator[Spot]:
    compilation = placer.compilation
    if compilation.compiler is not Compiler.TRUFFLE:
        anchor = placer.anchor(site.position.host)
        yield Spot(anchor, placer.place(anchor, site))
        return

    guest = _guest_anchor(site, placer)
    guest_frame = guest.frame if guest else compilation.function
    host = None if view == "guest" and guest_frame else placer.anchor(site.position.host)
    only_host = host is not None and (view == "host" or guest_frame is None)
    if not only_host:
        yield Spot(guest, placer.place(guest, site))
    if host and (only_host or view == "both" or placer.is_users(host.frame)):
        place = placer.place(host, site)
        if guest_frame and not placer.is_users(host.frame):
            # An interpreter that is not the user's matters as much as the guest code that it runs.
            place = replace(place, library=placer.origin(guest_frame).library)
        yield Spot(host, place, on_interpreter=True, mirror=not only_host)


def _guest_anchor(site: Site, placer: Placer) -> Anchor | None:
    """A box is made for the expression that needs it, so that will do where its own is not known."""
    own = placer.anchor(site.position.guest)
    if site.kind is not Kind.BOX or site.cause is None or not _is_vague(own):
        return own
    user = placer.anchor(site.cause.position.guest)
    # Where its holder escapes in another function, that one's expression has nothing to do with the box.
    elsewhere = own and user and own.chain[own.at + 1 :] != user.chain[user.at + 1 :]
    return own if _is_vague(user) or (elsewhere and site.cause.why is Why.HELD_BY_OBJECT) else user


def _is_vague(anchor: Anchor | None) -> bool:
    frame = anchor and anchor.frame
    return not (isinstance(frame, GuestFrame) and frame.names_expression)
