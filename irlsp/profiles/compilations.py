"""What a recording's own events tell of the last tier: what it compiled, and what it did not inline."""

from irlsp.formats.jfr.chunk import Chunk, Record
from irlsp.ir.frames import Method
from irlsp.ir.samples import NotInlined, Optimized
from irlsp.profiles.stacks import Memo, class_name, method_of

COMPILATION, INLINING = "jdk.Compilation", "jdk.CompilerInlining"
_LAST_TIER = 4
_LAST_TIER_THREADS = ("C2 ", "JVMCI")


class Compilations:
    def __init__(self) -> None:
        self._finished: dict[tuple[Method, bool, int], float] = {}
        self._verdicts: dict[tuple[Method, int, Method], tuple[float, str | None]] = {}
        """For each call, the time of the newest, and its reason if it was not inlined."""

    def read(self, chunk: Chunk) -> None:
        method_type, thread_type = chunk.type("jdk.types.Method"), chunk.type("java.lang.Thread")
        methods = Memo[int, Method](lambda id_: method_of(chunk.constant(method_type, id_)))
        threads = Memo[int, str](lambda id_: chunk.constant(thread_type, id_).text("javaName"))
        for event in chunk.events(COMPILATION):
            succeeded = event.number("succeded") or event.number("succeeded")  # the JDK's spelling
            if succeeded and event.number("compileLevel") == _LAST_TIER:
                key = methods[event.number("method")], bool(event.number("isOsr")), event.number("compileId")
                self._finished[key] = chunk.seconds(event.number("startTime") + event.number("duration"))
        for event in chunk.events(INLINING):
            # Its compilation's event would give the tier, but is left out unless it took long.
            if threads[event.number("eventThread")].startswith(_LAST_TIER_THREADS):
                call = methods[event.number("caller")], event.number("bci"), _callee(event.record("callee"))
                time = chunk.seconds(event.number("startTime"))
                if call not in self._verdicts or time >= self._verdicts[call][0]:
                    self._verdicts[call] = time, None if event.number("succeeded") else event.text("message")

    def optimized(self, started: float) -> tuple[Optimized, ...]:
        found = (
            Optimized(method, time - started, osr, id_) for (method, osr, id_), time in self._finished.items()
        )
        return tuple(sorted(found, key=lambda each: each.time))

    def not_inlined(self) -> tuple[NotInlined, ...]:
        return tuple(NotInlined(*call, reason) for call, (_, reason) in self._verdicts.items() if reason)


def _callee(record: Record) -> Method:
    return Method(class_name(record.text("type")), record.text("name"), record.text("descriptor"))
