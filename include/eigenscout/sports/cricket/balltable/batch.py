"""The rows of whole matches, from one file or many of one layout, as they are worked into facts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenscout.core.files import SourceFile
from eigenscout.core.matches import Finding
from eigenscout.sports.cricket.balltable.cells import BLANK, Coded, Indices, Mask, count_of, distinct, label_of
from eigenscout.sports.cricket.balltable.presets import Layout
from eigenscout.sports.cricket.facts import owners, run_starts


@dataclass(frozen=True, eq=False)
class Part:
    """All of a file's matches, or some of a long file's."""

    file: SourceFile
    layout: Layout
    rows: pa.Table
    first_over: int | None = None  # of the whole file, where this is only some of it


class DeliveryBatch:
    """Matches are numbered as they first appear. One that has a fault stays in the rows, and is left out at the end."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts, self.layout = parts, parts[0].layout
        rows = pa.concat_tables([part.rows for part in parts])
        self.cells = {role: Coded.of(rows[role]) for role in self.layout.headers}
        # A number for each row. Reading the play adds to these.
        self.values: dict[str, NDArray[Any]] = {
            "row": rows["row"].to_numpy(),
            "part": owners([len(part.rows) for part in parts]),
        }
        self.faults: dict[int, Finding] = {}
        self.reaches: list[int] = []  # how far each match's play has got, once the rows are sorted
        self.notes: dict[int, list[Finding]] = defaultdict(list)
        if (is_blank := self._is_blank("batter") & self._is_blank("bowler") & self._is_blank("batting_team")).any():
            self.take(np.flatnonzero(~is_blank))
        numbers: dict[str, int] = {}
        written = self.cells.pop("match").map(lambda text: numbers.setdefault(label_of(text), len(numbers)), np.int64)
        keys, self.values["match"] = distinct(written * len(parts) + self.values.pop("part"))
        ids = list(numbers)
        self.ids = [ids[number] for number in (keys // len(parts)).tolist()]
        self.part_numbers: Indices = keys % len(parts)

    def __len__(self) -> int:
        return len(self.values["row"])

    @property
    def match(self) -> Indices:
        return self.values["match"]

    @property
    def is_legal(self) -> Mask:
        legal: Mask = (self.values["wides"] == 0) & (self.values["noballs"] == 0)
        return legal

    def edges(self, *within: str) -> Indices:
        """Where each match's rows begin, or those of each of its innings or overs, and then where the last end."""
        return np.append(run_starts(self.match, *(self.values[name] for name in within)), len(self))

    def take(self, rows: Indices) -> None:
        self.cells = {role: Coded(column.codes[rows], column.texts) for role, column in self.cells.items()}
        self.values = {name: values[rows] for name, values in self.values.items()}

    def counts(self, role: str, *, required: bool = False) -> NDArray[np.int8]:
        """A column of small whole numbers. Where they are not required, an empty cell or no column is 0."""
        if role not in self.cells:
            return np.zeros(len(self), np.int8)

        def meaning(text: str) -> int:
            count = count_of(text)
            return 0 if count == BLANK and not required else count if count < 100 else BLANK

        counts = self.cells[role].map(meaning, np.int8)
        if counts.min(initial=0) < 0:
            self.reject(counts < 0, role, "is not a whole number from 0 to 99. Correct it")
        return counts.clip(min=0)

    def place(self, row: int) -> str:
        """A query's rows have no numbers that the user can look up, so the delivery is given too, as it is written."""
        written = {role: self.cells[role].text(row) for role in ("innings", "over", "ball") if role in self.cells}
        return ", ".join(
            [f"row {self.values['row'][row]}", *(f"{role} {text[:12]}" for role, text in written.items() if text)]
        )

    def note(self, match: int, check: str, detail: str) -> None:
        self.notes[int(match)].append(Finding(check, detail))

    def keep_out(self, match: int, check: str, detail: str) -> None:
        self.faults.setdefault(match, Finding(check, detail))

    def reject(self, rows: Mask | Indices, role: str, cause: str, check: str = "cell") -> None:
        """Keep out the matches of these rows, each with the first such row of its own."""
        chosen = np.flatnonzero(rows) if rows.dtype == bool else rows
        matches, firsts = np.unique(self.match[chosen], return_index=True)
        for match, row in zip(matches.tolist(), chosen[firsts].tolist(), strict=True):
            text = self.cells[role].text(row)
            shown = repr(text[:60]) if text else "an empty cell"
            place = f"{self.place(row)}, column '{self.layout.headers[role].strip()}'"
            self.keep_out(match, check, f"{place}: {shown} {cause}")

    def tallies(self, role: str, groups: Indices, size: int) -> list[Counter[str]]:
        """For each group of rows, how often the column says what. Empty cells say nothing."""
        tallies: list[Counter[str]] = [Counter() for _ in range(size)]
        if column := self.cells.get(role):
            starts = run_starts(groups, column.codes)
            runs = (groups[starts].tolist(), column.codes[starts].tolist(), np.diff(starts, append=len(self)).tolist())
            for group, code, length in zip(*runs, strict=True):
                if text := column.texts[code]:
                    tallies[group][text] += length
        return tallies

    def commonest(self, role: str, groups: Indices, size: int) -> list[str]:
        """What each group's rows say, since a feed may garble a fact on a few of the rows that repeat it."""
        return [max(tally, key=tally.__getitem__, default="") for tally in self.tallies(role, groups, size)]

    def _is_blank(self, role: str) -> Mask:
        """Empty lines, totals and repeated headers are no deliveries."""
        header = self.layout.headers[role].strip()
        return self.cells[role].map(lambda text: not text or text == header, bool)
