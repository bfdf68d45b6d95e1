"""One compilation's graphs, summed up as a `Compilation`."""

import re

from msgspec.structs import replace

from irlsp.compilers.graal import releases, vocabulary
from irlsp.compilers.graal.advice import advice
from irlsp.compilers.graal.allocations import allocation_sites, unbox_site
from irlsp.compilers.graal.asts import Root
from irlsp.compilers.graal.call_tree import CallTree
from irlsp.compilers.graal.calls import call_sites
from irlsp.compilers.graal.dates import read_date
from irlsp.compilers.graal.entries import entries
from irlsp.compilers.graal.frequencies import corrected
from irlsp.compilers.graal.guest_names import with_guest_names
from irlsp.compilers.graal.judged import Judged
from irlsp.compilers.graal.names import plain_name, with_known_spaces
from irlsp.compilers.graal.positions import state_frames
from irlsp.compilers.graal.removed import guest_wins, java_wins, with_moves
from irlsp.compilers.graal.tables import Tables
from irlsp.compilers.graal.units import Graphs
from irlsp.compilers.wrappers import as_its_body
from irlsp.formats.bgv.document import Document
from irlsp.ir.frames import GuestFrame, SourceText
from irlsp.ir.layout import NATIVE_IMAGE, Layout
from irlsp.ir.sites import Compilation, Compiler, Kind, Run, Site, Tier

_OSR_ENTRY = re.compile(r"@(\d+)\]$")
_COLD = 1e-3


def function_name(unit: Graphs) -> str:
    if not unit.is_truffle:
        return unit.name
    return plain_name(unit.name if unit.identifier else with_known_spaces(unit.name))


def describe(
    document: Document,
    unit: Graphs,
    index: int,
    run: Run,
    roots: list[Root] | None,
    layout: Layout,
    tables: Tables,
) -> Compilation:
    entry = unit.judged
    shown = entry or (unit.graphs[-1] if unit.graphs else None)
    ahead = unit.is_ahead_of_time
    layout = NATIVE_IMAGE if ahead else layout
    judged = (
        Judged(document.graph(shown), roots, layout, ahead_of_time=ahead, tables=tables) if shown else None
    )
    time, unknown_zone = read_date(str(unit.properties.get("date")))
    compilation = Compilation(
        index,
        Compiler.TRUFFLE if unit.is_truffle else Compiler.GRAAL,
        unit.number,
        run,
        time,
        function_name(unit),
        function=None,
        phase=shown.index if shown else None,
        judged=entry is not None,
        failure=unit.failure,
        unknown_zone=unknown_zone,
        assumed_layout=layout if layout.assumed else None,
        ahead_of_time=ahead,
    )
    if judged and entry and (strange := _unrecognised(judged)):
        compilation = replace(compilation, incomplete=True, unrecognised=strange)
    if roots is not None:
        compilation = _as_guest(compilation, document, unit, judged, roots)
    elif judged:
        compilation = _as_java(compilation, document, unit, judged)
    return replace(compilation, advice=advice(compilation, unit, judged))


def _unrecognised(judged: Judged) -> tuple[str, ...]:
    classes = (name for name in judged.graph.by_class if not vocabulary.is_understood(name))
    running = (
        node for node in judged.reachable(*classes) if judged.control.block_of[node.id].frequency >= _COLD
    )
    return tuple(sorted({node.name for node in running if vocabulary.may_allocate(node)}))


def _as_java(compilation: Compilation, document: Document, unit: Graphs, judged: Judged) -> Compilation:
    first = unit.named("After parsing")
    parsed = Judged(document.graph(first), None) if first else None
    starts = (parsed or judged).graph.of_class(*vocabulary.STARTS)
    function = next((frame for start in starts for frame in state_frames(start.one("stateAfter"))[-1:]), None)
    osr = _OSR_ENTRY.search(str(unit.properties.get("compilationId"))) if "%:" in unit.title else None
    compilation = replace(
        compilation,
        name=str(function.method) if function else compilation.name,
        function=function,
        osr="%:" in unit.title,
        target=osr[1] if osr else "",
    )
    if not compilation.judged:
        return compilation
    sites = with_moves(_surviving(judged, CallTree(None, first_tier=False)), parsed)
    wins, inlined = java_wins(judged, parsed, sites)
    return as_its_body(replace(compilation, sites=(*sites, *wins), inlined=tuple(inlined)))


