"""Follows an object through the Java source: into the methods that get it, and out to its sampled callers.

This goes by names and syntax, so it is good for advice and no proof: a constructor is taken to keep its
arguments, and what is read from an object is not followed. No advice may share an object on its word alone.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import structs
from tree_sitter import Node

from irlsp.findings.fate import End, Fate, Store
from irlsp.findings.library_calls import BUILDER, JDK_TYPE, use_by_name
from irlsp.findings.steps.anchor import Placer
from irlsp.findings.stores import is_conditional, store_at
from irlsp.findings.work import Work
from irlsp.ir.frames import (
    Frame,
    HostFrame,
    Method,
    Span,
    parameter_types,
    return_type,
    simple_name,
)
from irlsp.ir.hidden_classes import is_hidden, is_lambda
from irlsp.sources.java.file import JavaFile
from irlsp.sources.java.syntax import descendants, enclosing, erased, name_of, parameters, part
from irlsp.sources.java.types import FileTypes, Types
from irlsp.sources.java.uses import FUNCTIONS, Use, Way, arguments, loop_around, mentions, uses
from irlsp.sources.place import Place, Precision, Wanted
from irlsp.sources.tree import first_line, source

_MAX_STEPS = 250
_MAX_CALLS = 4
_MAX_STACKS = 6
_LEAST_SHARE = 0.005
"""Of all bytes. To follow an object costs more than any other step for it."""
_TESTS = re.compile(r"(^|/)(tests?|jmh|bench\w*)/")


@dataclass(frozen=True)
class _Value:
    """An expression that holds the object."""

    node: Node
    file: str
    function: str
    type: str
    holders: tuple[str, ...] = ()
    giver: str = ""
    depth: int = 0
    calls: tuple["_Value", ...] = ()
    """Those that were followed into, outermost first."""
    verb: End = End.DROPPED
    """How the outermost of them got it."""
    carried: tuple[Node, int] | None = None
    """The loop's assignment that it has been through, and how many holders it had then."""

    @property
    def has_grown(self) -> bool | None:
        return self.carried[1] < len(self.holders) if self.carried else None


class FateFinder:
    def __init__(self, placer: Placer, functions: Iterable[Frame]) -> None:
        self.placer = placer
        self._functions = functions
        self._files: dict[str, JavaFile | None] = {}
        self._declarations = FileTypes()
        self._fates: dict[Hashable, Fate] = {}

    def fate_of(self, work: Work) -> Fate:
        """The end of most of its bytes. With no samples, the callers are those that inline it."""
        anchor, measure = work.anchor, work.measure
        if not (anchor and isinstance(anchor.frame, HostFrame)) or work.place.library:
            return Fate()
        if measure and measure.importance < _LEAST_SHARE:
            return Fate()
        inlined = tuple(each for each in anchor.chain[anchor.at :] if isinstance(each, HostFrame))
        key = work.label, work.place, None if measure else inlined
        if key not in self._fates:
            self._fates[key] = Fate()
            with suppress(
                RecursionError
            ):  # Types are worked out by recursion, and code can nest without end.
                self._fates[key] = self._commonest(work, measure.stacks() if measure else Counter([inlined]))
        return self._fates[key]

    def _commonest(self, work: Work, stacks: Counter[tuple[HostFrame, ...]]) -> Fate:
        left, fates = stacks.most_common(), Counter[Fate]()
        for _ in range(_MAX_STACKS):
            if left:
                walk = _Walk(self, left[0][0])
                fate, seen = walk.fate(work), left[0][0][1 : walk.deepest + 1]
                fates[fate] += sum(weight for stack, weight in left if stack[1 : len(seen) + 1] == seen)
                left = [each for each in left if each[0][1 : len(seen) + 1] != seen]
        for fate, _ in fates.most_common():
            alike = {each: weight for each, weight in fates.items() if _are_alike(each.end, fate.end)}
            if 2 * sum(alike.values()) > stacks.total():
                own = sum(weight for each, weight in alike.items() if each.function == fate.function)
                return structs.replace(fate, share=own / stacks.total() if work.measure else None)
        return Fate()

    def types(self, node: Node) -> Types:
        return Types(self._declarations, node)

    def node_at(self, name: str, span: Span | None) -> Node | None:
        if name not in self._files:
            text = self.placer.sources.text(name) if name.endswith(".java") else None
            self._files[name] = JavaFile(text, name) if text else None
        file = self._files[name]
        if not (file and span):
            return None
        start = span.line - 1, file.text.to_units(span.line, span.column, "utf-8")
        end = span.end_line - 1, file.text.to_units(span.end_line, span.end_column, "utf-8")
        return file.tree.root.named_descendant_for_point_range(start, end)

    def expression_at(self, place: Place) -> Node | None:
        is_exact = place.precision is Precision.EXPRESSION
        return self.node_at(place.name, place.span) if is_exact else None

    def methods(self, call: Node, holder: str) -> list[HostFrame]:
        """The user's methods in this run that a call may mean, where its receiver's type is `holder`."""
        named = self._by_name.get((name_of(call), len(arguments(call))), {}).values()
        users = [each for each in named if self.placer.is_users(each)]
        own = [each for each in users if _class_of(each.method.holder) == holder]
        # The classes' relations are not known, so methods with one signature are taken to be related.
        is_family = len({each.method.descriptor for each in users}) == 1 and not JDK_TYPE.fullmatch(holder)
        return own or users * is_family

    @cached_property
    def _by_name(self) -> dict[tuple[str, int], dict[Method, HostFrame]]:
        found: dict[tuple[str, int], dict[Method, HostFrame]] = defaultdict(dict)
        for each in {each.method: each for each in self._functions if isinstance(each, HostFrame)}.values():
            found[each.method.name, len(parameter_types(each.method.descriptor))][each.method] = each
        return found


