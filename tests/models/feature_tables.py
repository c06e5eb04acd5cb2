"""Invented feature tables and timelines."""

from datetime import date, timedelta

import numpy as np
import pyarrow as pa

from eigenscout.core.features import Convention, Feature, FeatureTable, FittedRows
from eigenscout.core.matches import Match
from eigenscout.errors import TooLittleDataError

START = date(2024, 1, 1)


def feature_table(value, fitted=None, noise=None, names=None, model="m", **columns):
    value = np.asarray(value, dtype=float)
    names = names or [f"f{at}" for at in range(value.shape[1])]
    ids = [f"p{at:03}" for at in range(len(value))]
    fitted = np.ones(len(value), bool) if fitted is None else fitted
    players = pa.table({"player_id": ids, "player": [f"Player {id}" for id in ids], "fitted": fitted} | columns)
    return FeatureTable(model, tuple(Feature(name, name.upper()) for name in names), players, value, value, noise)


def day(number):
    return START + timedelta(days=number)


class TurningTimeline:
    """A match a day. The players' cloud turns a little with each, so any rule that ignores the past must flip."""

    def __init__(self, days, degrees_a_day=2.0, first_table=0, convention=(), players=40):
        self.matches = [Match(str(at), f"digest {at}", "", day(at), day(at)) for at in range(days)]
        self.convention = Convention(convention)
        self.degrees_a_day, self.first_table, self.fits = degrees_a_day, first_table, 0
        cloud = np.random.default_rng(0).normal(size=(players, 4))
        self.cloud = np.linalg.qr(cloud - cloud.mean(axis=0)).Q * [40, 25, 15, 5]

    def window_start(self, on):
        return START

    def fitted_rows(self, on):
        self.fits += 1
        return FittedRows(("f0", "f1", "f2", "f3"), self._value(on))

    def table(self, on):
        if not len(self._value(on)):
            raise TooLittleDataError("Nobody qualifies.")
        return feature_table(self._value(on))

    def _value(self, on):
        played = min((on - START).days, len(self.matches) - 1)
        angle = np.radians(self.degrees_a_day * played)
        turn = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
        return self.cloud @ np.kron(np.eye(2), turn) if played >= self.first_table else np.empty((0, 4))
