import pytest

from eigenscout.config import parse_config
from eigenscout.errors import InputError
from eigenscout.scouting.names import Directory
from eigenscout.scouting.shortlist import join_shortlist
from eigenscout.scouting.spellings import read_spellings
from eigenscout.sheets.reading import parse_sheet

NAMES = {
    "a1": "KM Arlo",
    "b2": "RG Bexley",
    "c3": "Zoë O'Cair",
    "d4": "Dev Dunn",
    "d5": "DP Dunn",
    "e6": "Eli Eske",
    "f7": "Sam Fenn",
    "f8": "Sam Fenn",
}
SPELLINGS = [
    ("b2", "Rowan Garth Bexley"),
    ("b2", "R Bexley"),
    ("x1", "R Bexley"),
    ("d5", "Dev Dunn"),
    ("d5", "Dunn"),
    ("e6", "Eli Eske Marr"),
    ("x2", "Eli Eske"),
    ("x3", "Old Timer"),
    ("x4", "Rowan Bexley"),  # a namesake outside the release, who loses to the league's own
]


def join(text):
    return join_shortlist(parse_sheet(text.encode(), "list.csv", expected=["player"]), Directory(NAMES, SPELLINGS))


@pytest.mark.parametrize(
    ("name", "player"),
    [
        ("K.M. Arlo", "a1"),
        ("Arlo, KM", "a1"),
        ("k m  ARLO", "a1"),
        ("a1", "a1"),
        ("KM Arlo (c) †", "a1"),
        ("Rowan Garth Bexley", "b2"),
        ("Rowan Bexley", "b2"),
        ("Zoe O’Cair", "c3"),
        ("Eli Eske", "e6"),
    ],
)
def test_a_name_is_joined_however_it_is_typed(name, player):
    shortlist = join(f'Player,Price\n"{name}","2,00,00,000"\n')
    assert (shortlist.columns, shortlist.players, shortlist.unjoined) == (("Price",), {player: ("2,00,00,000",)}, ())


@pytest.mark.parametrize(
    ("name", "reason", "candidates"),
    [
        ("Sam Fenn", "ambiguous", ("Sam Fenn [f7]", "Sam Fenn [f8]")),
        ("Dev Dunn", "ambiguous", ("Dev Dunn [d4]", "DP Dunn [d5]")),
        ("R Bexley", "ambiguous", ("RG Bexley [b2]", "R Bexley [x1, not in this release]")),
        ("Kit Arlo", "unmatched", ("KM Arlo [a1]",)),
        ("Arlo", "unmatched", ("KM Arlo [a1]",)),
        ("Garth Bexley", "unmatched", ("RG Bexley [b2]",)),
        ("Eli Marr", "unmatched", ()),
        ("", "unmatched", ()),
        ("Old Timer", "absent", ()),
    ],
)
def test_a_name_in_doubt_is_listed_and_never_guessed(name, reason, candidates):
    shortlist = join(f"Player,Price\nKM Arlo,1\n{name},5\nRG Bexley,2\n")
    assert list(shortlist.players) == ["a1", "b2"]
    assert [(row.row, row.reason, row.candidates) for row in shortlist.unjoined] == [(3, reason, candidates)]


def test_an_id_settles_a_row_and_a_wrong_one_is_not_overruled():
    shortlist = join("player_id,Player,Price\nf8,Sam Fenn,1\n,KM Arlo,2\nzz,RG Bexley,3\n")
    assert shortlist.players == {"f8": ("1",), "a1": ("2",)}
    assert [row.name for row in shortlist.unjoined] == ["RG Bexley"]


def test_an_id_that_lost_its_zeros_is_joined():
    sheet = parse_sheet(b"player_id,Price\n123,1\n", "list.csv", expected=["player_id"])
    assert join_shortlist(sheet, Directory({"00000123": "A Ash"})).players == {"00000123": ("1",)}


def test_a_namesake_from_another_league_loses_to_the_leagues_own():
    directory = Directory({"a": "RG Bexley", "b": "Rowan Bexley"}, [("a", "Rowan Garth Bexley")], visitors={"b"})
    assert directory.called("Rowan Bexley") == directory.search("Rowan Bexley") == ["a"]


def test_the_longest_of_two_first_names_is_still_a_variant():
    spellings = [("a", "Karn Sharma"), ("a", "Karan Sharma"), ("x", "Karan Sharma"), ("y", "Karn Vinod Rao")]
    directory = Directory({"a": "KV Sharma"}, spellings)
    assert (directory.called("Karan Sharma"), directory.called("Karn Sharma")) == (["a", "x"], ["a"])


def test_a_sheets_own_numbering_is_carried_along():
    shortlist = join("ID,Player\n1,KM Arlo\n2,RG Bexley\n")
    assert (shortlist.columns, shortlist.players) == (("ID",), {"a1": ("1",), "b2": ("2",)})


def test_a_player_listed_twice_is_joined_only_if_the_rows_agree():
    shortlist = join("Player,Price\nKM Arlo,1\nK.M. Arlo,1\nRG Bexley,2\nRowan Bexley,3\n")
    assert shortlist.players == {"a1": ("1",)}
    assert [(row.row, row.reason) for row in shortlist.unjoined] == [(4, "repeated"), (5, "repeated")]


def test_a_sheet_without_players_says_what_to_head_them():
    with pytest.raises(InputError, match="no column of players, only Who, Price"):
        join("Who,Price\nKM Arlo,1\n")


def test_spellings_come_from_the_register_and_the_players_table(tmp_path):
    (tmp_path / "names.csv").write_text("identifier,name\na1,Kit Arlo\n")
    (tmp_path / "players.csv").write_text("cricsheet_id,full_name,bowling_style\nb2,Rowan Garth Bexley,Legbreak\n")
    (tmp_path / "list.csv").write_text("Name,Price\nKit Arlo,1\n")
    config = parse_config({"register": "names.csv", "players": "players.csv"}, folder=tmp_path)
    directory = Directory(NAMES, read_spellings(config, NAMES))
    assert (directory.called("Kit Arlo"), directory.called("Rowan Bexley")) == (["a1"], ["b2"])

    with pytest.raises(InputError, match=r"people\.csv and names\.csv"):
        list(read_spellings(parse_config({"register": "list.csv"}, folder=tmp_path)))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("arlo", ["a1"]),
        ("Dunn", ["d4", "d5"]),
        ("f8", ["f8"]),
        ("Rowan", ["b2"]),
        ("Arl", []),
        (" ", []),
        ("Timer", []),
    ],
)
def test_search(query, found):
    assert Directory(NAMES, SPELLINGS).search(query) == found
