"""Fits made in a second process, before their matches are admitted."""

import pytest

from eigenscout.errors import TooLittleDataError
from eigenscout.pipeline import ahead, build
from eigenscout.sports.cricket import scoring
from eigenscout.sports.cricket.sport import Cricket
from tests.site import broken, corrected, first, release_id


@pytest.fixture
def fitted_here(site, league, monkeypatch):
    """The days that this process fits, once `site` has 30 matches and every night starts a second process."""
    site.run(first(league, 30))
    days, fit_jobs = [], build.fit_jobs
    monkeypatch.setattr(ahead, "_is_worth_a_process", lambda _: True)
    monkeypatch.setattr(build, "fit_jobs", lambda plan, cache: days.append(plan.entry.as_of) or fit_jobs(plan, cache))
    return days


def test_new_and_corrected_matches_are_fitted_ahead_and_equal_a_rebuild(
    site, league, fitted_here, monkeypatch, rebuild
):
    matches = first(league, 32)
    *_, old, _, _ = matches
    matches[old] = corrected(matches[old])
    run = site.run(matches, republish=False)
    assert not fitted_here
    monkeypatch.undo()
    fresh = rebuild(matches)
    assert release_id(run) == fresh.pointer()["release_id"]
    assert site.figures() == fresh.figures()


def test_fits_that_counted_a_match_which_is_then_refused_are_not_used(site, league, fitted_here, monkeypatch, rebuild):
    matches = first(league, 33)
    *_, refused, _ = matches
    run = site.run(matches | {refused: broken(matches[refused])})
    assert fitted_here == [run.outcome.release.manifest.as_of]
    monkeypatch.undo()
    del matches[refused]
    assert site.figures() == rebuild(matches).figures()


def test_an_error_in_the_second_process_is_reported_by_the_first(site, league, fitted_here):
    with pytest.raises(TooLittleDataError, match="min_balls"):
        site.run(first(league, 31), models={"batting": {"min_balls": 100_000}})
    assert fitted_here


def test_rows_scored_by_an_earlier_version_are_not_fitted(site, league, monkeypatch, rebuild):
    with monkeypatch.context() as earlier:
        earlier.setattr(scoring, "BOWLER_WICKETS", frozenset({"bowled"}))
        earlier.setattr(Cricket, "derivation_rules", "only bowled")
        site.run(first(league, 30))
    # The process reads the ledger before it is saved again, as it does while Great Expectations is imported.
    start = ahead.FitsAhead.start
    monkeypatch.setattr(ahead, "_is_worth_a_process", lambda _: True)
    monkeypatch.setattr(ahead.FitsAhead, "start", lambda self, *given: (start(self, *given), self.result()))
    matches = first(league, 31)
    *_, new = matches
    site.run(sources=[site.put(f"{new}.json", matches[new])], republish=False)
    monkeypatch.undo()
    assert site.figures() == rebuild(matches).figures()
