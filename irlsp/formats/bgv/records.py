"""The plain values that a BGV file's pool holds, beside strings and methods."""

from msgspec import Struct

from irlsp.ir.frames import simple_name


class Field(Struct, frozen=True, gc=False):
    holder: str
    name: str
    type: str

    def __str__(self) -> str:
        return f"{self.holder}.{self.name}"

    @property
    def short_name(self) -> str:
        return f"{simple_name(self.holder)}.{self.name}"


class NodeReference(Struct, frozen=True, gc=False):
    id: int

    def __str__(self) -> str:
        return f"#{self.id}"


class Port(Struct, frozen=True, gc=False):
    name: str
    type: str | None
    """An input's kind, such as `Value` or `State`. Successors and the inputs of trees have none."""


class NodeClass(Struct, frozen=True, gc=False, eq=False):
    name: str
    """Without the package, which differs from release to release."""
    full_name: str
    template: str
    inputs: tuple[Port, ...]
    successors: tuple[Port, ...]
    lists: bytes
    """For each input and then each successor, whether it is a list."""
    slots: dict[str, int]
    """Each port's place in `lists`."""

    def __str__(self) -> str:
        return self.full_name
