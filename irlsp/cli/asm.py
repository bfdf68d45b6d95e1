"""`irlsp asm`: a function's machine code between its source lines."""

import argparse
import asyncio
from collections.abc import Iterator
from pathlib import Path

from irlsp.cli import UsageError, terminal, workspace
from irlsp.cli.namesakes import own_first
from irlsp.findings import wording
from irlsp.findings.model import Function
from irlsp.ir.dump import DumpError
from irlsp.results.current import Results
from irlsp.runs.history import Compiled, is_final
from irlsp.view.assembly.availability import why_none, with_code
from irlsp.view.assembly.lister import list_code
from irlsp.view.assembly.listing import Group, Heading, Listing, Row
from irlsp.view.choose import ViewError, choose_name
from irlsp.view.pages import saved_assembly

_CODE_WIDTH = 44
_MAX_INDENT = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    workspace.add_arguments(parser)
    parser.add_argument("--function", metavar="NAME", help="part of its name; without it, they are listed")
    parser.add_argument(
        "--compilation", metavar="ID", type=int, help="default: the one that findings are judged on"
    )
    parser.add_argument("--cold", action="store_true", help="unfold cold paths")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="write the viewer's page, as HTML")


def run(arguments: argparse.Namespace) -> int:
    if arguments.output and arguments.output.suffix.lower() != ".html":
        raise UsageError(f"{arguments.output}: the name must end in .html")
    loaded = workspace.load(arguments.paths, arguments.root)
    try:
        compiled = _compilation(_function(loaded.results, arguments.function), arguments.compilation)
        unit = compiled.compilation.unit
        listing = asyncio.run(list_code(loaded.results, loaded.entries, compiled.dump, unit)).listing
        if arguments.output:
            arguments.output.write_text(saved_assembly(listing), encoding="utf-8", newline="\n")
            return 0
    except DumpError as error:
        workspace.complain_of(loaded.problems)
        raise UsageError(str(error)) from None
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from None
    terminal.print_lines([*_head(listing), *_body(listing, cold=arguments.cold)])
    return 0


def _function(results: Results, name: str | None) -> Function:
    """Only those with code are offered."""
    functions = results.all_functions
    if not functions:
        raise ViewError("There is no compiled function in the dumps: `irlsp run -- COMMAND` makes them.")
    own = [each for each in functions if not each.place.library]
    pool = own_first(functions, own, lambda each: each.name, name)
    matching = [each for each in pool if (name or "").casefold() in each.name.casefold()]
    # One that is named outright is told why it has no code.
    meant = [each for each in matching if _has_word(each, name)] or matching or pool
    candidates = list(filter(with_code, meant))
    if not candidates:
        unknown = "" if matching else f"No function matches '{name}'. "
        raise ViewError(unknown + why_none(max(meant, key=_is_optimized)))
    chosen = choose_name((each.name for each in candidates), name)
    return next(each for each in candidates if each.name == chosen)


def _has_word(function: Function, name: str | None) -> bool:
    return name is not None and f".{name}(".casefold() in f".{function.name}".casefold()


def _is_optimized(function: Function) -> bool:
    return any(is_final(each.compilation) for each in function.chosen)


def _compilation(function: Function, id_: int | None) -> Compiled:
    printed = with_code(function)
    for each in printed:
        if id_ in (None, each.compilation.id):
            return each
    ids = ", ".join(str(each.compilation.id) for each in printed)
    raise ViewError(f"Compilation {id_} is not one of {function.short_name} with code. These are: {ids}.")


def _head(listing: Listing) -> Iterator[terminal.Line]:
    yield [(listing.title, "bold"), (f" · {listing.summary}", "")]
    for note in listing.notes:
        yield [(note, "")]
    for line in (listing.lines[index] for index in listing.hottest):
        share = wording.share(line.samples / listing.samples)
        yield [(f"{share:>6}  ", "red"), (f"{line.place}  ", "dim"), (line.text or line.method, "")]
    for finding in listing.findings:
        if finding.line is None:
            yield [(f"{finding.message} [{finding.rule}]", "yellow")]
    if others := [each.label for each in listing.choices if not each.shown]:
        yield [(f"With --compilation: {'; '.join(wording.first_few(others, 4))}", "dim")]


def _body(listing: Listing, *, cold: bool) -> Iterator[terminal.Line]:
    for stretch in listing.stretches:
        yield []
        if stretch.fold:
            labels = [row.label for group in stretch.groups for row in group.rows if row.label]
            held = f" ({labels[0]} to {labels[-1]})" if labels[1:] else f" ({labels[0]})" if labels else ""
            yield [(f"... {stretch.fold}{held}{'' if cold else '; --cold shows them'}", "dim")]
        for group in stretch.groups:
            if cold or not stretch.fold:
                yield from _group(group, listing)
            else:
                for heading in (each for each in group.headings if each.findings):
                    yield from _heading(heading, listing)


def _group(group: Group, listing: Listing) -> Iterator[terminal.Line]:
    if not group.lines:
        yield [("(no source line)", "dim")]
    for heading in group.headings:
        yield from _heading(heading, listing)
    yield from map(_row, group.rows)


def _heading(heading: Heading, listing: Listing) -> Iterator[terminal.Line]:
    line, indent = listing.lines[heading.line], "  " * min(heading.depth, _MAX_INDENT)
    where = f"{indent}inlined {line.method}, {line.place}" if heading.depth else line.place or line.method
    pieces = [(where.removesuffix(", "), "cyan"), (line.text and f"  {line.text}", "bold")]
    if heading.first and line.samples:
        share = wording.share(line.samples / listing.samples)
        pieces.append((f"  [{wording.counted(line.samples, 'sample')}, {share}]", "red"))
    yield pieces
    for finding in (listing.findings[index] for index in heading.findings):
        yield [(f"{indent}  ! {finding.message} [{finding.rule}]", "yellow")]


def _row(row: Row) -> terminal.Line:
    code = f"{row.mnemonic:<7} {row.operands}{row.target}".rstrip()
    comment = row.comment
    return [
        (f"    {'!' if row.rule else ' '} ", "yellow"),
        (f"{row.offset:04x} ", "dim"),
        (f"{row.label and row.label + ':':<6}", "magenta"),
        (code.ljust(_CODE_WIDTH) if comment else code, "yellow" if row.rule else ""),
        (comment and f" ; {comment}", "green"),
    ]