class _Walk:
    """Along one stack, whose first frame is the expression's."""

    def __init__(self, finder: FateFinder, stack: Sequence[HostFrame]) -> None:
        self._finder = finder
        self._stack = stack
        self._entries: dict[int, Node] = {}
        self.deepest = 0
        """The frames beyond this one made no difference."""

    def fate(self, work: Work) -> Fate:
        node = self._finder.expression_at(work.place)
        # The value of `Item::new` is the function, and not what that makes.
        if node is None or (node.type == "method_reference" and not is_lambda(work.subject)):
            return Fate()
        start = _Value(node, work.place.name, self._stack[0].method.short_name, _made_type(work, node))
        pending, seen, ends = [start], set(), list[Fate]()
        for value in pending:
            key = value.node, value.calls and value.calls[-1].node, value.depth, value.has_grown
            if key not in seen:
                seen.add(key)
                self._entries.setdefault(value.depth, value.node)
                found = list(self._step(value))
                ends += [each for each in found if isinstance(each, Fate)]
                if any(map(_is_final, ends)):
                    break
                pending += [each for each in found if isinstance(each, _Value)]
            if len(seen) > _MAX_STEPS:
                ends.append(_lost(value))
                break
        return _main_end(ends, start.type)

    def _step(self, value: _Value) -> Iterator[_Value | Fate]:
        for use in uses(value.node, self._finder.types(value.node)):
            yield from self._after(value, use)
            if use.way is Way.CARRIED:
                value = replace(value, carried=(use.to, len(value.holders)))

    def _after(self, value: _Value, use: Use) -> Iterator[_Value | Fate]:
        onward = replace(value, node=use.to)
        match use.way:
            case Way.BECOMES:
                yield onward
            case Way.WRAPPED:
                yield replace(onward, type=use.name, holders=(*value.holders, use.name))
            case Way.CARRIED:
                yield self._carried(onward, use.name)
            case Way.STORED:
                yield self._stored(onward, use.name)
            case Way.PART:
                yield from self._out(onward, is_part=True)
            case Way.RETURNED if value.calls:
                call = value.calls[-1]
                yield replace(call, type=value.type, holders=value.holders, carried=value.carried)
            case Way.RETURNED:
                yield from self._out(onward, is_part=False)
            case Way.PASSED:
                yield from self._passed(value, onward, use.name)
            case Way.JOINED:
                yield _read(
                    End.APPENDED if value.type.startswith("String") else End.DROPPED, onward, use.name
                )
            case Way.READ:
                yield _read(End.DROPPED, onward, use.name)
            case Way.SHOWN:
                yield _read(End.PASSED, onward, use.name)
            case Way.UNKNOWN:
                yield _lost(value)

    def _stored(self, value: _Value, name: str) -> Fate:
        made = self._entries[value.depth]
        outermost, *inner = (each.node for each in (*value.calls, value))
        store = store_at(value.node, self._finder.types(value.node), None if inner else made)
        if store is Store.STACKED and (value.giver or value.holders):  # It was not made for the stack.
            store = Store.ELEMENT
        is_sometimes = is_conditional(outermost, made) or any(is_conditional(each, None) for each in inner)
        return structs.replace(_end(End.KEPT, value, name), store=store, is_conditional=is_sometimes)

    def _carried(self, value: _Value, variable: str) -> Fate:
        if value.has_grown and value.carried and value.carried[0] == value.node:
            return structs.replace(_end(End.KEPT, value, variable), store=Store.CHAINED)
        # A loop's first value is made only once.
        loop, made = loop_around(value.node), self._entries[value.depth]
        is_made_in_it = loop and not value.calls and made.start_byte in range(*loop.byte_range)
        return _end(End.REPLACED, value, variable) if is_made_in_it else _lost(value)

    def _out(self, value: _Value, *, is_part: bool) -> Iterator[_Value | Fate]:
        """To the caller's expression: the call that returns it, or the `new` that it is a part of."""
        placer, callee = self._finder.placer, self._stack[value.depth].method
        for depth in range(value.depth + 1, len(self._stack)) if not value.calls else ():
            self.deepest = max(self.deepest, depth)
            frame = self._stack[depth]
            if is_hidden(frame.method.holder):
                continue
            if not placer.is_users(frame):
                break
            place = placer.sources.place(frame, Wanted(callee=self._stack[depth - 1].method))
            node = self._finder.expression_at(place)
            if frame.method.name == callee.name and (
                not node or node.type == "explicit_constructor_invocation"
            ):
                continue  # a bridge, or a subclass's constructor
            if is_part:
                owner = _class_of(self._stack[depth - 1].method.holder)
                value = replace(value, type=owner, holders=(*value.holders, owner))
            else:
                value = replace(value, giver=callee.short_name)
            if _TESTS.search(place.name) and not _TESTS.search(value.file):
                yield _end(End.RESULT, value)
            elif node:
                yield replace(
                    value, node=node, file=place.name, function=frame.method.short_name, depth=depth
                )
            else:
                break
            return
        yield _lost(value if is_part else replace(value, giver=callee.short_name))

    def _passed(self, value: _Value, call: _Value, name: str) -> Iterator[_Value | Fate]:
        given, receiver = arguments(call.node), call.node.child_by_field_name("object")
        at = given.index(value.node) if value.node in given else None
        if at is None:
            holder = value.type
        elif receiver is None or receiver.type in ("this", "super"):
            holder = _class_of(value.function.rpartition(".")[0])
        else:
            holder = self._finder.types(receiver).of(receiver) or source(receiver)
        methods = self._finder.methods(call.node, holder)
        is_own = any(_class_of(each.method.holder) == holder for each in methods)
        is_builder = bool(BUILDER.fullmatch(value.type))
        known = None if is_own and not is_builder else use_by_name(call.node, at, value.type)
        if is_builder and call.node.parent and not (known and known.way in (Way.BECOMES, Way.JOINED)):
            # It is being filled, and what counts is its text. A call may hand it back for that.
            yield from [call] * (name_of(call.node.parent) == "toString")
        elif known:
            yield from self._after(
                replace(value, type="String") if name == "toString" and is_builder else value, known
            )
        elif methods and len(call.calls) < _MAX_CALLS:
            yield from self._into(call, methods, at)
        else:
            yield _lost(call)

    def _into(self, call: _Value, methods: list[HostFrame], at: int | None) -> Iterator[_Value | Fate]:
        """`at` is the argument's index, or None for the receiver."""
        finder, verb = self._finder, End.DROPPED if at is None else End.PASSED
        if at is not None:
            fitting = (each for each in methods if _takes(each.method, at) == call.type)
            methods = (
                list(fitting)
                or [each for each in methods if _takes(each.method, at)[:1].isupper()]
                or methods
            )
        yield _read(verb, call, name_of(call.node))
        for method in methods:
            place = finder.placer.place_function(method)
            header = finder.node_at(place.name, place.function.header if place.function else None)
            declared = header and (header if header.type in FUNCTIONS else enclosing(header, *FUNCTIONS))
            taken = parameters(declared) if declared else []
            if not declared or len(taken) != len(arguments(call.node)):
                yield from [_lost(call)] * (at is not None)
                continue
            if at is None:
                found = [Use(Way.BECOMES, each) for each in descendants(declared, "this")]
            elif taken[at].type == "formal_parameter":
                found = list(mentions(taken[at], part(declared, "body"), finder.types(declared)))
            else:
                found = [Use(Way.UNKNOWN, declared)]
            inner = replace(
                call, file=place.name, function=method.method.short_name, calls=(*call.calls, call)
            )
            for use in found:
                yield from self._after(inner if call.calls else replace(inner, verb=verb), use)


