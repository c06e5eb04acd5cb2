"""The gate for matches and their rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
import pyarrow as pa

from eigenscout.core.check import Check, CheckResult, Suite
from eigenscout.core.expectations import UserExpectation
from eigenscout.core.matches import Finding, Match, RowLoader
from eigenscout.core.sport import Sport
from eigenscout.errors import ValidationError
from eigenscout.system.workers import thread_pool
from eigenscout.validation.expectations import joint_checks, user_checks
from eigenscout.validation.gate import Verdict, passes, quote_row, verdicts
from eigenscout.validation.suites import GateReport, run_gate

# What users' expectations can see beside a table's own columns.
_MATCH_COLUMNS = {"match_id": "id", "date": "day", "competition": "competition", "season": "season", "format": "format"}
_REMEDY = "Correct the match in its source, or put its id in `exclude_matches`."
_USER_REMEDY = "Correct the match in its source, or change the expectation."

_Failure = tuple[Check, Match, Finding]


@dataclass(frozen=True)
class MatchFindings:
    """The failed row-wise checks of each match, by its digest."""

    faults: dict[str, tuple[Finding, ...]]  # of critical checks, which quarantine the match
    notes: dict[str, tuple[Finding, ...]]
    results: tuple[CheckResult, ...]  # of every row-wise check


def check_matches(
    matches: Sequence[Match], load: RowLoader, sport: Sport, expectations: Sequence[UserExpectation], *, are_all: bool
) -> MatchFindings:
    """Run the row-wise checks. Unless the matches `are_all` that there are, they may leave a column empty."""
    faults: dict[str, tuple[Finding, ...]] = defaultdict(tuple)
    notes: dict[str, tuple[Finding, ...]] = defaultdict(tuple)
    results = []
    tables = {table: _MatchRows(matches, load, sport, table) for table in sport.checks}
    with thread_pool() as threads:  # which load the later tables while Great Expectations judges the earlier
        distinct = {table: rows.distinct_rows(threads) for table, rows in tables.items()}
        for table, rows in tables.items():
            own = _row_wise(expectations, table)
            failures = [*rows.built_in_failures(list(distinct[table])), *rows.user_failures(own, not are_all)]
            for check, match, finding in failures:
                (faults if check.severity == "critical" else notes)[match.digest] += (finding,)
            for check in (*sport.checks[table], *own):
                count = sum(failed is check for failed, _, _ in failures)
                observed = f"{count:,} of {len(matches):,} matches unexpected"
                results.append(check.result("matches", table, None, observed, success=not count))
    return MatchFindings(dict(faults), dict(notes), tuple(results))


def check_jointly(
    matches: Sequence[Match], load: RowLoader, sport: Sport, expectations: Sequence[UserExpectation]
) -> tuple[CheckResult, ...]:
    """Users' expectations that count or compare rows. They see every admitted match, whatever came tonight."""
    return _judge_jointly(matches, load, sport, expectations, may_be_null=False).require()


def match_results(
    matches: Sequence[Match],
    load: RowLoader,
    sport: Sport,
    expectations: Sequence[UserExpectation],
    findings: Iterable[Finding],
) -> list[CheckResult]:
    """The gate's results for a release of `matches` whose `quality` table has `findings`.

    They cover every night up to the release's, so that they do not depend on when each match arrived.
    """
    details: dict[str, list[str]] = defaultdict(list)
    for finding in findings:
        details[finding.check].append(finding.detail)
    results = []
    for table, built_in in sport.checks.items():
        for check in (*built_in, *_row_wise(expectations, table)):
            count = sum(check.rule in detail for detail in details[check.name])
            observed = f"{count:,} {'match' if count == 1 else 'matches'} unexpected"
            results.append(check.result("matches", table, None, observed, success=not count))
    return [*results, *_judge_jointly(matches, load, sport, expectations, may_be_null=True).results]


def _row_wise(expectations: Sequence[UserExpectation], table: str) -> list[Check]:
    return [check for check in user_checks(expectations, table) if check.is_row_wise]


def _judge_jointly(
    matches: Sequence[Match],
    load: RowLoader,
    sport: Sport,
    expectations: Sequence[UserExpectation],
    *,
    may_be_null: bool,
) -> GateReport:
    suites = []
    for table in sport.checks:
        if checks := joint_checks(expectations, table):
            rows = _MatchRows(matches, load, sport, table).as_users_see(checks, "date", "match_id")
            rows = rows.sort_by([("date", "ascending"), ("match_id", "ascending")])
            remedy = "No new match was admitted. Correct the data or the expectation."
            if len(rows) or not may_be_null:
                suites.append(Suite(table, rows, checks, remedy, ["match_id"], built_in=False, may_be_null=may_be_null))
    return run_gate("matches", [suites])[0]


