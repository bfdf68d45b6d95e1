"""A run's copy of the sources and classes that its dumps refer to.

`kept.json` lists what is in `kept/`. Files there are named by their digest, so that runs can share them and
no tool takes them for sources. A source is one file; classes are packed end to end.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

KEPT_FOLDER = "kept"
KEPT_FILE = "kept.json"
MAX_KEPT_BYTES = 128 * 2**20
"""For each run."""

Digest = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
_Count = Annotated[int, Meta(ge=0, le=MAX_KEPT_BYTES)]


class KeptSource(Struct, frozen=True, omit_defaults=True):
    digest: Digest
    library: bool = False
    compiled: bool = False
    """This text is known to be what ran. If not, it still may be."""
    edited: bool = False
    """The workspace had a newer text that was not compiled. This one comes from an earlier run."""
    built: str = ""
    """A digest of its class files, by which a later run can tell that they are the same."""
    newer: bool = False
    """It was written after its class files. A checkout does that too, so it may still be what ran."""
    late: bool = False
    """It was built after the start of a JVM that was attached to, which may run an older build."""


class KeptClass(Struct, frozen=True, array_like=True, gc=False):
    pack: Digest
    start: _Count
    end: _Count
    of_jdk: bool = False


class Manifest(Struct, frozen=True):
    version: Literal[1]
    files: dict[str, str] = {}
    sources: dict[str, KeptSource] = {}
    classes: dict[str, list[KeptClass]] = {}


class Kept:
    def __init__(self, run_folder: Path, manifest: Manifest) -> None:
        self.folder = run_folder / KEPT_FOLDER
        self.files: Mapping[str, str] = manifest.files
        """From a host frame's path or a guest frame's URI to the name of its source."""
        self.sources: Mapping[str, KeptSource] = manifest.sources
        self.classes: Mapping[str, list[KeptClass]] = manifest.classes
        """A class with no entries was looked for, and had no file."""
        self._packs: dict[str, bytes | None] = {}

    def source(self, name: str) -> bytes | None:
        return self._read(self.sources[name].digest) if name in self.sources else None

    def class_files(self, name: str) -> list[bytes]:
        """By binary name, as `demo.Outer$Inner`. There may be several builds, in order of search."""
        return [data for each in self.classes.get(name, ()) if (data := self.class_file(each))]

    def class_file(self, kept: KeptClass) -> bytes | None:
        pack = self.pack(kept.pack)
        return pack[kept.start : kept.end] if pack and kept.end <= len(pack) else None

    def pack(self, digest: str) -> bytes | None:
        if digest not in self._packs:
            self._packs[digest] = self._read(digest)
        return self._packs[digest]

    def _read(self, digest: str) -> bytes | None:
        data = _read_file(self.folder / digest)
        return data if data is not None and digest_of(data) == digest else None


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_kept(run_folder: Path) -> Kept | None:
    """None where the run has no copy, or its list is damaged."""
    try:
        manifest = msgspec.json.decode(_read_file(run_folder / KEPT_FILE) or b"", type=Manifest)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None
    return Kept(run_folder, manifest) if manifest.sources.keys() >= set(manifest.files.values()) else None


def _read_file(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_KEPT_BYTES else None
    except OSError:
        return None
