"""Makes the parts of a JSON report that let it stand in for its run."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from irlsp.findings.model import Finding
from irlsp.grouping import grouped
from irlsp.results.current import Results
from irlsp.results.diff.side import AsRun, BenchmarkTotal, RunSummary, Stretch
from irlsp.results.newest import ShownRun
from irlsp.sources.following import code_lines
from irlsp.sources.place import Place, Precision

DIGEST_LENGTH = 6
NO_CODE = "0" * DIGEST_LENGTH


def digests(results: Results) -> dict[str, str]:
    """Only of texts that a run kept: any other is today's, and would hide an edit."""
    found = {}
    for run in reversed(results.newest.shown):
        files = run.analysis.files
        own = {each.origin.name for each in files.lookups.values() if not each.origin.library}
        for name in sorted(own):
            if name in files.texts and files.texts[name].kept:
                found[name] = line_digests(name, files.texts[name].unpacked().content)
    return found


def line_digests(name: str, text: str) -> str:
    sums = (zlib.crc32(line.encode(errors="surrogatepass")) for line in code_lines(name, text))
    return "".join(f"{each:08x}"[:DIGEST_LENGTH] for each in sums)


def as_run(results: Results) -> dict[int, AsRun]:
    """By the `id` of each of the user's findings."""
    named: dict[str, list[Place]] = defaultdict(list)
    for row in results.newest.rows:
        named[row.function.name.partition("(")[0]].append(row.function.place)
    return {
        id(now): _as_run(finding, run, named)
        for now, run, finding in results.findings_as_run
        if finding.place.file and not finding.place.library
    }


def _as_run(finding: Finding, run: ShownRun, named: Mapping[str, Sequence[Place]]) -> AsRun:
    place = finding.place
    links = [each.place for each in (finding.cause, *finding.callers) if each]
    compiled = run.analysis.functions[finding.owner].place
    around = (place, *links, compiled, *named.get(finding.cause_detail, ()))
    functions: dict[Stretch, None] = {
        (each.name, each.function.extent.line, each.function.extent.end_line): None
        for each in around
        if each.function
    }
    is_expression = place.precision is Precision.EXPRESSION and place.span is not None
    return AsRun(
        place.line,
        run.follower.as_run.excerpt(place) if is_expression else None,
        tuple(functions),
        tuple((each.name, each.span.line, each.span.end_line) for each in links if each.span),
        place.name,
    )


def summary(results: Results) -> RunSummary | None:
    """Of the newest run."""
    if not results.newest.runs:
        return None
    run = results.newest.runs[0]
    record, totals = run.record, run.analysis.totals
    totals = None if totals and totals.by_function else totals
    return RunSummary(
        title=run.analysis.title,
        waited=record.waited if record else None,
        bytes=totals.bytes if totals else None,
        seconds=round(totals.seconds, 3) if totals else None,
        window=totals.window if totals else None,
        samples=totals.allocation_samples if totals else None,
        whole_bytes=totals.whole_bytes if totals else None,
        command=(record.command_key if record else None) or None,
        status=record.status if record else None,
        small_program=run.analysis.small_program,
        benchmarks=tuple(_benchmarks(run)),
    )


def _benchmarks(run: ShownRun) -> Iterator[BenchmarkTotal]:
    estimates = {
        compiled.compilation.run.label: None if heap.unknown else heap.bytes
        for function in run.analysis.functions
        for compiled, heap in zip(function.chosen, function.heap, strict=True)
        if compiled.compilation.benchmark
    }
    announced = run.record.forks if run.record else ()
    scored = [fork for fork in announced if fork.scores]
    # A benchmark that runs in several modes has a unit for each.
    for forks in grouped(scored, lambda fork: (fork.label, fork.unit)):
        label, allocated = forks[0].label, [each for fork in forks for each in fork.allocated]
        scores = tuple(each for fork in forks for each in fork.scores)
        size = median(allocated) if allocated else estimates.get(label)
        yield BenchmarkTotal(label, scores, forks[0].unit, size, bytes_measured=bool(allocated))
    for label in sorted(estimates.keys() - {fork.label for fork in scored}):
        yield BenchmarkTotal(label, bytes_per_operation=estimates[label])
