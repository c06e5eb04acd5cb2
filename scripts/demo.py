"""`make demo`: the nightly DAG, once, under real Airflow on SQLite."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any, TextIO

import pluggy
import typer

from eigenscout.cli.output import say, say_lines
from eigenscout.config import Config, load_config, parse_config
from eigenscout.core.digest import digest
from eigenscout.core.settings import Source
from eigenscout.core.text import labelled
from eigenscout.errors import ConfigError, EigenscoutError
from eigenscout.ingest.ledger_file import read_ledger
from eigenscout.pipeline.nightly import Run
from eigenscout.pipeline.summary import describe_run
from eigenscout.store import Store

ROOT = Path(__file__).parents[1]
SIMULATED = "simulated_league.zip"


def demo(
    source: Annotated[str, typer.Option(help="Cricsheet matches. Default: a simulated league.")] = "",
    store: Annotated[str, typer.Option(help="Default: one for each source, in the demo's home.")] = "",
    players: Annotated[str, typer.Option(help="A table of bowling styles and batting hands.")] = "",
    home: Annotated[Path, typer.Option(help="Where the demo keeps its own Airflow.")] = ROOT / ".demo",
) -> None:
    """Run the nightly DAG once, and write the report."""
    from eigenscout.report import write_report

    home = home.absolute()
    _isolate_airflow(home)
    config = _configure(home, source, store, players)
    say_lines(
        labelled(
            "Data", config.sources[0].name if source else "a SIMULATED league: its players and matches are invented"
        )
    )
    say_lines(labelled("Airflow", f"running eigenscout_nightly on SQLite; log: {home / 'demo.log'}"))
    run = _run_dag(home / "demo.log")
    say_lines(describe_run(run.outcome, run.changes))
    report = home / f"{_name(config.sources[0])}.html"
    write_report(run.outcome.release, report)
    say_lines(labelled("Store", str(Store(config.store))))
    say_lines(labelled("Report", str(report)))


def _isolate_airflow(home: Path) -> None:
    """The shell may be set up for a real Airflow or a real store, which the demo must not touch."""
    for name in [name for name in os.environ if name.startswith(("AIRFLOW", "EIGENSCOUT_"))]:
        del os.environ[name]
    home.mkdir(parents=True, exist_ok=True)
    os.environ.update(
        AIRFLOW_HOME=str(home / "airflow"),
        AIRFLOW__CORE__DAGS_FOLDER=str(ROOT / "dags"),
        AIRFLOW__CORE__LOAD_EXAMPLES="false",
        AIRFLOW__LOGGING__COLORED_CONSOLE_LOG="false",
        EIGENSCOUT_CONFIG=str(home / "eigenscout.toml"),
    )


def _configure(home: Path, source: str, store: str, players: str) -> Config:
    simulated = not source
    if simulated:
        from eigenscout.simulation import simulate_league

        league = simulate_league()
        source = str(league.write_zip(home / SIMULATED))
        players = players or str(league.write_players(home / "simulated_players.csv"))
    # The options count from the working directory, and the file that Airflow reads would count them from its own.
    asked = parse_config({"sources": source, "players": players or None, "store": store or "."})
    default_store = str(home / "stores" / _name(asked.sources[0]))
    settings = {"sources": asked.sources[0].path, "store": (store and asked.store) or default_store}
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
    lines += [f"players = {json.dumps(asked.players, ensure_ascii=False)}"] if players else []
    file = home / "eigenscout.toml"
    file.touch(0o600)  # a source's URL may hold a secret
    file.write_text("\n".join([*lines, "airflow.retries = 0", ""]), encoding="utf-8")
    config = load_config(file)
    _check_kept_apart(Store(config.store), asked.sources[0].name == SIMULATED)
    return config


def _name(source: Source) -> str:
    return "simulated" if source.name == SIMULATED else f"{Path(source.name).stem}-{digest(source.path)[:6]}"


def _check_kept_apart(store: Store, simulated: bool) -> None:
    if any((held.name == SIMULATED) != simulated for held in read_ledger(store)[0].sources):
        raise ConfigError(f"That would mix simulated and real matches in the store {store}. Name another STORE.")


def _run_dag(log: Path) -> Run:
    terminal, errors = _divert_output(log)
    reporter = _Reporter(terminal)
    try:
        from airflow.dag_processing.dagbag import DagBag
        from airflow.sdk.listener import get_listener_manager
        from airflow.utils.db import upgradedb

        upgradedb()
        get_listener_manager().add_listener(reporter)  # type: ignore[no-untyped-call]
        dag: Any = DagBag(ROOT / "dags" / "eigenscout_nightly.py").dags["eigenscout_nightly"]
        run = dag.test(logical_date=None, run_conf={"new_store": True})  # the demo's stores may be deleted at will
    finally:
        sys.stdout, sys.stderr = terminal, errors
    if run.state != "success":
        raise EigenscoutError(f"{reporter.error or 'The DAG run failed.'}\nAirflow's log is {log}")
    return Run(reporter.tasks["validate"].changes, reporter.tasks["publish"].outcome)


def _divert_output(log: Path) -> tuple[TextIO, TextIO]:
    """Send the process's output to `log` for good, as Airflow writes until the very end. Returns the terminal's."""
    sys.stdout.flush()
    terminal, errors = (os.fdopen(os.dup(number), "w", buffering=1, errors="replace") for number in (1, 2))
    with log.open("w") as file:
        for number in (1, 2):
            os.dup2(file.fileno(), number)
    return terminal, errors


class _Reporter:
    """An Airflow listener that shows each task as it ends."""

    hookimpl = pluggy.HookimplMarker("airflow")  # importing Airflow's own would start it before its home is set

    def __init__(self, terminal: TextIO) -> None:
        self._terminal = terminal
        self.tasks: dict[str, Any] = {}
        self.error: object = None

    @hookimpl
    def on_task_instance_success(self, task_instance: Any) -> None:
        self._show(task_instance, "success")

    @hookimpl
    def on_task_instance_skipped(self, task_instance: Any) -> None:
        self._show(task_instance, "skipped")

    @hookimpl
    def on_task_instance_failed(self, task_instance: Any, error: object) -> None:
        self.error = self.error or error
        self._show(task_instance, "failed")

    def _show(self, task_instance: Any, state: str) -> None:
        self.tasks[task_instance.task_id] = task_instance.task
        name = f"{task_instance.task_id} {task_instance.rendered_map_index or ''}"
        print(f"{'':<12}{name:<12} {state}", file=self._terminal)


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(demo)
    try:
        app()
    except EigenscoutError as error:
        say(f"Error: {error}", error=True)
        sys.exit(1)
