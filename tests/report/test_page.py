"""The page of a cricket release, in a browser. Expected values are read from the published tables by DuckDB."""

import csv
from itertools import combinations

import duckdb
import pytest
from scipy.stats import percentileofscore

from eigenscout.publish.release import open_release
from eigenscout.scouting.filters import Filters
from eigenscout.scouting.shortlist import Shortlist, Unjoined
from eigenscout.store import Store


@pytest.fixture(scope="module")
def query(release):
    database = duckdb.connect()
    for table in ("players", "features", "scores", "neighbours", "variance", "scaling", "loadings"):
        database.read_parquet(f"{release.location}/{table}.parquet").filter("model = 'batting'").to_view(table)
    database.sql("from players where established and as_of - last_played <= 365").to_view("offered")
    return lambda sql, *values: database.execute(sql, values).fetchall()


def busiest(query):
    return query("select player_id, player from players order by balls desc, player_id limit 2")


def overlapping(boxes):
    def overlap(a, b, low, high):
        return min(a[high], b[high]) - max(a[low], b[low])

    # A text's box is a pixel or so taller than its letters.
    pairs = combinations(boxes, 2)
    return [(a, b) for a, b in pairs if overlap(a, b, "left", "right") > 0 and overlap(a, b, "top", "bottom") > 2]


def test_the_first_screen(open_report, release, query):
    tab = open_report(release)
    assert [(tab.dots(),)] == query("select count(*) from offered")
    assert "Simulated data" in tab.page.inner_text("header")
    for number, ratio, high in query("select component, ratio, high_label from variance where component <= 2"):
        assert {f"PC{number} · {ratio:.0%} of the variance", f"{high} →"} <= set(tab.texts("#map .axis_names text"))
    labels = tab.boxes("#map .names text")
    assert len(labels) >= 20
    assert overlapping(labels) == []
    assert tab.boxes("#map")[0]["bottom"] < 800
    assert [(tab.page.locator("#map .players_shown [stroke-dasharray]").count(),)] == query(
        "select count(*) from offered where map_quality < 0.4"
    )
    tab.page.click("#everyone")
    assert tab.dots() == release.manifest.models["batting"].players
    assert [(tab.page.locator("#map .players_shown [fill=white]").count(),)] == query(
        "select count(*) from players where not fitted"
    )


def test_below_the_map(open_report, release, query):
    tab = open_report(release)
    k = release.manifest.models["batting"].k
    tab.page.wait_for_selector(f".scree >> text=k = {k}")
    assert tab.page.locator(".scree .bars [fill='#0072b2']").count() == k
    cells = tab.page.locator(".heat:visible tr", has=tab.page.get_by_text("Strike rate", exact=True)).locator("td")
    expected = query("select correlation from loadings where feature = 'strike_rate' order by component limit ?", k)
    shown = [float(text.replace("−", "-")) for text in cells.all_text_contents()]
    assert shown == pytest.approx([r for (r,) in expected], abs=0.0051)
    [(drift,)] = query("select drift from variance where component = 1")
    assert f"{drift:.1f}°" in tab.page.inner_text(".turns:visible li")
    mover = tab.page.locator(".moves:visible button").first
    mover.click()
    assert tab.texts(".who h2") == [mover.text_content()]
    assert release.manifest.release_id in tab.page.inner_text("footer")
    assert "Cricsheet" not in tab.page.inner_text("footer")  # which did not supply a simulated league


def test_the_page_opens_with_the_commands_filters_and_the_paper_names_them(open_report, release, query):
    [(team, role, count)] = query(
        "select team, role, count(*) from offered where balls >= 177 and as_of - last_played_for_team < 183"
        " group by all order by 3 desc, 1, 2 limit 1"
    )
    tab = open_report(release, filters=Filters(role=role, team=team, min_sample=177))
    assert tab.dots() == count
    tab.page.emulate_media(media="print")
    assert f"players: {role}; {team}; a sample of 177 or more; played in the last year" in tab.page.inner_text("#stage")
    assert "left out by the filters" in tab.page.inner_text("#stage")


