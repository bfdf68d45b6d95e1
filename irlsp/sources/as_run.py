"""The sources as one run had them, and the place of any frame in them.

A run that `irlsp run` made has its own copy. For other dumps, the saved files are the best guess.
"""

import re
import zlib
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from threading import RLock

from msgspec import Struct, msgpack

from irlsp.compilers.hotspot_log.search import ClassSearch
from irlsp.formats.kept import Kept
from irlsp.ir.frames import Frame, GuestFrame, HostFrame
from irlsp.sources.compiled_text import past_our_comments
from irlsp.sources.guest import GuestCode, GuestLocator
from irlsp.sources.instructions import Instructions, essential
from irlsp.sources.kotlin.inlined import with_inlined_lines
from irlsp.sources.locators import FileCode, Locator, locator
from irlsp.sources.origins import (
    Candidates,
    host_path,
    is_compiler_written,
    is_generated,
    may_be_compiler_written,
)
from irlsp.sources.place import Origin, Place, Precision, Wanted, as_dumped
from irlsp.sources.text import BOM, Text
from irlsp.sources.workspace import Sources, excerpt

_ANY = Wanted()


class RunText(Struct, array_like=True, gc=False):
    """One file as the run had it."""

    file: Path
    packed: bytes
    checksum: int
    kept: bool = False
    trusted: bool = False
    """It is known to be what was compiled."""
    uncompiled: bool = False
    """The user had edited the file, and ran the classes of an earlier text."""
    misfit: bool = False
    """Some frame has no place in it."""
    newer: bool = False
    """As in `KeptSource`."""
    late: bool = False
    """As in `KeptSource`. Of a text that is not kept: its file is newer than the run's recording."""

    def unpacked(self) -> Text:
        return Text(zlib.decompress(self.packed).decode(errors="surrogatepass"))


class Lookup(Struct, frozen=True, array_like=True, gc=False):
    """What a frame's path or URI led to."""

    origin: Origin
    guest: bool
    candidates: tuple[Path, ...] | None = None
    """The workspace's files that it might have meant. None where the run's own copy told."""
    problem: str = ""


class RunFiles(Struct, array_like=True):
    """All that `RunSources` has found, in a form that can be cached."""

    lookups: dict[str, Lookup] = {}
    """By `source_key`, like `code`."""
    code: dict[str, bytes] = {}
    texts: dict[str, RunText] = {}
    """By `Place.name`."""

    def hold_for(self, sources: Sources) -> bool:
        """Whether placing the run afresh would find the same files, with the same texts."""
        guessed = (each for each in self.texts.values() if not each.kept)
        return not self._would_find_others(sources) and all(
            (text := sources.versions.saved(each.file)) and checksum_of(text) == each.checksum
            for each in guessed
        )

    def may_improve(self, changed: Collection[Path], sources: Sources) -> bool:
        """Whether these changes on disk bring a source that was missing, or touch a text that did not fit."""
        if any(each.misfit and not each.kept and each.file in changed for each in self.texts.values()):
            return True
        names = {path.name for path in changed}
        has_folder = any(path.is_dir() for path in changed)
        return any(
            each.origin.file is None
            and (has_folder or each.origin.name.rpartition("/")[2] in names)
            and each.candidates != sources.candidates(key, guest=each.guest).files
            for key, each in list(self.lookups.items())
        )

    def agree_with(self, earlier: Mapping[str, RunText]) -> bool:
        """Whether the texts that are only guesses are those of an earlier placing."""
        guessed = (name for name, each in self.texts.items() if not each.kept and name in earlier)
        return all(self.texts[name].checksum == earlier[name].checksum for name in guessed)

    def _would_find_others(self, sources: Sources) -> bool:
        return any(
            each.candidates is not None and each.candidates != sources.candidates(key, guest=each.guest).files
            for key, each in self.lookups.items()
        )


def source_key(frame: Frame) -> str:
    return frame.uri if isinstance(frame, GuestFrame) else host_path(frame)


def checksum_of(text: Text) -> int:
    return zlib.crc32(text.content.encode(errors="surrogatepass"))


