"""What cricket says of its players. profiles.py fills the columns. `--help` imports this, so it must stay light."""

from eigenscout.core.table import SAMPLE, Column
from eigenscout.core.terms import Attribute

ATTRIBUTES = (
    Attribute(
        Column("keeper", "bool", "Whether the player keeps wicket.", nullable=True),
        words="keeper",
        label="Keepers",
        option="keeper",
        help="Only keepers.",
    ),
    Attribute(
        Column("batting_hand", "string", "`left` or `right`.", nullable=True),
        words="bats {}-handed",
        label="Bats",
        option="hand",
        help="The batting hand.",
        metavar="left|right",
    ),
    Attribute(
        Column("bowling_type", "string", "`pace` or `spin`.", nullable=True),
        words="bowls {}",
        label="Bowls",
        option="bowling-type",
        help="The kind of bowling.",
        metavar="pace|spin",
    ),
)
IMPACT_UNIT = "runs a match above par"
# Cricket's own words for columns of `players` that every sport has.
DESCRIPTIONS = {
    SAMPLE: "The sample in the window: balls, or a model's own `sample`, such as minutes.",
    "impact": "Runs added or saved per match against par, wickets included.",
}
