"""Gives commands to a running JVM. `jcmd`'s signal would kill another process, so each is checked first."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from irlsp.formats import tiers
from irlsp.launch import commands, flags, versions
from irlsp.launch.java_line import JavaLine

_LIBRARY = re.compile(r"(libjvm\.so|jvm\.dll)( \(deleted\))?$")
_SIGQUIT = 1 << 2
_TIMEOUT_SECONDS = 60


class AttachError(Exception):
    """The message is for the user."""


class Jvm:
    def __init__(self, pid: int, environment: Mapping[str, str]) -> None:
        self.pid = pid
        self._environment = versions.without_options(environment)
        try:
            if pid <= 0:  # to jcmd, 0 is every JVM
                raise psutil.NoSuchProcess(pid)
            self.process = psutil.Process(pid)
            self._check_process()
            self.command, self.folder = self.process.cmdline(), Path(self.process.cwd())
            self.program = Path(self.process.exe())
            options = [*flags.inherited(self.process.environ()), *self.command]
            self.waits = flags.waits(options, guest=False)
            self.limit = tiers.limiting_flag(self._own_options())
            self._check_it_answers(options)
            self._jcmd = self._find_jcmd()
        except (psutil.NoSuchProcess, OverflowError):
            raise AttachError(f"there is no process {pid}") from None
        except psutil.AccessDenied:
            raise AttachError(f"process {pid} is another user's: run irlsp as that user") from None

    def is_running(self) -> bool:
        return is_running(self.process)

    def started(self) -> float:
        """At the latest. The system's answer can be a second early, and the JVM's leaves out a suspend."""
        uptime = re.search(r"(\d+)[.,](\d+) s", self.tell("VM.uptime"))
        times = [self.process.create_time() + 1]
        return min([*times, time.time() - float(".".join(uptime.groups()))] if uptime else times)

    def tell(self, *words: str) -> str:
        """The JVM's answer, which may be a refusal."""
        if not self.is_running():
            raise AttachError(f"process {self.pid} has ended")
        try:
            done = subprocess.run(
                [self._jcmd, "-J-XX:TieredStopAtLevel=1", str(self.pid), *words],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_TIMEOUT_SECONDS,
                check=False,
                # Ctrl-C must not cut a command short.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except subprocess.TimeoutExpired:
            raise AttachError(f"JVM {self.pid} did not answer in {_TIMEOUT_SECONDS} seconds") from None
        except OSError as error:
            raise AttachError(f"{self._jcmd} could not be started: {error.strerror}") from None
        lines = (done.stdout + done.stderr).splitlines()
        answer = " ".join(line for line in lines if line not in ("", f"{self.pid}:") and line[0] != "\t")
        if done.returncode:
            raise AttachError(f"can't attach to JVM {self.pid}: {answer}")
        return answer

    def _own_options(self) -> list[str]:
        """Without its program's arguments. An argument file is relative to its folder, and not to ours."""
        arguments = self.command[1:] if commands.is_java(self.command) else []
        words = [f"@{self.folder / word[1:]}" if word.startswith("@") else word for word in arguments]
        return JavaLine(words, self.process.environ()).options

    def _check_process(self) -> None:
        process = self.process
        if not self.is_running():
            raise psutil.NoSuchProcess(self.pid)
        if _owner(process) != _owner(psutil.Process()):
            raise psutil.AccessDenied(self.pid)
        if not _is_jvm(process):
            raise AttachError(f"process {self.pid} ({process.name()}) is not a JVM")

    def _check_it_answers(self, options: Sequence[str]) -> None:
        if flags.settings(options).get("vm.DisableAttachMechanism") == "true":
            raise AttachError(f"JVM {self.pid} was started with -XX:+DisableAttachMechanism")
        if self.process.status() == psutil.STATUS_STOPPED:
            raise AttachError(f"JVM {self.pid} is suspended")
        if not is_listening(self.pid) and not _catches_the_signal(self.pid):
            raise AttachError(f"JVM {self.pid} is still starting, or does not accept jcmd")

    def _find_jcmd(self) -> str:
        folders = [self.program.parent]
        if home := self._environment.get("JAVA_HOME"):
            folders.append(Path(home, "bin"))
        path = os.pathsep.join([*map(str, folders), self._environment.get("PATH", "")])
        if found := shutil.which("jcmd", path=path):
            return found
        raise AttachError("found no jcmd beside that JVM, in JAVA_HOME or on the PATH: it comes with a JDK")


def is_running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def is_listening(pid: int) -> bool:
    """Whether `jcmd` can do without its signal."""
    folder = "/tmp" if sys.platform == "linux" else tempfile.gettempdir()
    return sys.platform == "win32" or Path(folder, f".java_pid{pid}").exists()


def _owner(process: psutil.Process) -> object:
    return process.username() if sys.platform == "win32" else process.uids().effective


def _is_jvm(process: psutil.Process) -> bool:
    if sys.platform == "darwin":  # which does not tell what a process has loaded
        return Path(process.exe()).name == "java" or any(
            re.search(rf"/hsperfdata_[^/]+/{process.pid}$|/lib/modules$", file.path)
            for file in process.open_files()
        )
    return any(_LIBRARY.search(region.path) for region in process.memory_maps())


def _catches_the_signal(pid: int) -> bool:
    if sys.platform != "linux":
        return True
    with suppress(OSError):
        caught = re.search(rb"SigCgt:\s*(\w+)", Path(f"/proc/{pid}/status").read_bytes())
        return caught is not None and bool(int(caught[1], 16) & _SIGQUIT)
    return False
