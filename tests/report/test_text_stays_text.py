"""Whatever a file calls a player, a team or a column, it is shown and never run."""

import csv
from xml.etree import ElementTree

import pytest

from eigenscout.core.matches import Finding
from eigenscout.report import write_report
from eigenscout.scouting.shortlist import Shortlist, Unjoined
from tests.report.invented import correlated, invent_release

MARKUP = '</script><img src=x onerror="alert(1)">'
NAMES = [MARKUP, "<b>Bold</b>", "=1+1", "@SUM(A1)", "__proto__", "<!--<script>", "{{ 7 * 7 }}", "Zoë\x07 O'Neil"]


@pytest.fixture(scope="module")
def odd_release(tmp_path_factory):
    return invent_release(
        tmp_path_factory.mktemp("odd"),
        correlated(len(NAMES), 3),
        columns={"player": NAMES, "team": NAMES, "role": NAMES},
        titles=NAMES[:3],
        scope=MARKUP,
        sample_unit=MARKUP,
        findings=(Finding(MARKUP, MARKUP),),
    )


def test_markup_does_nothing_on_the_page(open_report, odd_release):
    shortlist = Shortlist(MARKUP, (MARKUP,), {"000000": (MARKUP,)}, (Unjoined(2, MARKUP, "unmatched"),))
    tab = open_report(odd_release, shortlist=shortlist)
    tab.page.uncheck("[name=shortlist]")
    hovered = set()
    for dot in tab.boxes("#map .players_shown path"):
        tab.page.mouse.move(dot["left"] + dot["width"] / 2, dot["top"] + dot["height"] / 2)
        hovered.update(tab.texts("#tip b"))
    assert hovered == set(NAMES)
    assert "<b>Bold</b>" in tab.texts("#map .names text")
    tab.page.click("#more")
    tab.page.check("#arrows")
    tab.page.select_option("[name=team]", MARKUP)
    tab.page.click("#view-squad")
    assert MARKUP in tab.page.inner_text("#panel")
    tab.find("000000")
    assert tab.texts(".who h2") == tab.texts(".listed td") == [MARKUP]
    assert MARKUP in tab.page.inner_text("#quality")
    assert MARKUP in tab.page.title()
    assert tab.page.locator("img, b:text-is('Bold')").count() == 0


def test_the_policy_stops_a_script_that_is_not_the_pages_own(open_report, odd_release):
    tab = open_report(odd_release)
    tab.page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert tab.page.evaluate("window.ran") is None
    assert "Content Security Policy" in tab.faults.pop()
    assert "unsafe" not in tab.page.get_attribute("meta[http-equiv]", "content")


def test_the_csv_keeps_formulas_as_text(open_report, odd_release):
    tab = open_report(odd_release)
    with tab.page.expect_download() as download:
        tab.page.click("#download")
    header, *rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row[1] for row in rows] == [f"'{name}" if name[0] in "=@" else name for name in NAMES]
    assert min(float(row[header.index("pc1")]) for row in rows) < 0


def test_markup_is_text_in_a_picture(odd_release, tmp_path):
    svg = ElementTree.parse(write_report(odd_release, tmp_path / "map.svg"))
    assert {"<b>Bold</b>", "__proto__", "Zoë  O'Neil"} <= {element.text for element in svg.iter()}
    assert {element.tag.rpartition("}")[2] for element in svg.iter()}.isdisjoint({"script", "img", "b"})