def _is_final(fate: Fate) -> bool:
    """A field may hold only the latest, and a store on a condition may be rare: another can tell more."""
    return fate.end is End.KEPT and fate.store is not Store.FIELD and not fate.is_conditional


def _main_end(ends: list[Fate], type_: str) -> Fate:
    if kept := [each for each in ends if each.end is End.KEPT]:
        return min(kept, key=lambda each: (not _is_final(each), each.is_conditional))
    first = min(ends, key=lambda each: (list(End).index(each.end), -each.depth), default=Fate())
    if first.end not in (End.DROPPED, End.PASSED, End.APPENDED):
        return first
    # It is only read. The outermost caller's reads are what it was made for.
    depth = max(each.depth for each in ends)
    last = [each for each in ends if each.depth == depth]
    last = [each for each in last if each.names not in (("length",), ("isEmpty",))] or last
    first = min(last, key=lambda each: (each.end is not End.PASSED, each.end is End.APPENDED))
    if first.holder and not type_.endswith("[]"):  # The holder may have given it out.
        return structs.replace(first, end=End.RESULT, names=())
    names = (name for each in ends if each.depth == depth for name in each.names)
    return structs.replace(first, names=tuple(dict.fromkeys(names)))


def _takes(method: Method, at: int) -> str:
    return _class_of(parameter_types(method.descriptor)[at])


