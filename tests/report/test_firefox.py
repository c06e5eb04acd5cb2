from eigenscout.report import write_report
from tests.firefox import ENTER, firefox
from tests.scouting.league import ask


def test_the_page_works_in_firefox(release, simulated_config, tmp_path):
    [ranking] = ask("rank", simulated_config.store, "--model", "batting", "--top", 1000)["rankings"]
    names = [placing["player"]["player"] for placing in ranking["players"]]
    page = write_report(release, tmp_path / "page.html")
    with firefox(tmp_path / "profile") as browser:
        browser.send("Navigate", url=page.as_uri())
        assert len(browser.texts("#map .players_shown path")) == len(names)
        assert browser.texts(".ranking .name") == names[:20]
        browser.send("ElementSendKeys", id=browser.find("#search"), text=names[0] + ENTER)
        browser.send("ElementClick", id=browser.find("#figures-why"))
        assert browser.texts(".summary") == ask("explain", simulated_config.store, names[0])["summary"]
        browser.send("Refresh")
        assert browser.texts(".who h2") == names[:1]
