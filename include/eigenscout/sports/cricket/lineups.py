"""Who was listed in each match, read once for the season totals and for every model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenscout.core.matches import Match, RowLoader
from eigenscout.sports.cricket.careers import resolve_names
from eigenscout.sports.cricket.facts import edges_of, owners, places
from eigenscout.sports.cricket.seasons import match_years

Indices = NDArray[np.signedinteger[Any]]


@dataclass(frozen=True)
class Categorical:
    """A column of text as its distinct values, sorted, and each row's position among them."""

    values: pa.Array
    codes: Indices

    @classmethod
    def of(cls, texts: pa.ChunkedArray) -> Self:
        encoded = texts.dictionary_encode().combine_chunks()
        ranks = pc.rank(encoded.dictionary).to_numpy().astype(np.int32) - 1
        return cls(encoded.dictionary.sort(), ranks[encoded.indices.to_numpy()])

    def at(self, rows: Indices) -> pa.Array:
        return self.values.take(self.codes[rows])


class Lineups:
    """A card for each listed player of each match. `matches` come by day."""

    def __init__(self, matches: Sequence[Match], load: RowLoader) -> None:
        self.matches, self.load = matches, load
        self.years = np.array(match_years(matches))
        cards = resolve_names(matches, load(matches, "cards", encoded=True)).cards
        texts = ["player_id", "player", "team"]
        self.id, self.name, self.team = (Categorical.of(cards[name]) for name in texts)
        self.figures = {name: cards[name].to_numpy() for name in cards.column_names if name not in texts}
        self.first_card = edges_of(cards, len(matches))

    def cards_of(self, matches: Indices) -> tuple[Indices, Indices]:
        """The cards of the matches at these positions, and which of those matches each card is from."""
        sizes = self.first_card[matches + 1] - self.first_card[matches]
        match = owners(sizes)
        return self.first_card[matches][match] + places(sizes), match
