"""What to do about an object that outlives its expression.

To be stored doesn't make an object needed: it may be a needless copy, or never be read. So each answer here
says what the need rests on, and what to do where that doesn't hold.
"""

import re

from irlsp.findings import shape, wording
from irlsp.findings.fate import End, Fate, Store
from irlsp.findings.rule import Scene
from irlsp.idioms import IT
from irlsp.ir.sites import Compiler, Why

FOR_ITERATOR = (
    "Each walk needs its own iterator. Where a caller only loops over all elements, "
    "give the class a `forEach` or access by index, which need none."
)

_STORES = (Why.STORED_IN_FIELD, Why.STORED_IN_ARRAY)
_NUMBERS_IN_FIELD = re.compile(r"^(this\.)?\w+ ?= ?new (int|long|double|float|boolean) ?\[[^\]]*\][ {;]")
_NUMBERS = re.compile(r"(byte|char|short|int|long|float|double|boolean)\[\]")
_RENEWS_ITSELF = re.compile(r"(?<![\w.])([\w.]+) = \1\.clone\(\);")


def for_kept(scene: Scene, fate: Fate) -> str:
    if shape.is_builder(scene):  # What is kept may be only its text.
        return ""
    if shape.is_pool_miss(scene):
        return "It is made only when the pool is empty: see that each is given back, and that the pool lasts."
    if shape.is_text(scene):
        return _for_text(scene, fate)
    if shape.is_copy(scene):
        return for_copy(scene)
    if part := for_part(scene):
        return part
    if shape.is_iterator(scene):
        return FOR_ITERATOR
    # Graal makes an object only on the branch that keeps it, unless something before needs it.
    is_on_its_branch = scene.cause and scene.cause.why in _STORES and _is_graals(scene)
    if fate.is_conditional and not (fate.holder or is_on_its_branch):
        return (
            "Those that are kept are needed, but that store has a condition. "
            "If it often fails, and nothing else needs the object, test before making it."
        )
    return _by_store(fate.store) or (
        _for_array(scene, fate) if shape.is_array(scene) else _for_object(scene, fate)
    )


def _is_graals(scene: Scene) -> bool:
    return scene.work.compilation is not None and scene.work.compilation.compiler is Compiler.GRAAL


def for_part(scene: Scene) -> str:
    """Where it is made for a field."""
    code, owner = scene.code, shape.owner(scene)
    if _NUMBERS_IN_FIELD.search(code.lines) and shape.is_small(scene):
        return "The array is mostly header: if it never has more than a few numbers, fields can hold them."
    if not owner or shape.is_text(scene) or shape.is_copy(scene):
        return ""
    each, is_used = f"Each {owner} makes its own", IT in code.rest
    later = "create it at its first use, under a lock if threads share the owner"
    if not shape.is_array(scene):
        if is_used:
            return f"{each}. It is needed, unless all are set up alike and never changed: then one will do."
        same = "" if shape.starts_alike(scene) else ", and its arguments stay the same"
        return f"{each}. If it often goes unused{same}, {later}. Otherwise it is needed."
    if not is_used and code.expression.endswith("]"):
        if not _NUMBERS.fullmatch(scene.work.subject):
            return f"{each}. If it often stays empty, {later}. Otherwise it is needed."
        if shape.has_fixed_length(scene):
            return (
                f"{each}. If it often goes unused, {later}. "
                f"Otherwise make fewer: reset one {owner} for the next task, once nothing else refers to it."
            )
    return (
        f"Each {owner} needs an array for its data. If one is finished with before the next is made, "
        "that can take over its array, cleared, where the length is the same."
    )


