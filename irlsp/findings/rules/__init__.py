"""One rule a file. A module here that defines `RULE` needs no other registration."""

from importlib import import_module
from pkgutil import iter_modules

from irlsp.findings.rule import FunctionRule, Rule, WorkRule
from irlsp.ir.sites import Kind

_FOUND: list[Rule] = [import_module(f"{__name__}.{module.name}").RULE for module in iter_modules(__path__)]

RULES: dict[str, Rule] = {rule.name: rule for rule in _FOUND}
RULE_OF_KIND: dict[Kind, WorkRule] = {
    kind: rule for rule in _FOUND if isinstance(rule, WorkRule) for kind in rule.costs
}
FUNCTION_RULES: list[FunctionRule] = [rule for rule in _FOUND if isinstance(rule, FunctionRule)]
