"""The last step: the machine code of the expression's line."""

from collections.abc import Iterator

from irlsp.findings import wording
from irlsp.sources.place import Place, touches
from irlsp.view.assembly.lister import Listed
from irlsp.view.assembly.listing import Row
from irlsp.view.explain.timeline import Change, Step

_SHOWN = 24


def code_step(listed: Listed, place: Place) -> Iterator[Step]:
    now = map(listed.run.follower.follow, listed.places)
    lines = {
        at for at, each in enumerate(now) if each.file == place.file and touches(place.span, each.line or 0)
    }
    rows = [
        (bool(stretch.fold), row)
        for stretch in listed.listing.stretches
        for group in stretch.groups
        if lines.intersection(group.lines)
        for row in group.rows
    ]
    if not rows:
        return
    hot = [row for is_cold, row in rows if not is_cold]
    code = list(map(_written, hot or [row for _, row in rows]))
    cold = len(rows) - len(hot)
    text = f"The line has {wording.counted(len(rows), 'instruction')}"
    text += f", {'all' if not hot else f'{cold:,}'} of them on cold paths." if cold else "."
    yield Step("Machine code", Change.LOWERED, text, [], code=wording.first_few(code, _SHOWN))


def _written(row: Row) -> str:
    code = f"{row.offset:04x}  {row.mnemonic:<7} {row.operands}{row.target}".rstrip()
    return f"{code}  ; {row.comment}" if row.comment else code
