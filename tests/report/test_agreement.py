"""The page and the commands give the same answers, for filters chosen at random on the page."""

import csv
import random

import pytest

from eigenscout.config import parse_config
from eigenscout.publish.release import open_release
from eigenscout.scouting.names import Directory
from eigenscout.scouting.shortlist import join_shortlist, read_list
from eigenscout.scouting.similar import read_players
from eigenscout.store import Store
from tests.scouting.league import ask, run
from tests.scouting.test_real_auction import NAMES

ROUNDS = 9


@pytest.fixture(params=["simulated", "ipl"])
def auction(request, tmp_path, monkeypatch):
    """A store, and the path of an auction's list."""
    monkeypatch.chdir(tmp_path)
    store = request.getfixturevalue(f"{request.param}_config").store
    if request.param == "ipl":
        return store, request.getfixturevalue("real_data") / "sheets/ipl_auction_sold_2022.csv"
    draw = random.Random(0)
    ids = sorted({player.player_id for player in read_players(open_release(Store(store)))})
    rows = [
        f"{one},{draw.choice('AB')},{draw.choice(['20 L', '75 L', '1 cr', '2.5 cr'])}" for one in ids[::3] + ids[1::3]
    ]
    (tmp_path / "list.csv").write_text("\n".join(["player_id,Set,Price", *rows]))
    return store, tmp_path / "list.csv"


def as_options(name, label):
    """What an analyst would type for what the page says."""
    first, last = label.split()[0], label.split()[-1]
    match name:
        case "sample":
            return (
                []
                if label == "Established"
                else ["--min-sample", label.strip("+").replace(",", "").replace("Any", "0")]
            )
        case "played":
            return [] if last == "year" else ["--played-since", last]
        case _ if first in ("Any", "All"):
            return []
        case "age":
            return ["--max-age" if last == "under" else "--min-age", first]
        case "price":
            return ["--max-price", label.removeprefix("Up to ")]
        case "country" if first == "Not":
            return ["--not-country", label.removeprefix("Not ")]
        case _ if name.startswith("column "):
            return ["--where", f"{name.removeprefix('column ')}={label}"]
    return [f"--{name}", label]


def choose_at_random(page, draw, sheet):
    """Set the page's filters, and return the same as options of a command."""
    options = ["--shortlist", sheet] if draw.random() < 0.5 else []
    page.set_checked("[name=shortlist]", bool(options))
    names = [select.get_attribute("name") for select in page.locator("select[name]:visible").all()]
    usable = [name for name in names if options or not (name == "price" or name.startswith("column"))]
    # Two at a time, since more would seldom leave anyone to compare.
    for name in draw.sample([*usable, "role", *["keeper"] * page.is_visible("[name=keeper]")], 2):
        if name == "role":
            for chip in draw.sample(page.locator("#roles button").all(), 2):
                chip.click()
                options += ["--role", chip.text_content()]
        elif name == "keeper":
            page.check("[name=keeper]")
            options.append("--keeper")
        else:
            select = page.locator(f"select[name='{name}']")
            label = draw.choice(select.locator("option").all_text_contents())
            select.select_option(label=label)
            options += as_options(name, label)
    return options


def open_auction(open_report, store, sheet):
    release = open_release(Store(store))
    shortlist = join_shortlist(read_list(str(sheet), parse_config({})), Directory.of(read_players(release)))
    tab = open_report(release, shortlist=shortlist)
    tab.page.click("#more")
    return tab


def test_rankings_alternatives_and_squads(open_report, auction):
    store, sheet = auction
    tab, draw = open_auction(open_report, store, sheet), random.Random(1)
    page, compared = tab.page, {"ranked": 0, "alike": 0, "candidates": 0}
    regulars = [player for player in read_players(open_release(Store(store))) if player.established]
    for _ in range(ROUNDS):
        target = draw.choice(regulars)
        target = ask("explain", store, target.player_id)["player"]
        page.click(f"#models >> text={target['model'].title()}")
        page.click("#view-ranking")
        options = choose_at_random(page, draw, sheet)

        page.select_option("#rank-by", label=(by := draw.choice(tab.texts("#rank-by option"))))
        [ranking] = ask("rank", store, "--model", target["model"], "--by", by, "--top", 20, *options)["rankings"]
        assert tab.texts(".ranking .name") == [one["player"]["player"] for one in ranking["players"]], options
        shown = [float(text.replace("−", "-")) for text in tab.texts(".ranking .figure")]
        assert shown == pytest.approx([one["value"] for one in ranking["players"]], abs=0.051)

        tab.find(target["player_id"])
        alike = ask("similar", store, target["player_id"], "--top", 5, *options)["similar"]
        assert tab.texts(".alternatives .name") == [one["player"]["player"] for one in alike], options
        assert tab.texts(".alternatives .verdict") == [f"{one['verdict']} ({one['chance']:.0%})" for one in alike]
        page.keyboard.press("Escape")

        if "--team" not in options:
            page.select_option("[name=team]", label=target["team"])
            options += ["--team", target["team"]]
        page.click("#view-squad")
        holes = [role for role in ask("squad", store, *options)["roles"] if role["hole"]]
        candidates = [player["player"] for role in holes for player in role["candidates"]]
        assert tab.texts(".hole h3") == [role["role"] + role["hole"] for role in holes]
        assert tab.texts(".candidates .name") == candidates, options
        page.click("#reset")
        for kind, found in zip(compared, (ranking["players"], alike, candidates), strict=True):
            compared[kind] += bool(found)
    assert min(compared.values()) >= ROUNDS / 3, compared


def test_the_pages_csv_is_the_export(open_report, auction, tmp_path):
    store, sheet = auction
    tab = open_auction(open_report, store, sheet)
    with tab.page.expect_download() as download:
        tab.page.click("#download")
    run("export", store, "--model", "batting", "--shortlist", sheet, "--out", "all.csv")
    ours, theirs = (
        {row["player_id"]: row for row in csv.DictReader(file.read_text("utf-8-sig").splitlines())}
        for file in (download.value.path(), tmp_path / "all.csv")
    )
    assert len(ours) == tab.dots()
    for player, row in ours.items():
        assert list(row) == list(theirs[player])
        for column, cell in row.items():
            if cell != theirs[player][column]:
                tolerance = 0 if column.endswith("scorecard") else 0.001
                assert float(cell) == pytest.approx(float(theirs[player][column]), abs=tolerance), column


def test_real_names_open_the_cards_that_the_commands_answer_for(open_report, ipl_config):
    tab = open_report(open_release(Store(ipl_config.store)))
    for typed, (name, model) in NAMES.items():
        tab.find(typed)
        assert (tab.texts(".who h2"), tab.page.inner_text("h1:visible")) == ([name], f"{model.title()} map")
    tab.page.click(".other-cards button")
    assert (tab.texts(".who h2"), tab.page.inner_text("h1:visible")) == (["JJ Bumrah"], "Batting map")
