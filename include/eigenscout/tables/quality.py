"""The tables that say how far the inputs can be trusted."""

from eigenscout.core.table import Column, Table

QUALITY = Table(
    "quality",
    "A row per finding about the inputs.",
    (),
    (
        Column("source", "string", "The source's name, or the model's for a finding about features."),
        Column("file", "string", "The file within the source.", nullable=True),
        Column("match_id", "string", "The match, where one is concerned.", nullable=True),
        Column("check", "string", "The check's name."),
        Column("detail", "string", "What was found."),
        Column("outcome", "string", "`quarantined` if the data is kept out, `noted` if it is used."),
    ),
    may_be_empty=True,
)
