"""One `<task>` of a log: the methods that the compiler parsed, and what it did with their calls."""

import re
from collections.abc import Callable
from xml.parsers import expat

from msgspec import Struct

from irlsp.formats.classfile import java_text
from irlsp.formats.records import class_name, unescaped, whole
from irlsp.ir.dump import DumpError
from irlsp.ir.frames import PRIMITIVES, Method, type_name
from irlsp.ir.limits import MAX_NESTING

_CODES = {name: code for code, name in PRIMITIVES.items()}

# Half of a task's lines say nothing that we use, and dropping them is quicker than parsing them.
_UNUSED = re.compile(
    rb"\n(?:<(?:(?:dependency|parse_done|uncommon_trap|observe|phase_done) [^<>\n]*/"
    rb"|/?loop(?:_tree)?(?: [^<>\n]*)?)>\n)+"
)

Attributes = dict[str, str]


class Logged(Struct, frozen=True, eq=False, gc=False):
    """A method as the log describes it."""

    method: Method
    flags: int
    length: int
    """Of its bytecode."""
    invocations: int
    compilation: int | None = None
    """The id of its own compiled code at the time."""
    unloaded: tuple[str, ...] = ()
    """The classes of its signature that were not loaded."""


class Target(Struct, gc=False):
    """A method that the compiler considered at a call."""

    callee: Logged
    accepted: bool = False
    reason: str = ""
    scope: "Scope | None" = None


class Call(Struct, gc=False):
    bci: int
    opcode: int
    count: int
    receivers: list[tuple[str, int]]
    targets: list[Target] = []
    """The method that is named; then those that receiver types or a method handle led to."""
    predicted: list[str] = []
    """The receiver types that the code tests for."""
    virtual: bool = False
    direct: bool = False
    deferred: bool = False
    """Inlining was put off. Where no scope followed, the call had gone by then."""
    intrinsic: str = ""


class Removal(Struct, frozen=True, gc=False):
    element: str
    """`eliminate_allocation`, `eliminate_boxing`, `eliminate_lock` or `replace_string_concat`."""
    bci: int
    detail: str
    """The type, or why a lock went."""


class Scope(Struct, gc=False):
    """One parse of a method: the compiled one, or one inlined copy."""

    logged: Logged
    calls: dict[int, Call] = {}
    """By bytecode index. A loop's head can be parsed twice: the copy inside the loop comes last."""
    branches: dict[int, tuple[int, int, int]] = {}
    """Target, times taken and times not taken."""
    removals: list[Removal] = []


def parse_task(data: bytes) -> Scope | None:
    """None where the compiler parsed nothing."""
    return _read(data).root


def named_methods(data: bytes) -> list[Logged]:
    return list(_read(data).methods.values())


