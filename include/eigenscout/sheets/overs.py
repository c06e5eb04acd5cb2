"""Overs as scorers write them: 3.5 is three overs and five balls."""

import re
from dataclasses import replace

import numpy as np

from eigenscout.errors import InputError
from eigenscout.sheets.cells import Floats, Mask
from eigenscout.sheets.names import fold
from eigenscout.sheets.numbers import Numbers
from eigenscout.sheets.settings import Notation
from eigenscout.sheets.sheet import Sheet, SheetColumn

_HEADER = re.compile(r"(total|bowling|powerplay|pp|middle|death)?overs(bowled|faced)?|o|ov|ovs|ovr|ovrs")


def is_overs(header: str, notation: Notation) -> bool:
    return (
        bool(_HEADER.fullmatch(fold(header))) if notation.overs is None else fold(header) in map(fold, notation.overs)
    )


def not_overs(written: Floats, notation: Notation) -> Mask:
    """The cells that no scorer would write, such as 3.7 or 3.83. Some write a whole over as 0.6."""
    balls = written % 1 * 10
    return (np.abs(balls - balls.round()) > 1e-4) | (balls.round() > notation.balls_per_over) | (written < 0)


def true_overs(written: Floats, notation: Notation) -> Floats:
    return np.floor(written) + (written % 1 * 10).round() / notation.balls_per_over


def overs_complaint(place: str, value: float) -> str:
    return (
        f"{place}: {value:g} is not overs and balls, as 3.5 is three overs and five balls. Correct it or, if the "
        'column holds plain decimals, set `overs = []` (for `fit`, --overs "")'
    )


def in_overs(sheet: Sheet, column: SheetColumn, numbers: Numbers, notation: Notation) -> Numbers:
    """The column in true overs. Its header alone does not convert one that is mostly of other decimals."""
    if not is_overs(column.name, notation):
        return numbers
    wrong, fractions = np.flatnonzero(not_overs(numbers.values, notation)), np.count_nonzero(numbers.known % 1)
    if not fractions or (notation.overs is None and 2 * len(wrong) >= fractions):
        return numbers
    if len(wrong):
        raise InputError(f"{sheet.name}, {overs_complaint(sheet.place(column, wrong[0]), numbers.values[wrong[0]])}.")
    return replace(numbers, values=true_overs(numbers.values, notation), unit="overs")