class RunSources:
    """Safe to share between threads."""

    def __init__(
        self,
        sources: Sources,
        files: RunFiles | None = None,
        *,
        kept: Kept | None = None,
        earlier: Mapping[str, RunText] | None = None,
        is_late: Callable[[Path], bool] = lambda _: False,
    ) -> None:
        """`earlier` has the texts that the run was placed against before, which may fit better."""
        self._sources = sources
        self.files = files or RunFiles()
        self._code: dict[str, FileCode] = {}
        self._kept = kept
        self._earlier = earlier or {}
        self._is_late = is_late
        self._lock = RLock()
        self._texts: dict[str, Text] = {}
        self._locators: dict[str, Locator] = {}
        self._places: dict[Hashable, Place] = {}

    def take_in(self, code: Mapping[str, FileCode]) -> None:
        """What the run shows of each file. It comes before any placing, and settles ties between files."""
        self._code = dict(code)
        self.files.lookups = {key: each for key, each in self.files.lookups.items() if not each.problem}
        self._locators.clear()
        for key, each in code.items():
            origin = self._lookup(key, each).origin
            if origin.file:
                self._code[key] = whole = self._with_inlined_lines(each, origin)
                self.files.code[key] = zlib.compress(msgpack.encode(whole), 1)
                self._locator(key, whole, origin)

    def origin(self, frame: Frame) -> Origin:
        key = source_key(frame)
        if isinstance(frame, HostFrame) and is_generated(frame):
            return Origin(key, library=True)
        if isinstance(frame, GuestFrame) and frame.is_built_in:
            return Origin("", library=True)
        origin = (self.files.lookups.get(key) or self._lookup(key, self._code_of(key, frame))).origin
        if isinstance(frame, HostFrame) and origin.file and may_be_compiler_written(frame):
            self._locator(key, self._code_of(key, frame), origin)
            if is_compiler_written(frame, self.text(origin.name)):
                return Origin(key, library=True)
        return origin

    def place(self, frame: Frame, wanted: Wanted = _ANY) -> Place:
        return self._place(frame, essential(wanted))

    def place_function(self, frame: Frame) -> Place:
        """The function's name or first line."""
        return self._place(frame, None)

    def place_inlined(self, frame: Frame) -> Place | None:
        """One of the user's functions, or its file where the function's end is not known.

        Its frame may have no line, so a failure to find it says nothing against the text.
        """
        with self._lock:
            origin, key = self.origin(frame), source_key(frame)
            finder = None if origin.library else self._locator(key, self._code_of(key, frame), origin)
            if finder is None or (text := self.text(origin.name)) is None:
                return None
            found = finder.locate_function(frame)
        outline = found and found.function
        if not outline or (
            isinstance(frame, HostFrame) and outline.header == text.line_span(outline.header.line)
        ):
            return Place(origin.name, None, Precision.FUNCTION, origin.file)
        header = outline.header
        return Place(origin.name, header.line, Precision.FUNCTION, origin.file, header, function=outline)

    def place_by_name(self, function: GuestFrame, name: str) -> Place | None:
        """A trace gives only a file's name and a line, so just one such line must hold the name."""
        word = re.compile(rf"(?<!\w){re.escape(re.split(r'[.#]', name)[-1] or name)}(?!\w)")
        candidates = self._sources.candidates(function.uri, guest=True)
        self.origin(function)
        places = []
        for file in candidates.files:
            origin = Origin(self._sources.name(file), file, candidates.library)
            text = self.text(origin.name) or self._guess(origin, GuestCode(function.language))
            span = text and text.line_span(past_our_comments(text, function.line))
            if text and span and word.search(text.slice(span)):
                places.append(Place(origin.name, span.line, Precision.FUNCTION, file, span, origin.library))
        return places[0] if len(places) == 1 else None

    def text(self, name: str) -> Text | None:
        """Of a file in which something has been placed."""
        if name not in self._texts and name in self.files.texts:
            self._texts[name] = self.files.texts[name].unpacked()
        return self._texts.get(name)

    def line_count(self, origin: Origin) -> int:
        text = self.text(origin.name) or (origin.file and self._sources.versions.saved(origin.file))
        return len(text.lines) if text else 0

    def excerpt(self, place: Place) -> str:
        return excerpt(place, self.text(place.name))

    def _place(self, frame: Frame, wanted: Wanted | None) -> Place:
        if place := self._places.get((frame, wanted)):
            return place
        with self._lock:
            origin, key = self.origin(frame), source_key(frame)
            if isinstance(frame, GuestFrame) and frame.is_blank:
                return Place(origin.name, None, Precision.FUNCTION, origin.file, library=origin.library)
            finder = self._locator(key, self._code_of(key, frame), origin)
            found = finder and (finder.locate(frame, wanted) if wanted else finder.locate_function(frame))
            name, file, library = origin.name, origin.file, origin.library
            if found:
                span = found.span
                place = Place(name, span.line, found.precision, file, span, library, function=found.function)
            else:
                line, precision = as_dumped(frame) if wanted else (frame.line, Precision.FUNCTION)
                text = self.files.texts[name] if finder else None
                stale = text is not None and not text.trusted
                place = Place(name, line, precision, file if text else None, None, library, stale)
                if text and stale:
                    text.misfit = True
            self._places[frame, wanted] = place
            return place

    def _with_inlined_lines(self, code: FileCode, origin: Origin) -> FileCode:
        if isinstance(code, GuestCode) or not origin.name.endswith(".kt"):
            return code
        return with_inlined_lines(code, self.line_count(origin) - 1, self._builds)

    def _builds(self, name: str) -> Iterable[bytes]:
        return (self._kept and self._kept.class_files(name)) or self._classes.candidates(name)

    @cached_property
    def _classes(self) -> ClassSearch:
        return self._sources.classes()

    def _lookup(self, key: str, code: FileCode) -> Lookup:
        with self._lock:
            if key not in self.files.lookups:
                kept = self._in_copy(key, guest=isinstance(code, GuestCode))
                self.files.lookups[key] = kept or self._in_workspace(key, code)
            return self.files.lookups[key]

    def _in_copy(self, key: str, *, guest: bool) -> Lookup | None:
        name = self._kept.files.get(key) if self._kept else None
        file = self._sources.folders.admit(Path(name)) if name else None
        data = self._kept.source(name) if self._kept and name and file else None
        if not (self._kept and name and file) or data is None:
            return None
        kept = self._kept.sources[name]
        origin = Origin(self._sources.name(file), file, kept.library)
        entry = self._keep(origin.name, file, Text(data.decode(errors="replace")))
        entry.kept, entry.trusted, entry.uncompiled = True, kept.compiled, kept.edited
        entry.newer = kept.newer and not kept.library
        entry.late = kept.late and not kept.library
        return Lookup(origin, guest)

    def _in_workspace(self, key: str, code: FileCode) -> Lookup:
        guest = isinstance(code, GuestCode)
        candidates = self._sources.candidates(key, guest=guest)
        files = candidates.files
        if len(files) > 1 or candidates.doubtful:
            files = self._choose(candidates, code)
        if len(files) == 1:
            return Lookup(
                Origin(self._sources.name(files[0]), files[0], candidates.library), guest, candidates.files
            )
        names = " or ".join([*map(self._sources.name, files[:3]), *(["others"] if files[3:] else [])])
        problem = f"{candidates.path} could be {names}. Set pathMappings to say which." if files else ""
        return Lookup(Origin(candidates.path, None, candidates.library), guest, candidates.files, problem)

    def _choose(self, candidates: Candidates, code: FileCode) -> tuple[Path, ...]:
        """Among files of one name, those that fit the run best."""
        misfits = {}
        for file in candidates.files:
            earlier = self._earlier.get(self._sources.name(file))
            if text := earlier.unpacked() if earlier else self._sources.versions.saved(file):
                finder = locator(text, file.name, code, trusted=False)
                if not isinstance(finder, GuestLocator) or finder.resembles():
                    misfits[file] = finder.misfits()
        return tuple(file for file in misfits if misfits[file] == min(misfits.values()))

    def _locator(self, key: str, code: FileCode, origin: Origin) -> Locator | None:
        if origin.file is None:
            return None
        with self._lock:
            if key not in self._locators:
                text = self.text(origin.name) or self._guess(origin, code)
                if text is None:
                    return None
                trusted = self.files.texts[origin.name].trusted
                self._locators[key] = locator(text, origin.file.name, code, trusted=trusted)
            return self._locators[key]

    def _guess(self, origin: Origin, code: FileCode) -> Text | None:
        """The saved text, unless the run was seen with another that fits as well."""
        file, earlier = origin.file, self._earlier.get(origin.name)
        text = self._sources.versions.saved(file) if file else None
        if file is None or text is None:
            return None
        if earlier and earlier.checksum != checksum_of(text):
            versions = earlier.unpacked(), text
            text = min(versions, key=lambda each: locator(each, file.name, code, trusted=False).misfits())
        entry = self._keep(origin.name, file, text)
        if earlier and earlier.checksum == entry.checksum:
            entry.late = earlier.late
        elif not (origin.library or isinstance(code, GuestCode)):
            entry.late = self._is_late(file)
        return text

    def _keep(self, name: str, file: Path, text: Text) -> RunText:
        data = (BOM * text.bom + text.content).encode(errors="surrogatepass")
        self._texts[name] = text
        self.files.texts[name] = RunText(file, zlib.compress(data, 1), checksum_of(text))
        return self.files.texts[name]

    def _code_of(self, key: str, frame: Frame) -> FileCode:
        if key not in self._code:
            empty = GuestCode(frame.language) if isinstance(frame, GuestFrame) else Instructions()
            stored = self.files.code.get(key)
            self._code[key] = msgpack.decode(zlib.decompress(stored), type=type(empty)) if stored else empty
        return self._code[key]
