"""Axes in a form that can be stored and compared from one day to the next."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

if TYPE_CHECKING:
    from eigenscout.pca.model import PCA, Floats

OPPOSED = -0.4  # the cosine with the convention at which an axis is plainly the wrong way round
SAME_AXIS = 20  # degrees that an axis can turn and still mean what it did


class Axes(Struct, frozen=True, array_like=True):
    """Unit vectors over named features. The default has none."""

    features: tuple[str, ...] = ()
    packed: bytes = b""

    @classmethod
    def of(cls, pca: PCA, columns: Sequence[str]) -> Axes:
        return cls(tuple(compress(columns, pca.varying)), pack(pca.weights))

    @property
    def weights(self) -> Floats:
        """(features, components)"""
        return unpack(self.packed, len(self.features))

    def cosines(self, other: Axes) -> Floats:
        """Of each axis with the same component in `other`: NaN where that has none.

        A feature that either lacks has no weight there.
        """
        ours, theirs = ({name: row for row, name in enumerate(axes.features)} for axes in (self, other))
        shared = sorted(ours.keys() & theirs)
        left, right = self.weights[[ours[name] for name in shared]], other.weights[[theirs[name] for name in shared]]
        cosines = np.full(left.shape[1], np.nan)
        count = min(left.shape[1], right.shape[1])
        cosines[:count] = np.sum(left[:, :count] * right[:, :count], axis=0)
        return cosines

    def degrees_from(self, other: Axes) -> Floats:
        cosines = self.cosines(other)
        return np.zeros_like(cosines) if self == other else np.degrees(np.arccos(cosines.clip(-1, 1)))

    def along(self, convention: Sequence[Mapping[str, float]]) -> Floats:
        """The cosine of each leading axis with its rough direction."""
        rough = np.array([[weights.get(name, 0.0) for name in self.features] for weights in convention])
        pairs = zip(self.weights.T, rough, strict=False)
        return np.array([axis @ direction / (np.linalg.norm(direction) or 1) for axis, direction in pairs])

    def as_named(self, named: Axes) -> Axes:
        """The axes to label: each as it is in `named` until it has turned away, so that labels do not flicker."""
        if named.features != self.features or named.weights.shape != self.weights.shape:
            return self
        return Axes(self.features, pack(np.where(self.degrees_from(named) < SAME_AXIS, named.weights, self.weights)))


class SignedAxes(Struct, frozen=True, array_like=True):
    """A night's axes, and what they inherit from the nights before."""

    axes: Axes = Axes()  # signed
    named: Axes = Axes()  # each axis as it stood when it was last given its label

    def followed_by(self, unsigned: Axes, convention: Sequence[Mapping[str, float]]) -> SignedAxes:
        """Point each axis the way it pointed before or, if it is new, the way of the convention."""
        signs = unsigned.cosines(self.axes)
        if np.isnan(leading := signs[: len(convention)]).any():
            leading[:] = np.where(np.isnan(leading), unsigned.along(convention), leading)
        axes = Axes(unsigned.features, pack(np.where(signs < 0, -unsigned.weights, unsigned.weights)))
        return SignedAxes(axes, axes.as_named(self.named))


def pack(matrix: Floats) -> bytes:
    return matrix.astype("<f8").tobytes()


def unpack(packed: bytes, rows: int) -> Floats:
    return np.frombuffer(packed, "<f8").reshape(rows, -1 if rows else 0)
