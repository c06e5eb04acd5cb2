"""Judge tables by their built-in checks and the user's, and report every result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from eigenscout.core.check import Check, CheckResult, FailedChecksError, Gate
from eigenscout.tables import CHECKS
from eigenscout.validation.gate import Verdict, quote, quote_row, verdicts
from eigenscout.validation.screening import screen


@dataclass(frozen=True)
class Suite:
    """Some checks, and the rows that they judge."""

    table: str
    rows: pa.Table
    checks: Sequence[Check]
    remedy: str
    key: Sequence[str] = ()  # the columns by which a message names a row
    model: str | None = None
    built_in: bool = True  # of the kinds that `screen` takes
    may_be_null: bool = False  # whether a user's check may meet a column that has no values


@dataclass(frozen=True)
class GateReport:
    """What one gate found for one release."""

    results: tuple[CheckResult, ...]
    problems: tuple[str, ...]  # each critical failure, with its remedy

    def require(self, earlier: Sequence[CheckResult] = ()) -> tuple[CheckResult, ...]:
        """Return the results of any `earlier` gates and of this one, or raise FailedChecksError with them."""
        results = (*earlier, *self.results)
        if self.problems:
            lines = "".join(f"\n  {problem}" for problem in self.problems)
            raise FailedChecksError(f"Validation failed, so nothing was published:{lines}", results)
        return results


def checks_table(results: Sequence[CheckResult]) -> pa.Table:
    return CHECKS.build({name: [getattr(result, name) for result in results] for name in CHECKS.schema.names})


def run_gate(gate: Gate, releases: Sequence[Sequence[Suite]]) -> list[GateReport]:
    """A report for each release's suites. Judging many releases at once costs little more than judging one."""
    built_in = [(check, one.rows) for suites in releases for one in suites if one.built_in for check in one.checks]
    screened = iter(screen(built_in) if built_in else ())
    reports = []
    for suites in releases:
        results, problems = [], []
        for suite in suites:
            passed = [next(screened) if suite.built_in else None for _ in suite.checks]
            for check, result in zip(suite.checks, _results(gate, suite, passed), strict=True):
                results.append(result)
                if not result.success and check.severity == "critical":
                    problems.append(f"{result}. {check.remedy or suite.remedy}")
        reports.append(GateReport(tuple(results), tuple(problems)))
    return reports


def _results(gate: Gate, suite: Suite, passed: Sequence[str | None]) -> Iterator[CheckResult]:
    undecided = [check for check, observed in zip(suite.checks, passed, strict=True) if observed is None]
    may_be_null = suite.built_in or suite.may_be_null
    judged = iter(verdicts(suite.table, suite.rows, undecided, may_be_null=may_be_null) if undecided else ())
    for check, observed in zip(suite.checks, passed, strict=True):
        verdict = next(judged) if observed is None else Verdict(check, True)
        yield check.result(
            gate, suite.table, suite.model, observed or _observed(verdict, suite), success=verdict.success
        )


def _observed(verdict: Verdict, suite: Suite) -> str:
    if verdict.observed is not None:
        return quote(verdict.observed)
    if not (verdict.rows or verdict.success) or not verdict.check.subjects:
        return "as expected" if verdict.success else "not as expected"
    count = f"{len(verdict.rows):,} of {len(suite.rows):,} rows unexpected"
    if not verdict.rows:
        return count
    return f"{count}, the first with {quote_row(suite.rows, min(verdict.rows), (*suite.key, *verdict.check.columns))}"
