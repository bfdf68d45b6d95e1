"""Compares the activations that two nodes' positions give."""

from irlsp.compilers.graal.chains import Activation


def handler_name(activation: Activation) -> str:
    return activation.handler.method.name if activation.handler else ""


def have_one_origin(one: Activation, other: Activation) -> bool:
    """Whether two nodes are of one expression. Where either has no section, of one kind of instruction."""
    if one.handler is None or other.handler is None or one.origin == other.origin:
        return one.origin == other.origin
    alike = (one.function, one.handler.method) == (other.function, other.handler.method)
    return alike and one.function in (one.expression, other.expression)


def may_be_one(one: Activation, other: Activation) -> bool:
    """Whether they are of one function, which the same calls led to."""
    if (one.function, one.depth) != (other.function, other.depth):
        return False
    if one.caller is None or other.caller is None:
        return True
    return have_one_origin(one.caller, other.caller) and may_be_one(one.caller, other.caller)
