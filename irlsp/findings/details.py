"""What only an open file needs: the work that the compiler removed there, and who inlines its functions."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from irlsp.findings.model import FileDetail, Win
from irlsp.findings.steps.anchor import Placer
from irlsp.ir.frames import Frame
from irlsp.ir.sites import Compiler, Kind
from irlsp.runs.history import History, is_final
from irlsp.settings import View
from irlsp.sources.instructions import essential

MAX_INLINERS = 3
"""How many compilations one point is looked for in."""

_REMOVED = frozenset({Kind.REMOVED_ALLOCATION, Kind.REMOVED_BOX, Kind.REMOVED_LOCK})
# What a library inlines or folds within itself is no news about the user's call to it.
_ONLY_WHERE_WRITTEN = frozenset({Kind.INLINED_CALL, Kind.FOLDED})


def details_by_file(histories: Sequence[History], placer: Placer, view: View) -> dict[str, FileDetail]:
    files: dict[str, FileDetail] = defaultdict(FileDetail)
    for win in _wins(histories, placer, view):
        files[placer.origin(win.frame).name].wins.append(win)
    inliners: dict[Frame, list[int]] = defaultdict(list)
    for owner, history in enumerate(histories):
        for frame in history.chosen[0].compilation.inlined if history.chosen else ():
            inliners[frame].append(owner)
    for frame, owners in inliners.items():
        if (origin := placer.origin(frame)).file:
            files[origin.name].inlined.append((frame, owners[:MAX_INLINERS]))
    return files


def _wins(histories: Sequence[History], placer: Placer, view: View) -> list[Win]:
    wins: dict[Hashable, Win | None] = {}
    final = [(owner, each.compilation) for owner, history in enumerate(histories) for each in history.chosen]
    for owner, compilation in final:
        is_guest = compilation.compiler is Compiler.TRUFFLE
        for site in compilation.sites if is_final(compilation) else ():
            kind, chain = site.kind, site.position.guest if is_guest else site.position.host
            if kind in _ONLY_WHERE_WRITTEN:
                chain = chain[:1]
            elif kind not in _REMOVED:
                continue
            if site.part_of is not None or site.frequency == 0:
                continue
            key = kind, site.subject, chain
            if key not in wins:
                anchor = placer.anchor(chain)
                wins[key] = None
                if anchor and placer.is_users(anchor.frame):
                    wanted = essential(anchor.wanted(kind, site.subject))
                    guest_name = site.guest_name if view == "guest" else ""
                    wins[key] = Win(kind, anchor.frame, wanted, site.subject, site.notes, [], guest_name)
            if (win := wins[key]) and owner not in win.owners[-1:]:
                win.owners.append(owner)
    return list(filter(None, wins.values()))
