"""Simulated matches, written down as each layout would have them, and read back without a store."""

import csv
import gzip
import io
import zipfile
from collections import Counter

import pandas as pd
import pyarrow as pa

from eigenscout.config import parse_config
from eigenscout.ingest.ledger import SourceState
from eigenscout.ingest.sources import list_source
from eigenscout.sports.cricket.careers import resolve_names
from eigenscout.sports.registry import sport_of

COHORT = {"competition": "Simulated Premier League", "format": "T20", "gender": "male"}
FIGURES = ("innings", "dismissals", "runs", "balls", "fours", "sixes", "dots")
FIGURES += tuple(f"bowling_{name}" for name in ("innings", "balls", "runs", "wickets", "dots"))


def plays(matches):
    """A plain dict for each delivery."""
    for key, match in matches.items():
        info = match["info"]
        for number, innings in enumerate(match["innings"], start=1):
            for over in innings["overs"]:
                for nth, ball in enumerate(over["deliveries"], start=1):
                    wicket = ball.get("wickets", [{}])[0]
                    yield ball | {
                        **{"id": key, "info": info, "innings": number, "over": over["over"], "ball": nth},
                        "batting": innings["team"],
                        "bowling": next(team for team in info["teams"] if team != innings["team"]),
                        "extras": ball.get("extras", {}),
                        "kind": wicket.get("kind", ""),
                        "out": wicket.get("player_out", ""),
                        "fielder": wicket.get("fielders", [{"name": ""}])[0]["name"],
                    }


def csv2(matches):
    return [
        {
            **{"match_id": p["id"], "season": p["info"]["season"], "start_date": p["info"]["dates"][0]},
            **{"venue": p["info"]["venue"], "innings": p["innings"], "ball": f"{p['over']}.{p['ball']}"},
            **{"batting_team": p["batting"], "bowling_team": p["bowling"], "striker": p["batter"]},
            **{"non_striker": p["non_striker"], "bowler": p["bowler"]},
            **{"runs_off_bat": p["runs"]["batter"], "extras": p["runs"]["extras"]},
            **{kind: p["extras"].get(kind, "") for kind in ("wides", "noballs", "byes", "legbyes", "penalty")},
            **{"wicket_type": p["kind"], "player_dismissed": p["out"]},
        }
        for p in plays(matches)
    ]


def csv2_info(match):
    info, outcome = match["info"], match["info"]["outcome"]
    rows = [["version", "2.3.0"], *(["info", "team", team] for team in info["teams"])]
    rows += [["info", key, info[key]] for key in ("gender", "season", "match_type", "venue", "overs")]
    rows += [["info", "date", info["dates"][0].replace("-", "/")], ["info", "event", info["event"]["name"]]]
    rows += [["info", "winner", outcome["winner"]] if "winner" in outcome else ["info", "outcome", "tie"]]
    rows += [["info", f"winner_{unit}", by] for unit, by in outcome.get("by", {}).items()]
    rows += [["info", "player", team, name] for team, names in info["players"].items() for name in names]
    rows += [["info", "registry", "people", *person] for person in info["registry"]["people"].items()]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def cricketdata(matches):
    return [
        row | {"over": p["over"] + 1, "ball": p["ball"]} for row, p in zip(csv2(matches), plays(matches), strict=True)
    ]


def _kaggle(p, id_header, batter_header, first_over, nothing):
    return {
        **{id_header: p["id"], "inning": p["innings"], "batting_team": p["batting"], "bowling_team": p["bowling"]},
        **{"over": p["over"] + first_over, "ball": p["ball"], batter_header: p["batter"], "bowler": p["bowler"]},
        **{"non_striker": p["non_striker"], "batsman_runs": p["runs"]["batter"], "extra_runs": p["runs"]["extras"]},
        **{"total_runs": p["runs"]["total"], "player_dismissed": p["out"] or nothing},
        **{"dismissal_kind": p["kind"] or nothing, "fielder": p["fielder"] or nothing},
    }


def kaggle_2019(matches):
    kinds = {"wide": "wides", "bye": "byes", "legbye": "legbyes", "noball": "noballs", "penalty": "penalty"}
    return [
        _kaggle(p, "match_id", "batsman", 1, "")
        | {"is_super_over": 0}
        | {f"{word}_runs": p["extras"].get(kind, 0) for word, kind in kinds.items()}
        for p in plays(matches)
    ]


def kaggle_2024(matches):
    return [_kaggle(p, "match_id", "batter", 0, "NA") | {"extras_type": "".join(p["extras"])} for p in plays(matches)]


def kaggle_2020(matches):
    """Its rows are not in the order of play, and some lack the bowling team."""
    rows = [
        _kaggle(p, "id", "batsman", 0, "NA") | {"extras_type": "".join(p["extras"]) or "NA"} for p in plays(matches)
    ]
    return [row | {"bowling_team": "NA"} if row["inning"] == 1 else row for row in rows[1::2] + rows[::2]]


