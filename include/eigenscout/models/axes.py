"""Axes in a form that can be stored and compared from one day to the next."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

from eigenscout.core.features import Convention
from eigenscout.pca.model import PCA, Floats

# An axis is about the direction of the convention that it lies closest to, if their cosine reaches ABOUT.
ABOUT = 0.5
LATER_ABOUT = 0.7  # PC3 and later mix more freely, and would be reversed too often on less than half of their weight
EXPECTED = 0.2  # added to the cosine of PC1 with the first direction, and of PC2 with the second
AGREEING = 0.1  # added where the axis already points that way, so that one between two directions does not flicker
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

    def along(self, convention: Convention) -> Floats:
        """(directions, components): the cosine of each axis with each direction of the convention."""
        directions = np.array([[weights.get(name, 0.0) for name in self.features] for weights in convention.axes])
        directions = directions.reshape(len(convention.axes), len(self.features))
        lengths = np.linalg.norm(directions, axis=1, keepdims=True)
        return np.asarray(directions @ self.weights / np.where(lengths > 0, lengths, 1))

    def opposed(self, convention: Convention) -> NDArray[np.bool_]:
        """Whether each axis is about a direction of the convention, and points against it."""
        cosines = self.along(convention)
        closeness = np.abs(cosines) + EXPECTED * np.eye(*cosines.shape)
        against = np.where(cosines < 0, closeness, 0).max(axis=0, initial=0)
        agreeing = np.where(cosines > 0, closeness + AGREEING, 0).max(axis=0, initial=0)
        enough = np.where(np.arange(len(against)) < 2, ABOUT, LATER_ABOUT)
        return np.asarray((against >= enough) & (against > agreeing))

    def is_settled_by(self, convention: Convention) -> bool:
        """Whether the convention alone gives PC1 and PC2 their signs, whichever way they pointed before."""
        return bool(self.features) and all((self.opposed(convention) | self.reversed(True).opposed(convention))[:2])

    def reversed(self, which: ArrayLike) -> Axes:
        return Axes(self.features, pack(np.where(which, -self.weights, self.weights)))

    def as_named(self, named: Axes) -> Axes:
        """The axes to label: each as it is in `named` until it has turned away, so that labels do not flicker."""
        if named.features != self.features or named.weights.shape != self.weights.shape:
            return self
        return Axes(self.features, pack(np.where(self.degrees_from(named) < SAME_AXIS, named.weights, self.weights)))


class SignedAxes(Struct, frozen=True, array_like=True):
    """A night's axes, and what they inherit from the nights before."""

    axes: Axes = Axes()  # signed
    named: Axes = Axes()  # each axis as it stood when it was last given its label

    def followed_by(self, unsigned: Axes, convention: Convention) -> SignedAxes:
        """Point each axis the way it pointed before, unless that is plainly against the convention."""
        signs = unsigned.cosines(self.axes)
        expected = unsigned.along(convention).diagonal()  # a new leading axis takes even a slight hint
        leading = signs[: len(expected)]
        leading[:] = np.where(np.isnan(leading), expected, leading)
        axes = unsigned.reversed(signs < 0)
        axes = axes.reversed(axes.opposed(convention))
        return SignedAxes(axes, axes.as_named(self.named))


def pack(matrix: Floats) -> bytes:
    return matrix.astype("<f8").tobytes()


def unpack(packed: bytes, rows: int) -> Floats:
    return np.frombuffer(packed, "<f8").reshape(rows, -1 if rows else 0)
