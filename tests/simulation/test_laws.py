"""Simulated matches are legal cricket, judged from their JSON alone."""

import json
from collections import Counter
from itertools import pairwise

import pytest

from eigenscout.simulation import simulate_league, simulate_weaker_league
from eigenscout.sports.cricket.reading import read_matches


@pytest.fixture(scope="module")
def matches():
    league = simulate_league(seed=5)
    return league.matches | simulate_weaker_league(league, seed=5, seasons=1).matches


@pytest.fixture(scope="module")
def innings(matches):
    return [one for match in matches.values() for one in match["innings"]]


def balls(innings):
    return [ball for over in innings["overs"] for ball in over["deliveries"]]


def total(deliveries):
    return sum(ball["runs"]["total"] for ball in deliveries)


def fallen(deliveries):
    return [wicket["player_out"] for ball in deliveries for wicket in ball.get("wickets", [])]


def legal(deliveries):
    return sum(not {"wides", "noballs"} & ball.get("extras", {}).keys() for ball in deliveries)


def test_the_reader_admits_every_match_without_a_note(matches):
    reading = read_matches((f"{key}.json", json.dumps(match).encode()) for key, match in matches.items())
    assert not reading.rejections
    assert [match.id for match in reading.matches if not match.notes] == list(matches)


def test_overs_have_six_balls_and_bowlers_keep_to_their_quota(innings):
    for one in innings:
        *whole, last = one["overs"]
        assert all(legal(over["deliveries"]) == 6 for over in whole)
        assert legal(last["deliveries"]) <= 6
        bowlers = [over["deliveries"][0]["bowler"] for over in one["overs"]]
        assert max(Counter(bowlers).values()) <= 4
        assert all(this != following for this, following in pairwise(bowlers))


def test_an_innings_ends_exactly_when_it_must(innings):
    for one in innings:
        target = one.get("target", {}).get("runs", 1000)
        ended = [legal(so_far) == 120 or len(fallen(so_far)) == 10 or total(so_far) >= target for so_far in _ends(one)]
        assert ended == [False, True]


def _ends(innings):
    return balls(innings)[:-1], balls(innings)


def test_batters_change_ends_on_odd_runs_and_between_overs(innings):
    for one in innings:
        numbered = [(over["over"], ball) for over in one["overs"] for ball in over["deliveries"]]
        for (over, ball), (next_over, following) in pairwise(numbered):
            extras = ball.get("extras", {})
            run = ball["runs"]["batter"] + extras.get("byes", 0) + extras.get("legbyes", 0) + extras.get("wides", 1) - 1
            ends = ("batter", "non_striker")[:: -1 if (run + next_over - over) % 2 else 1]
            for end, next_end in zip(ends, ("batter", "non_striker"), strict=True):
                assert (following[next_end] == ball[end]) != (ball[end] in fallen([ball]))


def test_nobody_is_out_twice_or_on_a_free_hit(innings):
    for one in innings:
        assert len(set(fallen(balls(one)))) == len(fallen(balls(one)))
        for ball, following in pairwise(balls(one)):
            if "noballs" in ball.get("extras", {}):
                assert not fallen([ball, following])


def test_the_result_follows_from_the_balls(matches):
    for match in matches.values():
        first, second = match["innings"]
        lead = total(balls(first)) - total(balls(second))
        expected = {"result": "tie"}
        if lead > 0:
            expected = {"winner": first["team"], "by": {"runs": lead}}
        elif lead < 0:
            expected = {"winner": second["team"], "by": {"wickets": 10 - len(fallen(balls(second)))}}
        assert match["info"]["outcome"] == expected
        assert len(match["info"]["registry"]["people"]) == 22


def test_the_rarer_events_occur(innings):
    deliveries = [ball for one in innings for ball in balls(one)]
    assert {extra for ball in deliveries for extra in ball.get("extras", {})} == {"wides", "noballs", "byes", "legbyes"}
    non_strikers_out = [ball["wickets"][0] for ball in deliveries if ball["non_striker"] in fallen([ball])]
    assert {wicket["kind"] for wicket in non_strikers_out} == {"run out"}
