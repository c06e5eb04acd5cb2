"""The HTML pages, each one file under a Content-Security-Policy that admits its own scripts and styles alone."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib import resources

import jinja2
import msgspec

from eigenscout.report.content import RETAINED, Report
from eigenscout.report.controls import make_controls
from eigenscout.report.picture import FRAMING
from eigenscout.report.vega import chart, library
from eigenscout.scouting.conditions import passes
from eigenscout.scouting.explain import BASES
from eigenscout.scouting.export import FORMULA
from eigenscout.scouting.model import MARGIN
from eigenscout.scouting.shortlist import REASONS
from eigenscout.scouting.similar import ADVICE, LOGISTIC_SLOPE, VERDICTS
from eigenscout.scouting.wording import long_date
from eigenscout.sheets.names import name_words
from eigenscout.sports.registry import IMPACT_UNIT

# Joined into one module in this order, so each may use what stands before it.
SCRIPTS = (
    *("elements", "state", "address", "alternatives", "map", "scorecard", "card"),
    *("ranking", "squad", "standouts", "search", "controls", "download", "scree", "main"),
)
STYLES = ("page", "map", "panel", "card", "details", "print")
MAX_FINDINGS = 200


def render_page(report: Report, links: Sequence[object] = ()) -> bytes:
    """`links`, each with a `label`, an `href` and whether it is `current`, make a bar above the page."""
    roles = [one for one in report.conditions if one.name == "role"]
    data = {
        "models": report.models,
        "opening": report.models.index(report.opening),
        "asOf": report.manifest.as_of,
        "controls": make_controls(report.pool, report.shortlist, report.conditions),
        "roles": sorted({player.role or "" for player in report.pool.players if roles and passes(player, roles)}),
        "squads": list(report.squads.items()),
        "retainedFor": (report.team or RETAINED) if report.retained else None,
        "listColumns": report.shortlist.columns if report.shortlist else (),
        "letters": _plain_letters(),
        "framing": FRAMING,
        "margin": MARGIN,
        "verdicts": VERDICTS,
        "advice": ADVICE,
        "logisticSlope": LOGISTIC_SLOPE,
        "formula": FORMULA.pattern,
        "bases": BASES,
        "impactUnit": IMPACT_UNIT,
        "charts": {name: chart(name) for name in ("map", "scree")},
    }
    scripts = [library(), _joined("scripts/{}.js", SCRIPTS)]
    page = render("report", scripts, report=report, manifest=report.manifest, reasons=REASONS, links=links)
    # The data is many megabytes, so it goes in as bytes, once the page is made.
    # An escaped "<" is the same JSON, and cannot end the element that holds it.
    before, opening, after = page.partition(b'<script type="application/json" id="data">')
    return b"".join((before, opening, msgspec.json.encode(data).replace(b"<", rb"\u003c"), after))


def _plain_letters() -> dict[str, str]:
    """What a search makes of each Latin, Greek or Cyrillic letter, accent and punctuation mark that it changes."""
    letters = {chr(code).lower() for code in (*range(0x21, 0x530), *range(0x1E00, 0x2020))}
    plain = {letter: " ".join(name_words(f"a{letter}a"))[1:-1] for letter in sorted(letters)}
    return {letter: text for letter, text in plain.items() if text != letter}


def render(
    template: str,
    scripts: Sequence[str] = (),
    styles: Sequence[str] = STYLES,
    links: Sequence[object] = (),
    **values: object,
) -> bytes:
    style = _joined("styles/{}.css", styles)
    script_sources = " ".join(map(_source, scripts)) or "'none'"
    policy = (
        f"default-src 'none'; script-src {script_sources}; style-src {_source(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = _templates().get_template(f"{template}.html")
    return page.render(
        values, policy=policy, style=style, scripts=scripts, links=links, max_findings=MAX_FINDINGS
    ).encode()


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"long_date": long_date, "as": format}
    return environment


def _joined(pattern: str, names: Sequence[str]) -> str:
    return "\n".join(resources.files(__package__).joinpath(pattern.format(name)).read_text("utf-8") for name in names)


def _source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
