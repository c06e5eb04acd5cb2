"""The settings of the DAGs."""

from typing import Any, Self

from pydantic import Field, model_validator

from eigenscout.core.section import OneOrMany, Section


class Notification(Section):
    """One of Airflow's notifiers."""

    notifier: str  # the import path of its class
    kwargs: dict[str, Any] = Field(default_factory=dict, repr=False)


class AirflowSettings(Section):
    schedule: str = "0 2 * * *"  # cron, in UTC; empty for manual runs only
    connection: str | None = None  # the id of the Airflow connection that holds S3 credentials
    retries: int = Field(3, ge=0)
    retry_minutes: float = Field(5, ge=0, le=1440)
    late_after_minutes: float = Field(60, gt=0, le=10_080)
    on_failure: OneOrMany[Notification] = ()
    on_quarantine: OneOrMany[Notification] = ()
    on_late: OneOrMany[Notification] = ()

    @model_validator(mode="after")
    def _someone_hears_of_a_late_night(self) -> Self:
        if "late_after_minutes" in self.model_fields_set and not self.on_late:
            raise ValueError("`late_after_minutes` would tell nobody. Add an [[airflow.on_late]] notifier.")
        return self
