"""What a study asks and by which rules. Launching freezes it, with every default filled in."""

from typing import Annotated

from pydantic import AfterValidator, Field

from tropelab.survey.schema import Schema, Text
from tropelab.survey.wording import Wording

SCALE = range(101)
MAX_SLIDERS = 100


def _ordered(bounds: tuple[int, int]) -> tuple[int, int]:
    if not SCALE[0] <= bounds[0] <= bounds[1] <= SCALE[-1]:
        raise ValueError("an accepted range is [lowest, highest], within 0 to 100")
    return bounds


class Check(Schema):
    """An item whose candidates must each be rated within a range."""

    item: Text
    accept: dict[Text, Annotated[tuple[int, int], AfterValidator(_ordered)]] = Field(
        min_length=1, max_length=MAX_SLIDERS
    )

    @property
    def candidates(self) -> list[str]:
        """In an order that survives storage: PostgreSQL rearranges a JSON object's keys."""
        return sorted(self.accept)

    def passed_by(self, ratings: dict[str, int]) -> bool:
        return all(low <= ratings[text] <= high for text, (low, high) in self.accept.items())


FIERY_TEMPER = Check(item="fiery temper", accept={"intense": (51, 100), "warm": (0, 49)})


class Design(Schema):
    title: Text = Field(max_length=200)
    consent: Text
    candidates_per_system: int = Field(2, ge=1, le=20)
    items_per_participant: int = Field(12, ge=1, le=500)
    reference: Text | None = None
    hold_minutes: int = Field(60, ge=1, le=60 * 24 * 30)
    checks: list[Check] = Field([FIERY_TEMPER], max_length=20)
    wording: Wording = Wording()
