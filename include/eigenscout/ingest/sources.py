"""Open a source, wherever it is, as a list of local files."""

import glob
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import msgspec

from eigenscout.core.digest import digest
from eigenscout.core.settings import Settings, Source
from eigenscout.core.sport import Sport
from eigenscout.errors import ConfigError, InputError, TransientError
from eigenscout.ingest.entries import (
    MAX_ZIP_BYTES,
    Entry,
    is_clutter,
    is_zip_name,
    list_file,
    list_files,
    list_folder,
    list_zip,
)
from eigenscout.ingest.ledger import SourceState
from eigenscout.ingest.listing import Listing, has_new_rules, is_new, match_files, with_zipped
from eigenscout.system.locations import check_size, display, filesystem, is_web, local_path, translate_io_errors

_WILDCARD = re.compile(r"[*?\[]")


def list_source(source: Source, known: SourceState, config: Settings, sport: Sport, scratch: Path) -> Listing | None:
    """Return None where `known.conditions` show that nothing has changed. Downloads go into `scratch`.

    Each kind of source is one function of these arguments, and one branch here.
    """
    if known.conditions and has_new_rules(known.files, sport):
        known = msgspec.structs.replace(known, conditions={})
    if source.query:
        return _from_database(source, known, config, sport, scratch)
    if local_path(source.path):
        lister = _from_disk
    elif is_web(source.path):
        lister = _from_web
    else:
        lister = _from_object_storage
    with translate_io_errors("read", source.path):
        return lister(source, known, config, sport, scratch)


def _from_database(source: Source, known: SourceState, config: Settings, sport: Sport, scratch: Path) -> Listing | None:
    from eigenscout.ingest.sql import list_query

    # The answer is read as parquet files are, and is asked for again whole when their rules change.
    rules = {"rules": digest([needs.rules for needs in sport.needs(["answer.parquet"]).values()])}
    stamps = known.conditions if known.conditions.items() >= rules.items() else {}
    if not (listing := list_query(source, stamps, sport, scratch)):
        return None
    entries = match_files(listing.entries, sport, source.name)
    return replace(listing, entries=entries, conditions=listing.conditions | rules)


def _from_disk(source: Source, known: SourceState, config: Settings, sport: Sport, scratch: Path) -> Listing | None:
    path = Path(source.path.removeprefix("file://"))
    if path.is_dir():
        entries = list_folder(path.resolve(), _store_beside(path, config))
        return Listing(match_files(with_zipped(entries, source.path), sport, source.path), full=False)
    if not _WILDCARD.search(str(path)) or path.exists():
        # Even listing a large archive is slow, so one that has not been touched is not opened.
        conditions = {"version": f"{list_file(path, source.name).stamp}-{source.rolling}"}
        return None if known.conditions == conditions else _one_file(source, path, sport, conditions, on_disk=True)
    folder = next(parent for parent in path.parents if parent.is_dir() or not _WILDCARD.search(str(parent)))
    folder.stat()
    store, entries = _store_beside(path, config), []
    for name in glob.iglob(str(path.relative_to(folder)), root_dir=folder, recursive=True):  # noqa: PTH207
        if not (store and (folder / name).resolve().is_relative_to(store)):
            entries += list_files(folder, [folder / name])
    if not entries and not known.files and not known.versions:
        raise InputError(f"No file matches {source.path}. Check the pattern.")
    parents = {Path(entry.path).parent for entry in entries}
    nearby = [entry for parent in sorted(parents) for entry in list_files(folder, parent.iterdir())]
    return Listing(match_files(with_zipped(entries, str(folder)), sport, source.path, nearby), full=False)


def _store_beside(folder: Path, config: Settings) -> Path | None:
    store = local_path(config.store)
    if store and store.resolve() == folder.resolve():
        raise ConfigError(f"{folder} is both a source and the store. Give the store a folder of its own with --store.")
    return store and store.resolve()


