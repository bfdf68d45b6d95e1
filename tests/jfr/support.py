"""Recorded samples, and the comparison with the JDK's own reader."""

import gzip
import re
from collections import Counter
from functools import cache

from irlsp.compilers import ClassPath, open_dump
from irlsp.ir.frames import type_name
from irlsp.ir.samples import FrameType
from tests.jfr.recordings import PROGRAMS, RECORDED

CLASSES = ClassPath((str(RECORDED / "classes"),))
NAMES = ("jdk-11", "jdk-17", "jdk-25", "throttled", "async-profiler")
TLAB_EVENTS = ("jdk.ObjectAllocationInNewTLAB", "jdk.ObjectAllocationOutsideTLAB")
TYPES = {
    "Interpreted": FrameType.INTERPRETED,
    "JIT compiled": FrameType.COMPILED,
    "Inlined": FrameType.INLINED,
    "C1 compiled": FrameType.FIRST_TIER,
}


@cache
def content(name):
    return gzip.decompress((RECORDED / f"{name}.jfr.gz").read_bytes())


@cache
def profile(name):
    summary = open_dump(RECORDED / f"{name}.jfr.gz", CLASSES).summarize()
    assert summary.problems == ()
    return summary.profile


def recorded_reference(name):
    return gzip.decompress((RECORDED / f"{name}.tsv.gz").read_bytes()).decode()


def chunk_starts(data):
    starts = [0]
    while starts[-1] < len(data):
        starts.append(starts[-1] + int.from_bytes(data[starts[-1] + 8 : starts[-1] + 16]))
    return starts[:-1]


def line_of(text):
    lines = (PROGRAMS / "shop/Till.java").read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def total(samples):
    return sum(sample.weight for sample in samples)


def ours(profile, samples):
    """Weights and counts, by subject and stack."""
    weights, counts = Counter(), Counter()
    for sample in samples:
        stack = profile.stacks[sample.stack]
        frames = (profile.frames[index] for index in stack.frames)
        rows = (
            (each.method.holder, each.method.name, each.method.descriptor, each.bci, each.line)
            for each in frames
        )
        key = sample.subject, tuple(zip(rows, stack.types, strict=True))
        weights[key] += sample.weight
        counts[key] += sample.count
    return weights, counts


def theirs(reference, *events):
    """The same, from what `Reference` printed."""
    weights, counts = Counter(), Counter()
    for row in reference.splitlines():
        event, thread, subject, weight, count, *frames = row.split("\t")
        is_recorders = thread.startswith("JFR ") or any(frame.startswith("jdk.jfr.") for frame in frames)
        if event in events and not is_recorders:
            key = _plain(subject), tuple(_frame(*frame.rsplit("|", 5)) for frame in frames if frame)
            weights[key] += int(weight)
            counts[key] += int(count)
    return weights, counts


def _frame(holder, name, descriptor, bci, line, type_):
    method = ("", name, "") if descriptor == "()L;" else (_plain(holder), name, descriptor)
    return (*method, int(bci), int(line) if int(line) > 0 else None), TYPES.get(type_, FrameType.NATIVE)


def _plain(name):
    name = type_name(name) if name.startswith("[") else name
    return re.sub(r"(?<=\$\$Lambda)[$+.][\w$+.]*|[+.]0x[\w.]+|(?<=MH)\.\d+", "", name)
