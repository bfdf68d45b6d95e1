"""Small workspaces, and frames as the compilers write them."""

from msgspec.structs import replace

from irlsp.ir.frames import GuestFrame, HostFrame, Method, Position, SourceText
from irlsp.ir.sites import Compilation, Compiler, Run, Site
from irlsp.settings import Settings
from irlsp.sources.as_run import RunSources
from irlsp.sources.following import Follower
from irlsp.sources.instructions import InstructionTable
from irlsp.sources.locators import code_by_file
from irlsp.sources.place import Wanted
from irlsp.sources.text import LINE_END, count_units
from irlsp.sources.workspace import Sources
from tests.files import write


class Placing(Sources):
    """Places frames as the analysis does, and follows them to today's text as the results do."""

    def __init__(self, root, settings):
        super().__init__(root, settings)
        self._runs = {}

    def place(self, frame, compiled, wanted=Wanted()):  # noqa: B008
        follower = self._follower(compiled, frame)
        return follower.follow(follower.as_run.place(frame, wanted))

    def place_function(self, frame, compiled):
        follower = self._follower(compiled, frame)
        return follower.follow(follower.as_run.place_function(frame))

    def origin(self, frame, compiled=None):
        return self._follower(compiled or compilation(), frame).as_run.origin(frame)

    def problems(self):
        lookups = (each for _, run in self._runs.values() for each in run.as_run.files.lookups.values())
        return [*super().problems(), *dict.fromkeys(each.problem for each in lookups if each.problem)]

    def _follower(self, compiled, frame):
        if isinstance(frame, GuestFrame):
            compiled = replace(compiled, compiler=Compiler.TRUFFLE, inlined=(*compiled.inlined, frame))
        inputs, earlier = self._runs.get(compiled.run.id, (None, None))
        if inputs != (compiled, self.changes):
            as_run = RunSources(self, earlier=earlier and earlier.as_run.files.texts)
            as_run.take_in(code_by_file([compiled], InstructionTable()))
            self._runs[compiled.run.id] = (compiled, self.changes), Follower(as_run, self)
        return self._runs[compiled.run.id][1]


def workspace(root, files, **settings):
    write(root, files)
    return Placing(root, Settings(**settings))


def compilation(*sites, function=None, texts=(), run="run", name="f"):
    return Compilation(0, Compiler.GRAAL, 1, Run(run), 0, name, function, sites=sites, texts=tuple(texts))


def section(content, part, uri="file:///app/src/a.js", language="js", encoding="utf-16", **fields):
    """The frame of the first `part` in a file that ran with this content."""
    before = content[: content.index(part)]
    start = count_units(before, encoding)
    line = len(LINE_END.findall(before)) + 1
    return GuestFrame(uri, language, line, start, start + count_units(part, encoding), **fields)


def compiled_text(content, part, **fields):
    return SourceText(section(content, part, **fields), part.replace("\n", "\\n"))


def java_frame(method, line, bci=-1, descriptor="", file=None):
    """`method` is like `demo.A.f`."""
    holder, _, name = method.rpartition(".")
    file = file or holder.rpartition(".")[2].partition("$")[0] + ".java"
    return HostFrame(Method(holder, name, descriptor), bci, file, line)


def site(kind, subject, *frames):
    return Site(kind, Position(frames), subject)


def place_site(sources, site, compiled=None):
    """As findings do: on the outermost frame here, which is the user's."""
    *inner, frame = site.position.host
    wanted = Wanted(site.kind, site.subject, inner[-1].method if inner else None)
    return sources.place(frame, compiled or compilation(site), wanted)


def shown(sources, place):
    """What is underlined, or why nothing is."""
    return "stale" if place.stale else sources.excerpt(place) if place.file else "unresolved"
