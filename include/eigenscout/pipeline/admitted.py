"""The admitted matches in order, and a digest of them as of every match day."""

import hashlib
from bisect import bisect_right
from collections.abc import Collection
from datetime import date
from itertools import groupby, pairwise
from operator import attrgetter

from eigenscout.core.matches import Match
from eigenscout.ingest.ledger import Ledger
from eigenscout.publish.catalog import Catalog


class AdmittedMatches:
    def __init__(self, ledger: Ledger, excluded: Collection[str], presumed: Collection[Match] = ()) -> None:
        admitted = ledger.admitted() | {match.id: match for match in presumed}
        self.excluded = sum(admitted.pop(match_id, None) is not None for match_id in excluded)
        self.matches = sorted(admitted.values(), key=attrgetter("day", "id"))
        self.digests: dict[date, str] = {}
        running = hashlib.sha256()
        for day, matches in groupby(self.matches, attrgetter("day")):
            running.update("".join([match.digest for match in matches]).encode())
            self.digests[day] = running.hexdigest()[:20]
        self.days, self._late_days = list(self.digests), ledger.late_days

    def up_to(self, day: date) -> list[Match]:
        return self.matches[: bisect_right(self.matches, day, key=attrgetter("day"))]

    def last_day(self, on_or_before: date) -> date | None:
        position = bisect_right(self.days, on_or_before)
        return self.days[position - 1] if position else None

    def outdated(self, catalog: Catalog, settings_id: str) -> list[date]:
        """The dates of history that a run would now work out differently, and the gaps that late matches left."""
        history = catalog.history
        stale = {
            day
            for day, entry in history.items()
            if not entry.whole or (entry.matches, entry.settings_id) != (self.digests.get(day, ""), settings_id)
        }
        for before, day in pairwise(self.days if self._late_days else ()):
            if day in self._late_days and day not in history and (before in history or before in stale):
                stale.add(day)
        return sorted(stale)

    def not_rebuilt(self, catalog: Catalog, outdated: Collection[date]) -> dict[date, str]:
        """Why a run does not replace some of the `outdated` dates."""
        reasons = {day: failure.reason for day, failure in catalog.failed_rebuilds.items()}
        reasons |= {day: "The store holds no match of that date." for day in outdated if day not in self.digests}
        return {day: reasons[day] for day in outdated if day in reasons}

    def withdrawn(self, catalog: Catalog) -> list[date]:
        """The dates of history that are known to have had matches, and no longer have any."""
        return [day for day, entry in catalog.history.items() if entry.matches and day not in self.digests]
