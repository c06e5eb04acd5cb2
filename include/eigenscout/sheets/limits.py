"""How large a table may be."""

from eigenscout.errors import InputError


class Limits:
    bytes = 200_000_000
    rows = 1_000_000
    columns = 5_000
    cells = 20_000_000
    workbook_bytes = 500_000_000  # once unpacked

    def check(self, name: str, rows: int, columns: int) -> None:
        for what, count in {"rows": rows, "columns": columns, "cells": rows * columns}.items():
            if count > (limit := getattr(self, what)):
                raise InputError(f"{name} has {count:,} {what}, and the limit is {limit:,}. Keep only those you need.")


LIMITS = Limits()
