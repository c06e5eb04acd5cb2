"""What every sport needs to draft a config from a user's own files."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from eigenscout.core.settings import Settings
from eigenscout.core.sport import Sport
from eigenscout.ingest.entries import Entry
from eigenscout.ingest.ledger import SourceState
from eigenscout.ingest.sources import list_source

MOST_FILES_TRIED = 20


@contextmanager
def files_at(location: str, sport: Sport) -> Iterator[Sequence[Entry]]:
    """The sport's files in a folder or a zip, or the one at a path or URL. A download lasts until the block ends."""
    config = Settings.model_validate({"sources": location, "models": {}})
    [source] = config.sources
    with TemporaryDirectory() as scratch:
        listing = list_source(source, SourceState("", source.name), config, sport, Path(scratch))
        yield listing.entries if listing else []


def as_toml(value: str | list[str]) -> str:
    """JSON's strings and lists are also TOML's."""
    return json.dumps(value, ensure_ascii=False)
