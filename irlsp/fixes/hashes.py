"""`Objects.hash`, written out so that it gives the same number."""

from tree_sitter import Node

from irlsp.fixes.names import Unit, around, dotted
from irlsp.fixes.rewrite import Fix, Rewrite, has_comment
from irlsp.ir.layout import BOXED
from irlsp.sources.java.syntax import descendants, name_of, part
from irlsp.sources.java.types import PRIMITIVE_OF, is_primitive
from irlsp.sources.tree import parts, source

_OBJECTS = "java.util.Objects"
_BOX_OF = {primitive: box for box, primitive in BOXED.items()}
_EFFECTS = ("method_invocation", "object_creation_expression", "assignment_expression", "update_expression")
_NEEDS_NO_PARENTHESES = (
    "return_statement",
    "variable_declarator",
    "argument_list",
    "parenthesized_expression",
)


def write_out(rewrite: Rewrite) -> Fix | None:
    unit, inner = rewrite.unit, rewrite.expression()
    # A box's finding is on its argument.
    near = rewrite.calls("hash") or [each for each in around(inner) if name_of(each) == "hash"][:1]
    if len(near) != 1 or not unit.means(dotted(part(call := near[0], "object")), _OBJECTS, call):
        return None
    values, use = parts(part(call, "arguments")), call.parent or call
    # `Objects.hashCode` is right for any type, but `Long.hashCode` only for one.
    types = [unit.type_of(each) for each in values]
    if (
        has_comment(call)
        or use.type == "expression_statement"
        or not _can_be_hashed_in_turn(values, types, unit)
    ):
        return None
    holders = [
        rewrite.class_name(_BOX_OF[type_], call) if type_ in _BOX_OF else dotted(part(call, "object"))
        for type_ in types
    ]
    terms = [f"{holder}.hashCode({source(each)})" for holder, each in zip(holders, values, strict=True)]
    is_in_block = use.type == "return_statement" and use.parent is not None and use.parent.type == "block"
    if len(terms) > 2 and is_in_block and rewrite.starts_line(use) and not has_comment(use):
        name = next((each for each in ("hash", "result") if _is_free(each, call, unit)), "")
        name = name or rewrite.new_name("hash")
        steps = [
            f"int {name} = 31 + {terms[0]};",
            *(f"{name} = 31 * {name} + {each};" for each in terms[1:-1]),
        ]
        rewrite.replace(use, f"\n{rewrite.indent(use)}".join([*steps, f"return 31 * {name} + {terms[-1]};"]))
    else:
        total = f"31 + {terms[0]}"
        for term in terms[1:]:
            total = f"31 * ({total}) + {term}"
        rewrite.replace(call, total if use.type in _NEEDS_NO_PARENTHESES else f"({total})")
    if all(type_ in _BOX_OF for type_ in types):
        rewrite.drop_import(_OBJECTS)
    return rewrite.fix("Write out Objects.hash")


def _can_be_hashed_in_turn(values: list[Node], types: list[str], unit: Unit) -> bool:
    """`Objects.hash` has all its values before it hashes the first."""
    is_fixed = [is_primitive(each) or each in ("String", *PRIMITIVE_OF) for each in types]
    if len(values) < 2:  # a single array would be the values themselves
        return is_fixed == [True]
    return all(
        all(is_fixed[:index]) or all(_is_getter(each, unit) for each in descendants(value, *_EFFECTS))
        for index, value in enumerate(values)
    )


def _is_getter(call: Node, unit: Unit) -> bool:
    """A call of this class's method that only returns a field."""
    method = unit.own_method(call)
    if method is None:
        return False
    body = part(method, "body")
    return [each.type for each in parts(body)] == ["return_statement"] and not descendants(body, *_EFFECTS)


def _is_free(name: str, call: Node, unit: Unit) -> bool:
    is_in_values = name in map(source, descendants(part(call, "arguments"), "identifier"))
    return not is_in_values and unit.types(call).declaration(call, name) is None
