"""The stages, which the command line and Airflow's operators both call. Each task of the DAG has a module.

ingest -> validate -> features -> fit (one per model) -> publish
"""

from eigenscout.pipeline.nightly import run, today

__all__ = ["run", "today"]
