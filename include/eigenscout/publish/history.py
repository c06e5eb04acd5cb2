"""history/: a file per table and date. All files of a table have the same columns, so that its folder reads as one."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import date

from eigenscout import __version__
from eigenscout.core.digest import digest
from eigenscout.core.table import SETTINGS_ID, STAMP, Table
from eigenscout.errors import StoreError
from eigenscout.publish.catalog import HISTORY_TABLES, Catalog, ReleaseEntry, history_path, history_stamps
from eigenscout.publish.manifest import checksum
from eigenscout.publish.release import ReleaseFiles, read_table
from eigenscout.store import Store


def history_schema(tables: Sequence[Table]) -> str:
    columns = {table.name: (*STAMP, *table.columns, SETTINGS_ID) for table in tables}
    return digest({name: [(one.name, one.type) for one in declared] for name, declared in columns.items()})


def read_day(store: Store, day: date) -> dict[str, bytes]:
    """The date's files that are there, by path."""
    found = store.files.read_each(history_path(table, day) for table in HISTORY_TABLES)
    return {path: content for path, content in found if content is not None}


def day_digest(files: Mapping[str, bytes]) -> str:
    return digest({path: checksum(content) for path, content in files.items()})


def is_as_written(catalog: Catalog, day: date, found: Mapping[str, bytes]) -> bool:
    # A catalog of 0.1.0 has digests of the files themselves.
    return (day_digest if catalog.history_schema else digest)(found) == catalog.history_digests.get(day)


def day_of_release(entry: ReleaseEntry, files: ReleaseFiles, tables: Sequence[Table]) -> dict[str, bytes]:
    """The files by which a release stands in history."""
    names = {table: name for table in HISTORY_TABLES if (name := f"{table}.parquet") in files.contents}
    copies = {history_path(table, entry.as_of): files.contents[name] for table, name in names.items()}
    is_todays = files.manifest.versions.get("eigenscout") == __version__
    return copies if is_todays else with_todays_columns(entry, copies, tables)


def with_todays_columns(entry: ReleaseEntry, files: Mapping[str, bytes], tables: Sequence[Table]) -> dict[str, bytes]:
    """Files of an earlier version, with nulls in the columns added since. Any that cannot be read is left out."""
    import pyarrow as pa

    from eigenscout.publish.encoding import encode_table

    conformed = {}
    for declared in tables:
        path = history_path(declared.name, entry.as_of)
        with suppress(StoreError):
            old = read_table(files.get(path, b""), path)
            conformed[path] = files[path]
            if len(old) and old.column_names != declared.published_schema.names:
                [stamp] = old[:1].to_pylist()
                settings_id = stamp.get(SETTINGS_ID.name) or entry.settings_id or "unknown"
                rows = pa.concat_tables([declared.schema.empty_table(), old], promote_options="default")
                rows = rows.select(declared.schema.names)
                conformed[path] = encode_table(declared, rows, stamp["release_id"], entry.as_of, settings_id)
    return conformed


def damaged_days(
    store: Store, catalog: Catalog, *, reread: Collection[date] = (), just_written: Collection[date] = ()
) -> list[date]:
    """The dates whose files are missing or changed. It reads those touched since their last check, and `reread`."""
    stamps, damaged = history_stamps(store), []
    catalog.history_stamps |= {day: stamps[day] for day in just_written if day in stamps}
    for day in sorted(catalog.history):
        if day not in stamps:
            damaged.append(day)
        elif day in catalog.history_digests and (day in reread or stamps[day] != catalog.history_stamps.get(day)):
            if is_as_written(catalog, day, read_day(store, day)):
                catalog.history_stamps[day] = stamps[day]
            else:
                damaged.append(day)
    return damaged
