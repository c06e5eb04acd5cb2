"""Cricket's words in users' own tables, and overs as scorers write them."""

from dataclasses import replace

from pydantic import Field

from eigenscout.core.section import OneOrMany
from eigenscout.sheets.settings import Header, Notation
from eigenscout.sheets.vocabulary import MixedUnit, Vocabulary

VOCABULARY = Vocabulary(
    ids=("cricsheet_id",),
    players=("batter", "batsman", "bowler"),
    turns=("bf", "balls", "ballsfaced", "ballsbowled", "overs"),
    appearances=("inn", "inns", "innings"),
    summaries=("extras",),
)


class CricketNotation(Notation):
    overs: OneOrMany[Header] | None = None  # the columns in which 3.5 is 3 overs and 5 balls; by default, by header
    balls_per_over: int = Field(default=6, ge=2, le=10)

    @property
    def vocabulary(self) -> Vocabulary:
        example = "3.5 is three overs and five balls"
        overs = MixedUnit(
            "overs",
            parts=self.balls_per_over,
            usual_headers=r"(total|bowling|powerplay|pp|middle|death)?overs(bowled|faced)?|o|ov|ovs|ovr|ovrs",
            chosen_headers=self.overs,
            example=example,
            complaint=f"is not overs and balls, as {example}. Correct it or, if the column holds plain decimals, "
            'set `overs = []` (for `fit`, --overs "")',
        )
        return replace(VOCABULARY, units=(overs,))
