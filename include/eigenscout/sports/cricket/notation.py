"""Overs in users' own tables, as scorers write them."""

from dataclasses import replace

from pydantic import Field

from eigenscout.core.section import OneOrMany, Text
from eigenscout.sheets.settings import Notation
from eigenscout.sheets.vocabulary import MixedUnit, Vocabulary
from eigenscout.sports.cricket.vocabulary import VOCABULARY

_EXAMPLE = "3.5 is three overs and five balls"


class CricketNotation(Notation):
    overs: OneOrMany[Text] | None = None  # the columns that hold overs; by default, those with a usual header
    balls_per_over: int = Field(default=6, ge=2, le=10)

    @property
    def vocabulary(self) -> Vocabulary:
        overs = MixedUnit(
            "overs",
            parts=self.balls_per_over,
            usual_headers=r"(total|bowling|powerplay|pp|middle|death)?overs(bowled|faced)?|o|ov|ovs|ovr|ovrs",
            chosen_headers=self.overs and tuple(filter(None, self.overs)),  # --overs "" names none
            example=_EXAMPLE,
            complaint=f"is not overs and balls, as {_EXAMPLE}. Correct it or, if the column holds plain decimals, "
            'set `overs = []` (for `fit`, --overs "")',
        )
        return replace(VOCABULARY, units=(overs,))
