"""The gate for matches and their rows."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from eigenscout.core.check import Check
from eigenscout.core.matches import Finding, Match, RowLoader
from eigenscout.core.settings import UserExpectation
from eigenscout.core.sport import Sport
from eigenscout.errors import ValidationError
from eigenscout.system.workers import thread_pool
from eigenscout.validation.expectations import joint_checks, user_checks
from eigenscout.validation.gate import Failure, explain, failures, require

Blame = Iterator[tuple[Match, Finding]]
RowsOf = Callable[[Sequence[Match]], pa.Table]

# What users' expectations can see beside a table's own columns.
_MATCH_COLUMNS = {"match_id": "id", "date": "day", "competition": "competition", "season": "season", "format": "format"}


def find_faults(
    matches: Sequence[Match], load: RowLoader, sport: Sport, expectations: Sequence[UserExpectation], *, are_all: bool
) -> dict[str, tuple[Finding, ...]]:
    """The failed row-wise checks of each bad match, by its digest. One night's few may leave a column empty."""
    groups = _by_segment(matches)
    faults: dict[str, tuple[Finding, ...]] = defaultdict(tuple)
    for table, checks in sport.checks.items():
        rows_of = partial(_rows, load, sport, table)
        blamed = list(_built_in(table, checks, groups, rows_of))
        if own := [check for check in user_checks(expectations, table) if check.is_row_wise]:
            rows = _as_users_see(own, groups, rows_of)
            found = failures(table, rows, own, may_be_null=not are_all) if len(rows) else ()
            blamed += _blame(table, found, rows, list(chain(*groups)))
        for match, finding in blamed:
            faults[match.digest] += (finding,)
    return dict(faults)


def check_jointly(
    matches: Sequence[Match], load: RowLoader, sport: Sport, expectations: Sequence[UserExpectation]
) -> None:
    """Users' expectations that count or compare rows. They see every admitted match, whatever came tonight."""
    for table in sport.checks:
        if checks := joint_checks(expectations, table):
            rows = _as_users_see(checks, _by_segment(matches), partial(_rows, load, sport, table))
            rows = rows.sort_by([("date", "ascending"), ("match_id", "ascending")])
            remedy = "No new match was admitted. Correct the data or the expectation."
            require(f"The table {table}", rows, checks, shown=("match_id",), remedy=remedy)


def _by_segment(matches: Sequence[Match]) -> list[list[Match]]:
    groups: dict[str, list[Match]] = defaultdict(list)
    for match in matches:
        groups[match.segment].append(match)
    return list(groups.values())


def _rows(load: RowLoader, sport: Sport, table: str, matches: Sequence[Match]) -> pa.Table:
    return sport.with_derived(table, load(matches, table))


def _built_in(table: str, checks: Sequence[Check], groups: Sequence[Sequence[Match]], rows_of: RowsOf) -> Blame:
    """These checks are row-wise, so each distinct combination of values needs judging only once."""
    if not checks:
        return
    with thread_pool() as threads:
        pieces = threads.map(lambda group: _distinct(rows_of(group), checks), groups)
        distinct = _distinct(pa.concat_tables(pieces), checks)
    # No row is legal here, as in a match without wickets. A match without deliveries fails its own check.
    failed = [failure.check for failure in failures(table, distinct, checks)] if len(distinct) else []
    for group in groups if failed else ():
        if len(rows := _distinct(rows_of(group), failed, "match")):
            yield from _blame(table, failures(table, rows, failed), rows, group)


def _as_users_see(checks: Sequence[Check], groups: Sequence[Sequence[Match]], rows_of: RowsOf) -> pa.Table:
    """All the groups' rows, with the columns that `checks` need. `match` counts through the groups."""
    whole_rows = any(not check.columns or "row_condition" in check.kwargs for check in checks)
    named = {"match", *(name for check in checks for name in check.columns)}
    named |= {name for check in checks if not check.is_row_wise for name in ("date", "match_id")}
    pieces, before = [], 0
    for group in groups:
        rows = rows_of(group)
        owners = rows["match"].to_numpy()
        for name, attribute in _MATCH_COLUMNS.items():
            rows = rows.append_column(name, pa.array([getattr(match, attribute) for match in group]).take(owners))
        rows = rows.set_column(0, "match", pa.array(owners + np.int32(before)))
        pieces.append(rows if whole_rows or not named <= set(rows.column_names) else rows.select(sorted(named)))
        before += len(group)
    return pa.concat_tables(pieces)


def _distinct(rows: pa.Table, checks: Sequence[Check], *more: str) -> pa.Table:
    columns = list(dict.fromkeys((*more, *(name for check in checks for name in check.columns))))
    return rows.select(columns).group_by(columns, use_threads=False).aggregate([])


def _blame(table: str, found: Sequence[Failure], rows: pa.Table, matches: Sequence[Match]) -> Blame:
    for failure in found:
        if not failure.rows:
            raise ValidationError(
                f"The new rows of {table} failed {explain(failure, rows)}. That points to no one match, "
                "so none was admitted. Correct the data or the expectation."
            )
        failing = np.sort(failure.rows)
        owners, firsts = np.unique(rows["match"].to_numpy()[failing], return_index=True)
        for owner, row in zip(owners, failing[firsts], strict=True):
            yield matches[owner], Finding(failure.check.name, explain(Failure(failure.check, [int(row)]), rows))
