"""Objects that can't change, made from constants."""

import re

from tree_sitter import Node

from irlsp.fixes.constants import constants_in
from irlsp.fixes.fields import StaticFields, is_failure_caught, may_be_statement, name_for
from irlsp.fixes.names import dotted
from irlsp.fixes.rewrite import Fix, Rewrite, has_comment
from irlsp.sources.java.syntax import child_of_type, name_of, part
from irlsp.sources.java.types import Types
from irlsp.sources.java.uses import Way, uses
from irlsp.sources.tree import parts, source

_VALUES = (
    "java.math.BigDecimal",
    "java.math.BigInteger",
    "java.math.MathContext",
    "java.net.URI",
    "java.time.Duration",
    "java.time.LocalDate",
    "java.time.LocalDateTime",
    "java.time.LocalTime",
    "java.time.ZoneId",
    "java.util.Locale",
    "java.util.UUID",
)
_FACTORY = re.compile(r"|valueOf|of\w*|parse|fromString|create")
"""A constructor has no name."""
_ONLY_DIGITS = re.compile(r'"(?!.*MMM)(?:[yuMdHhmsSn\W]|\'T\')+"')
"""A date pattern that reads the same in every locale."""


def keep_value(rewrite: Rewrite) -> Fix | None:
    made = rewrite.expression()
    return _keep(rewrite, made, _VALUES, "value") if _FACTORY.fullmatch(name_of(made)) else None


def keep_formatter(rewrite: Rewrite) -> Fix | None:
    """Without a locale, a formatter takes the default one of the time at which it is made."""
    for call in rewrite.calls("ofPattern")[:1]:
        arguments = parts(part(call, "arguments"))
        if len(arguments) == 2 or (arguments and _ONLY_DIGITS.fullmatch(source(arguments[0]))):
            return _keep(rewrite, call, ("java.time.format.DateTimeFormatter",), "format")
    return None


def _keep(rewrite: Rewrite, made: Node, classes: tuple[str, ...], noun: str) -> Fix | None:
    unit, fields = rewrite.unit, StaticFields.around(rewrite, made)
    type_ = dotted(made.child_by_field_name("object") or made.child_by_field_name("type"))
    if not fields or not any(unit.means(type_, each, made) for each in classes):
        return None
    needs = constants_in(part(made, "arguments"), unit)
    if needs is None or not fields.can_see(needs) or child_of_type(made, "class_body") or has_comment(made):
        return None
    if is_failure_caught(made) or may_be_statement(made) or _identity_counts(made, unit.types(made)):
        return None
    rewrite.replace(made, fields.add(type_, name_for(made, noun), source(made), needs))
    return rewrite.fix(f"Keep the {type_.rpartition('.')[2]} in a static field")


def _identity_counts(made: Node, types: Types) -> bool:
    """Whether its method could tell one shared object from many equal ones."""
    holders = [made]
    for node in holders:
        parent = node.parent or node
        is_compared = source(parent.child_by_field_name("operator")) in ("==", "!=")
        if parent.type == "synchronized_statement" or (
            is_compared and "null" not in map(source, parts(parent))
        ):
            return True
        for use in uses(node, types):
            if use.name == "identityHashCode":
                return True
            if use.way is Way.BECOMES and use.to not in holders:
                holders.append(use.to)
    return False
