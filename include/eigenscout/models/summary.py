"""What the manifest says of a model. Importing it is cheap."""

from datetime import date

from msgspec import Struct


class ModelSummary(Struct, frozen=True):
    players: int
    fitted: int
    k: int
    explained: float  # the share of the variance in the first k components
    threshold: float
    standardize: bool
    frozen_on: date | None = None  # None unless it is in effect
    sample_unit: str = ""
    scope: str = ""
    last_match_day: date | None = None  # of the model's own matches, which may be earlier than the release's
