"""What legal cricket looks like. The bounds leave room for every oddity in Cricsheet's archives."""

from eigenscout.core.check import between, equal, one_of
from eigenscout.sports.cricket.rules import EXTRAS, WICKET_KINDS

_MOST_RUNS = 12  # of one kind from one ball; eight have been run
_LONGEST_OVER = 40  # deliveries, with wides and no-balls
_MISCOUNT = 2  # an umpire has allowed eight balls
_MOST_MISCOUNTS = 6  # one match has four
_SCORERS_ERROR = 2  # runs; a few real scorecards are out by one or two
_MEND_THE_RUNS = "Put back any missing deliveries, or correct the runs or the result."

CHECKS = {
    "matches": (
        one_of("gender", ("male", "female")),
        between("balls_per_over", 4, 10),
        between("innings", 1, 4),
        between("excess_innings", None, 0, rule="a match of limited overs has at most two innings"),
        between("deliveries", 1, None, name="no_deliveries", rule="a match has at least one delivery"),
        between("innings_missing", 0, 0, name="result", rule="both sides bat in a match that is won or tied"),
    ),
    "innings": (
        between("dismissals", 0, 10, name="most_dismissals_range", rule="an innings has at most ten dismissals"),
        between(
            "miscounted_overs",
            0,
            _MOST_MISCOUNTS,
            name="balls_per_over",
            rule="nearly every over has the match's number of balls per over",
        ),
        between(
            "runs_off_target",
            -_SCORERS_ERROR,
            _SCORERS_ERROR,
            name="target",
            rule="the first innings adds up to one less than the target",
            remedy=_MEND_THE_RUNS,
        ),
        between(
            "runs_off_result",
            -_SCORERS_ERROR,
            _SCORERS_ERROR,
            name="result",
            rule="the innings add up to the match's result",
            remedy=_MEND_THE_RUNS,
        ),
    ),
    "overs": (
        between(
            "deliveries",
            0,
            _LONGEST_OVER,
            name="longest_over_range",
            rule=f"an over has at most {_LONGEST_OVER} deliveries",
        ),
        between(
            "excess_balls",
            -_MISCOUNT,
            _MISCOUNT,
            name="over_length",
            rule=f"an over's legal balls are within {_MISCOUNT} of the match's balls per over",
        ),
        between(
            "overs_skipped",
            0,
            0,
            name="over_numbers",
            rule="overs follow each other from the first, with no gap",
            remedy="Put back the missing overs, so that the whole match is in one file.",
        ),
        between("excess_overs", None, 0, rule="an innings has no more overs than the match allows"),
    ),
    "deliveries": (
        *(between(column, 0, _MOST_RUNS) for column in ("batter_runs", *EXTRAS)),
        equal("total_runs", "batter_plus_extras", name="runs_total", rule="runs.total is runs.batter + runs.extras"),
        equal("extra_runs", "sum_of_extras", name="runs_extras", rule="runs.extras is the sum of the extras"),
        one_of("at_both_ends", (False,), name="two_batters", rule="the batter is not also the non-striker"),
    ),
    "wickets": (one_of("kind", sorted(WICKET_KINDS), name="wicket_kind", rule="a wicket is of a known kind"),),
    "cards": (between("not_outs", 0, None, name="out_twice", rule="a batter is out at most once an innings"),),
}
