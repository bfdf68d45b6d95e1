"""A lambda's class or a method handle only forwards, so its compilation is a copy of the method in it."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from irlsp.ir.frames import HostFrame, Method, Position, in_jdk
from irlsp.ir.hidden_classes import is_lambda, is_linker
from irlsp.ir.sites import Compilation, Kind, Site


def as_its_body(compilation: Compilation, is_jdks: Callable[[str], bool] = in_jdk) -> Compilation:
    """Where it is a wrapper that inlines one method, and makes no object of its own."""
    wrapper = compilation.function
    if not isinstance(wrapper, HostFrame) or not _is_wrapper(wrapper):
        return compilation
    # Each generated class is compiled for itself, though all are named alike.
    compilation = replace(compilation, target=compilation.target or wrapper.method.holder)
    body = _body(compilation, is_jdks)
    if body is None:
        return compilation
    places: dict[int | None, int] = {}
    for index, site in enumerate(compilation.sites):
        if (entry := _entry(site)) and entry.method == body.method:
            places[index] = len(places)
        elif site.kind in (Kind.ALLOCATION, Kind.BOX):
            return compilation
    return replace(
        compilation,
        name=str(body.method),
        function=body,
        called_as=wrapper.method.name,
        sites=tuple(
            _unwrapped(site, places.get(site.part_of))
            for index, site in enumerate(compilation.sites)
            if index in places
        ),
        inlined=tuple(
            frame
            for frame in compilation.inlined
            if isinstance(frame, HostFrame) and frame.method != body.method
        ),
    )


def _is_wrapper(frame: HostFrame) -> bool:
    return is_lambda(frame.method.holder) or is_linker(frame.method.holder)


def without_wrappers(chain: Sequence[HostFrame]) -> tuple[HostFrame, ...]:
    """Only those at its outer end go."""
    end = len(chain)
    while end and _is_wrapper(chain[end - 1]):
        end -= 1
    return tuple(chain[:end])


def _entry(site: Site) -> HostFrame | None:
    """The site's frame in the method that the wrappers call."""
    inner = without_wrappers(site.position.host)
    return inner[-1] if 0 < len(inner) < len(site.position.host) else None


def _body(compilation: Compilation, is_jdks: Callable[[str], bool]) -> HostFrame | None:
    inlined = [frame for frame in compilation.inlined if isinstance(frame, HostFrame)]
    frames = sorted(filter(None, map(_entry, compilation.sites)), key=lambda frame: frame.bci)
    if not frames:
        called = {site.subject for site in compilation.sites if site.kind is Kind.INLINED_CALL}
        frames = [frame for frame in inlined if frame.method.qualified_name in called]
    methods: set[Method] = {frame.method for frame in frames if not is_jdks(frame.method.holder)}
    if len(methods) != 1:
        return None
    known = (frame for frame in (*inlined, *frames) if frame.method in methods)
    body = min(known, key=lambda frame: frame.line is None)
    # Only its line tells a lambda from the others in its method.
    return body if body.line or not body.method.name.startswith("lambda$") else None


def _unwrapped(site: Site, part_of: int | None) -> Site:
    cause = site.cause and replace(site.cause, position=Position(without_wrappers(site.cause.position.host)))
    return replace(
        site, position=Position(without_wrappers(site.position.host)), cause=cause, part_of=part_of
    )
