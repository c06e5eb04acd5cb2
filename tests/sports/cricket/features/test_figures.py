"""Scorecard figures, missing values and what is left out."""

import copy
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest

from eigenscout.config import parse_config
from eigenscout.errors import ConfigError
from eigenscout.sports.cricket.features.catalogue import CATALOGUE
from eigenscout.sports.cricket.players import Biography
from tests.sports.cricket.features.library import UNTOUCHED, Library, frame, players_table


@pytest.fixture(scope="module")
def library(league):
    return Library.simulated(league)


def tally(league, kind):
    """Count straight from the JSON, a ball at a time: {player id: {(split, count): total}}."""
    people, totals = {player.name: player for player in league.players}, defaultdict(Counter)
    overs = (over for match in league.matches.values() for innings in match["innings"] for over in innings["overs"])
    for over, ball in ((one["over"], ball) for one in overs for ball in one["deliveries"]):
        batter, bowler, hit = people[ball["batter"]], people[ball["bowler"]], ball["runs"]["batter"]
        wides, no_balls = (ball.get("extras", {}).get(name, 0) for name in ("wides", "noballs"))
        wickets = ball.get("wickets", ())
        if kind == "batting":
            player, opponent, counts = batter, bowler.bowling_type, Counter(balls=not wides, runs=hit)
            for wicket in wickets:
                totals[people[wicket["player_out"]].id]["all", "outs"] += 1
        else:
            player, opponent = bowler, batter.hand
            counts = Counter(balls=not wides + no_balls, runs=hit + wides + no_balls, extras=wides + no_balls)
            counts["outs"] = sum(wicket["kind"] != "run out" for wicket in wickets)
        counts.update(dots=counts["balls"] and not hit, boundaries=hit in (4, 6), sixes=hit == 6)
        for split in ("all", opponent, "powerplay" if over < 6 else "middle" if over < 15 else "death"):
            totals[player.id].update({(split, name): int(amount) for name, amount in counts.items()})
    return totals


def formulas(kind):
    """{feature: (scale, numerator, denominator)}, written apart from the catalogue."""

    def rate(count, split="all", scale=100):
        return scale, (split, count), (split, "balls")

    phases = ("powerplay", "middle", "death")
    name, scale, others = (
        ("strike_rate", 100, ("pace", "spin")) if kind == "batting" else ("economy", 6, ("left", "right"))
    )
    known = {name: rate("runs", "all", scale), "average": (1, ("all", "runs"), ("all", "outs"))}
    known |= {"dot_pct": rate("dots"), "boundary_pct": rate("boundaries"), "six_pct": rate("sixes")}
    known |= {f"{phase}_{name}": rate("runs", phase, scale) for phase in phases}
    known |= {f"{phase}_share": (100, (phase, "balls"), ("all", "balls")) for phase in phases}
    known |= {f"{name}_vs_{other}": rate("runs", other, scale) for other in others}
    if kind == "bowling":
        return known | {"extras_pct": rate("extras"), "balls_per_wicket": (1, ("all", "balls"), ("all", "outs"))}
    known |= {
        f"{word}_pct_vs_{other}": rate(count, other)
        for word, count in (("dot", "dots"), ("six", "sixes"))
        for other in others
    }
    return known | {"balls_per_dismissal": (1, ("all", "balls"), ("all", "outs"))}


@pytest.mark.parametrize("kind", CATALOGUE)
def test_every_raw_figure_is_the_scorecards(league, library, kind):
    table = library.table(kind, features=list(CATALOGUE[kind]))
    raw, totals = frame(table, "raw"), tally(league, kind)
    assert formulas(kind).keys() == CATALOGUE[kind].keys()
    assert list(raw.index) == sorted(raw.index)
    assert set(totals) <= set(raw.index)
    assert list(raw.balls) == [totals[player]["all", "balls"] for player in raw.index]
    assert (raw.fitted == (raw.balls >= 150)).all()
    samples = frame(table, "samples")
    for name, (scale, top, bottom) in formulas(kind).items():
        expected = [scale * totals[p][top] / totals[p][bottom] if totals[p][bottom] else np.nan for p in raw.index]
        np.testing.assert_allclose(raw[name], expected, rtol=1e-12, err_msg=name)
        assert list(samples[name]) == [totals[player][bottom[0], "balls"] for player in raw.index]


