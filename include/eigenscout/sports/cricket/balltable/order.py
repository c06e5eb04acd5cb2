"""Put rows in the order of play, with innings from 1 and overs from 0."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from eigenscout.sports.cricket.balltable.batch import DeliveryBatch
from eigenscout.sports.cricket.balltable.cells import Coded, Indices, Mask, parts_of
from eigenscout.sports.cricket.facts import run_starts

FLAGGED_SUPER_OVER = 100  # added to the innings' number, since some tables count super overs from 1 again
CONTINUATION = "split_match"


def sort_by_play(batch: DeliveryBatch, first_over: int | None) -> None:
    """Add `innings`, `over` and `ball` to the batch's values, and sort by them."""
    over_role = "over" if "over" in batch.cells else "ball"
    over = batch.cells[over_role].map(lambda text: parts_of(text)[0], np.int16)
    batch.reject(over < 0, over_role, "is not the number of an over. Correct it")
    parts = batch.part_numbers[batch.match]
    has_over_zero = np.bincount(parts[over == 0], minlength=len(batch.parts)) > 0
    firsts = [
        next(number for number in (first_over, part.first_over, int(not has_zero)) if number is not None)
        for part, has_zero in zip(batch.parts, has_over_zero, strict=True)
    ]
    if any(firsts):
        over = over - np.array(firsts, np.int16)[parts]
        batch.reject(over < 0, over_role, "is over 0, but `first_over` is 1. Correct [ball_table]", "over_numbers")
    innings = batch.counts("innings", required=True) + np.int16(FLAGGED_SUPER_OVER) * (batch.counts("super_over") > 0)
    ball = _balls(batch, over_role)
    # One number for the match, innings and over, to which the ball is then added.
    key = ((batch.match.astype(np.int64) * 256 + innings) << 16) + over.clip(min=0)
    ball[_tenth_deliveries(key, ball)] = 10
    key = (key << 16) + ball
    batch.values |= {"innings": innings, "over": over.clip(min=0), "ball": ball, "key": key}
    if (key[1:] < key[:-1]).any():
        batch.take(np.argsort(key, kind="stable"))
    # Overs are taken as written, since a file with only the end of a match cannot show how it counts them.
    last_keys = batch.values["key"][batch.edges()[1:] - 1]
    batch.reaches = (last_keys % (1 << 40) + (np.array(firsts)[batch.part_numbers] << 16)).tolist()


def _balls(batch: DeliveryBatch, over_role: str) -> Indices:
    """The delivery within its over: a column of its own, or the digits after the point. 0 where there is none."""
    role = "ball" if "ball" in batch.cells else "over"
    column = batch.cells[role]
    fractions = [parts_of(text)[1][:3] for text in column.texts]
    if not any(fractions):
        if role == over_role:
            if role == "ball":
                batch.reject(np.arange(len(batch)), role, "does not give the over, as 3.2 would. Map `over` as well")
            return np.zeros(len(batch), np.int16)
        ball = column.map(lambda text: parts_of(text)[0], np.int16)
        batch.reject(ball < 0, role, "is not the number of a delivery. Correct it")
        return ball.clip(min=0)
    # Where the first delivery is 4.01, the tenth is 4.1.
    width = 2 if any(len(fraction) == 2 and fraction[0] == "0" for fraction in fractions) else 1
    return Coded(column.codes, fractions).map(lambda fraction: int(fraction.ljust(width, "0")), np.int16)


def _tenth_deliveries(over: Indices, ball: Indices) -> Indices:
    """A number loses its last 0, so 4.10 comes as a second 4.1, after 4.9. An over's only 4.1 is just out of order."""
    is_first = ball == 1
    after_ninth = np.flatnonzero(is_first[1:] & (ball[:-1] == 9) & (over[1:] == over[:-1])) + 1
    is_first[after_ninth] = False
    tenths: Indices = after_ninth[np.isin(over[after_ninth], over[is_first])]
    return tenths


def refuse_continuations(batch: DeliveryBatch) -> None:
    """Keep out the later part of a match. How far it reaches shows that an earlier part, elsewhere, is not whole."""
    firsts = batch.edges()[:-1]
    innings, over, ball = (batch.values[name][firsts] for name in ("innings", "over", "ball"))
    for at in np.flatnonzero((innings > 1) | (over > 0) | (ball > 1)).tolist():
        cause = "the match has no delivery before this. Put them back, so that the whole match is in one file"
        batch.keep_out(at, CONTINUATION, f"{batch.place(firsts[at])}: {cause}")


def overs_of(batch: DeliveryBatch) -> tuple[Indices, Mask]:
    """The edges of the overs, and whether each is the last of its innings, which may be unfinished."""
    edges = batch.edges("innings", "over")
    return edges, np.isin(edges[1:], batch.edges("innings"))


def drop_repeats(batch: DeliveryBatch, balls_per_over: Sequence[int]) -> None:
    """Two legal balls cannot have one number. Where they do, rows that repeat another cell for cell count once."""
    ball, is_legal = batch.values["ball"], batch.is_legal
    numbered = np.flatnonzero(is_legal & (ball > 0))
    if not len(clashes := numbered[1:][np.diff(batch.values["key"][numbered]) == 0]):
        return
    keep = np.ones(len(batch), bool)
    edges, is_last = overs_of(batch)
    for over in np.unique(np.searchsorted(edges, clashes, "right") - 1):
        first, end = edges[over : over + 2]
        cells = {row: (ball[row], *(column.text(row) for column in batch.cells.values())) for row in range(first, end)}
        kept = list({content: row for row, content in reversed(cells.items())}.values())
        # If the over needs them all, the scorer has only misnumbered two balls that were alike.
        if is_last[over] or is_legal[kept].sum() >= balls_per_over[batch.match[first]]:
            keep[first:end] = False
            keep[kept] = True
    repeats = np.flatnonzero(~keep)
    for first, end in pairwise([*run_starts(batch.match[repeats]), len(repeats)]):
        which = f"{end - first}, the first at {batch.place(repeats[first])}"
        batch.note(batch.match[repeats[first]], "repeated_rows", f"rows that repeat another are counted once ({which})")
    batch.take(np.flatnonzero(keep))
