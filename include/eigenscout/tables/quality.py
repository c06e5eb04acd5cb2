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

CHECKS = Table(
    "checks",
    "A row per expectation checked for the release.",
    (),
    (
        Column("gate", "string", "`matches`, `features` or `outputs`."),
        Column("table", "string", "The table that was checked."),
        Column("model", "string", "The model, where the check is of one alone.", nullable=True),
        Column("column", "string", "The columns that were checked.", nullable=True),
        Column("expectation", "string", "The expectation's type."),
        Column("rule", "string", "What must hold."),
        Column("severity", "string", "`critical`, `warning` or `info`."),
        Column("observed", "string", "What was found."),
        Column("success", "bool", "False for a warning, or for a check that quarantined a match."),
    ),
)
