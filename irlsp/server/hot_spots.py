"""The side bar's ranked list of what matters most."""

import asyncio
from typing import Any

from irlsp.findings import wording
from irlsp.findings.model import Finding
from irlsp.results.merge import by_range, merged
from irlsp.server.core import Server
from irlsp.server.markup import one_line
from irlsp.sources.place import Precision

MAX_SPOTS = 50
_MAX_LABEL = 60


def register(server: Server) -> None:
    @server.feature("irlsp/hotSpots")
    async def hot_spots(params: dict[str, Any]) -> dict[str, object]:
        return await asyncio.to_thread(_hot_spots, server)


def _hot_spots(server: Server) -> dict[str, object]:
    results = server.results
    first = results.first_findings(MAX_SPOTS)
    spots = [merged(same) for same in by_range(first) if same[0].place.span][:MAX_SPOTS]
    totals = results.newest.runs[0].analysis.totals if results.newest.runs else None
    measured = totals and f"{wording.size(totals.bytes)} allocated in {totals.window}."
    return {
        "message": measured or ("Nothing was measured, so this order is an estimate." if spots else ""),
        "spots": [_spot(each, server) for each in spots],
    }


def _spot(finding: Finding, server: Server) -> dict[str, object]:
    place = finding.place
    code = server.sources.excerpt(place) if place.precision is not Precision.FUNCTION else finding.function
    whole = "bytes" if finding.bytes_share else "time"
    share = f"{wording.share(finding.importance)} of {whole}" if finding.importance else ""
    where = f"{place.name.rpartition('/')[2]}:{place.line}"
    return {
        "label": one_line(f"{wording.share(finding.importance)} {code}" if share else code, _MAX_LABEL),
        "description": one_line(
            " · ".join(filter(None, [where, finding.rule, "" if whole == "bytes" else share]))
        ),
        "tooltip": "\n".join(map(one_line, filter(None, [finding.message, finding.why, finding.advice]))),
        "severity": finding.severity,
        "location": server.positions.location(place),
    }
