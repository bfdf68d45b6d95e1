"""Says what was read, what could not be, and why there is nothing to see."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types

from irlsp.formats import readers
from irlsp.index.discovery import name_under
from irlsp.index.entry import Outcome
from irlsp.ir.sites import Problem
from irlsp.server.analyser import Outdated
from irlsp.server.core import Server
from irlsp.server.markup import unlinked

STATUS = "irlsp/status"


def register(server: Server) -> None:
    server.on_outdated.append(_Reporter(server).report)


class _Reporter:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._said: set[str] = set()
        self._problems: set[str] = set()
        self._status: dict[str, object] = {}

    async def report(self, outdated: Outdated) -> None:
        server = self._server
        results, indexed = server.results, server.analyser.indexed
        # The last analysis may have ended while the diagnostics of the one before were sent.
        if (
            indexed.complete
            and server.analyser.has_unpublished_results
            and self._status.get("indexing", True)
        ):
            return
        problems = [*server.failures, *server.settings_errors]
        notices = readers.slowness({each.path: each.files[0].stamp.size for each in indexed.entries})
        # Until all is read, a missing source or dump may yet turn up, and problems are better told at once.
        if indexed.complete:
            told, of_sources = await asyncio.to_thread(lambda: (results.notices, results.source_problems))
            problems += [*map(self._describe, server.analyser.problems), *of_sources]
            notices += [each for each in told if each not in of_sources]
        self._say(problems, types.MessageType.Warning, show=True)
        self._say(notices, types.MessageType.Info, show=not server.client_offers("irlspViewer"))
        if indexed.complete:
            # A problem that comes back is news. A notice is not: some come and go as the user types.
            self._said -= self._problems.difference(problems)
            self._problems = set(problems)

        status = {
            "dumps": sum(entry.outcome is Outcome.READ for entry in indexed.entries),
            "findings": sum(server.counts.values()),
            "indexing": not indexed.complete,
            "message": " ".join([*_folded(problems), *map(unlinked, notices)]),
        }
        if status != self._status or outdated.everything:
            self._status = status
            server.protocol.notify(STATUS, status)

    def _say(self, messages: Sequence[str], level: types.MessageType, show: bool) -> None:
        """Logs each new message, and shows the first of them."""
        new = [message for message in messages if message not in self._said]
        self._said.update(new)
        for message in new:
            self._server.window_log_message(types.LogMessageParams(level, unlinked(message)))
        for message in _folded(new) if show else ():
            self._server.window_show_message(types.ShowMessageParams(level, f"irlsp: {message}"))

    def _describe(self, problem: Problem) -> str:
        return f"{name_under(self._server.root, Path(problem.file))}: {problem.message}"


def _folded(messages: Sequence[str]) -> list[str]:
    more = f" ({len(messages) - 1} more in the log)" if len(messages) > 1 else ""
    return [unlinked(message) + more for message in messages[:1]]
