"""Open a source, wherever it is, as a list of local files."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from eigenscout.core.settings import Settings, Source
from eigenscout.core.sport import Sport
from eigenscout.errors import ConfigError, InputError, TransientError
from eigenscout.ingest.entries import MAX_ZIP_BYTES, Entry, is_clutter, list_file, list_folder, list_zip
from eigenscout.ingest.ledger import SeenFile, SourceState
from eigenscout.system.locations import check_size, display, filesystem, is_web, local_path, translate_io_errors


@dataclass(frozen=True)
class Listing:
    """A source's match files."""

    entries: list[Entry]
    full: bool  # an archive of everything, so what it lacks is withdrawn
    conditions: dict[str, str] = field(default_factory=dict)
    incremental: bool = False  # it lists only what is new or changed, and earlier files are not listed again
    all_at_hand: bool = True  # or else those whose stamp is in the ledger have not been fetched


def list_source(source: Source, known: SourceState, config: Settings, sport: Sport, scratch: Path) -> Listing | None:
    """Return None where the server says that nothing has changed. Downloads go into `scratch`.

    Each kind of source is one function of these arguments, and one line here.
    """
    if local_path(source.path):
        lister = _from_disk
    elif is_web(source.path):
        lister = _from_web
    else:
        lister = _from_object_storage
    with translate_io_errors("read", source.path):
        return lister(source, known, config, sport, scratch)


def _from_disk(source: Source, known: SourceState, config: Settings, sport: Sport, scratch: Path) -> Listing | None:
    path = Path(source.path.removeprefix("file://"))
    if path.is_dir():
        return _folder(source, list_folder(path.resolve(), _store_beside(path, config)), sport)
    return _file(source, path, sport, {})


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
    if _is_zip_name(source.name) and not zipfile.is_zipfile(copy):
        raise TransientError(f"{display(source.path)} arrived cut off, or is not a zip. Run again.")
    return _file(source, copy, sport, conditions)


def _from_object_storage(
    source: Source, known: SourceState, config: Settings, sport: Sport, scratch: Path
) -> Listing | None:
    files, root = filesystem(source.path, config.storage_options)
    root, copy = root.rstrip("/"), scratch / "download"
    found = {key: info for key, info in files.find(root, detail=True).items() if not key.endswith("/")}
    if not found and not files.exists(root):
        raise FileNotFoundError(root)
    stamps = {key: str(info.get("ETag") or files.ukey(key)) for key, info in found.items()}
    if root in found:
        if known.conditions == {"version": stamps[root]}:
            return None
        check_size(source.path, found[root]["size"], MAX_ZIP_BYTES)
        files.get_file(root, str(copy))
        return _file(source, copy, sport, {"version": stamps[root]})
    names = {key: name for key in found if not is_clutter(name := key.removeprefix(f"{root}/"))}
    keys = {f"{copy}-{number}": key for number, key in enumerate(names)}
    entries = [Entry(names[key], stamps[key], found[key]["size"], path) for path, key in keys.items()]
    conditions = {entry.name: entry.stamp for entry in entries if _is_zip_name(entry.name)}
    seen_zips = {name for name, stamp in conditions.items() if known.conditions.get(name) == stamp}
    chosen = set(sport.choose_files([entry.name for entry in entries], display(source.path)))
    wanted = [
        entry
        for entry in entries
        if (entry.name in conditions and entry.name not in seen_zips and entry.size <= MAX_ZIP_BYTES)
        or (entry.name in chosen and is_new(entry, known.files) and entry.size <= sport.max_file_bytes)
    ]
    if wanted:
        files.get([keys[entry.path] for entry in wanted], [entry.path for entry in wanted])
    listing = _folder(source, [entry for entry in entries if entry.name not in seen_zips], sport)
    inside = tuple(f"{name}/" for name in seen_zips)
    unchanged = [Entry(name, seen.stamp, 0, "") for name, seen in known.files.items() if name.startswith(inside)]
    return Listing(listing.entries + unchanged, full=False, conditions=conditions, all_at_hand=False)


def is_new(entry: Entry, seen: Mapping[str, SeenFile]) -> bool:
    return entry.name not in seen or seen[entry.name].stamp != entry.stamp


def _folder(source: Source, entries: list[Entry], sport: Sport) -> Listing:
    for archive in [entry for entry in entries if _is_zip_name(entry.name)]:
        shown = f"{display(source.path)}/{archive.name}"
        check_size(shown, archive.size, MAX_ZIP_BYTES)
        entries = entries + list_zip(Path(archive.path), shown, prefix=f"{archive.name}/")
    return Listing(_match_files(source, entries, sport), full=False)


def _file(source: Source, path: Path, sport: Sport, conditions: dict[str, str]) -> Listing:
    shown, entry = display(source.path), list_file(path, source.name)
    if not _is_zip_name(source.name):
        if entries := _match_files(source, [entry], sport):
            return Listing(entries, full=False, conditions=conditions)
        if not zipfile.is_zipfile(path):
            raise InputError(f"{shown} is neither a match file nor a zip. Give a zip, a folder or one match file.")
    check_size(source.path, entry.size, MAX_ZIP_BYTES)
    entries = _match_files(source, list_zip(path, shown), sport)
    full = not (source.rolling or source.name.startswith("recently_"))
    if full and not entries:
        raise InputError(f"{shown} holds no match files. Check that it is the right download.")
    return Listing(entries, full, conditions)


def _match_files(source: Source, entries: list[Entry], sport: Sport) -> list[Entry]:
    by_name = {entry.name: entry for entry in entries}
    return [by_name[name] for name in sorted(sport.choose_files(list(by_name), display(source.path)))]


def _is_zip_name(name: str) -> bool:
    return name.lower().endswith(".zip")
