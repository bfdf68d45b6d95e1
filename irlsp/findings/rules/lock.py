from irlsp.findings import wording
from irlsp.findings.rule import Explanation, Reader, Scene, WorkRule
from irlsp.ir.sites import Kind

_ADVICE = {
    Reader.JAVA: "If only one thread uses the object, use an unsynchronized class. "
    "Otherwise lock once around the loop.",
    Reader.GUEST: "The runtime locks for this operation: do it less often, or on data that is not shared.",
    Reader.IMPLEMENTER: "Skip the lock under a single-threaded Assumption, or move it to the slow path.",
}


def _explain(scene: Scene) -> Explanation:
    return Explanation(
        what=f"locks {wording.an_instance(scene.work.subject)}{scene.amount()}",
        why="The compiler can't prove that no other thread sees the object.",
        advice=_ADVICE[scene.reader],
    )


RULE = WorkRule(
    name="lock",
    severity="information",
    meaning="A monitor survived.",
    noun=("lock", "locks"),
    costs={Kind.LOCK: 20},
    explain=_explain,
)
