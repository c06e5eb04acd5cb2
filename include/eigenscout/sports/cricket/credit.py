"""Whom the data of some matches is to be credited to."""

from collections.abc import Sequence

from eigenscout.core.matches import Match

# The values of `Match.origin`.
JSON, CSV2, TABLE = "", "csv2", "table"
JOINED_BY_ID, JOINED_BY_NAME = "table and Register's keys", "table and Register's names"

_LICENCE = "Cricsheet (cricsheet.org), under the Open Data Commons Attribution License (ODC-By)."


def credit_for(matches: Sequence[Match], own_credit: str) -> str:
    """`own_credit` is the user's for their tables, which then are not Cricsheet's whatever their layout."""
    origins = {match.origin for match in matches}
    cricsheet = origins & ({JSON} if own_credit else {JSON, CSV2})
    sentences = [own_credit] if origins - cricsheet else []
    if cricsheet:
        sentences.append(f"Ball-by-ball data {'in part ' if origins - cricsheet else ''}from {_LICENCE}")
    elif origins & {JOINED_BY_ID, JOINED_BY_NAME}:
        sentences.append(f"Player ids from {_LICENCE}")
    return " ".join(filter(None, sentences))
