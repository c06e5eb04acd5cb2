"""The `[[expectations]]` of the config file: single expectations, and suites that Great Expectations saved."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from eigenscout.core.check import Severity
from eigenscout.core.section import Location, Section


class UserExpectation(Section):
    """A Great Expectations expectation to run beside the built-in ones."""

    table: str
    type: str
    kwargs: dict[str, Any] = Field(default_factory=dict)
    model: str | None = None  # narrows a model's table to one model
    severity: Severity = "critical"

    @model_validator(mode="before")
    @classmethod
    def _take_severity_from_kwargs(cls, values: Any) -> Any:
        """Great Expectations takes it as one more argument."""
        if isinstance(values, dict) and isinstance(values.get("kwargs"), dict) and "severity" in values["kwargs"]:
            kwargs = dict(values["kwargs"])
            return {"severity": str(kwargs.pop("severity")).lower(), **values, "kwargs": kwargs}
        return values


class _SuiteEntry(Section):
    table: str
    suite: Location
    model: str | None = None
    severity: Severity | None = None  # overrides that of each expectation


class _SavedExpectation(msgspec.Struct):
    type: str = ""
    expectation_type: str = ""  # the key before Great Expectations 1.0
    kwargs: dict[str, Any] = {}
    severity: Severity = "critical"


class _SavedSuite(msgspec.Struct):
    expectations: Annotated[list[_SavedExpectation], msgspec.Meta(min_length=1)]


def _with_suites_read(entries: Any, info: ValidationInfo) -> Any:
    """A suite stands for its expectations, so a release's id follows their content and not the file's path."""
    if not isinstance(entries, list | tuple):
        return entries
    expanded: list[Any] = []
    for entry in entries:
        is_suite = isinstance(entry, dict) and "suite" in entry
        expanded += _read_suite(_SuiteEntry.model_validate(entry, context=info.context)) if is_suite else [entry]
    return expanded


def _read_suite(entry: _SuiteEntry) -> Iterator[UserExpectation]:
    if "://" in entry.suite:
        raise ValueError("a suite must be a local file. Save it beside the config.")
    try:
        suite = msgspec.json.decode(Path(entry.suite).read_text(encoding="utf-8-sig"), type=_SavedSuite)
    except OSError as error:
        raise ValueError(f"cannot read the suite {entry.suite}: {error.strerror}.") from error
    except (UnicodeDecodeError, msgspec.DecodeError) as error:
        raise ValueError(
            f"{entry.suite} is not a suite in UTF-8 JSON: {error}. Save what `suite.to_json_dict()` gives."
        ) from error
    for saved in suite.expectations:
        yield UserExpectation(
            table=entry.table,
            type=saved.type or saved.expectation_type,
            kwargs=saved.kwargs,
            model=entry.model,
            severity=entry.severity or saved.severity,
        )


UserExpectations = Annotated[tuple[UserExpectation, ...], BeforeValidator(_with_suites_read)]
