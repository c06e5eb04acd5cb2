"""The operator that fits one table."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context

from eigenscout.config import Config, parse_config
from eigenscout.sheets.settings import SheetModel
from eigenscout.system.locations import is_folder, is_web
from eigenscout.system.reading import read_bytes
from eigenscout_airflow.credentials import mask_url, storage_options
from eigenscout_airflow.operators.base import EigenscoutOperator, plain_errors, run_day

if TYPE_CHECKING:
    from eigenscout.models.job import FitJob


class PCAOperator(EigenscoutOperator):
    """Fit a PCA to a table with a row per player, and write the model's tables into a folder. Returns the folder.

    :param source: a parquet file or folder, delimited text or a workbook, as a path or URL.
    :param out: the folder, local or on S3. An earlier fit there is replaced.
    :param model: the name in the tables' `model` column.
    :param id: the key column, or several. Default: found in the table.
    :param features: the columns to fit. Default: every statistic.
    :param threshold: the share of the variance that the retained components must reach. Default: 0.9.
    :param standardize: whether to divide each column by its standard deviation. Default: yes.
    :param options: any other settings of a sheet model, such as `exclude`, `worksheet` or `decimal`.
    :param as_of: the date on the tables. Default: the logical date, or else `run_after`.
    :param conn_id: an Airflow connection with S3 credentials. Default: those of `config`, or the environment's.
    :param config: a pipeline config, of which only the credentials are used.
    :param validate: run Great Expectations before and after the fit. Turn it off only where other tasks do.
    """

    template_fields = (
        "source",
        "out",
        "model",
        "id",
        "features",
        "threshold",
        "standardize",
        "options",
        "as_of",
        "conn_id",
    )

    def __init__(
        self,
        *,
        source: Any,
        out: Any,
        model: str = "sheet",
        id: Any = None,
        features: Any = None,
        threshold: float | str | None = None,
        standardize: bool | str | None = None,
        options: Mapping[str, Any] | None = None,
        as_of: date | str | None = None,
        conn_id: str | None = None,
        config: Config | None = None,
        validate: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.source = source
        self.out = out
        self.model = model
        self.id = id
        self.features = features
        self.threshold = threshold
        self.standardize = standardize
        self.options = options
        self.as_of = as_of
        self.conn_id = conn_id
        self.config = config
        self.validate = validate

    @plain_errors()
    def execute(self, context: Context) -> str:
        from eigenscout.pipeline.fit import fit_to_folder
        from eigenscout.pipeline.summary import describe_fit

        storage = storage_options(self.config, self.conn_id)
        job, day = self._job(storage), run_day(self.as_of, context)
        release = fit_to_folder(job, str(self.out), storage, as_of=day, validate=self.validate)
        self.log_lines(describe_fit(release))
        return release.location

    def render_template(self, *arguments: Any, **options: Any) -> Any:
        """Airflow stores and shows rendered fields before `execute` begins."""
        rendered = super().render_template(*arguments, **options)
        if isinstance(rendered, str) and is_web(rendered):
            mask_url(rendered)
        return rendered

    def _job(self, storage: Mapping[str, Any]) -> FitJob:
        """FeaturesOperator's tables carry their own settings. Any other table is read as a sheet."""
        from eigenscout.models.job import FitJob, job_from_parquet
        from eigenscout.sheets.formats import MAX_BYTES
        from eigenscout.sheets.table import sheet_features

        source = str(self.source)
        given = {"id": self.id, "features": self.features, "threshold": self.threshold, "standardize": self.standardize}
        settings = {**(self.options or {}), **{key: value for key, value in given.items() if value is not None}}
        may_be_ours = source.endswith(".parquet") and not settings and not is_folder(source, storage)
        if may_be_ours and (job := job_from_parquet(read_bytes(source, storage, limit=MAX_BYTES))):
            return job
        models = {self.model: settings | {"kind": "sheet", "sheet": source}}
        sheet = parse_config({"models": models}, origin=f"The task {self.task_id}").models[self.model]
        assert isinstance(sheet, SheetModel)
        return FitJob(sheet_features(self.model, sheet, storage), sheet.threshold, sheet.standardize)
