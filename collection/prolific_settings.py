"""The `[prolific]` table of study.toml."""

from pydantic import Field

from useevents.collection.sections import Section


class ProlificSettings(Section):
    """Recruiting on Prolific. Nothing is published until you say so."""

    items_per_sitting: int = Field(5, ge=1, le=100, description="Items in one Prolific submission.")
