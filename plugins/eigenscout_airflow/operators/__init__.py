"""One operator for each stage. They hand each other paths, never data."""

from eigenscout_airflow.operators.announce import AnnounceOperator
from eigenscout_airflow.operators.backfill import CheckBackfillOperator, PlanBackfillOperator, PublishDaysOperator
from eigenscout_airflow.operators.ingest import IngestOperator, ValidateOperator
from eigenscout_airflow.operators.pca import PCAOperator
from eigenscout_airflow.operators.publish import FeaturesOperator, PublishOperator

__all__ = [
    "AnnounceOperator",
    "CheckBackfillOperator",
    "FeaturesOperator",
    "IngestOperator",
    "PCAOperator",
    "PlanBackfillOperator",
    "PublishDaysOperator",
    "PublishOperator",
    "ValidateOperator",
]
