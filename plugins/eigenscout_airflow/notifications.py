"""Tell Airflow's notifiers of a failed or late night, and of a quarantine."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial
from pkgutil import resolve_name
from typing import Any

from airflow.sdk import BaseNotifier, Context, DeadlineAlert, DeadlineReference, SyncCallback

from eigenscout.config.airflow import AirflowSettings
from eigenscout.errors import ConfigError


def failure_notifiers(settings: AirflowSettings) -> list[BaseNotifier]:
    return [_build(one.notifier, one.kwargs) for one in settings.on_failure]


def quarantine_callbacks(settings: AirflowSettings) -> list[Callable[[Context], None]]:
    return [partial(_notify_quarantine, _build(one.notifier, one.kwargs)) for one in settings.on_quarantine]


def _notify_quarantine(notifier: BaseNotifier, context: Any) -> None:
    """Only in the run that found the files, and not on each night that they stay."""
    if lines := context["task"].quarantined:
        notifier({**context, "quarantine": "\n".join(lines)})


def late_alerts(settings: AirflowSettings) -> list[DeadlineAlert]:
    for one in settings.on_late:
        _build(one.notifier, one.kwargs)  # a mistake shows when the DAG is parsed, and not on the night
    return [
        DeadlineAlert(
            DeadlineReference.DAGRUN_QUEUED_AT,
            timedelta(minutes=settings.late_after_minutes),
            SyncCallback(notify_late, {"notifier": one.notifier, "kwargs": one.kwargs}),
        )
        for one in settings.on_late
    ]


def notify_late(notifier: str, kwargs: Mapping[str, Any], context: Mapping[str, Any]) -> None:
    # A backfill queues all its runs at once, so most of them would be late.
    if context["dag_run"]["run_type"] != "backfill":
        _build(notifier, kwargs)(context)


def _build(path: str, kwargs: Mapping[str, Any]) -> BaseNotifier:
    try:
        kind = resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise ConfigError(f"Cannot import the notifier '{path}': {error}. Is its provider installed?") from None
    if not (isinstance(kind, type) and issubclass(kind, BaseNotifier)):
        raise ConfigError(f"'{path}' is not an Airflow notifier. Name a subclass of BaseNotifier.")
    try:
        return kind(**kwargs)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"The notifier '{path}' refuses its kwargs: {error}. Correct them in the config.") from None