def _for_text(scene: Scene, fate: Fate) -> str:
    if scene.inside.endswith(("substring", "subSequence")):
        return (
            "A part that outlives this code needs its own String. The only other way is to hold "
            "the whole text with a start and an end, which keeps all of it alive."
        )
    if shape.is_joined(scene):
        return ""
    is_kept = fate.end is End.KEPT or fate.holder
    if is_kept and shape.is_built(scene):
        return (
            "Text that is kept needs its String. Where it is often a single piece, use that and no builder."
        )
    if is_kept:
        return "Text that is kept needs its String, unless the same few texts recur and can be looked up."
    if shape.is_built(scene):
        return "A String result needs this copy. Callers that only write it out can pass in an Appendable."
    return ""


def for_copy(scene: Scene) -> str:
    if _RENEWS_ITSELF.search(scene.code.lines):
        return (
            "The copy takes the original's place, so that others who hold that see no change. It is needed "
            "while there may be such holders, but several changes in a row can share one copy."
        )
    is_range = "copyOf" in scene.code.expression and shape.is_array(scene)
    original = "the original, with an offset and a length" if is_range else "the original"
    return f"It is a copy, which is needed if it or the original may change. If neither does, use {original}."


def _by_store(store: Store) -> str:
    match store:
        case Store.PUBLISHED:
            return (
                "Other threads may read it there, so each update needs a new one. "
                "Only fewer updates, each with more changes, save it."
            )
        case Store.STACKED:
            return (
                "Each level of the stack needs one. If nothing refers to those that are popped, "
                "leave them in an array, and fill them again at the next push."
            )
        case Store.LAZY:
            return "It is made only on demand, so it is needed, unless it or its owner can be kept longer."
        case Store.CHAINED:
            return (
                "Each holds the one before, as in a linked list. That is needed if chains are shared "
                "or kept. If one is only walked and dropped, arrays can hold its values as a stack."
            )
    return ""


def _for_array(scene: Scene, fate: Fate) -> str:
    if fate.holder:
        return f"It has the data of that {fate.holder}, and is needed for as long as that is."
    if fate.store is Store.FIELD:
        return (
            "If it replaces an array that is long enough, and that nothing else holds, work in that one or "
            "swap between two. Otherwise it is needed."
        )
    if fate.end is End.RESULT:
        return "It is needed if the callers keep it. Those that only read it can pass in an array to fill."
    return _as_element(scene, fate)


def _for_object(scene: Scene, fate: Fate) -> str:
    made = shape.made_type(scene)
    if shape.starts_alike(scene) and not scene.inside and (fate.holder or fate.store is Store.ELEMENT):
        return "All start alike, so each is needed only if it is changed later, or told from the others."
    if shape.is_node(scene):
        return (
            "A linked structure needs a node for each element. Only one that is built on arrays needs none."
        )
    if fate.holder and shape.is_few_values(scene):
        return (
            "If it never changes and has few holders, those can have its few values as fields, and make "
            f"{wording.an_instance(made)} only when asked for one. Otherwise it is needed."
        )
    if fate.holder:
        return f"It is needed for as long as that {fate.holder} is, unless nothing reads it there."
    if fate.store is Store.FIELD:
        return (
            "If it replaces one that nothing else holds, in any thread, and its class can be mutable, "
            "update that one in place. Otherwise it is needed."
        )
    if fate.end is End.RESULT:
        return "It is needed, unless the callers read only a value or two, which a method could return alone."
    return _as_element(scene, fate)


def _as_element(scene: Scene, fate: Fate) -> str:
    if fate.store is not Store.ELEMENT:
        return ""
    where = f"`{fate.names[0]}`" if fate.names else "that collection"
    if shape.is_array(scene):
        return "If the rows never change their length, one flat array with offsets can hold them all."
    if inner := shape.wrapped(scene):
        return (
            f"It is needed if it adds a type or a state to `{inner}` that the code relies on. "
            f"If not, let {where} hold `{inner}` itself."
        )
    if shape.is_few_values(scene):
        return (
            "It is needed if other objects refer to it, or callers get it. "
            f"If only {where} does, an array for each of its few fields needs no objects."
        )
    return f"Each has values of its own, so it is needed for as long as {where} must have them all."
