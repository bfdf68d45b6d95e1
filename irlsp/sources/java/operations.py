"""One thing that Java source makes the bytecode do."""

from enum import IntEnum, auto

from msgspec import Struct
from tree_sitter import Node

from irlsp.sources.java.syntax import child_of_type, lines_of, part
from irlsp.sources.tree import first_line


class Act(IntEnum):
    """`Operation.name` is named after each. It is empty where the source doesn't tell."""

    NEW = auto()  # the class, or `ANONYMOUS`
    CONSTRUCT = auto()  # the same
    ARRAY = auto()  # the element type
    VARARGS = auto()  # the method, or the class that is constructed
    CALL = auto()  # the method
    BOX = auto()  # the primitive
    LAMBDA = auto()
    REFERENCE = auto()  # the method, or the class for `::new`: what its hidden class does
    CONCAT = auto()
    SWITCH = auto()
    LOCK = auto()


ANONYMOUS = "<anonymous>"


INFERRED = frozenset({Act.VARARGS, Act.BOX, Act.LAMBDA, Act.CONCAT})
"""It takes the types of expressions to tell whether these are there."""


class Operation(Struct, frozen=True):
    act: Act
    name: str
    node: Node
    lines: range
    """Those that a compiler may give its instruction."""
    likely: bool = True
    """False for what is there only with types or captures that the file doesn't show."""
    subject: Node | None = None
    """The expression that is called or boxed."""
    last: Node | None = None
    """Where the underline ends, if it is not the usual part of `node`."""

    @property
    def shown(self) -> tuple[Node, Node]:
        """The first and last node to underline."""
        return (self.node, self.last) if self.last else _shown_part(self.node)


def _shown_part(node: Node) -> tuple[Node, Node]:
    """Leaves out the calls that a chain made before, and bodies that run over several lines."""
    first = last = node
    arguments = node.child_by_field_name("arguments")
    receiver = node.child_by_field_name("object") if arguments else None
    name = node.child_by_field_name("name") or node.child_by_field_name("type")
    if receiver and name and (receiver.type == "method_invocation" or first_line(name) > first_line(node)):
        first = name
    if arguments and child_of_type(node, "class_body"):
        last = arguments
    if arguments and name and len(lines_of(arguments)) > 1 and b"{\n" in (arguments.text or b""):
        last = name
    if len(lines_of(node)) > 1 and part(node, "body").type in ("block", "switch_block"):
        last = part(node, "body").prev_sibling or node
    return first, last
