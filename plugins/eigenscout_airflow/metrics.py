"""A store's state, as gauges in Airflow's own metrics."""

from airflow.sdk import conf
from airflow.sdk.observability import stats

from eigenscout.config import Config


def report_metrics(config: Config, pipeline: str) -> None:
    """The pipeline and the model are in the name and not in tags, which plain StatsD drops."""
    backends = ("statsd_on", "statsd_datadog_enabled", "otel_on")
    if any(conf.getboolean("metrics", backend, fallback=False) for backend in backends):
        for name, value in _gauges(config).items():
            stats.gauge(stats.normalize_name_for_stats(f"eigenscout.{pipeline}.{name}", log_warning=False), value)


def _gauges(config: Config) -> dict[str, float]:
    from eigenscout.pipeline import today
    from eigenscout.pipeline.status import status
    from eigenscout.publish.release import open_release
    from eigenscout.store import Store

    if not (store := Store(config.store, config.storage_options)).exists:
        return {}
    state = status(store, today())
    gauges: dict[str, float] = {"matches_admitted": state.matches, "quarantined": len(state.quarantine)}
    if state.age_days is None:
        return gauges
    gauges |= {"age_days": state.age_days, "up_to_date": int(state.up_to_date)}
    axes = open_release(store, state.release_id).table("variance", ["model", "retained", "drift"]).to_pylist()
    for name, model in state.models.items():
        drifts = [axis["drift"] or 0.0 for axis in axes if axis["model"] == name and axis["retained"]]
        gauges |= {f"{name}.k": model.k, f"{name}.drift": max(drifts)}
    return gauges
