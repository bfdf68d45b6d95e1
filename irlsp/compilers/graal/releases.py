"""The names that differ between Graal's releases and builds. A new release is an edit to this file.

`tests/graal/test_releases.py` holds them, and those that all releases share, against the newest jars.
"""

import re
from typing import NamedTuple


class Nodes(NamedTuple):
    """Node classes, by what they do."""

    new_objects: tuple[str, ...] = ()
    new_arrays: tuple[str, ...] = ()
    boxes: tuple[str, ...] = ()
    guards: tuple[str, ...] = ()


NODES = {
    "all": Nodes(
        new_objects=("NewInstanceNode", "DynamicNewInstanceNode", "ObjectCloneNode"),
        new_arrays=("NewArrayNode", "DynamicNewArrayNode", "NewMultiArrayNode"),
        boxes=("BoxNode$AllocatingBoxNode",),
        guards=("FixedGuardNode", "GuardNode"),
    ),
    "before they had subclasses": Nodes(new_arrays=("CopyOfNode",), boxes=("BoxNode",)),
    "with an exception edge": Nodes(
        new_objects=("NewInstanceWithExceptionNode", "DynamicNewInstanceWithExceptionNode"),
        new_arrays=(
            "NewArrayWithExceptionNode",
            "DynamicNewArrayWithExceptionNode",
            "NewMultiArrayWithExceptionNode",
        ),
    ),
    "25.3": Nodes(
        new_arrays=(
            "CopyOfNode$CopyOf",
            "CopyOfNode$CopyOfRange",
            "UncheckedCopyOfNode",
            "MaterializeVectorNode",
        ),
        guards=("OptimisticFixedGuardNode", "OptimisticGuardNode"),
    ),
    "Native Image": Nodes(
        new_objects=(
            "SubstrateObjectCloneNode",
            "SubstrateObjectCloneWithExceptionNode",
            "SubstrateNewHybridInstanceNode",
            "SubstrateNewDynamicHubNode",
            "NewPodInstanceNode",
            "NewStoredContinuationNode",
        )
    ),
}

# In 21.2 all tiers' lowerings share a name, and the first is the high tier's.
JUDGED_GRAPH = re.compile(r"Before (sub)?phase (\S+\.)?(HighTier)?LoweringPhase\b")
TRUFFLE_GROUP = re.compile(r"Truffle(?:IR|AST)?(?:::|\.Tier(?P<tier>\d)\.)(?P<name>.*?)(?:\(\))?", re.DOTALL)
NO_FAILURES = ("CancellationBailoutException", "RetryableBailoutException")

AHEAD_OF_TIME = "SubstrateHostedCompilation"
"""How the id of one of Native Image's compilations starts."""
ANALYSED_GRAPH = re.compile(r"StructuredGraph:\d+\{(PointsTo)?AnalysisMethod<")
"""Native Image dumps each method once more, while it looks for the code that can be reached."""

INSTRUCTION_PREFIX = re.compile(r"^(c\.|sc\.|(bytecode|do|handle)(?=[A-Z]))")
"""Of an instruction or its handler. The Bytecode DSL's handlers are `doXxx` in 25.0, and then `handleXxx`."""

LOCAL_DATE = re.compile(r"\w{3} (\w{3}) (\d\d) (\d\d):(\d\d):(\d\d) (\S+) (\d{4})")
"""Up to 25.0: `Date.toString()`, which is in English in every locale."""
UTC_DATE = re.compile(r"(\d{4})\.(\d\d)\.(\d\d)\.(\d\d)\.(\d\d)\.(\d\d)\.(\d{3})")
"""From 25.3, and the same for all compilations of a VM."""

TRACE_LINE = re.compile(
    r"\[engine\] opt (?P<what>done|inval\.|failed|deopt) +(?P<id>(?:engine=\d+ +)?id=\d+) +(?P<name>.*?) *"
    r"\|(?:Tier \d|UTC |Timestamp |Invalidated +(?P<invalidated>true|false))"
)
TRACE_REASON = re.compile(r"\|Reason:? (.*?)(?:\|(?:UTC|Timestamp) |\Z)", re.DOTALL)
"""`opt deopt` has one from 25.3."""
TRACE_NO_REASONS = ("null", "unknown")
