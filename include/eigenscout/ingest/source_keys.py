"""How a source is recognised from one run to the next."""

import os
import re
from urllib.parse import parse_qsl, urlsplit

from eigenscout.core.digest import digest
from eigenscout.core.settings import Settings, Source
from eigenscout.errors import ConfigError
from eigenscout.ingest.ledger import Ledger
from eigenscout.system.locations import local_path

# The parts of a URL's query that change whenever it is signed again. The short ones are Azure's.
_SIGNATURE = re.compile(
    r"x-(amz|goog)-.*|.*token|sig|signature|expires|policy|key-pair-id|awsaccesskeyid|s[eprtv]|spr|sk(oid|tid|[tesv])",
    re.IGNORECASE,
)


def source_key(source: Source) -> str:
    if source.query:
        return digest("query", source.name)
    if path := local_path(source.path):
        return digest(os.path.normpath(path))
    url = urlsplit(source.path)
    query = [pair for pair in parse_qsl(url.query, keep_blank_values=True) if not _SIGNATURE.fullmatch(pair[0])]
    return digest(url.scheme, url.netloc.rpartition("@")[2], url.path, query)


def sources_by_key(config: Settings) -> dict[str, Source]:
    """This run's sources, each once, in their order."""
    sources: dict[str, Source] = {}
    for source in config.match_sources:
        first = sources.setdefault(source_key(source), source)
        if source.query and first != source:
            raise ConfigError(f"Two queries are both called {source.name}. Give each a `label` of its own.")
        if first.path != source.path and not local_path(source.path):
            raise ConfigError(
                f"Two URLs of {source.name} differ only in a login or a token, so they would pass for one source. "
                "Remove one, or tell them apart with a parameter such as &name=women."
            )
    return sources


def source_place(source: Source, config: Settings) -> str:
    path, store = None if source.query else local_path(source.path), local_path(config.store)
    return digest(os.path.relpath(path, store)) if path and store else ""


def follow_moves(ledger: Ledger, config: Settings) -> bool:
    """Give their new keys to the sources that have moved together with the store, and say whether any has."""
    places = {key: source_place(source, config) for key, source in sources_by_key(config).items()}
    left_out = {source.place: source for source in ledger.sources if source.place and source.key not in places}
    moved = {key: left_out[place] for key, place in places.items() if place in left_out and not ledger.source(key)}
    for key, source in moved.items():
        source.key = key
    return bool(moved)
