"""The DAGs, made from a config."""

from datetime import timedelta
from typing import Any

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, CronTriggerTimetable, TriggerRule, XComArg

from eigenscout.config import Config
from eigenscout_airflow import forms
from eigenscout_airflow.notifications import failure_notifiers, late_alerts, quarantine_callbacks
from eigenscout_airflow.operators import (
    AnnounceOperator,
    CheckBackfillOperator,
    FeaturesOperator,
    IngestOperator,
    PCAOperator,
    PlanBackfillOperator,
    PublishDaysOperator,
    PublishOperator,
    ValidateOperator,
)
from eigenscout_airflow.project import ASSET_NAME, BACKFILL_DAG_ID, DAG_TAG, NIGHTLY_DAG_ID

_AS_OF = "{{ params.as_of or '' }}"
_CHANGE_COHORT = "{{ params.change_cohort }}"


def nightly_dag(config: Config, *, dag_id: str = NIGHTLY_DAG_ID, asset: str = ASSET_NAME) -> DAG:
    """ingest -> validate -> features -> fit (one per model) -> publish -> announce, done"""
    with DAG(
        dag_id,
        schedule=_timetable(config.airflow.schedule),
        description="Publish PCA feature tables from the latest matches.",
        doc_md=forms.dag_docs(dag_id, forms.NIGHTLY_DOCS),
        params=forms.nightly_params(),
        deadline=late_alerts(config.airflow) or None,
        **_shared_settings(config),
    ) as dag:
        validate = _ingest_and_validate(config)
        features = FeaturesOperator(task_id="features", config=config, as_of=_AS_OF, change_cohort=_CHANGE_COHORT)
        fit = PCAOperator.partial(
            task_id="fit",
            config=config,
            map_index_template="{{ task.model }}",
        ).expand_kwargs(features.output)
        publish = PublishOperator(
            task_id="publish",
            config=config,
            release_id=XComArg(features, "release_id"),
            folder=XComArg(features, "folder"),
            as_of=_AS_OF,
            change_cohort=_CHANGE_COHORT,
        )
        done = EmptyOperator(task_id="done")  # a run takes its state from its last tasks, and `announce` hides failures
        validate >> features >> fit >> publish >> [_announce(config, asset), done]
    return dag


def backfill_dag(config: Config, *, dag_id: str = BACKFILL_DAG_ID, asset: str = ASSET_NAME) -> DAG:
    """ingest -> validate -> plan -> publish (one per share of the days) -> check, announce"""
    with DAG(
        dag_id,
        schedule=None,
        description="Publish every match day in a range of dates.",
        doc_md=forms.dag_docs(dag_id, forms.BACKFILL_DOCS),
        params=forms.backfill_params(),
        **_shared_settings(config),
    ) as dag:
        validate = _ingest_and_validate(config)
        plan = PlanBackfillOperator(task_id="plan", config=config, start="{{ params['from'] }}", end="{{ params.to }}")
        publish = PublishDaysOperator.partial(
            task_id="publish",
            config=config,
            change_cohort=_CHANGE_COHORT,
            map_index_template="{{ task.days | first }} to {{ task.days | last }}",
        ).expand(days=plan.output)
        check = CheckBackfillOperator(task_id="check", problems=publish.output)
        validate >> plan >> publish >> [check, _announce(config, asset)]
    return dag


def _timetable(cron: str) -> CronTriggerTimetable | None:
    """A new installation runs at once. A bare cron string would have it stand empty until the next night."""
    return CronTriggerTimetable(cron, timezone="UTC", run_immediately=True) if cron else None


def _ingest_and_validate(config: Config) -> ValidateOperator:
    ingest = IngestOperator(
        task_id="ingest", config=config, new_store="{{ params.new_store }}", pre_execute=forms.refuse_unknown_conf
    )
    return ValidateOperator(
        task_id="validate",
        config=config,
        staged=ingest.output,
        accept_withdrawals="{{ params.accept_withdrawals }}",
        on_success_callback=quarantine_callbacks(config.airflow),
    )


def _announce(config: Config, asset: str) -> AnnounceOperator:
    """It runs after a failure too: a rollback fails `publish`, and downstream DAGs must still hear of it."""
    return AnnounceOperator(task_id="announce", config=config, asset=Asset(asset), trigger_rule=TriggerRule.ALL_DONE)


def _shared_settings(config: Config) -> dict[str, Any]:
    # No start_date: a backfill would pass over the tasks of any run before it.
    return {
        "catchup": False,
        "max_active_runs": 1,
        "tags": [DAG_TAG],
        "default_args": {
            "owner": "eigenscout",
            "retries": config.airflow.retries,
            "retry_delay": timedelta(minutes=config.airflow.retry_minutes),
            "on_failure_callback": failure_notifiers(config.airflow),
        },
    }
