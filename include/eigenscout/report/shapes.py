"""What a report shows. The page's scripts and the charts read these same fields, as JSON. NaN becomes null."""

from datetime import date

from msgspec import Struct

from eigenscout.models.summary import ModelSummary


class Axis(Struct, frozen=True):
    name: str
    low: str
    high: str
    ratio: float  # NaN for the stand-in that spreads out the dots of a model with one component
    spread: float  # the standard deviation of the fitted players' scores


class Component(Struct, frozen=True):
    component: int
    ratio: float
    cumulative: float
    retained: bool
    label: str
    drift: float | None
    near_tie: bool


class Statistic(Struct, frozen=True):
    title: str
    unit: str
    description: str
    decimals: int
    correlations: list[float]  # by axis


class Role(Struct, frozen=True):
    name: str
    colour: str


class Figures(Struct, frozen=True):
    figures: list[float]  # by statistic
    percentiles: list[float]  # among the fitted players


class Player(Struct, frozen=True):
    id: str
    name: str
    team: str | None
    role: str | None
    colour: str
    sample: int | None
    elsewhere: int | None  # the sample in other leagues that the estimates use as well
    fitted: bool
    established: bool
    league: str | None  # the other league whose figures place the player
    reach: float  # the distance from the average player, over every feature
    t2: float
    residual: float
    scores: list[float]  # by axis
    errors: list[float]
    raw: Figures
    value: Figures | None  # None where the model makes no estimates
    neighbours: list[tuple[int, float]]  # a position among the model's players, and the distance
    path: list[list[float]]  # PC1 and PC2 on each of the model's `days`
    listed: tuple[str, ...] | None  # the player's cells in the shortlist

    @property
    def whole_sample(self) -> int:
        return (self.sample or 0) + (self.elsewhere or 0)


class Move(Struct, frozen=True):
    player: int  # a position among the model's players
    words: str


class Model(Struct, frozen=True):
    name: str
    summary: ModelSummary
    axes: list[Axis]
    components: list[Component]
    statistics: list[Statistic]
    roles: list[Role]
    players: list[Player]
    min_sample: int  # of the players shown at first
    other_leagues: bool  # whether their players are shown at first
    days: list[date]
    moves: list[Move]
    left_out: list[str]  # sentences on what the page has no room for

    @property
    def simulated(self) -> bool:
        return "simulated" in self.summary.scope.lower()

    @property
    def title(self) -> str:
        name = "player" if self.name == "sheet" else self.name  # what `eigenscout fit` calls every model
        return f"{name[:1].upper()}{name[1:].replace('_', ' ')}"
