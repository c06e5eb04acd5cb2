"""The operator that fits one table."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Any

from airflow.sdk import Context

from eigenscout.config import Config, parse_config
from eigenscout.errors import ConfigError
from eigenscout.sheets.settings import SheetModel
from eigenscout.system.locations import is_web
from eigenscout_airflow.credentials import mask_url, storage_options
from eigenscout_airflow.operators.base import EigenscoutOperator, plain_errors, run_day

if TYPE_CHECKING:
    from eigenscout.models.job import FitJob


class PCAOperator(EigenscoutOperator):
    """Fit a PCA to a table with a row per player, and write the model's tables into a folder. Returns the folder.

    :param source: a parquet file or folder, delimited text or a workbook, as a path or URL.
    :param feature_table: instead of `source`, a table that FeaturesOperator wrote. It carries its model's settings,
        and PublishOperator validates it.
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
    :param validate: run Great Expectations before and after the fit of a `source`.
    """

    template_fields = (
        "source",
        "feature_table",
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
        out: Any,
        source: Any = None,
        feature_table: Any = None,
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
        self.feature_table = feature_table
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

    @plain_errors
    def execute(self, context: Context) -> str:
        from eigenscout.pipeline.fit import fit_staged, fit_to_folder
        from eigenscout.pipeline.summary import describe_fit

        self._check_one_input()
        storage, day = storage_options(self.config, self.conn_id), run_day(self.as_of, context)
        if self.feature_table:
            release = fit_staged(str(self.feature_table), str(self.out), storage, as_of=day)
        else:
            release = fit_to_folder(self._job(storage), str(self.out), storage, as_of=day, validate=self.validate)
            self.keep_release(release)
        self.log_lines(describe_fit(release))
        return release.location

    def render_template(self, *arguments: Any, **options: Any) -> Any:
        """Airflow stores and shows rendered fields before `execute` begins."""
        rendered = super().render_template(*arguments, **options)
        if isinstance(rendered, str) and is_web(rendered):
            mask_url(rendered)
        return rendered

    @property
    def _settings(self) -> dict[str, Any]:
        given = {"id": self.id, "features": self.features, "threshold": self.threshold, "standardize": self.standardize}
        return {**(self.options or {}), **{key: value for key, value in given.items() if value is not None}}

    def _check_one_input(self) -> None:
        if bool(self.source) == bool(self.feature_table):
            raise ConfigError(f"The task {self.task_id} needs one input. Give either `source` or `feature_table`.")
        if self.feature_table and self._settings:
            raise ConfigError(
                f"The task {self.task_id} sets {', '.join(self._settings)}, but a `feature_table` carries its model's "
                "settings. Set them in the config."
            )

    def _job(self, storage: Mapping[str, Any]) -> FitJob:
        from eigenscout.models.job import FitJob
        from eigenscout.sheets.table import sheet_features

        models = {self.model: self._settings | {"kind": "sheet", "sheet": str(self.source)}}
        sheet = parse_config({"models": models}, origin=f"The task {self.task_id}").models[self.model]
        assert isinstance(sheet, SheetModel)
        return FitJob(sheet_features(self.model, sheet, storage), sheet.threshold, sheet.standardize)
