"""What the name of a well-known league, or of its teams, says about a match where the table does not."""

from collections.abc import Collection

from eigenscout.sheets.names import plain_name

IPL = "Indian Premier League"
IPL_SEASONS = {"2008": "2007/08", "2010": "2009/10", "2020": "2020/21"}  # as Cricsheet labels them

# Cricsheet's CSV did not give the format before version 2.3.
T20_LEAGUES = frozenset(
    {
        *(f"{where} Premier League" for where in ("Indian", "Caribbean", "Bangladesh", "Lanka", "Nepal", "Women's")),
        *("Big Bash League", "Women's Big Bash League", "Pakistan Super League", "Mzansi Super League", "SA20"),
        *("Super Smash", "Women's Super Smash", "Vitality Blast", "NatWest T20 Blast", "Syed Mushtaq Ali Trophy"),
        *("CSA T20 Challenge", "Ram Slam T20 Challenge", "International League T20", "Major League Cricket"),
        *("The Hundred Men's Competition", "The Hundred Women's Competition", "Women's Caribbean Premier League"),
    }
)

_ALSO_IN_THE_WPL = {"delhi capitals", "mumbai indians", "royal challengers bangalore", "royal challengers bengaluru"}
_IPL_TEAMS = _ALSO_IN_THE_WPL | {
    *("chennai super kings", "deccan chargers", "delhi daredevils", "gujarat lions", "gujarat titans"),
    *("kings xi punjab", "kochi tuskers kerala", "kolkata knight riders", "lucknow super giants", "pune warriors"),
    *("punjab kings", "rajasthan royals", "rising pune supergiant", "rising pune supergiants", "sunrisers hyderabad"),
}


def are_ipl_teams(teams: Collection[str], *, male: bool = False) -> bool:
    """Whether a table with these teams can only be of the IPL. Unless they are `male`, some may be women's."""
    names = set(map(plain_name, teams))
    return names <= _IPL_TEAMS and (male or not names <= _ALSO_IN_THE_WPL)
