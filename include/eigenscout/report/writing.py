"""Write a release's report to a file."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from eigenscout.errors import ConfigError
from eigenscout.publish.release import Release
from eigenscout.report.content import read_report
from eigenscout.report.page import render_page
from eigenscout.report.picture import render_png, render_svg
from eigenscout.scouting.filters import Filters
from eigenscout.scouting.shortlist import Shortlist
from eigenscout.store.disk import Disk

RENDERERS = {".html": render_page, ".htm": render_page, ".png": render_png, ".svg": render_svg}


def write_report(
    release: Release,
    out: Path,
    *,
    model: str | None = None,
    shortlist: Shortlist | None = None,
    filters: Filters | None = None,
    retained: Shortlist | None = None,
    spellings: Iterable[tuple[str, str]] = (),
) -> Path:
    """Write the page, or for .png and .svg the map alone.

    The page opens with `filters` set, on `model` or else on the first in which anyone passes them.
    """
    if not (render := RENDERERS.get(out.suffix.lower())):
        raise ConfigError(
            f"Cannot tell what to write to {out}. End it in .html for the page, or .png or .svg for the map."
        )
    if shortlist:
        filters = replace(filters or Filters(), shortlist=shortlist)
    out = out.absolute()
    Disk(out.parent, "").write({out.name: render(read_report(release, model, filters, retained, spellings))})
    return out
