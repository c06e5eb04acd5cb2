"""What Airflow's UI shows of the DAGs: their trigger forms and their docs."""

from airflow.sdk import Context, Param

from eigenscout.core.section import suggestion
from eigenscout.errors import ConfigError
from eigenscout_airflow.view.links import view_path


def nightly_params() -> dict[str, Param]:
    as_of = Param(
        None,
        type=["null", "string"],
        format="date",
        title="As of",
        description="Use the matches up to this date. Leave it empty for the run's own date.",
    )
    return {"as_of": as_of, **safeguards()}


def backfill_params() -> dict[str, Param]:
    return {
        "from": Param(type="string", format="date", title="From", description="The first date."),
        "to": Param(type="string", format="date", title="To", description="The last date."),
        **safeguards(),
    }


def safeguards() -> dict[str, Param]:
    descriptions = {
        "accept_withdrawals": "Withdraw every match that an archive has lost, and admit corrections that lose rows.",
        "change_cohort": "Let an existing model cover other matches, or go without a players table that it had.",
        "new_store": "Start again from nothing if the store of earlier runs is gone.",
    }
    return {
        name: Param(False, type="boolean", title=name.replace("_", " ").capitalize(), description=description)
        for name, description in descriptions.items()
    }


def refuse_unknown_conf(context: Context) -> None:
    """Airflow accepts any key, so a misspelt one would give a green run that ignored it."""
    known = list(context["dag"].params)
    for key in context["dag_run"].conf or {}:
        if key not in known:
            raise ConfigError(f"The run's conf has the unknown key '{key}'. {suggestion(key, known)}")


def dag_docs(dag_id: str, text: str) -> str:
    """With links to the pages, for roles whose navigation bar shows no plugins."""
    return f"{text}\n[Player map]({view_path(dag=dag_id)}) · [Data quality]({view_path('quality', dag=dag_id)})\n"


NIGHTLY_DOCS = """
### Match statistics to PCA feature tables

| Task | Work |
|---|---|
| `ingest` | Reads the matches that are new or changed. |
| `validate` | Admits those that pass Great Expectations, and quarantines the rest. |
| `features` | Writes each model's feature table. |
| `fit` | Fits the PCA, once per model. Skipped when there is nothing new. |
| `publish` | Validates the features and the fits, and commits them as one release. Its log has the summary. |
| `announce` | Reports metrics, and emits the Asset event if the figures have changed. It runs after a failure too. |
| `done` | Does nothing, but keeps the run red if an earlier task failed. |

A run uses the matches up to its logical date, or up to **As of** if that is set. A run for an earlier date fills
`history/` and never replaces a later release. No reader ever sees half a release, and running again is always safe.
"""

BACKFILL_DOCS = """
### Fill `history/` for a range of dates

Ingests once, and then spreads the match days between **From** and **To** over mapped tasks. Each day gets the release
that a nightly run for it would give, and days that are already right are left alone. A `publish` task builds the
features and fits the models of all its days itself, so there is no `fit` task.

A day with too few players to fit does not stop the others, but `check` then fails and says which.
"""
