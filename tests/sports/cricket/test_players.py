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
