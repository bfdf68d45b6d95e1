"""The order in which findings matter."""

from irlsp.findings.model import SEVERITIES, Finding


def rank(finding: Finding) -> tuple[bool, bool, int, bool, float, str, int, str]:
    """Sorts the worst first: the user's own code before all else, then by severity and cost."""
    place = finding.place
    return (
        place.library,
        place.file is None,
        SEVERITIES.index(finding.severity),
        finding.mirror,
        -finding.cost,
        place.name,
        place.line or 0,
        finding.function,
    )
