"""One rule a file. A module here that defines `RULE` needs no other registration."""

from importlib import import_module
from pkgutil import iter_modules

from irlsp.findings.rule import Rule

_FOUND: list[Rule] = [import_module(f"{__name__}.{module.name}").RULE for module in iter_modules(__path__)]

RULES: dict[str, Rule] = {rule.name: rule for rule in _FOUND}
