"""Which expressions are constants, and which classes can be initialized without running other code."""

from tree_sitter import Node

from irlsp.fixes.names import Declared, Unit, dotted, supertypes
from irlsp.sources.java.syntax import TYPES, descendants, enclosing, members, modifier, name_of, part
from irlsp.sources.tree import parts, source

FIELDS = ("field_declaration", "constant_declaration")

_OPERATORS = ("binary_expression", "unary_expression", "parenthesized_expression")
_RUN_BY_ENUMS = (*FIELDS, "enum_constant", "constructor_declaration", "block", "static_initializer")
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
        fields = members(part(owner.node, "body")) if owner else []
        declared = (each for field in fields for each in field.children_by_field_name("declarator"))
        named = next((each for each in declared if name_of(each) == name), None)
        return [] if owner and named and _is_constant(named, owner.unit) else None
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


def is_quiet(member: Node, unit: Unit) -> bool:
    """Whether this code surely calls none of the program's methods, and initializes none of its classes."""
    for node in descendants(member, "method_invocation", "object_creation_expression", "field_access"):
        target = node.child_by_field_name("object") or node.child_by_field_name("type")
        if node.type == "field_access" and source(target) == "this":
            continue
        if name_of(node) == "values" and _names_quiet_enum(target, member, unit):
            continue
        is_jdks = any(unit.means(dotted(target), each, node) for each in _JDK_CONSTANTS)
        if not is_jdks and constants_in(node, unit) is None:
            return False
    # A simple name may be a static field of an outer class, or an imported one.
    for name in descendants(member, "identifier"):
        if _is_read(name) and not _is_own(name, member, unit) and constants_in(name, unit) is None:
            return False
    return True


def starts_quietly(type_: Declared) -> bool:
    """Whether initializing it runs none of the program's other code, which might come back to a new field."""
    unit, node = type_
    inside = members(part(node, "body"))
    if node.type == "enum_declaration":  # it makes its instances
        running = [each for each in inside if each.type in _RUN_BY_ENUMS]
    else:
        running = [
            each for each in inside if each.type in (*FIELDS, "static_initializer") and is_static(each)
        ]
    return all(is_quiet(each, unit) for each in running) and parents_start_quietly(type_)


def parents_start_quietly(type_: Declared) -> bool:
    """Those without a source are libraries', which know nothing of the program."""
    unit, node = type_
    return all(
        map(starts_quietly, filter(None, (unit.declared(dotted(each), node) for each in supertypes(node))))
    )


def _names_quiet_enum(name: Node | None, member: Node, unit: Unit) -> bool:
    own = enclosing(member, *TYPES)
    named = unit.declared(dotted(name), name) if name else own and Declared(unit, own)
    if not named or named.node.type != "enum_declaration":
        return False
    return named.node == own or starts_quietly(named)


def _is_read(name: Node) -> bool:
    parent = name.parent
    if parent is None or parent.type in ("field_access", "scoped_identifier", "element_value_pair"):
        return False
    return name != parent.child_by_field_name("name") and name != parent.child_by_field_name("object")


def _is_own(name: Node, member: Node, unit: Unit) -> bool:
    declaration, body = unit.variable(name), member.parent
    return bool(declaration and body and declaration.start_byte in range(*body.byte_range))
