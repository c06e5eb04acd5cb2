"""Carry the signs of the axes through a model's history.

An axis that is about a direction of the sport's convention points that way. No rule that looks at one night alone can
keep the other axes from reversing, since they turn freely, so each night takes their signs from the night before.
To spare a rebuild a fit for every night there ever was, history is cut into stretches. Where the convention settles
PC1 and PC2, a stretch starts afresh. Otherwise their signs are carried across the stretch before it in a few leaps.
"""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import date
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from eigenscout.core.features import Timeline
from eigenscout.errors import TooLittleDataError
from eigenscout.models.axes import Axes, SignedAxes
from eigenscout.models.memo import AxesMemo
from eigenscout.models.nights import Night, plan_nights
from eigenscout.pca import fit_pca

WIDEST_LEAP = 45  # degrees, beyond which an axis is more another than itself
SAFE_GAP = 3  # standard errors

_planned: WeakKeyDictionary[Timeline, list[Night]] = WeakKeyDictionary()  # a backfill asks once for each night


@dataclass(frozen=True)
class _Fit:
    axes: Axes  # not yet signed
    gap: float  # the least between the first three eigenvalues, in standard errors


class SignTracker:
    """A model's signed axes on any day."""

    def __init__(self, timeline: Timeline, standardize: bool, memo: AxesMemo) -> None:
        if timeline not in _planned:
            _planned[timeline] = plan_nights(timeline)
        self._timeline, self._nights, self._standardize, self._memo = timeline, _planned[timeline], standardize, memo
        self._fitted = cache(self._fit)

    def signed(self, day: date) -> SignedAxes:
        played = bisect_right(self._nights, day, key=lambda night: night.day)
        position = played - 1 if played else None
        unknown, known = [], None
        while position is not None and not (known := self._memo.recall(self._nights[position].key)):
            unknown.append(position)
            position = None if self._starts_afresh(position) else self._nights[position].follows
        signed = known or SignedAxes()
        for position in reversed(unknown):
            night = self._nights[position]
            if night.opens_stretch and night.follows is not None and not self._starts_afresh(position):
                signed = self._leap(signed, night.follows, position)
            else:
                signed = self._step(signed, position)
            self._memo.keep(night.key, signed)
        return signed

    def _starts_afresh(self, position: int) -> bool:
        opens = self._nights[position].opens_stretch
        return opens and self._fitted(position).axes.is_settled_by(self._timeline.convention)

    def _step(self, before: SignedAxes, position: int) -> SignedAxes:
        return before.followed_by(self._fitted(position).axes, self._timeline.convention)

    def _leap(self, before: SignedAxes, start: int, stop: int) -> SignedAxes:
        """Halve the way until PC1 and PC2 must arrive with the signs that going night by night would give them."""
        after = self._step(before, stop)
        if stop - start == 1 or not after.axes.features:
            return after
        if np.all(after.axes.degrees_from(before.axes)[:2] < WIDEST_LEAP) and self._stay_apart(start, stop):
            return after
        middle = (start + stop) // 2
        return self._leap(self._leap(before, start, middle), middle, stop)

    def _stay_apart(self, start: int, stop: int) -> bool:
        """Axes swing round unseen only where eigenvalues meet, and those move with the share of matches replaced."""
        first, last = self._nights[start].window, self._nights[stop].window
        changed = last.start - first.start + last.stop - first.stop
        return all(
            self._fitted(position).gap > SAFE_GAP * np.sqrt(changed / len(window))
            for position, window in ((start, first), (stop, last))
        )

    def _fit(self, position: int) -> _Fit:
        fitted_rows = self._timeline.fitted_rows(self._nights[position].day)
        if self._timeline.convention.axes and len(fitted_rows.value) <= 2:
            return _Fit(Axes(), 0)  # a line through two players would spend the convention on a coin toss
        try:
            pca = fit_pca(fitted_rows.value, standardize=self._standardize, names=fitted_rows.features)
        except TooLittleDataError:
            return _Fit(Axes(), 0)
        return _Fit(Axes.of(pca, fitted_rows.features), pca.gaps[:2].min(initial=np.inf))