@pytest.mark.parametrize("screen", [{}, {"width": 390, "touch": True}], ids=["desktop", "phone"])
def test_a_click_on_a_name_opens_that_player(open_report, release, screen):
    tab = open_report(release, **screen)
    press = tab.page.touchscreen.tap if screen else tab.page.mouse.click
    names = tab.texts("#map .names text")
    assert len(names) >= 12
    for at in range(0, len(names), 2):
        tab.page.evaluate("scrollTo({top: 0, behavior: 'instant'})")
        name, box = tab.texts("#map .names text")[at], tab.boxes("#map .names text")[at]
        press(box["left"] + box["width"] / 2, box["top"] + box["height"] / 2)
        assert tab.texts(".who h2") == [name]
        tab.page.keyboard.press("Escape")


def test_the_keyboard_keeps_its_place_and_a_reload_keeps_the_view(open_report, release):
    tab = open_report(release, model="bowling")
    tab.page.click("#models >> text=Batting")
    tab.page.select_option("[name=team]", index=2)
    tab.page.press(".ranking .name >> nth=0", "Enter")
    [name] = tab.texts(".who h2:focus")
    tab.page.press("#figures-why", "Enter")
    assert tab.texts(":focus") == ["Why"]
    before = tab.texts(".showing [role=status]")
    tab.page.reload()
    assert (tab.texts(".who h2"), tab.texts(".showing [role=status]")) == ([name], before)
    assert tab.page.inner_text("h1:visible").startswith("Batting map")
    tab.find(name)
    assert tab.texts(".who h2:focus") == [name]


def test_models_axes_and_arrows(open_report, release):
    tab = open_report(release, model="bowling")
    assert tab.page.inner_text("h1:visible").startswith("Bowling map")
    tab.page.click("#more")
    tab.page.check("#arrows")
    assert "Economy" in tab.texts("#map .names text")
    tab.page.click("#models >> text=Batting")
    assert "Economy" not in tab.texts("#map .names text")
    tab.page.select_option("#y-axis", "2")
    tab.page.select_option("#x-axis", "2")  # the two swap, since one axis against itself shows nothing
    assert [text[:3] for text in tab.texts("#map .axis_names text") if text.startswith("PC")] == ["PC3", "PC1"]


def test_a_click_on_a_dot_opens_the_card(open_report, release, query):
    [(player, name)] = query("select player_id, player from offered order by pc1 desc limit 1")
    tab = open_report(release)
    dot = max(tab.boxes("#map .players_shown path"), key=lambda box: box["left"] + box["right"])
    centre = (dot["left"] + dot["width"] / 2, dot["top"] + dot["height"] / 2)
    tab.page.mouse.move(*centre)
    assert tab.texts("#tip b") == [name]
    tab.page.mouse.click(*centre)
    assert tab.texts(".who h2") == [name]

    for column, button in (("raw", "Scorecard"), ("value", "Estimate")):
        tab.page.click(f".tabs >> text={button}")
        rows = query(
            f"select player_id, {column}, fitted from features join players using (player_id) where feature = 'dot_pct'"
        )
        own = next(value for who, value, _ in rows if who == player)
        cells = tab.page.locator(".scorecard tr", has_text="Dot %").locator("td").all_text_contents()
        assert float(cells[0]) == pytest.approx(own, abs=0.051)
        peers = [value for _, value, fitted in rows if fitted]
        assert int(cells[1]) == pytest.approx(percentileofscore(peers, own, kind="mean"), abs=0.51)

    [(score, error)] = query("select score, score_se from scores where player_id = ? and component = 1", player)
    shown = [float(part) for part in tab.texts(".axis b")[0].split("±")]
    assert shown == pytest.approx([score, 1.645 * error], abs=0.052)
    nearest = query(
        "select player from neighbours n join offered p on neighbour_id = p.player_id"
        " where n.player_id = ? order by rank limit 5",
        player,
    )
    if tab.page.is_visible("#alone"):
        tab.page.click("#alone")
    assert tab.texts(".alternatives .name") == [name for (name,) in nearest]
    assert len(tab.page.get_attribute(".past polyline", "points").split()) == 5
    assert tab.page.locator("#map .path path").count() == 1


