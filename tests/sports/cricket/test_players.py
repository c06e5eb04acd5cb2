from datetime import date

import pytest

from eigenscout.errors import InputError
from eigenscout.sports.cricket.players import batting_hand, bowling_type, load_players

CLEAN = """cricsheet_id,batting_style,bowling_style
0a000001,Left-hand bat,Legbreak
0a000002,Right hand Bat,Right-arm fast
"""


def load(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "players.csv").write_text(text, encoding=encoding)
    return load_players(str(path), {})


@pytest.mark.parametrize(
    ("style", "kind"),
    [
        ("Right arm Medium fast", "pace"),
        ("Right-arm medium-fast", "pace"),
        ("Left arm Slow medium", "pace"),
        ("Right arm Fast medium, Right arm Medium", "pace"),
        ("RFM", "pace"),
        ("Slow Left arm Orthodox", "spin"),
        ("Left-arm wrist-spin", "spin"),
        ("Right arm Offbreak, Legbreak Googly", "spin"),
        ("SLA", "spin"),
        ("Right arm Medium, Right arm Offbreak", None),
        ("Right arm Bowler", None),
        ("(Unknown Arm) Slow", None),
        ("NA", None),
        ("", None),
    ],
)
def test_bowling_styles(style, kind):
    assert bowling_type(style) == kind


@pytest.mark.parametrize(
    ("style", "hand"),
    [("Left hand Bat", "left"), ("Right-hand bat", "right"), ("LHB", "left"), ("Left-arm medium", None), ("", None)],
)
def test_batting_hands(style, hand):
    assert batting_hand(style) == hand


def test_a_repeated_id_keeps_what_its_rows_do_not_dispute(tmp_path):
    table = load(tmp_path, CLEAN + "0a000001,,Right-arm medium\n0a000002,Right-hand bat,\n")
    assert table.batting == {"0a000001": "left", "0a000002": "right"}
    assert table.bowling == {"0a000002": "pace"}


def test_the_digest_follows_the_styles_and_not_the_file(tmp_path):
    resaved = (
        "My squad\n\nNote;Bowling Style;Cricsheet ID;Batting Style\nx;fast;0a000002;RHB\ny;Legbreak;0a000001;LHB\n"
    )
    assert load(tmp_path, resaved, "utf-16").digest == load(tmp_path, CLEAN).digest
    assert load(tmp_path, CLEAN.replace("Legbreak", "Right-arm medium")).digest != load(tmp_path, CLEAN).digest


def test_an_id_that_a_spreadsheet_stripped_of_its_zeros_is_restored(tmp_path):
    assert load(tmp_path, CLEAN + "123456,,Legbreak\n").bowling["00123456"] == "spin"


@pytest.mark.parametrize(
    ("text", "remedy"),
    [("name,bowling_style\nA,Legbreak\n", "cricsheet_id"), ("cricsheet_id,country\n0a000001,Fiji\n", "bowling_style")],
)
def test_a_table_without_ids_or_styles_is_refused(tmp_path, text, remedy):
    with pytest.raises(InputError, match=remedy) as error:
        load(tmp_path, text)
    assert "players.csv" in str(error.value)


def test_the_real_table(real_data):
    table = load_players(str(real_data / "player_meta.csv"), {})
    bumrah, narine, kohli, gayle = "462411b3", "9d430b40", "ba607b88", "db584dad"
    assert (table.bowling[bumrah], table.bowling[narine]) == ("pace", "spin")
    assert (table.batting[kohli], table.batting[gayle]) == ("right", "left")
    assert "26a8b2fe" not in table.bowling  # one row says medium and the other offbreak


def test_a_vendors_ids_count_as_they_are_written(tmp_path):
    table = load(tmp_path, CLEAN + "253802,,Legbreak\nPL-7,,Legbreak\n")
    assert table.bowling["253802"] == table.bowling["PL-7"] == "spin"


def test_what_a_selector_filters_by(tmp_path):
    (register := tmp_path / "names.csv").write_text("identifier,name\n0a000001,Orla Quill\n0a000003,Ines Vale\n")
    (players := tmp_path / "players.csv").write_text(
        "cricsheet_id,full_name,batting_style,country,dob,playing_role\n"
        "0a000001,Orla Mae Quill,LHB,Ireland,1998-12-17,Wicketkeeper Batter\n"
        "0a000002,NA,RHB,NA,NA,Bowler\n"
    )
    known = load_players(str(players), {}, [str(register)]).biographies
    orla, unknown = known["0a000001"], known["0a000002"]
    assert (orla.keeper, orla.country, orla.born) == (True, "Ireland", date(1998, 12, 17))
    assert orla.names == ("Orla Mae Quill", "Orla Quill")
    assert (unknown.keeper, unknown.country, unknown.born, unknown.names) == (None, None, None, ())
    assert known["0a000003"].names == ("Ines Vale",)


def test_dates_of_birth_that_could_be_read_two_ways_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"column 'dob': cannot tell day from month"):
        load(tmp_path, "cricsheet_id,batting_style,dob\n0a000001,LHB,01/02/1998\n")


def test_a_damaged_cache_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    load(tmp_path, CLEAN)
    [kept] = (tmp_path / "cache/eigenscout").iterdir()
    kept.write_bytes(kept.read_bytes().replace(b"spin", b"pace"))
    assert load(tmp_path, CLEAN).bowling == {"0a000001": "spin", "0a000002": "pace"}


def test_cricketdatas_own_file_reads_as_its_export_does(real_data):
    shipped, exported = (load_players(str(real_data / f"player_meta.{suffix}"), {}) for suffix in ("rda", "csv"))
    assert shipped.biographies == exported.biographies
    assert shipped.biographies["ba607b88"].born == date(1988, 11, 5)


def test_an_r_file_that_is_cut_off_is_refused(real_data, tmp_path):
    (path := tmp_path / "players.rda").write_bytes((real_data / "player_meta.rda").read_bytes()[:5000])
    with pytest.raises(InputError, match="not a whole R data file"):
        load_players(str(path), {})


def test_a_variant_that_may_be_another_players_name_is_not_published(tmp_path):
    rows = ["a,Karn Sharma", "a,Karan Sharma", "a,K Sharma", "b,Karan Sunny Sharma", "b,Karan Sharma", "b,K Sharma"]
    (register := tmp_path / "names.csv").write_text("\n".join(["identifier,name", *rows, "c,Tim Ash", "c,Timothy Ash"]))
    assert {player: one.names for player, one in load_players(None, {}, [str(register)]).biographies.items()} == {
        "a": ("Karn Sharma",),
        "b": ("Karan Sharma", "Karan Sunny Sharma"),
        "c": ("Tim Ash", "Timothy Ash"),
    }
