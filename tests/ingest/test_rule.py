"""Which version of a match counts, after the slips that people make with tables of matches."""

import zipfile

import pytest

from eigenscout.errors import InputError, StoreError
from eigenscout.ingest import scan
from eigenscout.ingest.entries import list_file
from eigenscout.ingest.listing import Listing
from eigenscout.pipeline.forget import forget
from tests.ingest.club import Club, changed, summed, week


@pytest.fixture
def club(tmp_path):
    return Club(tmp_path / "club")


@pytest.mark.parametrize("keeps_its_files", [True, False])
def test_a_file_with_last_weeks_id_is_kept_out_until_the_id_is_mended(club, keeps_its_files):
    club.night(week1=week(1), week2=week(2))
    night = club.night(week3=week(3, match=2), **({} if keeps_its_files else {"week1": None, "week2": None}))
    assert club.totals() == summed(week(1), week(2))
    [kept_out] = night.kept_out
    assert (kept_out.file, kept_out.match_id, kept_out.check) == ("week3.csv", "2", "not_a_correction")
    assert night.rejected == night.kept_out
    assert [row["detail"] for row in club.quarantined()] == [kept_out.detail]

    again = club.night()
    assert (again.kept_out, again.rejected) == (night.kept_out, ())
    assert not club.night(week3=week(3)).kept_out
    assert club.totals() == summed(week(1), week(2), week(3))


def test_the_displaced_match_returns_even_if_the_slip_was_accepted(club):
    club.night(week1=week(1), week2=week(2))
    club.night(week2=None, week3=week(3, match=2))
    club.night(accept_withdrawals=True)
    assert club.totals() == summed(week(1), week(3))
    club.night(week3=week(3))
    assert club.totals() == summed(week(1), week(2), week(3))


def test_a_good_id_changed_to_another_matchs_loses_neither(club):
    club.night(week1=week(1), week2=week(2))
    assert club.night(week2=week(2, match=1)).kept_out
    assert club.totals() == summed(week(1), week(2))


def test_an_id_and_a_figure_mended_at_once_count_once(club):
    club.night(week1=week(1), week2=week(2, match="2x"))
    club.night(week2=week(2, seed=4))
    assert club.totals() == summed(week(1), week(2, seed=4))


def test_ids_that_lose_their_zeros_are_the_same_ids(club):
    club.night(first=week(1, match="001") + week(2, match="002"))
    club.night(second=week(1) + week(2, seed=5))
    assert club.totals() == summed(week(1), week(2, seed=5))


def test_a_second_file_with_some_of_the_rows_is_no_correction(club):
    club.night(week1=week(1), week2=week(2))
    assert club.night(extra=week(2)[:12]).kept_out
    assert club.totals() == summed(week(1), week(2))


def test_a_whole_match_beats_a_part_of_it_whichever_source_has_the_part(club):
    club.settings["sources"] = [club.drop / "a", club.drop / "b"]
    club.night(**{"a/part": week(2)[:12], "b/week1": week(1)})
    assert [one.file for one in club.night(**{"b/week2": week(2)}).kept_out] == ["part.csv"]
    assert club.totals() == summed(week(1), week(2))


@pytest.mark.parametrize("name", ["season", "season (1)", "zz"])
def test_saving_the_same_figures_again_is_no_correction(club, name):
    club.night(season=week(1) + week(2))
    club.night(fix=week(2, seed=9))
    club.night(**{name: changed(week(1) + week(2), shirt=7)})
    assert club.totals() == summed(week(1), week(2, seed=9))


def test_the_next_export_may_go_back_to_earlier_figures(club):
    for number, seed in enumerate([0, 9, 0]):
        club.night(**{f"export_{number}": week(1) + week(2, seed=seed)})
    assert club.totals() == summed(week(1), week(2))


