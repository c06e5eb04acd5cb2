"""The report in Chromium, on the real IPL and on 5,000 invented players: python -m tests.benchmarks.report_speed."""

import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.measure import EIGENSCOUT, heading, measure, real_data, row
from tests.browser import ReportTab, chromium
from tests.report.invented import correlated, invent_release

REPEATS = 5


def time_page(browser, file):
    """The CPU seconds of the page's main thread: to open, and the median for each action."""
    page = browser.new_page(viewport={"width": 1440, "height": 800})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy():
        page.evaluate("new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))")
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    tab = ReportTab(page, file)
    times = {"open": busy()}
    page.click("#more")
    actions = {
        "hover": lambda turn: page.mouse.move(500 + 9 * turn, 400),
        "click": lambda turn: page.mouse.click(500 + 9 * turn, 400),
        "search": lambda turn: page.fill("#search", "ar"[turn % 2]),
        "filter": lambda turn: page.select_option("[name=sample]", index=turn),
    }
    for name, act in actions.items():
        marks = [busy()]
        for turn in range(REPEATS):
            act(turn)
            tab.settle()
            marks.append(busy())
        times[name] = np.median(np.diff(marks))
    return times


def main(folder):
    store, crowd, page = folder / "store", folder / "crowd", folder / "page.html"
    players = ("--players", real_data() / "player_meta.csv")
    measure(EIGENSCOUT, "run", real_data() / "cricsheet/ipl_json.zip", "--store", store, *players)
    values = correlated(5000, 12)
    invent_release(crowd, values, columns={"balls": np.arange(5000) + 100}, raw=values + 1)
    heading("The page", "Size", "Open", "Hover", "Click", "Search", "Filter")
    with chromium() as browser:
        for name, source in {"The IPL": ("--store", store), "5,000 players": (crowd,)}.items():
            measure(EIGENSCOUT, "report", *source, "--out", page)
            times = (f"{1000 * seconds:.0f} ms" for seconds in time_page(browser, page).values())
            row(name, f"{page.stat().st_size / 1e6:.1f} MB", *times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
