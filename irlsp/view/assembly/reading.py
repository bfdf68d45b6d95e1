"""A worker's job: all that the dumps hold of one compilation's code."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from irlsp.formats.content import Content
from irlsp.formats.hotspot_log.code import Code, Place, parse_code
from irlsp.formats.hotspot_log.instructions import Instruction, decode, spread_chains
from irlsp.formats.hotspot_log.scan import Log, scan
from irlsp.index.cache import Cache
from irlsp.index.entry import Entry
from irlsp.index.reading import collector_paused, summary_of
from irlsp.index.stamps import stamp_of
from irlsp.ir.dump import DumpError
from irlsp.ir.frames import HostFrame
from irlsp.ir.hidden_classes import is_hidden
from irlsp.ir.sites import Compilation
from irlsp.runs.history import Compiled
from irlsp.view.assembly.availability import log_of
from irlsp.view.assembly.flow import cold_addresses, straight_runs
from irlsp.view.assembly.samples import Samples, samples_in
from irlsp.view.choose import ViewError


@dataclass
class Read:
    compilation: Compilation
    """With its sites."""
    architecture: str
    instructions: list[Instruction]
    stubs: int
    sections: dict[int, str]
    cold: set[int]
    samples: Samples


def read(compiled: Compiled, entries: Sequence[Entry], window: str, whole: bool) -> Read:
    """`entries` are the compilation's dump and the recordings of its run."""
    cache = Cache()
    with collector_paused():
        summaries = [summary_of(entry.path, entry.classes, cache)[1] for entry in entries]
    wanted = compiled.compilation
    found = (each for summary in summaries for each in summary.compilations if each.id == wanted.id)
    # The run has set the time right, and the summary has the sites and frames.
    compilation = replace(next(found, wanted), time=wanted.time)
    code = _code(log_of(compiled), compilation)
    try:
        instructions = decode(code)
    except DumpError as error:
        raise ViewError(str(error)) from None
    if compilation.called_as:
        for each in instructions:
            each.chain = _from_body(each.chain, compilation)
    for run in straight_runs(instructions):
        spread_chains(run)
    cold = cold_addresses(instructions, code, osr=compilation.osr)
    profiles = [each.profile for each in summaries if each.profile]
    profiles = [each for each in profiles if each.run.process in ("", wanted.run.process)]
    samples = samples_in(profiles, compilation, window, whole)
    return Read(compilation, code.architecture, instructions, code.stubs, dict(code.sections), cold, samples)


def _code(path: Path | None, compilation: Compilation) -> Code:
    log = _scanned(path, stamp_of(str(path))) if path else Log()
    if path is None or compilation.id not in log.code:
        raise ViewError(f"The VM printed no machine code for this compilation of {compilation.name}.")
    try:
        return parse_code(Content(path).read(*log.code[compilation.id]), log.architecture)
    except DumpError as error:
        raise ViewError(
            f"{path.name}, compilation {compilation.id} of {compilation.name}: {error}."
        ) from None


def _from_body(chain: tuple[Place, ...], compilation: Compilation) -> tuple[Place, ...]:
    """A lambda's class only forwards, and its compilation counts as that of the method in it."""
    body = compilation.function
    name = body.method.name if isinstance(body, HostFrame) else ""
    depths = [
        depth for depth, each in enumerate(chain, 1) if each.name == name and not is_hidden(each.holder)
    ]
    return chain[: depths[-1]] if depths else chain


@lru_cache(maxsize=1)
def _scanned(path: Path, stamp: object) -> Log:
    log = Log()
    try:
        scan(log, path)
    except DumpError:
        if not log.code:
            raise
    return log
