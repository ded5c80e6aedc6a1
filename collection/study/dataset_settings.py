"""The `[dataset]` table of study.toml."""

from pydantic import Field, field_validator

from useevents.collection.study.sections import Section

OWN_SECTIONS_FILE = "card.md"


class DatasetSettings(Section):
    """For the card of an export. Your own sections of the card go in card.md, beside this file."""

    name: str = Field("USEEVENTS", min_length=1, max_length=200, description="The dataset's name.")
    licence: str | None = Field(
        None, max_length=100, description="As the Hugging Face Hub names it.", examples=["cc-by-4.0"]
    )
    citation: str | None = Field(
        None, max_length=10_000, description="How to cite the dataset.", examples=["@misc{...}"]
    )

    @field_validator("licence")
    @classmethod
    def _as_the_hub_spells_it(cls, licence: str | None) -> str | None:
        return "-".join(licence.lower().split()) or None if licence else None
