"""Writes a run's copy. What an earlier run holds is linked, so it is stored once and each folder is whole."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

from irlsp.formats.kept import (
    KEPT_FILE,
    KEPT_FOLDER,
    MAX_KEPT_BYTES,
    Kept,
    KeptClass,
    KeptSource,
    Manifest,
    digest_of,
    read_kept,
)
from irlsp.runs.record import read_record

MAX_EARLIER_RUNS = 16

_Key = tuple[str, int]
"""A class's name, and which of its builds."""


class Store:
    def __init__(self, run_folder: Path, limit: int = MAX_KEPT_BYTES) -> None:
        self.limit = limit
        self._run_folder = run_folder
        self._folder = run_folder / KEPT_FOLDER
        self._manifest = Manifest(1)
        self._sizes: dict[str, int] = {}
        self._used = 0

    @cached_property
    def earlier(self) -> list[tuple[float, Kept]]:
        """The other runs' starts and copies, newest first."""
        others = (folder for folder in self._run_folder.parent.iterdir() if folder != self._run_folder)
        runs = sorted((record.started, folder) for folder in others if (record := read_record(folder)))
        newest = runs[::-1][:MAX_EARLIER_RUNS]
        return [(started, kept) for started, folder in newest if (kept := read_kept(folder))]

    def add_source(self, keys: Sequence[str], name: str, source: KeptSource, data: bytes) -> bool:
        """False where there is no room."""
        if source.digest not in self._sizes and self._used + len(data) > self.limit:
            return False
        self._write(source.digest, data)
        self._manifest.sources[name] = source
        self._manifest.files.update(dict.fromkeys(keys, name))
        return True

    def add_classes(self, classes: Mapping[str, Sequence[tuple[bytes, bool]]], spare: int) -> list[str]:
        """Builds come with whether they are the JDK's. Returns the classes that would leave no `spare`."""
        room = self.limit - self._used - spare
        pending: dict[_Key, bytes] = {}
        left_out = []
        for name, builds in classes.items():
            if (size := sum(len(data) for data, _ in builds)) > max(room, 0):
                left_out.append(name)
            else:
                room -= size
                pending.update(((name, index), data) for index, (data, _) in enumerate(builds))
        placed = dict(self._in_earlier_packs(pending, room))
        placed |= self._in_new_pack({key: data for key, data in pending.items() if key not in placed})
        for name in sorted(classes.keys() - left_out):
            self._manifest.classes[name] = [
                replace(placed[name, index], of_jdk=of_jdk) for index, (_, of_jdk) in enumerate(classes[name])
            ]
        return left_out

    def save(self) -> None:
        """All at once, as an editor may be reading."""
        if self._manifest.sources or self._manifest.classes:
            draft = self._run_folder / f"{KEPT_FILE}.new"
            draft.write_bytes(msgspec.json.encode(self._manifest))
            draft.replace(self._run_folder / KEPT_FILE)

    def _in_earlier_packs(self, wanted: Mapping[_Key, bytes], room: int) -> Iterator[tuple[_Key, KeptClass]]:
        """No two runs compile quite the same classes, so a pack is shared if half of it is wanted."""
        pending = dict(wanted)
        for _, kept in self.earlier:
            by_pack: dict[str, dict[_Key, KeptClass]] = defaultdict(dict)
            for key, data in pending.items():
                for each in kept.classes.get(key[0], ()):
                    if each.end - each.start == len(data) and kept.class_file(each) == data:
                        by_pack[each.pack][key] = each
            for digest, found in by_pack.items():
                pack = kept.pack(digest) or b""
                useful = sum(each.end - each.start for each in found.values())
                unused = 0 if digest in self._sizes else len(pack) - useful
                if unused <= min(useful, max(room, 0)):
                    room -= unused
                    self._write(digest, pack)
                    yield from found.items()
                    pending = {key: data for key, data in pending.items() if key not in found}

    def _in_new_pack(self, classes: Mapping[_Key, bytes]) -> dict[_Key, KeptClass]:
        pack = b"".join(classes.values())
        digest, placed, start = digest_of(pack), {}, 0
        for key, data in classes.items():
            placed[key] = KeptClass(digest, start, start + len(data))
            start += len(data)
        if classes:
            self._write(digest, pack)
        return placed

    def _write(self, digest: str, data: bytes) -> None:
        if digest in self._sizes:
            return
        if not self._sizes:
            self._folder.mkdir(exist_ok=True)
        file = self._folder / digest
        if not any(_link(kept.folder / digest, file, data) for _, kept in self.earlier):
            file.write_bytes(data)
        self._sizes[digest] = len(data)
        self._used += len(data)


def _link(existing: Path, new: Path, data: bytes) -> bool:
    """False too where the existing file is damaged, or the file system has no links."""
    with suppress(OSError):
        if existing.lstat().st_size == len(data) and existing.read_bytes() == data:
            os.link(existing.resolve(), new)
            return True
    return False
