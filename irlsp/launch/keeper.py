"""Keeps the sources and classes that a run's dumps refer to. Nothing that fails here fails the run."""

import io
import os
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from math import inf
from pathlib import Path

from irlsp.compilers import NamedClasses, named_classes
from irlsp.compilers.hotspot_log.search import UNREADABLE, ClassSearch
from irlsp.findings.wording import counted
from irlsp.formats import manifest
from irlsp.ir.dump import DumpError
from irlsp.ir.sites import Summary
from irlsp.launch import commands, source_launcher, versions
from irlsp.launch.file_history import FileHistory
from irlsp.launch.loaded import Launched, LoadedClass, LoadedClasses
from irlsp.launch.store import Store
from irlsp.launch.texts import Process, Texts
from irlsp.launch.versions import Jdk
from irlsp.settings import Settings
from irlsp.sources.classes import class_path, configured

_SOURCE_LAUNCHER = re.compile(r"jdk\.compiler/com\.sun\.tools\.javac\.launcher\.\w+ (.+?\.java\b|\S+)")


class Keeper:
    """The order is `watching`, `keep_classes`, reading the dumps against them, and `keep_sources`."""

    def __init__(
        self,
        root: Path,
        settings: Settings,
        folder: Path,
        command: Sequence[str],
        program: Path,
        running_since: float = inf,
    ) -> None:
        """`running_since` is the start of a VM that was there before irlsp."""
        self._running_since = running_since
        self._root, self._settings, self._folder = root, settings, folder
        self._java = commands.java_line(command)
        self._program = Path(os.path.realpath(program))
        builds_in = None if self._java else folder
        self._history = FileHistory(root, settings, commands.named_files(command), builds_in)
        self._store = Store(folder)
        self._discovered = cache(lambda: class_path(root, settings).entries)
        self._vms: dict[str, Process] = {}
        """By process id."""
        self._lost: list[str] = []

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._history.start()
        try:
            yield
        finally:
            self._history.stop()

    def keep_classes(self) -> None:
        with self._noting("its classes"):
            classes: dict[str, list[LoadedClass]] = {}
            # A log tells of its VM, which the VM's other dumps may not.
            for named in sorted(self._named_classes(), key=lambda each: not each.started):
                vm = self._vm(named)
                for name, builds in vm.classes.needed(named.names).items():
                    classes.setdefault(name, []).extend(builds)
            # The user's, libraries' and the JDK's are packed apart, as they change apart.
            groups: list[dict[str, list[tuple[bytes, bool]]]] = [{}, {}, {}]
            for name, builds in classes.items():
                distinct = dict.fromkeys((each.data, each.place is None) for each in builds)
                groups[self._group(builds)][name] = list(distinct)
            spare = min(self._history.source_bytes, self._store.limit // 2)
            left_out = [name for group in groups for name in self._store.add_classes(group, spare)]
            self._store.save()
            if left_out:
                self._past_limit(f"the code of {counted(len(left_out), 'class file')}")

    def keep_sources(self, summaries: Sequence[Summary]) -> None:
        with self._noting("its sources"):
            texts = Texts(self._history, self._settings.path_mappings, self._store.earlier)
            for summary in summaries:
                runs = [each.run for each in (*summary.compilations[:1], summary.profile) if each]
                if Path(summary.path).parent == self._folder:
                    texts.add(summary, self._vm(NamedClasses(process=runs[0].process if runs else "")))
            left_out = [each.name for each in texts.chosen() if not self._store.add_source(*each)]
            self._store.save()
            if left_out:
                self._past_limit(counted(len(left_out), "source"))
            if texts.changed:
                more = f" and {len(texts.changed) - 1} more" * (len(texts.changed) > 1)
                self._lost.append(f"{texts.changed[0]}{more} (changed while the program ran)")
            for vm in self._vms.values():
                vm.classes.close()

    def message(self) -> str | None:
        if not self._lost:
            return None
        return f"not kept with this run: {'; '.join(self._lost)}. Today's files are used in their place."

    def _named_classes(self) -> Iterator[NamedClasses]:
        for dump in sorted(self._folder.iterdir()):
            with suppress(DumpError):  # reading it will say so
                if named := named_classes(dump):
                    yield named

    def _vm(self, named: NamedClasses) -> Process:
        if named.process not in self._vms:
            self._vms[named.process] = self._new_vm(named)
        return self._vms[named.process]

    def _new_vm(self, named: NamedClasses) -> Process:
        properties = dict(named.properties)
        launched = _SOURCE_LAUNCHER.match(properties.get("sun.java.command", ""))
        source = launched[1] if launched else ""
        if self._java and not properties:
            paths = self._java.values("-jar") or self._java.values("-cp", "-classpath", "--class-path")
            properties["java.class.path"] = os.pathsep.join(paths[-1:])
            source = self._java.main if self._java.main.endswith(".java") else ""
        started = max(named.started, self._history.started)
        if given := properties.get("java.class.path"):
            properties["java.class.path"] = os.pathsep.join([given, *self._named_by_deleted(given)])
        entries = configured(self._root, self._settings).entries
        search = ClassSearch(entries, properties, self._folder / "dump", Path.cwd())
        in_memory = self._launched(source, properties, started) if source else None
        classes = LoadedClasses(search, self._history, started, self._discovered, in_memory)
        return Process(classes, bool(named.started or self._java), source, self._running_since)

    def _named_by_deleted(self, jar: str) -> list[str]:
        """Surefire puts the class path of a test into a jar's manifest, and deletes that jar afterwards."""
        if not os.path.lexists(jar) and (version := self._history.at(os.path.realpath(jar), inf)):
            with suppress(KeyError, *UNREADABLE), zipfile.ZipFile(io.BytesIO(version.data)) as opened:
                return manifest.class_path(opened.read(manifest.NAME), Path(jar))
        return []

    def _launched(self, source: str, properties: Mapping[str, str], started: float) -> Launched:
        path, classes = Path(os.path.realpath(source)), {}
        java = Path(properties["java.home"], "bin", "java") if "java.home" in properties else self._program
        options = self._java.options if self._java else [f"-cp={properties.get('java.class.path') or '.'}"]
        with self._noting(f"the classes of {path.name}"):
            if version := self._history.at(str(path), started):
                release = properties.get("java.vm.specification.version", "")
                jdk = Jdk(int(release)) if release.isdecimal() else versions.of_jdk(java, os.environ)
                classes = source_launcher.compiled(
                    java, path, version.data, options, jdk.feature if jdk else 0
                )
        return Launched(path, classes, started)

    def _group(self, builds: Sequence[LoadedClass]) -> int:
        place = builds[0].place if builds else None
        return 2 if place is None else int(not place.path.is_relative_to(self._root))

    def _past_limit(self, what: str) -> None:
        self._lost.append(f"{what} (past the limit of {self._store.limit // 2**20} MiB)")

    @contextmanager
    def _noting(self, what: str) -> Iterator[None]:
        try:
            yield
        except source_launcher.CompileError as error:
            self._lost.append(f"{what} ({error})")
        except Exception as error:
            reason = error.strerror if isinstance(error, OSError) else f"{type(error).__name__}: {error}"
            self._lost.append(f"{what} ({reason or error})")
