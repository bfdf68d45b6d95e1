from irlsp.findings import wording
from irlsp.findings.rule import Explanation, Scene, WorkRule
from irlsp.ir.sites import Kind


def _explain(scene: Scene) -> Explanation:
    # Copies of one loop (pre, main and post loop) don't add up: the one that runs most counts.
    site = scene.work.sites[0]
    often = (
        f", and runs {wording.how_often(site.frequency, scene.unit)} (estimated)" if site.frequency else ""
    )
    return Explanation(
        what=f"spills: the loop makes {wording.counted(site.count, 'move')} to or from the stack{often}",
        why="More values are live in the loop than there are registers, or they are live across a call.",
        advice="Split the loop so that each part works on fewer variables, or move calls out of it.",
    )


RULE = WorkRule(
    name="spill",
    severity="information",
    meaning="C2 moves values to or from the stack in a hot loop.",
    noun=("spilling loop", "spilling loops"),
    costs={Kind.SPILL: 0.5},
    explain=_explain,
)
