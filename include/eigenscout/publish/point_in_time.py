"""Features for models: what was known of each player before each date."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

from eigenscout.core.section import suggestion
from eigenscout.core.table import SAMPLE
from eigenscout.errors import InputError
from eigenscout.publish.release import Release, open_release
from eigenscout.store import Store

if TYPE_CHECKING:
    import pandas as pd

_KEY = ["as_of", "player_id"]
_OF_THE_PLAYER = ["release_id", "role", SAMPLE, "fitted", "impact"]


def known_before(
    store: Store, rows: pd.DataFrame, model: str, *, player: str = "player_id", day: str = "date"
) -> pd.DataFrame:
    """`rows`, in their order, with the scores and features of the last published match day before each one's date.

    The new columns are empty where no earlier day is published, or where the player was not in the model on that day.
    Days that a rollback has left behind, or that were published with other settings, are passed over.
    """
    import pandas as pd

    for name in (player, day):
        if name not in rows:
            raise InputError(f"The rows have no column '{name}'. {suggestion(name, map(str, rows))}")
    release = open_release(store)
    if model not in release.manifest.models:
        raise InputError(f"The store has no model '{model}'. {suggestion(model, release.manifest.models)}")
    try:
        days = pd.to_datetime(rows[day].astype("string").str[:10], format="%Y-%m-%d")
    except ValueError:
        raise InputError(f"The column '{day}' must hold dates, or text such as 2026-05-27.") from None

    # The day comes first and the player second, or one who has left the window would keep an old row.
    published = pd.Series([None, *release.history_days(), release.manifest.as_of])
    earlier = pd.to_datetime(published[1:]).searchsorted(days, side="left") * days.notna().to_numpy()
    wanted = pd.DataFrame({"as_of": published[earlier].to_numpy(), "player_id": rows[player].astype("string").array})
    known = wanted.join(_wide(release, model, sorted(wanted["as_of"].dropna().unique())), on=_KEY)
    known = known.drop(columns="player_id").set_axis(rows.index)
    if taken := known.columns.intersection(rows.columns).tolist():
        raise InputError(f"The rows already have the column '{taken[0]}', which would be replaced. Rename it.")
    return pd.concat([rows, known], axis="columns")


def _wide(release: Release, model: str, days: list[date]) -> pd.DataFrame:
    """A row per day and player. The current release is read too, so that the columns are the same for any dates."""
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc

    def read(table: str) -> pd.DataFrame:
        parts = [release.table(table), *release.history(table, [day for day in days if day != release.manifest.as_of])]
        rows = pa.concat_tables(parts, promote_options="default").filter(pc.field("model") == model)
        frame: pd.DataFrame = rows.to_pandas().astype({"player_id": "string"})
        return frame

    scores = read("scores").pivot(index=_KEY, columns="component", values="score").add_prefix("pc")
    features = read("features").pivot(index=_KEY, columns="feature", values="value")
    players = read("players").set_index(_KEY).reindex(columns=_OF_THE_PLAYER)
    # A user's own statistic may have the name of one of these columns, and then it is the one that is meant.
    return pd.concat([players.drop(columns=features.columns, errors="ignore"), scores, features], axis="columns")
