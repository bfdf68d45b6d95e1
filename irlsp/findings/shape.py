"""What kind of object an expression makes, as far as advice depends on it."""

import re

from irlsp.findings import wording
from irlsp.findings.fate import End
from irlsp.findings.rule import Scene
from irlsp.idioms import pattern
from irlsp.ir.frames import HostFrame

_FEW_VALUES = 40
"""Bytes, of an object or array that a few variables could stand for."""
_BUILDER = re.compile(r"new String(Builder|Buffer|Writer)\b")
_COPYING = re.compile(r".*\b(clone|copy|copyOf|copyOfRange|duplicate|deepCopy)")
_WORKER = re.compile(
    r".*(Visitor|Listener|Handler|Callback|Parser|Scanner|Reader|Writer|Builder|Buffer|Stream|coder|Matcher|\$\d+)"
)
_CHANGES = re.compile(r"(add|append|close|next|put|read|release|reset|set|update|visit|write)([A-Z]\w*)?")
_LOCAL = re.compile(r"(final )?(?!va[lr] )[\w.]+(<.*>)?(\[\])* \w+(\[\])* ?=")
_NEW_OBJECT = re.compile(r"new [\w.]+(<[^()]*>)? ?\(")
_ONE_ARGUMENT = re.compile(r"new (\w+)(?:<[^()]*>)? ?\( ?(\w+) ?\)")


def made_type(scene: Scene) -> str:
    return "String" if is_text(scene) else wording.class_name(scene.work.subject)


def is_text(scene: Scene) -> bool:
    return "java.lang.String" in scene.work.subjects or "String" in scene.inside


def is_builder(scene: Scene) -> bool:
    return bool(_BUILDER.match(scene.code.expression))


def is_built(scene: Scene) -> bool:
    return bool(_BUILDER.match(f"new {scene.inside}")) or is_builder(scene)


def is_joined(scene: Scene) -> bool:
    """By a `+` that is not within an argument."""
    return "+" in pattern("<arguments>").sub("", scene.code.expression)


def is_array(scene: Scene) -> bool:
    """Not where the array is made within a library's object."""
    return scene.work.subject.endswith("[]") and not (
        is_text(scene) or _NEW_OBJECT.match(scene.code.expression)
    )


def has_fixed_length(scene: Scene) -> bool:
    fixed = pattern(r"(new [\w.]+ ?)?(\[ ?<constant>( ?[-*/] ?<constant>)* ?\]|(\[\] ?)?\{.*\})")
    return bool(fixed.fullmatch(scene.code.expression))


def is_small(scene: Scene) -> bool:
    work = scene.work
    size = (work.measure and work.measure.array_bytes) or (work.sites and work.sites[0].most_size)
    return bool(size and size <= _FEW_VALUES and not scene.inside)


def is_few_values(scene: Scene) -> bool:
    """Whether it only carries values, and has no behaviour or changing state that matters."""
    is_worker = _WORKER.fullmatch(scene.work.subject) or is_iterator(scene)
    is_changed = scene.fate.end is End.DROPPED and any(map(_CHANGES.fullmatch, scene.fate.names))
    return is_small(scene) and not (starts_alike(scene) or is_worker or is_changed)


def is_iterator(scene: Scene) -> bool:
    method = _method(scene)
    is_named = scene.work.subject.endswith(("Iterator", "Itr")) or (
        method and method.method.name == "iterator"
    )
    return bool(is_named and scene.code.expression.startswith("new "))


def is_recursive(scene: Scene) -> bool:
    """Whether its method may run again while this call still has the object."""
    frame, measure = _method(scene), scene.work.measure
    if frame is None:
        return False
    is_named = re.search(rf"(?<![\w$.]){re.escape(frame.method.name)} ?\(", scene.code.rest)
    callers = (each for stack in (measure.stacks() if measure else ()) for each in stack[1:])
    return bool(is_named) or any(each.method == frame.method for each in callers)


def is_node(scene: Scene) -> bool:
    """Whether it is made with links to its neighbours."""
    links = re.search(r"(?i)\(.*\b(parent|prev|next|left|right|head|tail)", scene.code.expression)
    return bool(links and scene.work.subject.endswith(("Node", "Entry", "Link")))


def is_pool_miss(scene: Scene) -> bool:
    taken = r"\b(\w+) = [\w.]+\.(poll|pollFirst|pollLast|acquire|borrow)\(\); if \(\1 == null\) \{? ?"
    made = rf"(\1 =|return) {re.escape(scene.code.expression)};"
    return bool(re.search(taken + made, scene.code.function))


def wrapped(scene: Scene) -> str:
    """The one variable that a small object is made from."""
    call = _ONE_ARGUMENT.fullmatch(scene.code.expression)
    return call[2] if call and is_few_values(scene) else ""


def starts_alike(scene: Scene) -> bool:
    """Whether it is made with no arguments, or with constant ones."""
    literal = r" ?(<constant>|true|false|null) ?"
    return bool(
        pattern(rf"(new )?[A-Z][\w.]*(<[^()]*>)? ?\(({literal}(,{literal})*)?\)").fullmatch(
            scene.code.expression
        )
    )


def is_copy(scene: Scene) -> bool:
    code, method = scene.code, _method(scene)
    if _COPYING.fullmatch(code.expression.partition("(")[0]):
        return True
    if method and _COPYING.fullmatch(method.method.name) and f"return {code.expression}" in code.lines:
        return True
    # A constructor that takes its own class may also link to it, as a child does to its parent.
    call = _ONE_ARGUMENT.fullmatch(code.expression)
    is_alike = call and re.search(rf"\b{call[1]}(<[^()]*>)? {call[2]}\b", code.function)
    return bool(call and is_alike and not re.search("(?i)parent|prev|next|outer|delegate", call[2]))


def owner(scene: Scene) -> str:
    """The class whose constructor makes it, straight for a field."""
    code, frame = scene.code, _method(scene)
    if not (frame and frame.method.name == "<init>" and code.expression):
        return ""
    is_assigned = re.search(rf"\w ?= ?([^;]* [?:] )?{re.escape(code.expression)} ?(;|:|$)", code.lines)
    is_local = code.rest and _LOCAL.match(code.lines)
    return wording.class_name(frame.method.holder) if is_assigned and not is_local else ""


def _method(scene: Scene) -> HostFrame | None:
    frame = scene.work.anchor and scene.work.anchor.frame
    return frame if isinstance(frame, HostFrame) else None
