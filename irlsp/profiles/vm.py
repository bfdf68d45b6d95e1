"""Which VM a recording is of, and where that VM found its classes."""

import re
from pathlib import Path

from irlsp.formats import tiers
from irlsp.formats.jfr.chunk import Chunk
from irlsp.ir.sites import Run

INFORMATION, PROPERTY = "jdk.JVMInformation", "jdk.InitialSystemProperty"
_PID = re.compile(r"(?<![a-z])pid[-_]?(\d+)")
# Others may be secret, and summaries are kept on disk.
_KEPT = ("java.class.path", "jdk.module.path", "java.vm.specification.version")


class Vm:
    def __init__(self, path: Path) -> None:
        self.started = 0.0
        self.properties: dict[str, str] = {}
        self.arguments: list[str] | None = None
        self._command = ""
        self._process = named[1] if (named := _PID.search(path.name)) else ""

    def read(self, chunk: Chunk) -> None:
        for event in chunk.events(INFORMATION):
            if not self.started:
                self.started = event.number("jvmStartTime") / 1000
                self.arguments = event.text("jvmArguments").split()
                self._command = event.text("javaArguments")
                self._process = str(event.number("pid") or self._process)
        for event in chunk.events(PROPERTY):
            if (name := event.text("key")) in _KEPT:
                self.properties.setdefault(name, event.text("value"))

    def run(self, recording_started: float) -> Run:
        id_ = f"{self._process}@{self.started or recording_started}"
        limit = tiers.limiting_flag(self.arguments or ())
        return Run(id_, process=self._process, command=self._command, limit=limit)
