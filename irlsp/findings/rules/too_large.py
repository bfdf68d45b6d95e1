from irlsp.findings.rule import Explanation, FunctionRule, Reader
from irlsp.runs.history import History


def _explain(history: History, reader: Reader) -> Explanation | None:
    size = history.size
    if history.compilations or size is None or size.limits.compiled is None:
        return None
    limit = size.limits.compiled
    return Explanation(
        what="is too large to be compiled, and always runs in the interpreter",
        why=f"It has {size.bytecode:,} bytes of bytecode, {size.bytecode - limit:,} over the {limit:,} "
        "that HotSpot compiles, however hot the method gets.",
        advice="Split it into smaller methods. If it is generated, and the generator can't split it, "
        "run with -XX:-DontCompileHugeMethods.",
    )


RULE = FunctionRule(
    name="too-large",
    severity="warning",
    meaning="A running method has over 8,000 bytes of bytecode, so it is never compiled.",
    noun=("too large to compile", "too large to compile"),
    explain=_explain,
)