def _as_guest(
    compilation: Compilation, document: Document, unit: Graphs, judged: Judged | None, roots: list[Root]
) -> Compilation:
    # Up to 23.0, the AST of an inlined built-in can come before the function's own.
    roots = sorted(roots, key=lambda root: root.name != unit.name)
    texts = [root.source for root in roots if root.source]
    function = (judged.positions.function() if judged else None) or (texts[0].section if texts else None)
    tier = _tier(unit, judged)
    compilation = replace(
        compilation,
        name=plain_name(roots[0].name) if roots and not unit.identifier else compilation.name,
        function=function,
        tier=tier,
        osr="<OSR" in unit.name,
        target=f"{unit.name} {roots[0].identity if roots else ''}".strip(),
    )
    if judged and compilation.judged:
        tree = CallTree(document.graph(unit.call_trees[-1]) if unit.call_trees else None, tier is Tier.FIRST)
        may_host = function is None and tier is not Tier.FIRST and tree.has_inlined
        entered = entries(judged, tree) if may_host else ()
        sites = _surviving(judged, tree)
        sites = with_guest_names(sites if entered else corrected(judged, sites, tree), function)
        names = {
            (root.source.section.start, root.source.section.end): plain_name(root.name)
            for root in roots
            if root.source
        }
        wins, inlined = ([], []) if tier is Tier.FIRST else guest_wins(judged, sites, names, tree.has_inlined)
        wins = with_guest_names(wins, function)
        compilation = replace(compilation, sites=(*sites, *wins), inlined=tuple(inlined), entries=entered)
    return replace(compilation, texts=_with_full_uris(texts, compilation))


def _surviving(judged: Judged, tree: CallTree) -> list[Site]:
    sites = call_sites(judged, tree)
    sites += allocation_sites(judged, sites)
    sites += [unbox_site(judged, node) for node in judged.reachable(*vocabulary.UNBOXES)]
    for node in judged.reachable(*vocabulary.LOCKS):
        sites.append(judged.site(Kind.LOCK, node, vocabulary.stamp_type(node.one("object"))))
    for commit in judged.reachable(*vocabulary.COMMITS):  # an object can be born locked
        locks = [lock for lock in commit.all("locks") if lock and not lock.get("eliminated")]
        sites += [judged.site(Kind.LOCK, commit, "", judged.position(lock)) for lock in locks]
    for node in judged.reachable(*vocabulary.DEOPTIMIZATIONS):
        block = judged.control.block_of[node.id]
        if block.frequency >= _COLD and not block.estimated:
            site = judged.site(Kind.DEOPT, node, str(node.get("reason")))
            sites.append(replace(site, notes=(f"Its action is {node.get('action')}.",)))
    return sites


def _with_full_uris(texts: list[SourceText], compilation: Compilation) -> tuple[SourceText, ...]:
    """An AST may give only a file's name."""
    frames = [compilation.function, *compilation.inlined]
    known = {(each.line, each.start, each.end): each for each in frames if isinstance(each, GuestFrame)}
    return tuple(
        dict.fromkeys(
            replace(
                text,
                section=known.get((text.section.line, text.section.start, text.section.end), text.section),
            )
            for text in texts
        )
    )


def _tier(unit: Graphs, judged: Judged | None) -> Tier:
    if (named := releases.TRUFFLE_GROUP.fullmatch(unit.title)) and named["tier"]:
        return Tier.FIRST if named["tier"] == "1" else Tier.LAST
    if judged is None:
        return Tier.UNKNOWN
    # First-tier code counts its calls, and asks for the last tier.
    callees = filter(None, map(vocabulary.callee, judged.graph.of_class(*vocabulary.INVOKES)))
    asks = any(method.name == "lastTierCompile" and vocabulary.is_call_target(method) for method in callees)
    return Tier.FIRST if asks else Tier.LAST
