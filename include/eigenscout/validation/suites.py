"""Judge tables by their built-in checks and the user's, and report every result."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from eigenscout.core.check import BETWEEN, CheckResult, FailedChecksError, Gate, Suite
from eigenscout.tables import CHECKS
from eigenscout.validation.gate import Verdict, quote, quote_row, verdicts
from eigenscout.validation.stacking import Subject, failing_columns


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
    failed = set(failing_columns(suite for suites in releases for suite in suites if suite.built_in))
    reports = []
    for suites in releases:
        results, problems = [], []
        for suite in suites:
            for verdict in _verdicts(suite, failed):
                check, observed = verdict.check, _observed(verdict, suite)
                results.append(check.result(gate, suite.table, suite.model, observed, success=verdict.success))
                if not verdict.success and check.severity == "critical":
                    problems.append(f"{results[-1]}. {check.remedy or suite.remedy}")
        reports.append(GateReport(tuple(results), tuple(problems)))
    return reports


def _verdicts(suite: Suite, failed: set[Subject]) -> list[Verdict]:
    """The checks of a column that failed in a stack are run again on its own table, to name its rows."""
    if not suite.built_in:
        return verdicts(suite.table, suite.rows, suite.checks, may_be_null=suite.may_be_null)
    again = [check for check in suite.checks if (suite, check.subjects) in failed]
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
