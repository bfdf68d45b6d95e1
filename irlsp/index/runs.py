"""Makes one run of all the VMs that one `irlsp run` started, less those of build tools."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from irlsp.ir.sites import Summary

RUN_FILE = "run.json"

_JMH_FORK = "org.openjdk.jmh.runner.ForkedMain"
# Gradle's workers, in `worker.org.gradle`, and Surefire's forks run the user's code, so they stay.
_BUILD_TOOL = re.compile(
    r"(org\.codehaus\.plexus\.classworlds|org\.apache\.maven\.wrapper|org\.mvndaemon|org\.gradle"
    r"|org\.apache\.tools\.ant\.launch|org\.jetbrains\.kotlin\.(cli|daemon)|xsbt\.boot|mill\.(main|daemon))\."
    r"|jdk\.(compiler/com\.sun\.tools\.javac\.Main|jartool/|javadoc/|jlink/|jdeps/)"
    r"|(?!\S+\.jar ).*?\b(gradle-(wrapper|launcher|gradle-cli-main)|maven-wrapper|sbt-launch)[\w.-]*\.jar"
    r"|\S*\b(gradle-(wrapper|launcher|gradle-cli-main)|maven-wrapper|sbt-launch)[\w.-]*\.jar"
)


class Fork(Struct, frozen=True):
    """A JMH fork, as JMH announced it."""

    time: float
    label: str


class RunRecord(Struct, frozen=True):
    """What `irlsp run` leaves in its folder. Nothing in it is ever executed."""

    irlsp: int
    """The version of this record, and the mark of a folder that irlsp made."""
    started: float
    process: int
    """Of the `irlsp run` that made it."""
    command: tuple[str, ...] = ()
    forks: tuple[Fork, ...] = ()


def read_record(folder: Path) -> RunRecord | None:
    try:
        return msgspec.json.decode((folder / RUN_FILE).read_bytes(), type=RunRecord)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def regroup(summaries: Sequence[Summary]) -> list[Summary]:
    folders: dict[str, list[Summary]] = defaultdict(list)
    for summary in summaries:
        folders[str(Path(summary.path).parent)].append(summary)
    regrouped: list[Summary] = []
    for folder, members in folders.items():
        record = read_record(Path(folder))
        regrouped += _one_run(folder, record, members) if record else members
    return regrouped


def _one_run(name: str, record: RunRecord, summaries: list[Summary]) -> list[Summary]:
    return [
        replace(
            summary,
            compilations=tuple(
                replace(each, run=replace(each.run, id=name))
                for each in summary.compilations
                if not _BUILD_TOOL.match(each.run.command)
            ),
            events=tuple(replace(each, run=replace(each.run, id=name)) for each in summary.events),
        )
        for summary in summaries
    ]
