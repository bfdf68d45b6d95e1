"""What may run while a class is initialized, and so come back to a new field before that is set."""

from tree_sitter import Node

from irlsp.fixes.constants import FIELDS, constants_in, is_static
from irlsp.fixes.names import Declared, Unit, dotted
from irlsp.sources.java.syntax import TYPES, descendants, enclosing, name_of, part
from irlsp.sources.java.types import is_primitive
from irlsp.sources.tree import parts, source

_RUNS_NOTHING = ("null_literal", "class_literal", "dimensions", "formal_parameters", "method_declaration")
_RUNS_ITS_PARTS = (
    *FIELDS,
    "argument_list",
    "array_creation_expression",
    "array_initializer",
    "assignment_expression",
    "binary_expression",
    "block",
    "cast_expression",
    "class_body",
    "constructor_body",
    "constructor_declaration",
    "dimensions_expr",
    "enum_constant",
    "explicit_constructor_invocation",
    "expression_statement",
    "local_variable_declaration",
    "parenthesized_expression",
    "static_initializer",
    "ternary_expression",
    "unary_expression",
    "variable_declarator",
)
_MAKES_CONSTANTS = ("enum_constant", "constructor_declaration", "block")
_OF_EVERY_ENUM = ("name", "ordinal", "toString", "valueOf", "values")
_OF_JAVA_LANG = (
    "Character Double IllegalArgumentException IllegalStateException Integer Long Math Object String var"
)
_OF_JAVA_UTIL = "ArrayList Arrays Collections EnumMap EnumSet HashMap HashSet List Locale Map Optional Set"


def is_quiet(code: Node, unit: Unit) -> bool:
    """Whether it surely calls none of the program's methods, and initializes none of its classes."""
    if code.type in _RUNS_NOTHING or constants_in(code, unit) is not None:
        return True
    receiver = code.child_by_field_name("object")
    match code.type:
        case "identifier":  # It may be a static field of an outer class, or an imported one.
            declaration, type_ = unit.variable(code), enclosing(code, *TYPES)
            return declaration is not None and enclosing(declaration, *TYPES) == type_
        case "field_access":
            return source(receiver) == "this"
        case "method_invocation" if name_of(code) == "values":
            field = enclosing(code, *FIELDS)  # An enum's own constructor would be too early for a cycle.
            return field is not None and is_static(field) and _names_quiet_enum(receiver, code, unit)
        case "method_invocation":
            is_pattern = unit.means(dotted(receiver), "java.util.regex.Pattern", code)
            return is_pattern and constants_in(part(code, "arguments"), unit) is not None
    if source(code.child_by_field_name("operator")) in ("+", "+="):  # It calls an object's `toString`.
        types = map(unit.type_of, parts(code))
        if not all(is_primitive(each) or each == "String" for each in types):
            return False
    names = [code.child_by_field_name(each) for each in ("name", "type", "constructor")]
    return code.type in _RUNS_ITS_PARTS and all(
        is_quiet(each, unit) for each in parts(code) if each not in names and each.type != "modifiers"
    )


def is_quiet_before_fields(type_: Declared) -> bool:
    """Of all that runs before its first static field is set: its supertypes, and an enum's constructors."""
    unit, node = type_
    above = unit.ancestors(node)
    making = [
        each
        for each in (type_.members if node.type == "enum_declaration" else [])
        if each.type in _MAKES_CONSTANTS or (each.type in FIELDS and not is_static(each))
    ]
    return (
        above.are_known
        and all(map(has_quiet_statics, above.sources))
        and all(is_quiet(each, unit) for each in making)
    )


def has_quiet_statics(type_: Declared) -> bool:
    running = (each for each in type_.members if each.type in (*FIELDS, "static_initializer"))
    return all(is_quiet(each, type_.unit) for each in running if is_static(each))


def starts_quietly(type_: Declared) -> bool:
    return is_quiet_before_fields(type_) and has_quiet_statics(type_)


def keeps_to_itself(enum: Declared) -> bool:
    """Whether it names nothing but its own members and the JDK's, so that it can reach no other code."""
    unit, node = enum
    own = {name_of(node), *map(name_of, enum.members), *_OF_EVERY_ENUM}
    for name in descendants(node, "identifier", "type_identifier"):
        word, parent = source(name), name.parent or name
        is_member = name in (part(parent, "name"), part(parent, "field")) and (
            parent.type != "method_invocation" or parent.child_by_field_name("object") is not None
        )
        is_method = parent.type == "method_reference" and name != parts(parent)[0]
        if is_member or is_method or word in own or _is_jdks(word, name, unit):
            continue
        variable = unit.variable(name)
        if variable is None or variable.start_byte not in range(*node.byte_range):
            return False
    return True


def _is_jdks(word: str, at: Node, unit: Unit) -> bool:
    meant = [each for each in unit.imports if each.startswith("java.") and each.endswith(f".{word}")]
    for package, names in ("java.lang", _OF_JAVA_LANG), ("java.util", _OF_JAVA_UTIL):
        meant += [f"{package}.{word}"] * (word in names.split())
    return any(unit.means(word, each, at) for each in meant)


def _names_quiet_enum(name: Node | None, call: Node, unit: Unit) -> bool:
    own = enclosing(call, *TYPES)
    named = unit.declared(dotted(name), name) if name else own and Declared(unit, own)
    if not named or named.node.type != "enum_declaration" or parts(part(call, "arguments")):
        return False
    return named.node == own or starts_quietly(named)
