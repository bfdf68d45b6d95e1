"""An enum's `values()`, where the array is only read."""

from tree_sitter import Node

from irlsp.fixes.fields import StaticFields
from irlsp.fixes.names import Declared, Unit, dotted, types_around
from irlsp.fixes.rewrite import Fix, Rewrite, has_comment
from irlsp.fixes.startup import has_quiet_statics, keeps_to_itself, starts_quietly
from irlsp.sources.java.syntax import descendants, enclosing, modifier, name_of, part
from irlsp.sources.tree import parts, source

_OF_THE_JDK = (
    "java.math.RoundingMode",
    "java.time.DayOfWeek",
    "java.time.Month",
    "java.time.temporal.ChronoField",
    "java.time.temporal.ChronoUnit",
    "java.util.concurrent.TimeUnit",
)


def keep_values(rewrite: Rewrite) -> Fix | None:
    unit = rewrite.unit
    calls = [each for each in rewrite.calls("values") if not parts(part(each, "arguments"))]
    if len(calls) != 1 or not _is_only_read(call := calls[0]) or has_comment(call):
        return None
    fields, written = StaticFields.around(rewrite, call), dotted(call.child_by_field_name("object"))
    enum = unit.declared(written, call) if written else _enum_around(call, unit)
    if fields is None or (written and unit.types(call).declaration(call, written.partition(".")[0])):
        return None
    if enum is None and not any(unit.means(written, each, call) for each in _OF_THE_JDK):
        return None
    type_ = written or (name_of(enum.node) if enum else "")
    # Any class can have a method of that name, and a local enum can't be named from the field.
    if enum and (enum.node.type != "enum_declaration" or unit.declared(type_, fields.first_member) != enum):
        return None
    is_own = enum is not None and enum.node == fields.host
    if enum and not is_own and _may_come_back(enum, call):
        return None
    field = fields.add(
        f"{type_}[]",
        "values" if is_own else f"{type_.rpartition('.')[2]}_values",
        "values()" if is_own else f"{type_}.values()",
        quiet=enum is None or is_own or starts_quietly(enum),
        may_share=lambda declarator: _is_private_and_only_read(declarator, unit),
    )
    rewrite.replace(call, field)
    return rewrite.fix("Keep values() in a static field")


def _may_come_back(enum: Declared, call: Node) -> bool:
    """Its static initializer can use `values()`, but would find a field that waits for the enum null."""
    return not has_quiet_statics(enum) and (enum.node in types_around(call) or not keeps_to_itself(enum))


def _enum_around(call: Node, unit: Unit) -> Declared | None:
    """None where a class in between has or may inherit a `values` of its own."""
    for type_ in types_around(call):
        if type_.type == "enum_declaration":
            return Declared(unit, type_)
        if any(unit.ancestors(type_)) or "values" in map(name_of, Declared(unit, type_).members):
            break
    return None


def _is_only_read(array: Node, *, may_be_named: bool = True) -> bool:
    use = array.parent or array
    match use.type:
        case "parenthesized_expression":
            return _is_only_read(use, may_be_named=may_be_named)
        case "enhanced_for_statement":
            return array == part(use, "value")
        case "field_access":
            return array == part(use, "object") and source(part(use, "field")) == "length"
        case "array_access":
            while use.parent and use.parent.type == "parenthesized_expression":
                use = use.parent
            return not use.parent or (use.parent.type, part(use.parent, "left")) != (
                "assignment_expression",
                use,
            )
        case "variable_declarator" if use.parent and use.parent.type == "local_variable_declaration":
            block = enclosing(use, "block", "constructor_body", "switch_block")
            return may_be_named and block is not None and _are_uses_reads(use, block, may_be_named=False)
    return False


def _are_uses_reads(declarator: Node, scope: Node, *, may_be_named: bool) -> bool:
    name = part(declarator, "name")
    uses = (
        each for each in descendants(scope, "identifier") if source(each) == source(name) and each != name
    )
    return all(_is_only_read(each, may_be_named=may_be_named) for each in uses if not _is_method_name(each))


def _is_method_name(name: Node) -> bool:
    return (
        name.parent is not None
        and name.parent.type == "method_invocation"
        and part(name.parent, "name") == name
    )


def _is_private_and_only_read(declarator: Node, unit: Unit) -> bool:
    is_private = declarator.parent is not None and modifier(declarator.parent, "private") is not None
    return is_private and _are_uses_reads(declarator, unit.tree.root, may_be_named=True)
