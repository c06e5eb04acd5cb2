"""How large a table may be."""

from dataclasses import dataclass

from eigenscout.errors import InputError


@dataclass(frozen=True)
class Limits:
    bytes: int = 200_000_000
    rows: int = 1_000_000
    columns: int = 5_000
    cells: int = 20_000_000
    workbook_bytes: int = 500_000_000  # once unpacked

    def check(self, name: str, rows: int, columns: int) -> None:
        for count, limit, what in (
            (rows, self.rows, "rows"),
            (columns, self.columns, "columns"),
            (rows * columns, self.cells, "cells"),
        ):
            if count > limit:
                raise InputError(f"{name} has {count:,} {what}, and the limit is {limit:,}. Keep only those you need.")


LIMITS = Limits()