class _MatchRows:
    """One table of some matches, loaded a stored segment at a time."""

    def __init__(self, matches: Sequence[Match], load: RowLoader, sport: Sport, table: str) -> None:
        self._load, self._sport, self._table, self._built_in = load, sport, table, sport.checks[table]
        by_segment: dict[str, list[Match]] = defaultdict(list)
        for match in sorted(matches, key=attrgetter("format", "gender")):  # as stored, so that no row is copied
            by_segment[match.segment].append(match)
        self._groups = list(by_segment.values())

    def distinct_rows(self, threads: Executor) -> Iterator[pa.Table]:
        """The built-in checks are row-wise, so each distinct combination of values needs judging only once."""
        return threads.map(lambda group: _distinct(self._rows(group), self._built_in), self._groups)

    def built_in_failures(self, pieces: Sequence[pa.Table]) -> Iterator[_Failure]:
        """`pieces` are the `distinct_rows`."""
        failed = self._failed(_distinct(pa.concat_tables(pieces), self._built_in), self._built_in) if pieces else []
        for group, distinct in zip(self._groups, pieces, strict=True):
            if failed_here := self._failed(distinct, failed):
                rows = self._rows(group)
                for verdict in verdicts(self._table, rows, failed_here, may_be_null=True):
                    yield from self._first_in_each_match(verdict.check, _unexpected(verdict), group, rows, _REMEDY)

    def user_failures(self, checks: Sequence[Check], may_be_null: bool) -> Iterator[_Failure]:
        pieces = [self._with_match_columns(group, checks) for group in self._groups] if checks else []
        if not any(map(len, pieces)):
            return
        judged = verdicts(self._table, pa.concat_tables(pieces), checks, may_be_null=may_be_null)
        failed = [(verdict.check, _unexpected(verdict)) for verdict in judged if not verdict.success]
        start = 0
        for group, piece in zip(self._groups, pieces, strict=True):
            for check, unexpected in failed:
                if len(here := unexpected[(unexpected >= start) & (unexpected < start + len(piece))] - start):
                    rows = self._with_match_columns(group)
                    yield from self._first_in_each_match(check, here, group, rows, _USER_REMEDY)
            start += len(piece)

    def as_users_see(self, checks: Sequence[Check], *more: str) -> pa.Table:
        return pa.concat_tables(self._with_match_columns(group, checks, *more) for group in self._groups)

    def _rows(self, group: Sequence[Match]) -> pa.Table:
        return self._sport.with_derived(self._table, self._load(group, self._table))

    def _with_match_columns(self, group: Sequence[Match], checks: Sequence[Check] = (), *more: str) -> pa.Table:
        """Only the columns that `checks` read, unless one needs them all or names one that is not there."""
        rows = self._rows(group)
        for name, attribute in _MATCH_COLUMNS.items():
            rows = rows.append_column(name, pa.array([getattr(one, attribute) for one in group]).take(rows["match"]))
        read = {*more, *(name for check in checks for name in check.columns)}
        is_enough = checks and all(check.subjects for check in checks) and read <= set(rows.column_names)
        return rows.select(sorted(read)) if is_enough else rows

    def _failed(self, rows: pa.Table, checks: Sequence[Check]) -> list[Check]:
        if not checks or not len(rows):  # a table may be empty; a match without any play fails a check of its own
            return []
        return [check for check, passed in zip(checks, passes(self._table, rows, checks), strict=True) if not passed]

    def _first_in_each_match(
        self, check: Check, unexpected: np.ndarray, group: Sequence[Match], rows: pa.Table, remedy: str
    ) -> Iterator[_Failure]:
        owners, firsts = np.unique(rows["match"].to_numpy()[unexpected], return_index=True)
        for owner, row in zip(owners.tolist(), unexpected[firsts].tolist(), strict=True):
            place = self._sport.place(self._table, rows, row)
            cause = f"{check.rule} (found {quote_row(rows, row, check.columns)})"
            detail = f"{f'{place}: ' if place else ''}{cause}. {check.remedy or remedy}"
            yield check, group[owner], Finding(check.name, detail)


def _unexpected(verdict: Verdict) -> np.ndarray:
    if not verdict.rows:
        raise ValidationError(
            f"The new matches failed the check: {verdict.check.rule}. That points to no one match, "
            "so none was admitted. Correct the data or the expectation."
        )
    return np.sort(verdict.rows)


def _distinct(rows: pa.Table, checks: Sequence[Check]) -> pa.Table:
    columns = list(dict.fromkeys(name for check in checks for name in check.columns))
    return rows.select(columns).group_by(columns, use_threads=False).aggregate([])
