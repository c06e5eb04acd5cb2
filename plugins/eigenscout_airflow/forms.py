"""What Airflow's UI shows of the DAGs: their trigger forms and their docs."""

from airflow.sdk import Context, Param

from eigenscout.core.section import suggestion
from eigenscout.errors import ConfigError


def nightly_params() -> dict[str, Param]:
    as_of = Param(
        None,
        type=["null", "string"],
        format="date",
        title="As of",
        description="Use the matches up to this date. Leave it empty for the run's own date.",
    )
    return {"as_of": as_of, **_safeguards()}


def backfill_params() -> dict[str, Param]:
    return {
        "from": Param(type="string", format="date", title="From", description="The first date."),
        "to": Param(type="string", format="date", title="To", description="The last date."),
        **_safeguards(),
    }


def _safeguards() -> dict[str, Param]:
    return {
        "accept_withdrawals": Param(
            False,
            type="boolean",
            title="Accept withdrawals",
            description="Withdraw every match that an archive has lost, and admit corrections that lose rows.",
        ),
        "change_cohort": Param(
            False,
            type="boolean",
            title="Change cohort",
            description="Let an existing model cover other matches, as --change-cohort does.",
        ),
    }


def refuse_unknown_conf(context: Context) -> None:
    """Airflow accepts any key, so a misspelt one would give a green run that ignored it."""
    known = list(context["dag"].params)
    for key in context["dag_run"].conf or {}:
        if key not in known:
            raise ConfigError(f"The run's conf has the unknown key '{key}'. {suggestion(key, known)}")


NIGHTLY_DOCS = """
### Match statistics to PCA feature tables

| Task | Work |
|---|---|
| `ingest` | Reads the matches that are new or changed. |
| `validate` | Admits those that pass Great Expectations, and quarantines the rest. |
| `features` | Writes and validates each model's feature table. |
| `fit` | Fits the PCA, once per model. Skipped when there is nothing new. |
| `publish` | Validates the tables and commits them as one release. Its log has the summary. |
| `announce` | Emits the Asset event. Skipped unless the current release has changed. |

A run uses the matches up to its logical date, or up to **As of** if that is set. A run for an earlier date fills
`history/` and never replaces a later release. No reader ever sees half a release, and running again is always safe.
"""

BACKFILL_DOCS = """
### Fill `history/` for a range of dates

Ingests once, and then spreads the match days between **From** and **To** over mapped tasks. Each day gets the release
that a nightly run for it would give, and days that are already right are left alone.

A day with too few players to fit does not stop the others, but `check` then fails and says which.
"""