def kaggle_2022(matches):
    return [
        {
            **{"ID": p["id"], "innings": p["innings"], "overs": p["over"], "ballnumber": p["ball"]},
            **{"batter": p["batter"], "bowler": p["bowler"], "non-striker": p["non_striker"]},
            **{"extra_type": "".join(p["extras"]) or "NA", "batsman_run": p["runs"]["batter"]},
            **{"extras_run": p["runs"]["extras"], "total_run": p["runs"]["total"], "non_boundary": 0},
            **{"isWicketDelivery": int(bool(p["kind"])), "player_out": p["out"] or "NA", "kind": p["kind"] or "NA"},
            **{"fielders_involved": p["fielder"] or "NA", "BattingTeam": p["batting"]},
        }
        for p in plays(dict(reversed(matches.items())))
    ]


def vendor(matches):
    """Ids of its own, and no non-striker or player out."""
    return [
        {
            **{"p_match": p["id"], "inns": p["innings"], "ball_id": round(p["over"] + p["ball"] / 100, 2)},
            **{"bat": p["batter"], "p_bat": vendor_id(p["info"], p["batter"]), "team_bat": p["batting"]},
            **{"bowl": p["bowler"], "p_bowl": vendor_id(p["info"], p["bowler"]), "team_bowl": p["bowling"]},
            **{"score": p["runs"]["total"], "batruns": p["runs"]["batter"], "out": bool(p["kind"])},
            **{"dismissal": p["kind"].replace("lbw", "leg before wicket"), "date": p["info"]["dates"][0]},
            **{"noball": p["extras"].get("noballs", 0), "wide": p["extras"].get("wides", 0)},
        }
        for p in plays(matches)
    ]


def vendor_id(info, name):
    return int(info["registry"]["people"][name][:6], 16)


def match_list(matches):
    rows = []
    for key, match in matches.items():
        info, outcome = match["info"], match["info"]["outcome"]
        [(unit, margin)] = outcome.get("by", {"tie": "NA"}).items()
        rows.append(
            {"id": key, "date": info["dates"][0], "team1": info["teams"][0], "team2": info["teams"][1]}
            | {"winner": outcome.get("winner", "NA"), "result": unit, "result_margin": margin, "method": "NA"}
        )
    return rows


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def saved(rows, method, **options):
    getattr(pd.read_csv(io.BytesIO(as_csv(rows))), method)(content := io.BytesIO(), index=False, **options)
    return content.getvalue()


def zipped(content):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("deliveries.csv", content)
    return archive.getvalue()


FORMS = {
    "deliveries.csv.gz": lambda rows: gzip.compress(as_csv(rows)),
    "deliveries.csv.zip": lambda rows: zipped(as_csv(rows)),
    "deliveries.parquet": lambda rows: saved(rows, "to_parquet"),
    "deliveries.xlsx": lambda rows: saved(rows, "to_excel"),
    "floats.csv": lambda rows: saved(rows, "to_csv"),
    "german.csv": lambda rows: saved(rows, "to_csv", sep=";", decimal=",", encoding="utf-8-sig"),
    "unicode.txt": lambda rows: saved(rows, "to_csv", sep="\t", encoding="utf-16"),
    "titled.csv": lambda rows: b"Deliveries, 2024\n\n" + as_csv(rows),
    "joined.csv": lambda rows: as_csv(rows[:700]) + b"\r\n" + as_csv(rows[700:]),
}


class Read:
    """What cricket makes of a folder or a file."""

    def __init__(self, source, ball_table=COHORT, **settings):
        config = parse_config({"sources": source, "ball_table": ball_table, **settings})
        self.sport = sport_of(config)
        listing = list_source(config.sources[0], SourceState("", ""), config, self.sport, source)
        self.readings = list(self.sport.read_files(listing.entries))
        self.matches = {match.id: match for reading in self.readings for match in reading.matches}
        self.rejections = [one for reading in self.readings for one in reading.rejections]

    def rows(self, table):
        return [
            row | {"match": reading.matches[row["match"]].id}
            for reading in self.readings
            if reading.matches
            for row in reading.tables[table].to_pylist()
        ]

    def cards(self):
        """In order of day, with the ids under which they count."""
        matches = sorted(self.matches.values(), key=lambda match: (match.day, match.id))
        position = {match.id: at for at, match in enumerate(matches)}
        cards = pa.Table.from_pylist([card | {"match": position[card["match"]]} for card in self.rows("cards")])
        resolved = resolve_names(matches, cards.sort_by("match")).cards.to_pylist()
        return [card | {"match": matches[card["match"]].id} for card in resolved]

    def figures(self, key="player"):
        return Counter(
            {(card["match"], card[key], name): card[name] for card in self.rows("cards") for name in FIGURES}
        )

    def notes(self, check):
        return [note.detail for match in self.matches.values() for note in match.notes if note.check == check]


def differences(ours, theirs):
    return {key: ours[key] - theirs[key] for key in ours.keys() | theirs.keys() if ours[key] != theirs[key]}


def assert_same(ours, truth):
    assert not ours.rejections
    assert not differences(ours.figures(), truth.figures())
    for key, match in truth.matches.items():
        assert (ours.matches[key].day, ours.matches[key].season) == (match.day, match.season)
        assert ours.matches[key].play_digests == match.play_digests
