"""The side bar's ranked list of what matters most."""

import asyncio
from pathlib import Path
from typing import Any

from irlsp.findings import wording
from irlsp.findings.model import Finding
from irlsp.results.merge import by_range, merged
from irlsp.server.analyser import Outdated
from irlsp.server.core import Server
from irlsp.server.markup import one_line
from irlsp.sources.place import Precision

MAX_SPOTS = 50
_MAX_LABEL = 60


def register(server: Server) -> None:
    @server.feature("irlsp/hotSpots")
    async def hot_spots(params: dict[str, Any]) -> dict[str, object]:
        return await asyncio.to_thread(_hot_spots, server)

    async def announce(outdated: Outdated) -> None:
        files = outdated.edited | outdated.saved
        if server.client_offers("irlspViewer") and any(map(server.results.knows, files)):
            server.protocol.notify("irlsp/hotSpotsMoved", {})

    server.on_outdated.append(announce)


def _hot_spots(server: Server) -> dict[str, object]:
    results = server.results
    first = results.first_findings(MAX_SPOTS)
    spots = [merged(same) for same in by_range(first)][:MAX_SPOTS]
    newest = results.newest.runs[0].analysis if results.newest.runs else None
    measured = ""
    if newest and (totals := newest.totals):
        amount = wording.counted(totals.execution_samples, "execution sample")
        amount = f"{wording.size(totals.bytes)} allocated" if totals.bytes else amount
        opened = [Path(path).name for path in newest.paths if path in results.newest.first]
        measured = one_line(": ".join([*opened[:1], f"{amount} in {totals.window}."]))
    return {
        "message": measured or ("Nothing was measured, so this order is an estimate." if spots else ""),
        "spots": [_spot(each, server) for each in spots],
    }


def _spot(finding: Finding, server: Server) -> dict[str, object]:
    place = finding.place
    has_code = place.span and place.precision is not Precision.FUNCTION
    code = server.sources.excerpt(place) if has_code else finding.function
    whole = "bytes" if finding.bytes_share else "time"
    share = f"{wording.share(finding.importance)} of {whole}" if finding.importance else ""
    where = place.name.rpartition("/")[2] + (f":{place.line}" if place.line else "")
    earlier = "earlier run" if finding.earlier_run else ""
    return {
        "label": one_line(f"{wording.share(finding.importance)} {code}" if share else code, _MAX_LABEL),
        "description": one_line(
            " · ".join(filter(None, [where, finding.rule, "" if whole == "bytes" else share, earlier]))
        ),
        "tooltip": "\n".join(map(one_line, filter(None, [finding.message, finding.why, finding.advice]))),
        "severity": finding.severity,
        "location": server.positions.location(place),
    }
