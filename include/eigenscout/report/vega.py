"""The Vega library and the charts' specifications."""

import json
from functools import cache
from importlib import metadata, resources
from typing import Any

from eigenscout.store.user_cache import cached


def chart(name: str) -> dict[str, Any]:
    spec: dict[str, Any] = json.loads(resources.files(__package__).joinpath(f"charts/{name}.vg.json").read_bytes())
    return spec


@cache
def library() -> str:
    """vega-embed as one script. Bundling takes seconds, so the result is kept where the user has a cache folder."""
    return cached("vega-embed.js", metadata.version("vl-convert-python"), _bundle).decode()


def _bundle() -> bytes:
    import vl_convert

    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;").encode()
