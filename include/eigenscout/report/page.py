"""The HTML pages, each one file under a Content-Security-Policy that admits its own scripts and styles alone."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import date
from functools import cache
from importlib import resources

import jinja2
import msgspec

from eigenscout.report.content import Report
from eigenscout.report.vega import chart, library

# Joined into one module in this order, so each may use what stands before it.
SCRIPTS = (
    "elements",
    "state",
    "map",
    "scorecard",
    "card",
    "standouts",
    "search",
    "controls",
    "download",
    "scree",
    "main",
)
STYLES = ("page", "map", "card", "details", "print")
MAX_FINDINGS = 200


def render_page(report: Report, links: Sequence[object] = ()) -> bytes:
    """`links`, each with a `label`, an `href` and whether it is `current`, make a bar above the page."""
    data = {
        "models": report.models,
        "opening": report.models.index(report.opening),
        "asOf": report.manifest.as_of,
        "listColumns": report.shortlist.columns if report.shortlist else (),
        "charts": {name: chart(name) for name in ("map", "scree")},
    }
    # An escaped "<" is the same JSON, and cannot end the element that holds it.
    payload = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    scripts = [library(), _joined("scripts/{}.js", SCRIPTS)]
    return render(
        "report", scripts, report=report, manifest=report.manifest, findings=report.findings, data=payload, links=links
    )


def long_date(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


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
