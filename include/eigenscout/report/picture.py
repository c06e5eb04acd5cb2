"""The map alone, for a slide: the page's chart with a heading and a key, drawn without a browser."""

import re
from typing import Any

import msgspec
import numpy as np

from eigenscout.errors import InputError
from eigenscout.report.content import Report
from eigenscout.report.vega import chart
from eigenscout.scouting.conditions import passes, words_of
from eigenscout.scouting.wording import long_date

DRAWN = ("player", "colour", "sample", "fitted", "projected_from", "reach", "scores", "margins")
FRAMING = ("sample", "leagues")  # the filters that decide whom the map makes room for. The others turn dots grey.
FEW = 20  # dots, up to which each has room for its own intervals
_NOT_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


def render_svg(report: Report) -> bytes:
    import vl_convert

    return vl_convert.vega_to_svg(_slide(report), allowed_base_urls=[]).encode()


def render_png(report: Report) -> bytes:
    import vl_convert

    return vl_convert.svg_to_png(render_svg(report).decode(), scale=1.5)


def _slide(report: Report) -> dict[str, Any]:
    model, spec = report.opening, chart("map")
    framing = [one for one in report.conditions if one.name in FRAMING]
    framed = [player for player in model.players if passes(player, framing)]
    shown = [player for player in framed if passes(player, report.conditions)]
    if not shown:
        raise InputError(f"Nobody in the model '{model.name}' passes these filters: {words_of(report.conditions)}.")
    margins = [player.margins[:2] for player in shown if len(player.margins) > 1]
    is_few, shown_ids = len(shown) <= FEW, {player.player_id for player in shown}
    filters = words_of([one for one in report.conditions if one.name != "team"])
    key = [
        *[f"Larger dot: more {model.summary.sample_unit or 'data'}"] * any(player.sample for player in shown),
        *["Lines: 90% intervals" if is_few else "Shaded box: the size of a typical 90% interval"] * bool(margins),
        *["Hollow: projected"] * any(not player.fitted for player in shown),
        *["Diamond: other league"] * any(player.projected_from for player in shown),
        "Dashed: poorly shown by these two axes",
        *["Grey: left out"] * (len(framed) > len(shown)),
    ]
    frame = chart("slide")
    values = {
        "xAxis": model.axes[0],
        "yAxis": model.axes[1],
        "heading": ": ".join(
            filter(None, [model.heading, " · ".join(filter(None, [report.team, model.summary.scope]))])
        ),
        "facts": f"As of {long_date(model.last_match_day)}  ·  {len(shown):,} of {model.summary.players:,} players"
        + f": {filters}" * bool(filters),
        "key": "  ·  ".join(key),
        "credit": report.credit,
        "warning": "SIMULATED DATA" if model.simulated else "",
        "players": [
            {field: getattr(player, field) for field in DRAWN}
            | {"shown": player.player_id in shown_ids}
            | {"whiskers": is_few and len(player.margins) > 1}
            for player in framed
        ],
        "typical": [{"margins": np.median(margins, axis=0).tolist()}] if margins and not is_few else [],
        "roles": [role for role in model.roles if any(player.role == role.name for player in shown)],
    }
    values = _as_text(msgspec.json.decode(msgspec.json.encode(values)))
    for part, content in frame.items():
        spec[part] = spec.get(part, []) + content if isinstance(content, list) else content
    for signal in spec["signals"]:
        if signal["name"] in values:
            signal["value"] = values[signal["name"]]
    for data in spec["data"]:
        if data["name"] in values:
            data["values"] = values[data["name"]]
    return spec


def _as_text(value: Any) -> Any:
    """SVG is XML, which has no way to write a control character. vl-convert aborts on one, so it must go first."""
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return _NOT_XML.sub(" ", value) if isinstance(value, str) else value
