"""`eigenscout fit`: from a sheet with a row per player to the tables and the report."""

import re
from collections import defaultdict
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eigenscout.cli.options import with_shared_options
from eigenscout.cli.output import say_line
from eigenscout.core.text import shortened
from eigenscout.errors import ConfigError
from eigenscout.sheets.vocabulary import SheetOption
from eigenscout.sports.registry import VOCABULARY
from eigenscout.system.locations import translate_io_errors

if TYPE_CHECKING:
    from eigenscout.publish.release import Release

_MODEL = "sheet"
_HEAD_BYTES = 20_000
_COMPONENTS_SHOWN = 3
_WEIGHTS_SHOWN = 5
_OPTIONS = (
    SheetOption("id", "COLUMN", "The key: one column, or several with commas.", many=True),
    SheetOption("features", "A,B", "Default: every statistic.", many=True),
    SheetOption("exclude", "A,B", "Columns to leave out.", many=True),
    SheetOption("sample", "COLUMN", "How much each has played, such as minutes."),
    SheetOption("min_sample", "N", "Players with less are projected onto the axes of the rest."),
    SheetOption("repeats", "first|keep", "Of rows that share a key, use the first or keep all."),
    SheetOption("worksheet", "NAME", "Which, where a workbook has several."),
    SheetOption("decimal", "MARK", "'.' or ',', where 1,234 could be either."),
    SheetOption("missing", "TEXT", "Text that stands for a missing number.", many=True),
    SheetOption("zero", "TEXT", "Text that stands for 0, such as a dash.", many=True),
    *VOCABULARY.options,
)


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def _as_parameter(option: SheetOption) -> Parameter:
    """Its value stays text, which the config then checks."""
    kind = list[str] | None if option.many else str | None
    annotation = Annotated[kind, typer.Option(_flag(option.key), metavar=option.metavar, help=option.help)]  # type: ignore[valid-type]
    return Parameter(option.key, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


@with_shared_options(dict, map(_as_parameter, _OPTIONS))
def fit(
    options: dict[str, Any],
    sheet: Annotated[str, typer.Argument(metavar="SHEET", help="A CSV, TSV, txt, xlsx or parquet file, or its URL.")],
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder for the tables and the report.")],
    threshold: Annotated[float, typer.Option(metavar="SHARE", help="The share of the variance to keep.")] = 0.9,
    standardize: Annotated[bool, typer.Option(help="Divide each feature by its standard deviation.")] = True,
    pad_rows: Annotated[bool, typer.Option("--pad-rows", help="Short rows lack only trailing empty cells.")] = False,
) -> None:
    """Fit a PCA to a sheet with a row per player."""
    from eigenscout.config import parse_config
    from eigenscout.models.job import FitJob
    from eigenscout.sheets.settings import SheetModel
    from eigenscout.sheets.table import sheet_features

    if "://" in out or Path(out).is_file():
        raise ConfigError("--out takes a folder on this machine, in which the tables and the report are written.")
    report = Path(out, "report.html")
    _check_is_ours(report)
    settings = {"sheet": sheet, "threshold": threshold, "standardize": standardize, "pad_rows": pad_rows}
    settings |= {key: value for key, value in options.items() if value is not None}
    try:
        model = parse_config({"models": {_MODEL: settings}}, origin="The options").models[_MODEL]
    except ConfigError as error:
        raise ConfigError(_as_options(str(error))) from None
    assert isinstance(model, SheetModel)
    table = sheet_features(_MODEL, model)

    # A sheet that is refused is refused before these load.
    from eigenscout.pipeline.fit import fit_to_folder
    from eigenscout.report import write_report

    release = fit_to_folder(FitJob(table, model.threshold, model.standardize), out)
    _say_summary(release, [feature.name for feature in table.features])
    del table  # or a large sheet would stay in memory while the page is drawn
    say_line("Tables", out)
    say_line("Report", str(write_report(release, report)))


def _check_is_ours(report: Path) -> None:
    """An earlier fit's page may be replaced, but not a user's own."""
    with translate_io_errors("read", str(report), ConfigError):
        if not report.exists():
            return
        with report.open("rb") as file:
            opening = file.read(_HEAD_BYTES)
    if "· eigenscout</title>".encode() not in opening:
        raise ConfigError(
            f"{report} is not a page that eigenscout wrote, and will not be replaced. Choose another --out."
        )


def _as_options(message: str) -> str:
    """Name the settings as they were typed: `min_sample` is --min-sample."""
    named = re.sub(rf"models\.{_MODEL}\.(\w+)|`(\w+)`", lambda key: _flag(key[1] or key[2]), message)
    return named.replace(f"models.{_MODEL}: ", "")


def _say_summary(release: "Release", offered: list[str]) -> None:
    summary = release.manifest.models[_MODEL]
    used = set(release.table("scaling", ["feature"])["feature"].to_pylist())
    findings = release.table("quality", ["check", "detail"]).to_pylist()
    projected = summary.players - summary.fitted
    say_line(
        "Players",
        f"{summary.players:,}" + (f": {summary.fitted:,} fitted, {projected:,} projected" if projected else ""),
    )
    say_line("Features", f"{len(used):,}: {shortened([name for name in offered if name in used], 40)}")
    notes = [finding["detail"] for finding in sorted(findings, key=lambda finding: finding["check"] != "key")]
    gaps = any(finding["check"] == "missing_values" for finding in findings)
    say_line("Notes", *notes, *([] if gaps else ["No missing values."]))
    say_line("Kept", f"k = {summary.k}, which explains {summary.explained:.1%} of the variance")
    _say_leading_weights(release, min(summary.k, _COMPONENTS_SHOWN))


def _say_leading_weights(release: "Release", components: int) -> None:
    import pyarrow.compute as pc

    leading = pc.field("component") <= components
    weights = defaultdict(list)
    # A wide sheet has millions of loadings.
    for batch in release.parquet("loadings").iter_batches(columns=["component", "feature", "weight"]):
        for row in batch.filter(pc.less_equal(batch["component"], components)).to_pylist():
            weights[row["component"]].append((row["weight"], row["feature"]))
    for axis in release.table("variance", ["component", "eigenvalue", "ratio"]).filter(leading).to_pylist():
        largest = sorted(weights[axis["component"]], key=lambda pair: (-round(abs(pair[0]), 9), pair[1]))
        shown = ", ".join(f"{feature} {weight:+.2f}" for weight, feature in largest[:_WEIGHTS_SHOWN])
        say_line(f"PC{axis['component']}", f"{axis['ratio']:.1%}, eigenvalue {axis['eigenvalue']:.4g}: {shown}")
