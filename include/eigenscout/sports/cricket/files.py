"""Which of a source's files may hold cricket, and which others each is read with. Only names are looked at."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from eigenscout.errors import InputError
from eigenscout.sports.cricket.balltable.settings import BallTable
from eigenscout.sports.cricket.headers import canonical_id, match_id_of

USE_JSON = "Use Cricsheet's JSON download, such as ipl_json.zip from https://cricsheet.org/downloads/."

_TABLE = re.compile(r"\.(csv|tsv|txt|parquet|xlsx|xlsm|xls|ods)(\.gz)?$", re.IGNORECASE)
_NOT_DATA = re.compile(r"(^|/)(readme|licen[cs]e|_success)[^/]*$", re.IGNORECASE)
# How Cricsheet names the files of its other downloads.
_ONE_MATCH = re.compile(r"(?:^|/)((?:wi_)?\d+)\.(?:csv|ya?ml|xml)$", re.IGNORECASE)
_INFO = re.compile(r"(?:^|/)((?:wi_)?\d+)_info\.csv(?:\.gz)?$", re.IGNORECASE)
_MATCHES = re.compile(r"matches|fixtures|match[ _-]?(info|list|summary|results)", re.IGNORECASE)
# Spark, Arrow and DuckDB cut one table into numbered files, with no regard for where a match ends.
_PART_NUMBER = re.compile(r"(?:^|(?<=/))(?:part-|data_)\d+(?=[^/]*\.parquet$)")
_SHORTEST_ID = 5  # digits; 2024.csv is a season


def is_json(name: str) -> bool:
    return name[-5:].lower() == ".json"


def is_table(name: str) -> bool:
    return not is_json(name) and bool(_TABLE.search(name)) and not (_NOT_DATA.search(name) or _INFO.search(name))


def info_id(name: str) -> str | None:
    """The match that one of Cricsheet's info files describes."""
    return canonical_id(found[1]) if (found := _INFO.search(name)) else None


def match_id_in_name(name: str) -> str | None:
    if is_json(name):
        return match_id_of(name)
    found = _ONE_MATCH.search(name)
    return canonical_id(found[1]) if found and (len(found[1]) >= _SHORTEST_ID or not is_table(name)) else None


def lists_matches(name: str, settings: BallTable) -> bool:
    file = name.rpartition("/")[2]
    return file == settings.matches if settings.matches else bool(_MATCHES.search(file))


def table_of_part(name: str) -> str:
    """What the names of all the parts of one table share. A file that is no part has its own name."""
    return _PART_NUMBER.sub("*", name)


def _parts_by_first(tables: Iterable[str]) -> dict[str, list[str]]:
    """Each table's first file, with any other parts of it."""
    parts: dict[str, list[str]] = defaultdict(list)
    for name in sorted(tables):
        parts[table_of_part(name)].append(name)
    return {first: others for first, *others in parts.values()}


def choose_files(names: Sequence[str], source: str) -> list[str]:
    chosen = [name for name in names if is_json(name)]
    others = [name for name in names if not is_json(name) and not _NOT_DATA.search(name)]
    ids = set(map(match_id_of, chosen)) if others else set()
    tables = _parts_by_first(name for name in others if is_table(name) and match_id_in_name(name) not in ids)
    # Cricsheet's all_matches.csv repeats the files of single matches.
    split = {_folder(name) for name in tables if match_id_in_name(name)}
    chosen += [name for name in tables if not (name.endswith("all_matches.csv") and _folder(name) in split)]
    strays = [name for name in others if not is_table(name) and match_id_in_name(name) not in (None, *ids)]
    if not chosen and (wrong_kind := [name for name in others if not name.lower().endswith(".zip")]):
        raise InputError(
            f"{source} has no JSON match file and no table of deliveries, only such as {(strays or wrong_kind)[0]}. "
            f"{USE_JSON}"
        )
    # A match dropped among the rest in another format goes to quarantine, so that it is not overlooked.
    return chosen + strays


def files_beside(names: Sequence[str], settings: BallTable) -> dict[str, tuple[str, ...]]:
    """For each table, its other parts, and the files in its folder that may describe its matches."""
    others = [name for name in names if not is_json(name)]
    infos: dict[str, dict[str, str]] = defaultdict(dict)
    lists: dict[str, list[str]] = defaultdict(list)
    for name in others:
        if match_id := info_id(name):
            infos[_folder(name)][match_id] = name
        elif is_table(name) and lists_matches(name, settings):
            lists[_folder(name)].append(name)
    beside: dict[str, tuple[str, ...]] = {}
    for name, parts in _parts_by_first(filter(is_table, others)).items():
        folder = _folder(name)
        if info := infos[folder].get(match_id_in_name(name) or ""):
            beside[name] = (info,)
            continue
        tables = [other for other in lists[folder] if other != name]
        # deliveries_2024.csv goes with matches_2024.csv, and not with matches_2023.csv.
        paired = [other for other in tables if _digits(other) == _digits(name)]
        beside[name] = (*parts, *(paired or tables), *(() if match_id_in_name(name) else infos[folder].values()))
    return beside


def _folder(name: str) -> str:
    """A file that has been zipped alone, as deliveries.csv.zip, counts as lying where its zip does."""
    folder, _, file = name.rpartition("/")
    above, _, last = folder.rpartition("/")
    return above if last.lower() in (f"{file}.zip".lower(), f"{file.partition('.')[0]}.zip".lower()) else folder


def _digits(name: str) -> list[str]:
    return re.findall(r"\d+", name.rpartition("/")[2])
