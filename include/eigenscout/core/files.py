"""A source's files, as a sport sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO, Protocol


@dataclass(frozen=True)
class Needs:
    """What else decides how a file is read. When any of it changes, the file is read again."""

    beside: tuple[str, ...] = ()  # the names of other files, such as a table of matches
    rules: str = ""  # a digest of settings that other kinds of file do not depend on
    max_bytes: int | None = None  # in place of `Sport.max_file_bytes`, for a file that is read as a stream
    divisible: bool = False  # several processes can each read a `share` of its matches


class SourceFile(Protocol):
    @property
    def name(self) -> str:
        """Its path within the source, which may pass through a zip."""

    @property
    def size(self) -> int: ...

    @property
    def beside(self) -> Sequence["SourceFile"]:
        """The files that its `Needs` named."""

    @property
    def share(self) -> tuple[int, int]:
        """Which share of its matches is wanted, from 0, and of how many. (0, 1) unless it is divisible."""

    def read(self) -> bytes: ...

    def open(self) -> BinaryIO:
        """For a file that may be too large to read whole."""
