"""The tables that each model contributes to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from eigenscout.core.table import SAMPLE, SAMPLE_ELSEWHERE, Column, Table
from eigenscout.core.terms import Attribute

SHARE = (0, 1)
AT_LEAST_ZERO = (0, None)

MODEL = Column("model", "string", "The model's name in the config.")
PLAYER_ID = Column("player_id", "string", "The source's id, or your own table's key.")
COMPONENT = Column("component", "int64", "The principal component, counted from 1.", bounds=(1, None))
FEATURE = Column("feature", "string", "The feature's name.")

PLAYERS = Table(
    "players",
    "A row per model and player: the dot on the map.",
    ("model", "player_id"),
    (
        MODEL,
        PLAYER_ID,
        Column("player", "string", "The latest name used up to `as_of`."),
        Column("team", "string", "The latest team played for.", nullable=True),
        Column(SAMPLE, "int64", "The sample in the window.", True, AT_LEAST_ZERO),
        Column(
            SAMPLE_ELSEWHERE, "int64", "The sample from other leagues that the estimates use too.", True, AT_LEAST_ZERO
        ),
        Column("fitted", "bool", "Whether the player helps define the axes. The rest are projected onto them."),
        Column("established", "bool", "Whether the sample is large enough to be a neighbour."),
        Column("pc1", "double", "The score on the first component."),
        Column("pc2", "double", "The score on the second component, retained or not.", nullable=True),
        Column("map_quality", "double", "The cos² of PC1 and PC2 together: how far to trust the dot.", True, SHARE),
        Column("role", "string", "The kind of player, named from the features.", nullable=True),
        Column("projected_from", "string", "The other league whose figures place the player.", nullable=True),
        Column("t2", "double", "Hotelling's T² over the retained components.", bounds=AT_LEAST_ZERO),
        Column("residual", "double", "The distance from the retained space.", bounds=AT_LEAST_ZERO),
        Column("impact", "double", "What the player adds per match against par.", nullable=True),
        Column("impact_se", "double", "The standard error of `impact`.", True, AT_LEAST_ZERO),
        Column("last_played", "date32", "The latest match, other leagues included.", nullable=True),
        Column("last_played_for_team", "date32", "The latest match for `team`.", nullable=True),
        Column("country", "string", "The player's country.", nullable=True),
        Column("age", "int64", "Whole years on `as_of`.", nullable=True),
        Column("names", "string", "Other spellings of the name, joined by ` | `.", nullable=True),
    ),
    in_history=True,
)

SCORES = Table(
    "scores",
    "A row per model, player and retained component.",
    ("model", "player_id", "component"),
    (
        MODEL,
        PLAYER_ID,
        COMPONENT,
        Column("score", "double", "The player's coordinate on the component."),
        Column("score_se", "double", "The score's standard error, given the sample behind it.", True, AT_LEAST_ZERO),
        Column("cos2", "double", "The component's share of the squared distance from the centre.", True, SHARE),
        Column("contribution", "double", "The player's share of the component. Null if projected.", True, SHARE),
    ),
    in_history=True,
)

LOADINGS = Table(
    "loadings",
    "A row per model, component and feature.",
    ("model", "component", "feature"),
    (
        MODEL,
        COMPONENT,
        FEATURE,
        Column("weight", "double", "The unit eigenvector's entry.", bounds=(-1, 1)),
        Column("correlation", "double", "The correlation of the feature with the score.", bounds=(-1, 1)),
        Column("contribution", "double", "The feature's share of the component.", bounds=SHARE),
        Column("cos2", "double", "The component's share of the feature's variance.", bounds=SHARE),
    ),
    in_history=True,
)

VARIANCE = Table(
    "variance",
    "A row per model and component.",
    ("model", "component"),
    (
        MODEL,
        COMPONENT,
        Column("eigenvalue", "double", "The variance of the fitted scores, with divisor n.", bounds=AT_LEAST_ZERO),
        Column("ratio", "double", "The component's share of the variance.", bounds=SHARE),
        Column("cumulative", "double", "The share of this component and those before it.", bounds=SHARE),
        Column("retained", "bool", "Whether the component is among the first k."),
        Column("label", "string", "The axis in words, from low to high."),
        Column("low_label", "string", "What a low score means."),
        Column("high_label", "string", "What a high score means."),
        Column("drift", "double", "Degrees turned since the previous match day.", True, (0, 180)),
        Column("near_tie", "bool", "Whether the axis may mix with its neighbour."),
    ),
    in_history=True,
)

FEATURES = Table(
    "features",
    "A row per model, player and feature.",
    ("model", "player_id", "feature"),
    (
        MODEL,
        PLAYER_ID,
        FEATURE,
        Column("raw", "double", "The scorecard figure. Null where undefined.", nullable=True),
        Column("value", "double", "The figure to expect from the player. It enters the PCA."),
        Column("z", "double", "`value`, less `scaling.mean`, over `scaling.scale`."),
        Column("above_par", "double", "Skill apart from the situation: the figure less par.", nullable=True),
        Column("value_se", "double", "The standard error of `value`.", True, AT_LEAST_ZERO),
        Column(SAMPLE, "int64", "The window's sample behind this figure, other leagues included.", True, AT_LEAST_ZERO),
        Column("raw_elsewhere", "double", "The scorecard figure in other leagues.", nullable=True),
    ),
    in_history=True,
)

SCALING = Table(
    "scaling",
    "A row per model and feature.",
    ("model", "feature"),
    (
        MODEL,
        FEATURE,
        Column("mean", "double", "The mean `value` of the fitted players."),
        Column("scale", "double", "Their standard deviation with divisor n, or 1.", bounds=AT_LEAST_ZERO),
        Column("title", "string", "The feature's name in plain words."),
        Column("unit", "string", "The unit of `raw` and `value`. May be empty."),
        Column("description", "string", "How the feature is worked out. May be empty."),
        Column("reliability", "double", "The expected correlation of `value` with a new, equal sample.", True, SHARE),
        Column("better", "string", "Which end is good: `high` or `low`.", nullable=True),
    ),
    in_history=True,
)

NEIGHBOURS = Table(
    "neighbours",
    "A row per model, player and rank: the nearest established players, in models of up to 10,000 players.",
    ("model", "player_id", "rank"),
    (
        MODEL,
        PLAYER_ID,
        Column("rank", "int64", "1 for the nearest.", bounds=(1, None)),
        Column("neighbour_id", "string", "The neighbour's `player_id`."),
        Column("distance", "double", "The Euclidean distance between their retained scores.", bounds=AT_LEAST_ZERO),
    ),
    may_be_empty=True,
)

MODEL_TABLES = (PLAYERS, SCORES, LOADINGS, VARIANCE, FEATURES, SCALING, NEIGHBOURS)


def players_with(attributes: Sequence[Attribute], descriptions: Mapping[str, str]) -> Table:
    """`players` as it is published: with a sport's attributes, and in its words."""
    columns = [replace(one, description=descriptions.get(one.name, one.description)) for one in PLAYERS.columns]
    at = [column.name for column in columns].index("country")
    return replace(PLAYERS, columns=(*columns[:at], *(one.column for one in attributes), *columns[at:]))
