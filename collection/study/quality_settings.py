"""The `[quality]` table of study.toml."""

from pydantic import Field

from useevents.collection.study.sections import Section


class QualitySettings(Section):
    """Checks on submitted work. They only order the review queue and hold back automatic approval."""

    flags: bool = Field(True, description="Flag copied, pasted, hurried and off-topic work.")
    fastest_narration_seconds: float = Field(20, ge=0, description="A quicker narration is flagged.")
    fastest_grounding_seconds: float = Field(
        15, ge=0, description="A quicker grounding is flagged; the short form is allowed a third of this."
    )
    planted_share: float = Field(
        0.05,
        ge=0,
        le=0.5,
        description="Share of groundings that are a known answer with one planted error. They are paid, and "
        "come more often until a worker has shown that they check. 0 turns them off.",
    )
    audit_share: float = Field(
        0.05, ge=0, le=1, description="Share of allowlisted work held for your review."
    )
    double_share: float = Field(
        0, ge=0, le=1, description="Share of events grounded twice, to measure agreement."
    )