@pytest.mark.parametrize("kind", CATALOGUE)
def test_with_every_step_off_the_value_is_the_scorecard_figure(library, kind):
    table = library.table(kind, features=list(CATALOGUE[kind]), **UNTOUCHED)
    defined = ~np.isnan(table.raw)
    np.testing.assert_allclose(table.value[defined], table.raw[defined], rtol=1e-12)


@pytest.mark.parametrize("settings", [{}, {"shrink": False}, UNTOUCHED], ids=str)
def test_a_missing_figure_gets_an_ordinary_value_and_a_wide_error(library, settings):
    table = library.table(**settings)
    raw, value = frame(table, "raw"), frame(table)
    for name in ("average", "powerplay_strike_rate", "death_strike_rate"):
        missing, typical = raw[name].isna(), raw[name][raw.fitted].median()
        assert missing.any()
        assert value[name][missing].between(typical / 8, typical * 2).all()
    at = [feature.name for feature in table.features].index("powerplay_strike_rate")
    variance = table.noise[:, at, at]
    assert variance[raw.powerplay_strike_rate.isna()].min() > variance[table.samples[:, at].argmax()]


def test_without_a_players_table_the_splits_are_left_out_and_nothing_else_moves(league, library):
    bare, full = Library.of(league.matches).table(), library.table()
    (finding,) = bare.findings
    assert "--players" in finding.detail
    assert "strike_rate_vs_pace, strike_rate_vs_spin" in finding.detail
    assert (len(bare.features), full.findings) == (10, ())
    np.testing.assert_allclose(frame(bare).strike_rate, frame(full).strike_rate, rtol=0.01)


def test_an_unknown_bowler_counts_as_neither_pace_nor_spin(league, library):
    spinners = {player: Biography(None, kind) for player, kind in library.players.bowling.items() if kind == "spin"}
    table = Library.of(league.matches, players_table(spinners)).table()
    assert [finding.check for finding in table.findings] == ["features_left_out", "unknown_styles"]
    assert "strike_rate_vs_pace" not in frame(table)
    assert frame(table, "raw").strike_rate_vs_spin.equals(frame(library.table(), "raw").strike_rate_vs_spin)


def test_a_model_with_no_feature_left_says_why(league):
    with pytest.raises(ConfigError, match="no players table"):
        Library.of(league.matches).table(features=["strike_rate_vs_pace", "strike_rate_vs_spin"])


@pytest.mark.parametrize("kind", CATALOGUE)
def test_multi_day_cricket_has_no_phases(league, library, kind):
    matches = copy.deepcopy(dict(list(league.matches.items())[:20]))
    for match in matches.values():
        match["info"]["match_type"] = "Test"
        match["innings"] *= 2
    table = Library.of(matches, library.players).table(kind)
    assert "no phases" in table.findings[0].detail
    assert not [feature for feature in table.features if feature.split in ("powerplay", "middle", "death")]
    assert np.isfinite(table.value).all()
    assert "role" not in table.players.column_names


@pytest.mark.parametrize(
    ("features", "message"),
    [(["strikerate"], "Did you mean 'strike_rate'"), (["economy"], "no batting feature"), (["average"] * 2, "twice")],
)
def test_a_wrong_feature_is_a_config_error(features, message):
    with pytest.raises(ConfigError, match=message):
        parse_config({"models": {"batting": {"features": features}}})


def test_the_config_checks_features_without_numpy():
    code = "import sys, eigenscout.config as c; c.parse_config({}); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_which_end_of_a_feature_is_good():
    batting, bowling = ({name: one.better for name, one in CATALOGUE[kind].items()} for kind in ("batting", "bowling"))
    assert [batting[name] for name in ("average", "six_pct", "dot_pct", "death_share")] == ["high", "high", "low", None]
    assert [bowling[name] for name in ("economy", "balls_per_wicket", "dot_pct")] == ["low", "low", "high"]


@pytest.mark.parametrize("kind", CATALOGUE)
def test_the_manual_lists_every_feature(kind):
    section = (Path(__file__).parents[4] / "docs/features.md").read_text("utf-8").split(f"## {kind.title()}\n")[1]
    default, others = (set(re.findall(r"`(\w+)`", part)) for part in section.split("\n## ")[0].split("Also"))
    assert default == {name for name, feature in CATALOGUE[kind].items() if feature.default}
    assert others == CATALOGUE[kind].keys() - default