def _from_web(source: Source, known: SourceState, config: Settings, sport: Sport, scratch: Path) -> Listing | None:
    from eigenscout.system.download import download

    copy = scratch / "download"
    conditions = download(source.path, copy, limit=MAX_ZIP_BYTES, conditions=known.conditions)
    if conditions is None:
        return None
    if is_zip_name(source.name) and not zipfile.is_zipfile(copy):
        raise TransientError(f"{display(source.path)} arrived cut off, or is not a zip. Run again.")
    return _one_file(source, copy, sport, conditions)


def _from_object_storage(
    source: Source, known: SourceState, config: Settings, sport: Sport, scratch: Path
) -> Listing | None:
    files, root = filesystem(source.path, config.storage_options)
    root, shown = root.rstrip("/"), display(source.path)
    if "*" in root:
        found, root = files.glob(root, detail=True), root.partition("*")[0].rpartition("/")[0]
    else:
        found = files.find(root, detail=True)
    found = {key: info for key, info in found.items() if info["type"] == "file" and not key.endswith("/")}
    if not found and not files.exists(root):
        raise FileNotFoundError(root)
    stamps = {key: str(info.get("ETag") or files.ukey(key)) for key, info in found.items()}
    conditions = {"version": stamps.get(root) or digest(stamps)}
    if known.conditions.get("version") == conditions["version"]:
        return None
    if root in found:
        check_size(source.path, found[root]["size"], MAX_ZIP_BYTES)
        files.get_file(root, str(scratch / "download"))
        return _one_file(source, scratch / "download", sport, conditions)
    names = {key: name for key in found if not is_clutter(name := key.removeprefix(f"{root}/"))}
    keys = {str(scratch / str(number)): key for number, key in enumerate(names)}
    entries = [Entry(names[key], stamps[key], found[key]["size"], path) for path, key in keys.items()]

    def fetch(wanted: list[Entry]) -> None:
        paths = list({entry.path for entry in wanted if not entry.member and entry.size <= MAX_ZIP_BYTES})
        if paths:
            files.get([keys[path] for path in paths], paths)

    # A zip that is as it was stays where it is, unless files are read with others, which may lie inside it.
    zips = {entry.name: entry.stamp for entry in entries if is_zip_name(entry.name)}
    stands_alone = not sport.needs([*known.files, *names.values()])
    unchanged = {name for name, stamp in zips.items() if stands_alone and known.conditions.get(name) == stamp}
    entries = [entry for entry in entries if entry.name not in unchanged]
    fetch([entry for entry in entries if entry.name in zips])
    chosen = match_files(with_zipped(entries, shown), sport, shown)
    new = [entry for entry in chosen if is_new(entry, known.files) and entry.size <= entry.limit(sport.max_file_bytes)]
    fetch([*new, *(other for entry in new for other in entry.beside)])
    inside = tuple(f"{name}/" for name in unchanged)
    chosen += [Entry(name, seen.stamp, 0, "") for name, seen in known.files.items() if name.startswith(inside)]
    return Listing(chosen, full=False, conditions=conditions | zips)


def _one_file(
    source: Source, path: Path, sport: Sport, conditions: dict[str, str], *, on_disk: bool = False
) -> Listing:
    shown, entries = display(source.path), [list_file(path, source.name)]
    is_zip = is_zip_name(source.name) or (not _is_read_as_it_is(source.name, sport) and zipfile.is_zipfile(path))
    if is_zip:
        check_size(source.path, entries[0].size, MAX_ZIP_BYTES)
        entries = list_zip(path, shown)
    has_needs = on_disk and sport.needs([entry.name for entry in entries])
    chosen = match_files(entries, sport, shown, list_files(path.parent, path.parent.iterdir()) if has_needs else ())
    full = is_zip and not (source.rolling or source.name.startswith("recently_"))
    if not chosen and (full or not is_zip):
        raise InputError(f"{shown} holds no match files. Give a zip of them, a folder, or one such file.")
    return Listing(chosen, full, {} if has_needs else conditions)  # the files beside it may change without it


def _is_read_as_it_is(name: str, sport: Sport) -> bool:
    """A workbook is a zip too, and a download's name may not say that it is one."""
    try:
        return bool(sport.choose_files([name], name))
    except InputError:
        return False
