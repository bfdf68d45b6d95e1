"""Explains silence: why there is less to see than there might be."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from irlsp.findings import wording
from irlsp.findings.model import Function
from irlsp.findings.rules import RULES
from irlsp.formats import tiers
from irlsp.results.newest import Newest
from irlsp.runs.history import is_final, succeeded
from irlsp.settings import Settings

NO_DUMPS = (
    "No dumps yet. Run your program with `irlsp run -- COMMAND`, "
    "or name the folder that has its dumps in the dumpPaths setting."
)
_COMPILED_SUFFIXES = (".java", ".kt", ".scala", ".groovy")


def notices(newest: Newest, withdrawn: Collection[str], settings: Settings) -> Iterator[str]:
    """`withdrawn` names the files from which edits have withdrawn findings."""
    if not newest.has_dumps:
        yield NO_DUMPS
        return
    for name in sorted(settings.severity.keys() - RULES.keys()):
        yield f"The severity setting names no rule `{name}`. The rules are: {', '.join(RULES)}."
    limits = (tiers.explained(run.analysis.limit) for run in newest.shown if run.analysis.limit)
    yield from dict.fromkeys([*_silence(newest), *limits])
    yield from filter(None, [left_by_failure(newest)])
    texts = [each for run in newest.shown for each in run.analysis.files.texts.items()]
    uncompiled = {name for name, text in texts if text.uncompiled or (text.kept and text.misfit)}
    uncompiled = {name for name in uncompiled if name.endswith(_COMPILED_SUFFIXES)}
    if uncompiled:
        yield (
            f"The classes that ran are older than your edits to {wording.listed(sorted(uncompiled))}: "
            "recompile, and then run again."
        )
    if newer := {name for name, text in texts if text.newer} - uncompiled:
        yield newer_than_classes(sorted(newer))
    for kept in (True, False):
        if late := {name for name, text in texts if text.late and text.kept == kept}:
            yield _newer_than_vm(sorted(late), attached=kept)
    if edited := sorted(set(withdrawn) - uncompiled):
        remedy = "Rebuild and run it again." if edited[0].endswith(_COMPILED_SUFFIXES) else "Run it again."
        yield f"Findings in {wording.listed(edited)} are withdrawn, as their code has changed. {remedy}"


def left_by_failure(newest: Newest) -> str:
    """A run that fails replaces no other, so what is shown can look like its results."""
    if not (newest.shown[1:] and newest.runs[0].failure):
        return ""
    return f"{newest.runs[0].failure}, so what it did not get to is taken from earlier runs."


def newer_than_classes(files: Sequence[str]) -> str:
    """A checkout changes times too, so this is only a doubt."""
    are, them = ("are", "them") if files[1:] else ("is", "it")
    return (
        f"{wording.listed(files)} {are} newer than the classes that ran: "
        f"if you edited {them}, recompile and run again."
    )


def _newer_than_vm(files: Sequence[str], *, attached: bool) -> str:
    """Only a doubt too: nothing shows the code that the VM had loaded."""
    since = "built or saved after the JVM" if attached else "saved after the recorded JVM"
    remedy = "restart the JVM, and attach again" if attached else "record a JVM that runs today's code"
    return (
        f"{wording.listed(files)} {'were' if files[1:] else 'was'} {since} started. "
        f"If the code changed, findings there may be on the wrong expression: {remedy}."
    )


def awaits_last_tier(function: Function) -> bool:
    """Whether only the first tier has compiled it, and more calls may change that."""
    if any(each.compilation.osr for each in function.history):
        return False  # a driver's loop, such as that of `main`
    compilations = [each.compilation for each in function.chosen]
    waiting = [each for each in compilations if succeeded(each) and not is_final(each) and not each.settled]
    return bool(waiting) and len(waiting) == len(compilations) and not function.inlined_into


def _has_result(function: Function) -> bool:
    return bool(function.warnings) or any(is_final(each.compilation) for each in function.chosen)


@lru_cache(maxsize=1)  # an editor asks after each edit
def _silence(newest: Newest) -> list[str]:
    return list(_reasons(newest))


def _reasons(newest: Newest) -> Iterator[str]:
    functions = [row.function for row in newest.rows if row.function.chosen or not row.function.failed]
    own = [function for function in functions if not function.place.library]
    chosen = [each.compilation for function in own or functions for each in function.chosen]
    # What a program that still runs lacks may yet come. `irlsp run` itself asks only after its end.
    record = newest.runs[0].record if newest.runs else None
    is_going = record is not None and record.process != os.getpid() and record.is_going()
    if not is_going:
        yield from dict.fromkeys(advice for compilation in chosen for advice in compilation.advice)

    totals = newest.runs[0].analysis.totals if newest.runs else None
    if totals and totals.biased:
        yield (
            "The recording has only the VM's throttled allocation samples, so shares can be far off. "
            "`irlsp run` records better ones."
        )
    # Beside the user's own code, code with no source is a dependency.
    with_source = [each for each in own if each.place.file]
    # More work is no remedy for a program that fails.
    failure = newest.runs[0].failure if newest.runs and not left_by_failure(newest) else ""
    limits = {each.compilation.run.limit for function in functions for each in function.chosen} - {""}
    if limits and not any(map(is_final, chosen)):
        yield tiers.explained(min(limits))
    elif is_going:
        pass
    elif failure and not any(map(_has_result, own)) and not any(each.inlines for each in functions):
        yield f"{failure} before any of your code was optimized. Fix that, and run it again."
    elif totals and not any(function.chosen for function in functions):
        if not own:
            yield "No allocation was sampled in your code. Check --root, or record for longer."
    elif not functions:
        yield "The dumps hold no compilation yet. Run the program for longer, or widen its dump filter."
    elif not own and not any(function.inlines for function in functions):
        yield "Only library code was compiled. Run your own code for longer, so that it becomes hot."
    elif chosen and not any(map(succeeded, chosen)):
        if all(each.failure is None for each in chosen):
            yield "The dumps end before there is anything to judge. Let the program run on, or run it again."
    elif chosen and not any(map(is_final, chosen)):
        tier = wording.first_tier(chosen)
        yield f"Only {tier} compiled your code, so nothing is a warning yet. Run it for longer."
    elif not any(each.warnings for each in own) and (
        waiting := [each for each in with_source or own if awaits_last_tier(each)]
    ):
        # With no warning beside them, these would pass for clean.
        names = wording.listed([f"`{each.short_name}`" for each in waiting])
        tier = wording.first_tier(each.chosen[0].compilation for each in waiting)
        yield f"{names} stayed in {tier}, and can't be judged yet. Run the program for longer."

    missing = sorted({each.place.name for each in own if each.place.name and not each.place.file})
    if missing and not with_source:
        yield (
            f"The source of {wording.listed(missing)} was not found. Open the folder that holds it "
            "(--root on the command line), or set sourcePaths or pathMappings."
        )