def test_search_and_compare(open_report, release, query):
    (_, first), _ = busiest(query)
    [(cameo,)] = query("select player from players order by balls, player limit 1")
    tab = open_report(release)
    tab.find(first)
    tab.page.click(".compare")
    tab.find(cameo.upper())
    assert tab.texts(".who h2") == [first, cameo]
    assert len(tab.texts(".scorecard tbody tr:first-child .figure")) == 2
    assert tab.texts(".figures [aria-pressed=true]") == ["Estimate"]
    assert f"{cameo}: The sample is small" in tab.page.inner_text("#panel")
    assert "± and the shaded box are 90% intervals" in tab.page.inner_text("#panel")
    tab.page.keyboard.press("Escape")
    assert tab.texts(".who h2") == []
    tab.page.fill("#search", "zzzz")
    assert "No player" in tab.page.inner_text("#matches")


def test_a_shortlist_filters_and_brings_its_columns(open_report, release, query):
    (first, name), (second, _) = busiest(query)
    prices = {first: ("2,00,00,000",), second: ("50,00,000",)}
    shortlist = Shortlist("auction.csv", ("Price",), prices, (Unjoined(4, "A Stranger", "unmatched"),))
    tab = open_report(release, shortlist=shortlist)
    assert tab.dots() == 2
    with tab.page.expect_download() as download:
        tab.page.click("#download")
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {row["player_id"]: (row["listed_Price"],) for row in rows} == prices
    tab.find(name)
    assert tab.texts(".listed td") == ["2,00,00,000"]
    assert tab.texts(".alternatives .price") == ["50,00,000"]
    assert "A Stranger (row 4)" in tab.texts("#quality")[0]


def test_on_a_phone(open_report, release, query):
    tab = open_report(release, width=360, touch=True)
    assert tab.boxes("#map")[0]["bottom"] < 800
    assert overlapping(tab.boxes("#map .names text")) == []
    tab.page.tap("#more")
    assert tab.page.is_visible("[name=sample]")
    tab.page.tap("#more")
    dot = tab.boxes("#map .players_shown path")[0]
    tab.page.touchscreen.tap(dot["left"], dot["top"])
    tab.page.tap(".alternatives .link >> nth=0")
    assert len(tab.texts(".who h2")) == 2
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_prints_on_one_page(open_report, release, query):
    tab = open_report(release)
    assert tab.pages() == [1, 1]
    tab.page.click("#view-extremes")
    assert tab.pages() == [1, 1]
    tab.page.select_option("[name=team]", index=1)
    tab.page.click("#view-squad")
    assert tab.pages() == [1, 1]
    tab.find(busiest(query)[0][1])
    assert tab.pages() == [1, 1]
    tab.page.click("#figures-why")
    assert tab.pages() == [1, 1]


def test_the_real_ipl_on_a_store_that_has_run_once(open_report, ipl_config):
    tab = open_report(open_release(Store(ipl_config.store)))
    assert "simulated" not in tab.page.inner_text("header").lower()
    assert "Cricsheet" in tab.page.inner_text("footer")
    assert {"V Kohli", "Abhishek Sharma"} <= set(tab.texts("#map .names text"))
    assert overlapping(tab.boxes("#map .names text")) == []
    assert "°" in tab.page.inner_text(".turns:visible")
    tab.find("Virat Kohli")
    assert tab.texts(".who h2") == ["V Kohli"]
