"""`--function` means the user's own function, rather than a library's namesake."""

from collections.abc import Callable, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")


def own_first(
    items: Sequence[_Item], own: Sequence[_Item], name_of: Callable[[_Item], str], name: str | None
) -> Sequence[_Item]:
    """Those to choose from: `own`, unless only others have the name."""

    def has_it(pool: Sequence[_Item]) -> bool:
        return any((name or "").casefold() in name_of(each).casefold() for each in pool)

    return items if not own or (has_it(items) and not has_it(own)) else own
