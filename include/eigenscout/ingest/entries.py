"""The files of a folder or a zip, listed cheaply and read one at a time by any process."""

import io
import os
import re
import struct
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import deflate

from eigenscout.errors import InputError
from eigenscout.system.locations import translate_io_errors

MAX_FILES = 500_000
MAX_ZIP_BYTES = 4 << 30
MAX_UNPACKED_BYTES = 64 << 30
_STREAM_FROM_BYTES = 64 << 20
_CLUTTER = re.compile(r"/(__MACOSX/|~\$|\.(?!/))")


class Member(NamedTuple):
    offset: int
    packed_size: int
    deflated: bool
    crc: int


class Entry(NamedTuple):
    """A `SourceFile` that any process can read."""

    name: str
    stamp: str
    size: int
    path: str  # the file itself, or the zip that holds it
    member: Member | None = None
    beside: tuple["Entry", ...] = ()
    max_bytes: int | None = None
    divisible: bool = False
    share: tuple[int, int] = (0, 1)

    def limit(self, usual: int) -> int:
        return self.max_bytes or usual

    def read(self) -> bytes:
        with translate_io_errors("read", self.path), Path(self.path).open("rb") as file:
            content = _inflate(file, self.member, self.size) if self.member else file.read(self.size + 1)
        if content is None:
            raise InputError(
                f"The zip that holds {self.name} is damaged, or changed while it was read. Download it again."
            )
        return content

    def open(self) -> BinaryIO:
        with translate_io_errors("read", self.path):
            if not self.member:
                return Path(self.path).open("rb")
            if self.size < _STREAM_FROM_BYTES:
                return io.BytesIO(self.read())
            with zipfile.ZipFile(self.path) as archive:  # an open member keeps the file open
                [member] = (one for one in archive.infolist() if one.header_offset == self.member.offset)
                return cast("BinaryIO", archive.open(member))


def is_zip_name(name: str) -> bool:
    return name[-4:].lower() == ".zip"


def is_clutter(name: str) -> bool:
    """Hidden files, macOS resource forks and Office's lock files."""
    return bool(_CLUTTER.search(f"/{name}"))


def name_order(name: str) -> list[str | int]:
    """The later name wins a tie, so export_10 follows export_9, and "7 (1).json" follows "7.json"."""
    stem = name.rpartition(".")[0].casefold()
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"([0-9]{1,30})", stem))]


def list_file(path: Path, name: str) -> Entry:
    stat = path.stat()
    # No edit can keep ctime as it was. A new stamp only means a new reading: the content then decides.
    return Entry(name, f"{stat.st_size}-{stat.st_mtime_ns}-{stat.st_ctime_ns}", stat.st_size, str(path))


def list_files(folder: Path, paths: Iterable[Path]) -> list[Entry]:
    """Those of `paths` that are ordinary files, named from `folder`."""
    files = (path for path in paths if not is_clutter(path.name) and path.is_file())
    return [list_file(path, _printable(path.relative_to(folder).as_posix())) for path in files]


def list_folder(folder: Path, skip: Path | None) -> list[Entry]:
    """`skip` is the store, which may lie inside the folder."""
    entries = []
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = [name for name in folders if not is_clutter(f"{name}/") and Path(parent, name) != skip]
        entries += list_files(folder, (Path(parent, name) for name in names))
        _check_count(str(folder), len(entries))
    return entries


def list_zip(path: Path, shown: str, prefix: str = "") -> list[Entry]:
    """Read only the zip's directory, whose checksums tell what has changed."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise InputError(f"{shown} is cut off or is not a zip ({error}). Download it again.") from None
    _check_count(shown, len(members))
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise InputError(f"{shown} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB. Split it.")
    entries, location = [], str(path)
    for member in members:
        name = member.filename.replace("\\", "/")
        if name.endswith("/") or is_clutter(name):
            continue
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{shown} has a password or an unusual compression. Unpack it and give the folder.")
        place = Member(member.header_offset, member.compress_size, bool(member.compress_type), member.CRC)
        entries.append(Entry(prefix + name, f"{member.file_size}-{member.CRC:x}", member.file_size, location, place))
    return entries


def _inflate(archive: BinaryIO, member: Member, size: int) -> bytes | None:
    """libdeflate is five times as fast as zipfile's zlib, but has to be shown where the data begins."""
    try:
        archive.seek(member.offset)
        archive.seek(sum(struct.unpack("<26xHH", archive.read(30))), os.SEEK_CUR)
        packed = archive.read(min(member.packed_size, 2 * size + 1024))
        content: bytes = deflate.deflate_decompress(packed, size) if member.deflated and size else packed[:size]
    except (struct.error, deflate.DeflateError):
        return None
    return content if deflate.crc32(content) == member.crc else None


def _check_count(shown: str, files: int) -> None:
    if files > MAX_FILES:
        raise InputError(f"{shown} holds more than the limit of {MAX_FILES:,} files. Split it.")


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _raise(error: OSError) -> None:
    raise error