def _read(data: bytes) -> "_Reader":
    """A task has no prolog, so it can declare no entity."""
    if not data.startswith(b"<task "):
        raise DumpError("the file has changed since it was opened")
    reader = _Reader()
    parser = expat.ParserCreate()
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    try:
        parser.Parse(unescaped(java_text(_UNUSED.sub(b"\n", data))), True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise DumpError(f"damaged: {error}") from None
    return reader


class _Level(Struct, gc=False):
    scope: Scope | None
    bci: int = -1
    opcode: int = 0
    call: Call | None = None


class _Reader:
    def __init__(self) -> None:
        self.root: Scope | None = None
        self._types: dict[str, str] = {}
        self._descriptors: dict[str, str] = {}
        self._unloaded: set[str] = set()
        self.methods: dict[str, Logged] = {}
        self._levels = [_Level(None)]
        self._subject: Attributes = {}
        self._chain: list[tuple[Logged, int]] = []
        self._late = False
        self._starts: dict[str, Callable[[Attributes], None]] = {
            "type": self._type,
            "klass": self._type,
            "method": self._method,
            "parse": self._parse,
            "bc": self._bytecode,
            "branch": self._branch,
            "call": self._call,
            "jvms": lambda state: self._chain.append((self.methods[state["method"]], whole(state["bci"]))),
        }

    def start(self, name: str, attributes: Attributes) -> None:
        if handler := self._starts.get(name):
            handler(attributes)
        elif name in _CHAINED:
            self._subject, self._chain = attributes, []
        elif name in _OUTCOMES and (call := self._levels[-1].call):
            self._outcome(call, name, attributes)

    def end(self, name: str) -> None:
        if name == "parse":
            self._levels.pop()
            if len(self._levels) == 1:
                self._levels[0].call = None
        elif name in _CHAINED and self._chain:
            self._chained(name)

    def _type(self, attributes: Attributes) -> None:
        self._types[attributes["id"]] = class_name(attributes["name"])
        self._descriptors[attributes["id"]] = _descriptor(attributes["name"])
        if "unloaded" in attributes:
            self._unloaded.add(attributes["id"])

    def _method(self, attributes: Attributes) -> None:
        descriptors = self._descriptors
        arguments, result = attributes.get("arguments", "").split(), attributes["return"]
        descriptor = f"({''.join([descriptors[type_] for type_ in arguments])}){descriptors[result]}"
        self.methods[attributes["id"]] = Logged(
            Method(self._types[attributes["holder"]], attributes["name"], descriptor),
            whole(attributes.get("flags", "0")),
            whole(attributes.get("bytes", "0")),
            whole(attributes.get("iicount", "0")),
            whole(attributes["compile_id"]) if "compile_id" in attributes else None,
            self._unloaded_among([*arguments, result]) if self._unloaded else (),
        )

    def _unloaded_among(self, types: list[str]) -> tuple[str, ...]:
        names = (type_name(self._descriptors[each].lstrip("[")) for each in types if each in self._unloaded)
        return tuple(dict.fromkeys(names))

    def _parse(self, attributes: Attributes) -> None:
        scope = Scope(self.methods[attributes["method"]])
        if call := self._levels[-1].call:
            for target in reversed(call.targets):
                if target.callee is scope.logged and target.scope is None:
                    break
            else:
                call.targets.append(target := Target(scope.logged, True, "inlined late"))
            target.scope = scope
        elif len(self._levels) == 1 and not self._late:
            self.root = scope  # a retry starts afresh
        self._late = False
        self._levels.append(_Level(scope))
        if len(self._levels) + len(self._chain) > MAX_NESTING:
            raise DumpError(f"inlining is nested past the limit of {MAX_NESTING}")

    def _bytecode(self, attributes: Attributes) -> None:
        level = self._levels[-1]
        level.bci, level.opcode, level.call = whole(attributes["bci"]), int(attributes["code"]), None

    def _branch(self, attributes: Attributes) -> None:
        level = self._levels[-1]
        if level.scope:
            taken, not_taken = max(whole(attributes["taken"]), 0), max(whole(attributes["not_taken"]), 0)
            level.scope.branches[level.bci] = int(attributes["target_bci"]), taken, not_taken

    def _call(self, attributes: Attributes) -> None:
        level = self._levels[-1]
        if level.scope is None:
            return
        if level.call is None:
            receivers = self._receivers(attributes) if "receiver" in attributes else []
            level.call = Call(level.bci, level.opcode, whole(attributes.get("count", "-1")), receivers)
            level.call.direct = "instr" in attributes  # C1 logs no more than its decision
            level.scope.calls[level.bci] = level.call
        level.call.targets.append(Target(self.methods[attributes["method"]]))

    def _receivers(self, attributes: Attributes) -> list[tuple[str, int]]:
        return [
            (self._types[attributes[key]], max(whole(attributes[f"{key}_count"]), 0))
            for key in ("receiver", "receiver2")
            if key in attributes
        ]

    def _outcome(self, call: Call, name: str, attributes: Attributes) -> None:
        match name:
            case "inline_success" | "inline_fail":
                call.targets[-1].accepted = name == "inline_success"
                call.targets[-1].reason = attributes["reason"]
            case "predicted_call" if attributes.get("exact", "1") == "1":
                call.predicted.append(self._types[attributes["klass"]])
            case "virtual_call":
                call.virtual = True
            case "direct_call":
                call.direct = True
            case "inline_id":
                call.deferred = True
            case "intrinsic":
                call.intrinsic = attributes["id"]

    def _chained(self, name: str) -> None:
        scope, bci = self._scope_of_chain(), self._chain[0][1]
        if name == "late_inline":
            self._late = True
            call = self._levels[0].call = scope.calls.get(bci) if scope else None
            if call and not call.predicted:
                call.virtual = call.direct = False
        elif scope and "unlock" not in self._subject.values():
            detail = self._types.get(self._subject.get("type", ""), self._subject.get("kind", ""))
            scope.removals.append(Removal(name, bci, detail))

    def _scope_of_chain(self) -> Scope | None:
        """Two inlined copies of a method differ only in their callers, so the whole chain must match."""
        scopes = [self.root] if self.root else []
        scope = None
        for logged, bci in reversed(self._chain):
            scope = next((scope for scope in scopes if scope.logged is logged), None)
            call = scope.calls.get(bci) if scope else None
            scopes = [target.scope for target in call.targets if target.scope] if call else []
        return scope


def _descriptor(type_: str) -> str:
    name = type_.replace(".", "/")
    return _CODES.get(name) or (name if name.startswith("[") else f"L{name};")


_CHAINED = frozenset(
    ("late_inline", "eliminate_allocation", "eliminate_boxing", "eliminate_lock", "replace_string_concat")
)
_OUTCOMES = frozenset(
    (
        "inline_success",
        "inline_fail",
        "predicted_call",
        "virtual_call",
        "direct_call",
        "inline_id",
        "intrinsic",
    )
)
