"""Judge tables by their built-in checks and the user's, and report every result."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.check import BETWEEN, Check, CheckResult, FailedChecksError, Gate
from eigenscout.tables import CHECKS
from eigenscout.validation.gate import Verdict, quote, quote_row, verdicts
from eigenscout.validation.stacking import Place, places_in_failed_batches


@dataclass(frozen=True)
class Suite:
    """Some checks, and the rows that they judge."""

    table: str
    rows: pa.Table
    checks: Sequence[Check]
    remedy: str
    key: Sequence[str] = ()  # the columns by which a message names a row
    model: str | None = None
    built_in: bool = True  # if so, its checks are of the kinds that can be stacked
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
    every = [suite for suites in releases for suite in suites]
    failed = places_in_failed_batches([(suite.rows, suite.checks if suite.built_in else ()) for suite in every])
    positions, reports = count(), []
    for suites in releases:
        results, problems = [], []
        for suite, position in zip(suites, positions, strict=False):
            for verdict in _verdicts(suite, position, failed):
                check, observed = verdict.check, _observed(verdict, suite)
                results.append(check.result(gate, suite.table, suite.model, observed, success=verdict.success))
                if not verdict.success and check.severity == "critical":
                    problems.append(f"{results[-1]}. {check.remedy or suite.remedy}")
        reports.append(GateReport(tuple(results), tuple(problems)))
    return reports


def _verdicts(suite: Suite, position: int, failed: set[Place]) -> list[Verdict]:
    """A check whose batch failed is run again on its own table, which gives its own verdict and rows."""
    if not suite.built_in:
        return verdicts(suite.table, suite.rows, suite.checks, may_be_null=suite.may_be_null)
    again = [check for check in suite.checks if (position, check.subjects) in failed]
    judged = iter(verdicts(suite.table, suite.rows, again, may_be_null=True))
    return [next(judged) if check in again else Verdict(check, True) for check in suite.checks]


def _observed(verdict: Verdict, suite: Suite) -> str:
    check = verdict.check
    if verdict.observed is not None:
        return quote(verdict.observed)
    if suite.built_in and verdict.success and check.expectation == BETWEEN:
        low, high = pc.min_max(suite.rows[check.kwargs["column"]]).as_py().values()
        return "no values" if low is None else quote(low) if low == high else f"{quote(low)} to {quote(high)}"
    if not (verdict.rows or verdict.success) or not check.subjects:
        return "as expected" if verdict.success else "not as expected"
    share = f"{len(verdict.rows):,} of {len(suite.rows):,} rows unexpected"
    if not verdict.rows:
        return share
    return f"{share}, the first with {quote_row(suite.rows, min(verdict.rows), (*suite.key, *check.columns))}"
