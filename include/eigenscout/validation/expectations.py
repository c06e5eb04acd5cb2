"""The expectations that users add in the config."""

import re
import sys
from collections.abc import Sequence
from pprint import pformat

from eigenscout import __version__
from eigenscout.core.check import Check
from eigenscout.core.digest import digest
from eigenscout.core.expectations import UserExpectation
from eigenscout.core.section import suggestion
from eigenscout.core.settings import Settings
from eigenscout.core.sport import Sport
from eigenscout.errors import ConfigError
from eigenscout.tables import MODEL_TABLES, QUALITY

FEATURE_TABLE = "feature_table"  # a row per player and a column per feature, before the fit
FEATURE_SUMMARY = "feature_summary"  # a row per feature, before the fit


def check_tables_exist(expectations: Sequence[UserExpectation], sport: Sport) -> None:
    """An expectation on a misspelt table would never run."""
    if not expectations:
        return
    of_models = [FEATURE_TABLE, FEATURE_SUMMARY, *(table.name for table in MODEL_TABLES)]
    known = [*sport.checks, *of_models, QUALITY.name, *(table.name for table in sport.tables)]
    for expectation in expectations:
        if expectation.model and expectation.table not in of_models:
            raise ConfigError(f"expectations: the table '{expectation.table}' belongs to no model. Remove `model`.")
        if not all(isinstance(name, str) for name in _as_check(expectation).columns):
            raise ConfigError(f"expectations: {expectation.type} must name each column as one piece of text.")
        if expectation.table not in known:
            raise ConfigError(
                f"expectations: no table is called '{expectation.table}'. {suggestion(expectation.table, known)}"
            )


def rules_of(config: Settings, sport: Sport) -> str:
    """A digest of whatever decides which files are admitted."""
    expectations = [rule.model_dump(mode="json") for rule in config.expectations if rule.table in sport.checks]
    return digest(__version__, sport.reading_rules, expectations)


def user_checks(expectations: Sequence[UserExpectation], table: str, model: str | None = None) -> list[Check]:
    """Those on `table` that are narrowed to exactly `model`."""
    return [_as_check(one) for one in expectations if (one.table, one.model) == (table, model)]


def joint_checks(expectations: Sequence[UserExpectation], table: str) -> list[Check]:
    """Those on one of a sport's tables that count or compare rows."""
    return [check for check in user_checks(expectations, table) if not check.is_row_wise]


def _as_check(expectation: UserExpectation) -> Check:
    name = re.sub(r"(?<=[a-zA-Z])(?=[A-Z])", "_", expectation.type).lower()  # the class's name serves too
    # Sorted at every depth, since the words are published and the order of keys is no part of a release's id.
    arguments = ", ".join(
        f"{key}={pformat(value, width=sys.maxsize)}" for key, value in sorted(expectation.kwargs.items())
    )
    return Check(name, name, expectation.kwargs, f"{name}({arguments})", severity=expectation.severity)