def _end(end: End, value: _Value, name: str = "") -> Fate:
    holder, names = "".join(value.holders[-1:]), (name,) if name else ()
    return Fate(
        end, value.function, value.file, first_line(value.node), names, holder, value.giver, value.depth
    )


def _lost(value: _Value) -> Fate:
    value = value.calls[0] if value.calls else value
    return _end(End.RESULT, value) if value.giver or value.holders else Fate()


def _read(end: End, value: _Value, name: str) -> Fate:
    """Within a method, that is the doing of the call which led there."""
    if not value.calls:
        return _end(end, value, name)
    return _end(end if end is End.APPENDED else value.verb, value.calls[0], name_of(value.calls[0].node))


def _are_alike(one: End, other: End) -> bool:
    return one is other or {one, other} in ({End.KEPT, End.RESULT}, {End.DROPPED, End.PASSED})


def _class_of(name: str) -> str:
    return simple_name(name).rpartition(".")[2]


def _made_type(work: Work, node: Node) -> str:
    if node.type == "object_creation_expression":
        return erased(node.child_by_field_name("type"))
    inside = work.measure and work.measure.inside
    returned = return_type(inside.callee.descriptor) if inside else ""
    is_text = node.type == "binary_expression" or "java.lang.String" in (returned, *work.subjects)
    return "String" if is_text else _class_of(work.subject)
