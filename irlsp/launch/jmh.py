"""JMH. A fork is told its benchmark and parameters over a socket, so only JMH's output names them."""

import re
import time
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from irlsp.launch import flags
from irlsp.launch.benchmarks import Benchmark
from irlsp.runs.jmh import Fork

_HEADING = re.compile(r"# (Benchmark|Parameters|Measurement|(?:Warmup )?Fork): ([^\r\n\x1b]*)")
_NUMBER = r"(\d{1,20}(?:[.,]\d+)?)"
_SCORE = re.compile(rf"(?<!Warmup )Iteration +\d+: {_NUMBER} (?:\S*\(99.9%\) \S+ )?(\w+/op|ops/\w+)")
_WARM_UP = re.compile(r"# Warmup Iteration +\d+: ")
_ALLOCATED = re.compile(rf"gc\.alloc\.rate\.norm: +(?:{_NUMBER}|\S+ (?:0|10\S+)) B/op")
"""JMH writes next to nothing as `≈ 10⁻⁴`."""


def fork_options(command: Sequence[str]) -> list[str]:
    given = _values(command, "-jvmArgs", "-jvmArgsAppend", "-jvmArgsPrepend")
    return [flag for text in given for flag in flags.split_options(text)]


def _values(command: Sequence[str], *names: str) -> list[str]:
    pairs = [*zip(command, command[1:], strict=False), *(word.partition("=")[::2] for word in command)]  # noqa: RUF007
    return [value for name, value in pairs if name in names and value]


class Announcements:
    """Follows JMH's output, and notes each fork as it starts, and then its scores."""

    def __init__(self, declared: Mapping[str, Benchmark], command: Sequence[str]) -> None:
        self.forks: list[Fork] = []
        self._declared = declared
        self._forced = next((int(value) for value in _values(command, "-opi") if value.isdecimal()), None)
        self._headings: dict[str, str] = {}

    def read(self, line: str) -> bool:
        """Whether the line announces a fork, or a result of one."""
        match = _HEADING.search(line)
        if match is None:
            return self._read_result(line)
        self._headings.pop("Warmup Fork", None)
        self._headings[match[1]] = match[2].strip()
        if match[1] == "Benchmark":
            self._headings.pop("Parameters", None)
        if not match[1].endswith("Fork") or "Benchmark" not in self._headings:
            return False
        benchmark = self._headings["Benchmark"]
        label = f"{'.'.join(benchmark.split('.')[-2:])} {self._headings.get('Parameters', '')}".strip()
        batch = re.search(r"([1-9]\d*) calls per op", self._headings.get("Measurement", ""))
        declared = self._declared.get(benchmark)
        operations = self._forced or (declared and declared.operations) or 1
        per_call = operations / (int(batch[1]) if batch else 1)
        self.forks.append(Fork(time.time(), label, per_call, declared.holder() if declared else ""))
        return True

    def _read_result(self, line: str) -> bool:
        if not self.forks:
            return False
        fork = self.forks[-1]
        if _WARM_UP.search(line):  # JMH ends this line when the iteration ends
            self.forks[-1] = replace(fork, warm=time.time())
        elif "Warmup Fork" in self._headings:
            return False
        elif score := _SCORE.search(line):
            self.forks[-1] = replace(fork, scores=(*fork.scores, _number(score[1])), unit=score[2])
        elif allocated := _ALLOCATED.search(line):
            self.forks[-1] = replace(fork, allocated=(*fork.allocated, _number(allocated[1] or "0")))
        return self.forks[-1] is not fork


def _number(text: str) -> float:
    """JMH writes in the user's locale."""
    return float(text.replace(",", "."))
