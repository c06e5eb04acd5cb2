"""Cricket's words in users' own tables. `--help` imports this."""

from eigenscout.sheets.vocabulary import SheetOption, Vocabulary

VOCABULARY = Vocabulary(
    ids=("cricsheet_id",),
    players=("batter", "batsman", "bowler"),
    turns=("bf", "balls", "ballsfaced", "ballsbowled", "overs"),
    appearances=("inn", "inns", "innings"),
    summaries=("extras",),
    options=(
        SheetOption("overs", "A,B", "Where 3.5 is 3 overs and 5 balls. Default: by header.", many=True),
        SheetOption("balls_per_over", "N", "Default: 6."),
    ),
)
