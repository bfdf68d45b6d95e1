"""Explains silence: why there is less to see than there might be."""

from collections.abc import Iterator, Sequence

from irlsp.findings import wording
from irlsp.findings.history import is_final, succeeded
from irlsp.findings.model import Finding, Function
from irlsp.findings.rules import RULES
from irlsp.ir.sites import Compiler
from irlsp.settings import Settings

NO_DUMPS = (
    "No dumps yet. Run your program with `irlsp run -- COMMAND`, "
    "or name the folder that has its dumps in the dumpPaths setting."
)


def notices(functions: Sequence[Function], findings: Sequence[Finding], settings: Settings) -> Iterator[str]:
    for name in sorted(settings.severity.keys() - RULES.keys()):
        yield f"The severity setting names no rule `{name}`. The rules are: {', '.join(RULES)}."
    own = [function for function in functions if not function.place.library]
    speaking = [each.compilation for function in own or functions for each in function.speaking]
    yield from dict.fromkeys(advice for compilation in speaking for advice in compilation.advice)

    if not functions:
        yield "The dumps hold no compilation yet. Run the program for longer, or widen its dump filter."
    elif not own:
        yield "Only library code was compiled. Run your own code for longer, so that it becomes hot."
    elif speaking and not any(map(succeeded, speaking)):
        if all(each.failure is None for each in speaking):
            yield "The dumps end before there is anything to judge. Let the program run on, or run it again."
    elif speaking and not any(map(is_final, speaking)):
        tier = "C1" if all(each.compiler is Compiler.C1 for each in speaking) else "the first tier"
        yield f"Only {tier} compiled your code, so nothing is a warning yet. Run it for longer."

    missing = sorted({each.place.name for each in own if each.place.name and not each.place.file})
    if missing and not any(each.place.file for each in own):
        yield (
            f"The source of {wording.listed(missing)} was not found. Open the folder that holds it "
            "(--root on the command line), or set sourcePaths or pathMappings."
        )
    if edited := sorted({each.place.name for each in findings if each.place.stale}):
        yield f"Findings in {wording.listed(edited)} are withdrawn, as their code has changed. Run it again."
