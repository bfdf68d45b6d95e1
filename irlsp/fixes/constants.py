"""Which expressions are constants."""

from tree_sitter import Node

from irlsp.fixes.names import Unit, dotted
from irlsp.sources.java.syntax import modifier, name_of, part
from irlsp.sources.tree import parts, source

FIELDS = ("field_declaration", "constant_declaration")

_OPERATORS = ("binary_expression", "unary_expression", "parenthesized_expression")
_JDK_CONSTANTS = (
    "java.util.regex.Pattern",
    "java.util.Locale",
    "java.math.RoundingMode",
    "java.math.MathContext",
    "java.time.Month",
)


def constants_in(node: Node, unit: Unit) -> list[Node] | None:
    """The declarations that a constant expression names. None for any other expression."""
    if node.type.endswith("literal") or node.type in ("true", "false"):
        return None if node.type in ("class_literal", "null_literal") else []
    if node.type in (*_OPERATORS, "argument_list"):
        found = [constants_in(each, unit) for each in parts(node)]
        return None if None in found else [each for some in found for each in some or ()]
    if node.type == "field_access":
        holder, name = dotted(part(node, "object")), source(part(node, "field"))
        if any(unit.means(holder, each, node) for each in _JDK_CONSTANTS):
            return []
        owner = unit.declared(holder, node)
        fields = owner.members if owner else []
        declared = (each for field in fields for each in field.children_by_field_name("declarator"))
        named = next((each for each in declared if name_of(each) == name), None)
        if not (owner and named and _is_constant(named, owner.unit)):
            return None
        # A qualified name may come before its declaration, but its class has to be in scope.
        first = unit.declared(holder.partition(".")[0], node)
        return [first.node] if first and first.unit is unit else []
    declaration = unit.variable(node) if node.type == "identifier" else None
    return [declaration] if declaration and _is_constant(declaration, unit) else None


def _is_constant(declarator: Node, unit: Unit) -> bool:
    """One that the compiler copies to its uses, so that it has its value before any class is initialized."""
    field, value = declarator.parent, declarator.child_by_field_name("value")
    if not (field and value and is_static(field)):
        return False
    is_final = field.type == "constant_declaration" or modifier(field, "final")
    has_plain_type = source(part(field, "type")) in ("String", "int", "long", "char", "double")
    return bool(is_final) and has_plain_type and constants_in(value, unit) is not None


def is_static(member: Node) -> bool:
    return member.type in ("constant_declaration", "static_initializer") or bool(modifier(member, "static"))
