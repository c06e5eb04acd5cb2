"""manifest.json: what a release was made from, and the checksum of each of its files."""

import hashlib
from contextlib import suppress
from datetime import date
from typing import Any

import msgspec
from msgspec import Struct

from eigenscout.core.digest import digest
from eigenscout.models.summary import ModelSummary
from eigenscout.store.files import Files

MANIFEST = "manifest.json"


class Inputs(Struct, frozen=True):
    sources: tuple[str, ...] = ()  # names only: a path would differ between machines, and a URL may hold a secret
    matches: int = 0
    digests: dict[str, str] = {}  # of the matches, the players table and each sheet


class PublishedFile(Struct, frozen=True):
    rows: int
    sha256: str


class Manifest(Struct, frozen=True):
    release_id: str
    as_of: date
    settings_id: str = ""  # empty in releases of 0.1.0
    credit: str = ""
    inputs: Inputs = Inputs()
    config: dict[str, Any] = {}
    versions: dict[str, str] = {}
    models: dict[str, ModelSummary] = {}
    notes: dict[str, list[str]] = {}  # by model: what was left out, and why
    warnings: list[str] = []  # the checks that failed but were not critical
    files: dict[str, PublishedFile] = {}


def encode_manifest(manifest: Manifest) -> bytes:
    """With a last key, `checksum`, which covers the others."""
    keys = msgspec.json.decode(msgspec.json.encode(manifest))
    return msgspec.json.format(msgspec.json.encode(keys | {"checksum": digest(keys)})) + b"\n"


def read_manifest(files: Files, folder: str) -> Manifest | None:
    """None if it is missing or damaged. Those of 0.1.0 have no checksum."""
    if keys := files.read_json(folder + MANIFEST, dict[str, Any]):
        with suppress(msgspec.ValidationError, OverflowError):
            if keys.pop("checksum", None) in (None, digest(keys)):
                return msgspec.convert(keys, Manifest)
    return None


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