def test_the_next_export_does_not_undo_a_correction_that_it_lacks(club):
    club.night(export_1=week(1))
    club.night(correction=week(1, seed=9))
    night = club.night(export_2=week(1) + week(2))
    assert club.totals() == summed(week(1, seed=9), week(2))
    assert "export_2.csv has other figures for match 1 than correction.csv" in night.warnings[0]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_postponed_match_replaces_its_placeholder(club, order):
    files = [("fixture", changed(week(2), points=0, assists=0)), ("played", week(16, match=2))]
    club.save("week1", week(1))
    for name, rows in (files[at] for at in order):
        night = club.night(**{name: rows})
    assert not night.kept_out
    assert club.totals() == summed(week(1), week(16))
    assert club.status().matches == 2


def test_a_match_under_a_second_id_counts_once_even_when_one_is_corrected(club):
    club.night(week1=week(1), week2=week(2))
    night = club.night(copy=week(2, match="two"))
    assert club.totals() == summed(week(1), week(2))
    assert "copy.csv has match two with the day and the play of 2" in night.warnings[0]
    club.night(week2=week(2, seed=3))
    assert club.totals() == summed(week(1), week(2, seed=3))

    club.night(copy=week(3, match="two"))  # it was a template, after all
    assert club.totals() == summed(week(1), week(2, seed=3), week(3))


def test_a_deleted_correction_counts_until_it_is_forgotten(club):
    club.night(season=week(1) + week(2))
    club.night(fix=week(2, seed=9) + week(3))
    with pytest.raises(InputError, match="still there"):
        forget(club.store, "fix.csv")
    [warning] = club.night(fix=None).warnings
    assert 'eigenscout forget "fix.csv"' in warning
    assert club.totals() == summed(week(1), week(2, seed=9), week(3))

    with pytest.raises(StoreError, match="not exactly one"):
        forget(club.store, "fixes.csv")
    assert forget(club.store, str(club.drop / "fix.csv")).corrected == ("2",)
    assert not club.night().warnings
    assert club.totals() == summed(week(1), week(2), week(3))

    with pytest.raises(InputError, match="--accept-withdrawals"):
        forget(club.store, "fix.csv")
    assert forget(club.store, "fix.csv", accept_withdrawals=True).withdrawn == ("3",)


def test_a_query_corrects_its_earlier_parts_and_none_is_called_deleted(club, monkeypatch):
    def night(name, rows):
        path = club.save(name, rows)
        listing = Listing([list_file(path, path.name)], full=False, conditions={"at": name}, incremental=True)
        monkeypatch.setattr(scan, "list_source", lambda *_: listing)
        return club.night()

    night("x", week(1) + week(2))
    assert night("q", week(2, seed=9)).corrected == ("2",)
    assert len(night("m", changed(week(3), points="many")).kept_out) == 1
    last = night("b", week(2))
    assert (last.corrected, last.warnings, len(last.kept_out)) == (("2",), (), 1)
    assert not night("a", week(3)).kept_out
    assert club.totals() == summed(week(1), week(2), week(3))


def test_accepting_an_archives_losses_admits_no_correction(club):
    def archive(weeks):
        with zipfile.ZipFile(club.archive, "w") as packed:
            for number in weeks:
                packed.write(path := club.save(f"week{number}", week(number)), path.name)
                path.unlink()

    club.settings["sources"] = [club.drop, club.archive]
    archive([1, 2, 3])
    club.night(week0=week(0))
    assert club.night(fix=week(2)[:12]).kept_out
    archive([1, 2])
    assert "fix.csv stay in quarantine" in club.night(accept_withdrawals=True).warnings[0]
    assert club.totals() == summed(week(0), week(1), week(2))

    night = club.night(accept_withdrawals=True, unseen=week(1)[:12])
    assert (night.corrected, [one.file for one in night.kept_out]) == (("2",), ["unseen.csv"])
    assert club.totals() == summed(week(0), week(1), week(2)[:12])


def test_a_run_says_when_a_new_store_would_choose_another_version(club):
    club.night(season=week(1) + week(2))
    club.night(fix=week(2, seed=9))
    [warning] = club.night().warnings
    assert "a new store would take those in season.csv" in warning
    assert not club.night(fix=None, season_fix=week(2, seed=9)).warnings
    rebuilt = Club(club.folder, str(club.folder / "rebuilt"))
    rebuilt.night()
    assert club.totals() == rebuilt.totals() == summed(week(1), week(2, seed=9))
