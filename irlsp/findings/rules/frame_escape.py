from irlsp.findings.escapes import how_it_escapes
from irlsp.findings.rule import Explanation, Reader, Scene, WorkRule
from irlsp.ir.sites import Kind

_GUEST_ADVICE = (
    "Closures that outlive the call, generators, and code that inspects local variables keep a frame alive: "
    "pass values as arguments instead, or move the hot loop to a function of its own."
)
_IMPLEMENTER_ADVICE = (
    "Don't store the frame or pass it across a @TruffleBoundary: pass the values that are needed, "
    "and materialize it only on a profiled branch."
)


def _explain(scene: Scene) -> Explanation:
    escape = how_it_escapes(scene)
    effect = "local variables live on the heap instead of in registers"
    return Explanation(
        what=f"materializes a frame{scene.amount()}",
        why=f"The frame {escape}, so its {effect}." if escape else f"The frame escapes, so its {effect}.",
        advice=_GUEST_ADVICE if scene.reader is Reader.GUEST else _IMPLEMENTER_ADVICE,
        link="escapes here",
    )


RULE = WorkRule(
    name="frame-escape",
    severity="warning",
    meaning="A Truffle frame is materialized.",
    noun=("escaping frame", "escaping frames"),
    costs={Kind.FRAME: 50},
    explain=_explain,
)
