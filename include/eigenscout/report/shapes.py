"""What a report shows. The page's scripts and the charts read these same fields, as JSON. NaN becomes null.

The players of all models are numbered in one run, in order. A "number" below is a place in that run.
"""

# msgspec copies an empty default for each instance.
# ruff: noqa: RUF012

from datetime import date

from msgspec import Struct, field

from eigenscout.models.summary import ModelSummary
from eigenscout.scouting.model import Component
from eigenscout.scouting.names import NameKeys
from eigenscout.scouting.players import Player
from eigenscout.scouting.rank import Measure


class Axis(Struct, frozen=True):
    name: str
    low: str
    high: str
    ratio: float  # NaN for the stand-in that spreads out the dots of a model with one component
    spread: float  # the standard deviation of the fitted players' scores
    decimals: int


class FeatureView(Struct, frozen=True):
    title: str
    unit: str
    description: str
    decimals: int
    mean: float
    slopes: list[float]  # what one unit above the mean adds to PC1 and to PC2
    correlations: list[float]  # by axis


class Role(Struct, frozen=True):
    name: str
    colour: str


class Dot(Player, frozen=True, kw_only=True, omit_defaults=True):
    """A player as the page shows one. Lists of figures go by feature."""

    # The scripts know the sample by these names, whatever its published columns are called.
    sample: int | None = field(default=None, name="sample")
    sample_elsewhere: int | None = field(default=None, name="sample_elsewhere")
    colour: str
    keys: NameKeys
    facts: str  # role, team and sample
    profile: str = ""
    impact_words: str = ""
    summary: list[str]
    is_main: bool = True  # of the player's rows, the one that a search opens
    disciplines: list[str] = []  # the other models on which an all-rounder is matched
    reach: float  # the distance from the average player, over every feature
    t2: float
    residual: float
    scores: list[float]  # by axis, and on to k
    margins: list[float] = []  # of the 90% intervals of those that are retained
    raw: list[float]
    raw_elsewhere: list[float] = []
    value: list[float] = []  # empty where it is the same as `raw`
    value_se: list[float] = []
    above_par: list[float] = []
    samples: list[float] = []
    bases: list[int] = []  # positions in scouting.explain.BASES
    percentiles: dict[str, list[float]]  # among the fitted players, for `raw`, `raw_elsewhere` and `value`
    neighbours: list[tuple[int, float]] = []  # positions in the model, and distances, where `scores` stops short of k
    path: list[list[float]] = []  # PC1 and PC2 on each of the model's `days`
    listed: tuple[str, ...] | None = None  # the player's cells in the shortlist
    price: str = ""
    price_amount: float | None = None


class Move(Struct, frozen=True):
    player: int  # a position among the model's players
    words: str


class RankingView(Struct, frozen=True):
    measure: Measure  # whose `feature` is a position among the page's features
    order: list[int]  # positions among the model's players, best first


class ModelView(Struct, frozen=True):
    name: str
    title: str  # for its tab
    heading: str
    last_match_day: date
    summary: ModelSummary
    axes: list[Axis]
    components: list[Component]
    statistics: list[FeatureView]
    roles: list[Role]
    players: list[Dot]
    rankings: list[RankingView]
    likeness_line: float
    columns: list[tuple[str, str, int | None]]  # of the CSV: the header, a field of Dot, and a position in that
    days: list[date]
    moves: list[Move]
    left_out: list[str]  # what the page has no room for

    @property
    def simulated(self) -> bool:
        return "simulated" in self.summary.scope.lower()


class Option(Struct, frozen=True):
    label: str
    words: str = ""
    passing: bytes | None = None  # a bit for each player's number, or None if all pass


class Control(Struct, frozen=True):
    """A filter. Its first option is to leave it off."""

    name: str
    label: str
    options: list[Option]
    chosen: int
    is_tick_box: bool


class DepthView(Struct, frozen=True):
    """A scouting.squad.Depth, with players by their numbers."""

    model: str
    role: str
    hole: str | None
    verdict: str
    established: list[int]
    others: list[int]
    candidates: list[int]
